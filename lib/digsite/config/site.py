"""A site: a folder with a digsite.toml."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from digsite.config.cache import cache_dir
from digsite.config.files import digest, read_text, write_atomically
from digsite.config.pins import Pin, source_variable
from digsite.errors import InputError, suggest

if TYPE_CHECKING:
    from filelock import BaseFileLock

FILE = "digsite.toml"
FORMAT = 1
DISPOSITIONS = (
    "confirmed",
    "refuted",
    "bug",
    "gap",
    "by-design",
    "undocumented",
    "doc-lag",
    "doc-suggestion",
    "unverifiable",
)
DEFAULTS: dict[str, Any] = {
    "format": FORMAT,
    "title": "Findings",
    "language": "en",
    "timeout": 600,
    "passing": ["confirmed", "by-design"],
    "documents": [],
    "dispositions": {},
    "pins": {},
}


@dataclass(frozen=True)
class Site:
    root: Path
    title: str
    #: The language of the published pages, such as `zh`.
    language: str
    #: The seconds that one notebook may take.
    timeout: float
    #: The dispositions that let a blocking item through the gate.
    passing: tuple[str, ...]
    #: The Markdown files or folders under review, relative to the root.
    documents: tuple[str, ...]
    #: Every disposition that the site knows, with its label.
    dispositions: Mapping[str, str]
    pins: Mapping[str, Pin]

    @classmethod
    def enclosing(cls, folder: Path | None = None) -> "Site | None":
        start = (folder or Path.cwd()).resolve()
        root = next((each for each in (start, *start.parents) if (each / FILE).is_file()), None)
        return cls.load(root) if root else None

    @classmethod
    def find(cls, folder: Path | None = None) -> "Site":
        if site := cls.enclosing(folder):
            return site
        raise InputError(
            f"There is no {FILE} in this folder or above it. "
            "Change to a site, or make one with `digsite init DIR`."
        )

    @classmethod
    def load(cls, root: Path) -> "Site":
        settings = _settings(root / FILE)
        labels = {name: name for name in DISPOSITIONS} | settings["dispositions"]
        for name in settings["passing"]:
            if name not in labels:
                raise InputError(
                    f"`passing` in {FILE} lists {name!r}, which is no disposition. "
                    f"Correct it, or add it under [dispositions].{suggest(name, labels)}"
                )
        return cls(
            root=root,
            title=settings["title"],
            language=settings["language"],
            timeout=settings["timeout"],
            passing=tuple(settings["passing"]),
            documents=tuple(settings["documents"]),
            dispositions=labels,
            pins={name: Pin.from_table(name, table) for name, table in settings["pins"].items()},
        )

    @property
    def backlog(self) -> Path:
        return self.root / "backlog.csv"

    @property
    def outputs(self) -> Path:
        return self.root / "outputs"

    @property
    def cache(self) -> Path:
        """This site's own folder in the cache."""
        return cache_dir("runs", digest(str(self.root)))

    def lock(self, name: str) -> "BaseFileLock":
        """A lock between processes, which the system releases if its holder dies."""
        from filelock import FileLock

        return FileLock(self.outputs / "notebooks" / ".locks" / name)

    def pin(self, name: str) -> Pin:
        if name not in self.pins:
            raise InputError(
                f"{FILE} has no pin {name!r} (it has: {', '.join(self.pins) or 'none'}). "
                f"Add it with `digsite pin NAME SOURCE REV`.{suggest(name, self.pins)}"
            )
        return self.pins[name]

    def save_pin(self, pin: Pin) -> None:
        """Add or move a pin, keeping the rest of the file as it was typed."""
        import tomlkit

        for other in self.pins:
            if other != pin.name and source_variable(other) == source_variable(pin.name):
                raise InputError(f"{pin.name} is too like the pin {other}. Choose another name.")
        with self.lock("config"):
            saved = read_text(self.root / FILE)
            text = saved.removeprefix("\ufeff")
            document = tomlkit.parse(text.replace("\r\n", "\n"))
            pins = document.setdefault("pins", tomlkit.table(is_super_table=True))
            table = pins.setdefault(pin.name, tomlkit.table())
            for key in table.keys() - pin.table().keys():
                del table[key]
            table.update(pin.table())
            written = tomlkit.dumps(document).replace("\n", "\r\n" if "\r\n" in text else "\n")
            write_atomically(self.root / FILE, saved[: len(saved) - len(text)] + written)


def _settings(path: Path) -> dict[str, Any]:
    try:
        typed = tomllib.loads(read_text(path).removeprefix("\ufeff"))
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f"{FILE} is not valid TOML: {error}. Correct that line; "
            "a Windows path needs single quotes."
        ) from None
    if typed.get("format", FORMAT) != FORMAT:
        raise InputError(f"{FILE} has format {typed['format']}. Upgrade digsite to read it.")
    for key, value in typed.items():
        if key not in DEFAULTS:
            raise InputError(f"{FILE} has no setting {key!r}. Remove it.{suggest(key, DEFAULTS)}")
        if not _like(value, DEFAULTS[key]) or (
            key == "dispositions" and not _like([*value.values()], [])
        ):
            raise InputError(f"{key} in {FILE} must be {_EXPECTED[type(DEFAULTS[key])]}.")
    return DEFAULTS | typed


_EXPECTED = {
    int: "a number above 0",
    str: "text in quotes",
    list: 'a list of text, such as ["a", "b"]',
    dict: "a [table], with text in quotes for its values",
}


def _like(value: object, default: object) -> bool:
    if isinstance(default, int):
        return isinstance(value, int | float) and value > 0
    if isinstance(default, list):
        return isinstance(value, list) and all(isinstance(each, str) for each in value)
    return isinstance(value, type(default))
