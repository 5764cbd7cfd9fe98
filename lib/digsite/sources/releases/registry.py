"""What a package registry offers, through the client that the user has already set up."""

import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from digsite.errors import InputError, Unavailable
from digsite.sources import network

CLIENT_SECONDS = 1800


class NotPublished(InputError):
    """The registry answered, and has no such package or version."""


@dataclass(frozen=True)
class Listing:
    """The published versions of one package."""

    #: Each version, with its date where the registry gives one.
    versions: Mapping[str, str]
    #: Moving names, such as `latest`.
    tags: Mapping[str, str]


@dataclass
class Layout:
    """A release's archives, arranged as one tree."""

    files: dict[str, bytes] = field(default_factory=dict)
    #: Each package's folder in the tree, ending in a slash; empty for the root.
    folders: dict[str, str] = field(default_factory=dict)
    #: Which package the files under each prefix came from.
    owners: dict[str, str] = field(default_factory=dict)
    #: Members and mapped sources that have no place in the tree.
    left_out: list[str] = field(default_factory=list)


class Registry(Protocol):
    #: The prefix of a pin's source, and the type in a package URL.
    scheme: str

    def package(self, typed: str) -> str:
        """A package's name in its usual form. Anything else, such as a URL, is refused."""

    def version(self, typed: str) -> str | None:
        """An exact version in its usual form, or None if this is not one."""

    def order(self, version: str) -> Any:
        """A key that sorts versions from oldest to newest."""

    def listing(self, package: str) -> Listing: ...

    def download(self, package: str, version: str, folder: Path, lock: Mapping[str, str]) -> Path:
        """Fetch an archive into an empty folder, running none of its code."""

    def fingerprint(self, package: str, archive: Path) -> tuple[str, str]:
        """The name and the hash under which digsite.toml locks an archive."""

    def arrange(self, archives: Mapping[str, Path]) -> Layout: ...


def run_client(command: Sequence[str], folder: Path) -> "subprocess.CompletedProcess[str]":
    network.require()
    try:
        return subprocess.run(
            command,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=CLIENT_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise Unavailable(
            f"The registry took over {CLIENT_SECONDS // 60} minutes. Check the network."
        ) from None
