"""A pin: a name for one fixed revision of one source."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from digsite.errors import InputError

NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]*")
COMMIT = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")


def is_release(source: str) -> bool:
    return source.startswith(("npm:", "pypi:"))


def source_variable(name: str) -> str:
    """The environment variable that points a pin at a local clone."""
    return "DIGSITE_SOURCE_" + name.upper().replace("-", "_")


def check_name(name: str) -> None:
    if not NAME.fullmatch(name):
        raise InputError(f"{name!r} cannot name a pin. Use letters, digits, - and _.")


@dataclass(frozen=True)
class Pin:
    name: str
    source: str
    #: A full commit id, or a release's version.
    rev: str
    #: For a release, each package's archive hash.
    archives: Mapping[str, str] = field(default_factory=dict)
    #: The address for permalinks, where `source` is a local path or a mirror.
    url: str = ""

    @classmethod
    def from_table(cls, name: str, table: Any) -> "Pin":
        check_name(name)
        again = f"Correct it, or remove its table and run `digsite pin {name} SOURCE REV`."
        if not isinstance(table, dict) or not isinstance(table.get("source"), str):
            raise InputError(f"The pin {name} in digsite.toml has no source. {again}")
        key = "version" if is_release(table["source"]) else "commit"
        if stray := sorted(table.keys() - {"source", key, "archives", "url"}):
            raise InputError(
                f"digsite.toml has {stray[0]} under [pins.{name}], where it means nothing. "
                "Move a setting above the first [table], or remove it."
            )
        rev, archives, url = table.get(key), table.get("archives", {}), table.get("url", "")
        if not isinstance(rev, str) or (key == "commit" and not COMMIT.fullmatch(rev.lower())):
            raise InputError(f"The pin {name} in digsite.toml needs a full {key}. {again}")
        if not isinstance(archives, dict) or not isinstance(url, str):
            raise InputError(f"The pin {name} in digsite.toml is malformed. {again}")
        return cls(name, table["source"], rev.lower() if key == "commit" else rev, archives, url)

    def table(self) -> dict[str, Any]:
        key = "version" if is_release(self.source) else "commit"
        table = {"source": self.source, key: self.rev, "url": self.url, "archives": self.archives}
        return {key: value for key, value in table.items() if value}
