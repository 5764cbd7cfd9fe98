"""What differs between probing with Node and with Python."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol


@dataclass(frozen=True)
class Installed:
    """What an installation holds."""

    #: The folders, from the installation's root, that hold a copy of each pinned package.
    places: dict[str, list[str]]
    #: The versions of the unpinned packages that are released together with the pinned ones.
    siblings: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Launch:
    command: list[str]
    env: dict[str, str]
    #: Links to make beside the script.
    links: dict[str, str] = field(default_factory=dict)


class Runtime(Protocol):
    language: str
    filename: str
    #: What an installation depends on, besides the release.
    platform: str
    #: The endings of files that never run.
    inert: tuple[str, ...]

    def install(self, folder: Path, archives: Mapping[str, Path], version: str) -> Installed:
        """Install these archives and what they need in an empty folder, running none of it."""

    def installed_path(self, path: str) -> str:
        """Where a file of an archive lies in its installed package."""

    def program(self, script: str, options: str) -> str:
        """The script, after the lines that define `options` (given as JSON) and `report`."""

    def launch(self, installed: Path) -> Launch: ...

    def recipe(self, versions: Mapping[str, str]) -> tuple[str, str]:
        """The shell commands that install these versions, and that run the program."""
