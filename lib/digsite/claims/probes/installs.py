"""Installed releases in the cache, and edited copies of them that last for one run."""

import json
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path

from filelock import FileLock

from digsite.claims.probes.runtime import Installed, Runtime
from digsite.config.cache import cache_dir, trim
from digsite.config.files import digest
from digsite.errors import InputError, some
from digsite.sources.commits import EPOCH, build_in_place
from digsite.sources.releases.archives import inside
from digsite.sources.releases.store import Release, Store

_RECORD = "installed.json"
# Packages and Python keep their own caches in folders of these names.
_SCRATCH = (".cache", "__pycache__")


class Installation:
    """A release and its dependencies, installed on first use and again whenever it is altered."""

    def __init__(self, runtime: Runtime, store: Store, release: Release) -> None:
        self._runtime, self._store, self._release = runtime, store, release
        key = digest(json.dumps([release.hashes, runtime.platform]))
        self.folder = cache_dir("probes", store.name) / key
        with FileLock(f"{self.folder}.lock"):
            if installed := self._intact():
                self.installed = installed
                os.utime(self.folder)
            else:
                build_in_place(self.folder, self._install)
                trim("probes")

    def _intact(self) -> Installed | None:
        with suppress(OSError, ValueError, TypeError, KeyError):
            record = json.loads((self.folder / _RECORD).read_bytes())
            if record["seal"] == _seal(self.folder):
                return Installed(**record["installed"])
        return None

    def _install(self, folder: Path) -> None:
        archives, version = self._store.archives(self._release), self._release.version
        print(f"Installing {some(archives, 1)} at {version} for probes", file=sys.stderr)
        folder.mkdir()
        self.installed = self._runtime.install(folder, archives, version)
        # With every file dated alike, the seal notices a write however soon it comes.
        for file in _files(folder):
            os.utime(file.path, (EPOCH, EPOCH))
        record = {"seal": _seal(folder), "installed": asdict(self.installed)}
        (folder / _RECORD).write_text(json.dumps(record))

    @contextmanager
    def edited(self, edits: Mapping[str, str | None]) -> Iterator[Path]:
        """The installation, or a copy of it in which a tree's edits have been made."""
        if not edits:
            yield self.folder
            return
        known = {path for path, _, _ in self._store.repo.entries(self._release.commit)}
        changes = {
            place: text
            for path, text in edits.items()
            for place in self._places(path, new=path not in known)
        }
        with tempfile.TemporaryDirectory(prefix="edited-", dir=self.folder.parent) as copy:
            shutil.copytree(self.folder, copy, True, copy_function=os.link, dirs_exist_ok=True)
            for place, text in changes.items():
                file = Path(copy, place)
                file.unlink(missing_ok=True)  # It is the same file as the cache's until now.
                if text is not None:
                    file.parent.mkdir(parents=True, exist_ok=True)
                    file.write_bytes(text.encode())
            yield Path(copy)

    def _places(self, path: str, *, new: bool) -> list[str]:
        """The installed copies of a file of the tree. A control must not edit what never runs."""
        package = self._release.owner(path)
        folder = self._release.folders[package]
        within = inside(self._runtime.installed_path(path.removeprefix(folder)))
        places = [f"{place}/{within}" for place in self.installed.places[package]]
        if (
            not within
            or not path.startswith(folder)
            or path.endswith(self._runtime.inert)
            or not (new or all((self.folder / place).is_file() for place in places))
        ):
            raise InputError(
                f"A probe never runs {path}, so editing it can change nothing. "
                "Edit the published file that was built from it."
            )
        return places


def _files(folder: Path | str) -> Iterator[os.DirEntry[str]]:
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                if entry.name not in _SCRATCH:
                    yield from _files(entry.path)
            elif entry.name != _RECORD and not entry.is_symlink():
                yield entry


def _seal(folder: Path) -> str:
    """Changes when a file is added, removed or written to."""
    skip = len(str(folder))
    stats = ((file.path[skip:], file.stat()) for file in _files(folder))
    return digest(ascii(sorted((path, stat.st_size, stat.st_mtime) for path, stat in stats)))
