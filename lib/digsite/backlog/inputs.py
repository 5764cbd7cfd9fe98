"""What a result is made from: a name for each input, and its hash as things stand now.

| Name | Input | Kept in |
| `code`, `parameters`, `target` | the notebook's code cells, and the row's own cells | receipt |
| `pin:NAME` | that pin's table in digsite.toml | receipt |
| `file:PATH` | a file of the site, or all the files under a folder | receipt |
| `names:PATH` | the names in a folder | receipt |
| `exists:PATH` | whether that is a file, a folder or nothing | receipt |
| `glob:GLOB` | the site's working files that match | receipt |
| `outside:PATH` | a file or folder elsewhere on this machine | stamp |
| `prose`, `digsite` | the notebook's other cells, and digsite's own code | stamp |
| `hindered:CLAIM` | whatever was in that claim's way, which is taken to have passed | stamp |
"""

import hashlib
import os
from collections.abc import Iterator, Mapping
from functools import cache, cached_property
from pathlib import Path

from digsite.backlog.notebooks import Notebook
from digsite.backlog.receipts import hash_of
from digsite.backlog.table import Row
from digsite.backlog.targets import Target, diagrams_in
from digsite.config import limits
from digsite.config.files import digest
from digsite.config.site import Site
from digsite.errors import InputError
from digsite.sources.working import working_files

MISSING = "missing"
PACKAGE = Path(__file__).resolve().parents[1]

_INSTALLED = ("__pycache__", "node_modules")
_CHANGES = {
    "code": "Its notebook has changed.",
    "parameters": "Its parameters have changed.",
    "target": "Its target has changed.",
    "pin": "The pin {} has moved.",
    "names": "The files in {} have changed.",
    "exists": "{} has come or gone.",
    "hindered": "The claim {} was unknown for a reason that may have passed.",
    "glob": "The files matching {} have changed.",
    "prose": "Its notebook's prose has changed.",
    "digsite": "digsite has changed.",
}


def is_tracked(name: str) -> bool:
    """Whether an input is the same on every machine, and so belongs in a receipt."""
    return name.partition(":")[0] not in ("outside", "prose", "digsite", "hindered")


def pin_of(row: Row) -> str:
    """The name of the pin in a row's `pin`, which may also be empty, `.` or `NAME@REV`."""
    return "" if row.pin == "." else row.pin.partition("@")[0]


class Inputs:
    """Hashes a site's inputs, each once."""

    def __init__(self, site: Site) -> None:
        self.site = site
        self.notebook = cache(lambda name: Notebook.read(site, name))
        self.shared = cache(self._shared)
        self._diagrams = cache(lambda path: diagrams_in(site, path))

    def declared(self, row: Row) -> dict[str, str]:
        """The inputs that are known before the notebook runs."""
        found = {"code": MISSING, "parameters": hash_of([row.notebook, row.pin, row.parameters])}
        try:
            notebook = self.notebook(row.notebook)
        except InputError:
            pass
        else:
            found |= {"code": notebook.code_hash, "prose": notebook.prose_hash}
        if row.target:
            found["target"] = self.target(Target.parse(row.target))
        if pin := pin_of(row):
            found[f"pin:{pin}"] = self.shared(f"pin:{pin}")
        return found

    def changes(self, row: Row, recorded: Mapping[str, str]) -> Iterator[str]:
        """A sentence for each recorded input that is no longer what it was."""
        declared = self.declared(row)
        for name, then in recorded.items():
            if then != (declared.get(name) or self.shared(name)):
                kind, _, which = name.partition(":")
                yield _CHANGES.get(kind, "{} has changed.").format(which)
        if "code" in recorded and row.target and "target" not in recorded:
            yield _CHANGES["target"]

    def target(self, target: Target) -> str:
        """The hash that a conclusion gives as `reviewed`."""
        if not target.number:
            return self.shared(f"file:{target.path}")
        found = self._diagrams(target.path)
        return digest(found[target.number - 1].source) if target.number <= len(found) else MISSING

    def _shared(self, name: str) -> str:
        """The hash of an input that does not depend on the row."""
        kind, _, which = name.partition(":")
        path = self.site.root / which
        match kind:
            case "pin" if which in self.site.pins:
                return hash_of(self.site.pins[which].table())
            case "file" if path.is_dir():
                return hash_of(
                    {name: self._of_own(f"{which}/{name}") for name in self._under(which)}
                )
            case "outside" if path.is_dir():
                return _of_folder(path)
            case "file" | "outside":
                return _of_file(path)
            case "names":
                return hash_of(sorted({name.partition("/")[0] for name in self._under(which)}))
            case "exists" if path.exists():
                return "folder" if path.is_dir() else "file"
            case "glob":
                from digsite.config.globs import matcher

                matches = matcher(which)
                names = (name for name in self._working if name == which or matches(name))
                return hash_of({name: self._of_own(name) for name in names})
            case "digsite":
                return _of_folder(PACKAGE)
        return MISSING

    def hold(self, name: str) -> None:
        """Fix the list of working files, and the hash of this one, at what they are now."""
        if self._working:
            self._of_own(name)

    def _of_own(self, name: str) -> str:
        return self.shared(f"file:{name}")

    @cached_property
    def _working(self) -> list[str]:
        return [name for name, _ in working_files(self.site)]

    def _under(self, folder: str) -> Iterator[str]:
        """Hidden files are left out, since editors and systems leave them lying about."""
        prefix = "" if folder == "." else f"{folder}/"
        for name in self._working:
            if name.startswith(prefix) and "/." not in "/" + (rest := name.removeprefix(prefix)):
                yield rest


def _of_folder(folder: Path) -> str:
    hashes = {}
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if name[0] != "." and name not in _INSTALLED]
        for path in (Path(parent, name) for name in files if name[0] != "."):
            hashes[str(path).removeprefix(str(folder))] = _of_file(path)
    return hash_of(hashes)


def _of_file(path: Path) -> str:
    """The same however git or an editor has set its line ends and byte-order mark."""
    try:
        if not path.is_file():
            return MISSING
        if path.stat().st_size > limits.FILE_BYTES:
            with path.open("rb") as file:
                return digest(hashlib.file_digest(file, "sha256").digest())
        return digest(path.read_bytes().removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n"))
    except OSError:
        return MISSING
