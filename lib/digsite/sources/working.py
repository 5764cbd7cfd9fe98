"""The site's own working files as a source: the pin `"."`."""

import os
from collections.abc import Iterator
from pathlib import Path

from digsite.config import limits
from digsite.config.pins import Pin
from digsite.config.site import Site
from digsite.errors import Hindered, InputError
from digsite.sources import commits
from digsite.sources.base import Kind, Revision, lines_fragment
from digsite.sources.repo import Repo

_TOOLING = {"node_modules", "__pycache__", ".git", ".ipynb_checkpoints", ".hypothesis"}
# A folder that holds one of these is another repository, an environment or a cache.
_MARKERS = (".git", "packed-refs", "objects/pack", "pyvenv.cfg", "CACHEDIR.TAG")


def working_files(site: Site) -> Iterator[tuple[str, Path]]:
    """What the site's author wrote: not its outputs, its backlog, tooling or nested clones."""
    generated = {site.outputs, site.backlog, site.cache.parents[1].resolve()}

    def refuse(error: OSError) -> None:
        folder = os.path.relpath(error.filename, site.root)
        raise Hindered(f"Cannot list {folder}: {error.strerror}.")

    for parent, folders, files in os.walk(site.root, onerror=refuse):
        folders[:] = [
            name
            for name in sorted(folders)
            if name not in _TOOLING
            and Path(parent, name) not in generated
            and not any(Path(parent, name, marker).exists() for marker in _MARKERS)
        ]
        for name in sorted(set(files) - _TOOLING):
            path = Path(parent, name)
            if path not in generated and path.is_file() and not name.endswith(".digsite-tmp"):
                yield path.relative_to(site.root).as_posix(), path


class WorkingFiles:
    kind: Kind = "site"
    address = ""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._repo = Repo(site.cache / "working.git")

    def revision(self, rev: str = "", *, fresh: bool = False) -> Revision:
        with self._site.lock("working"):
            files = [(name, _bounded(path)) for name, path in working_files(self._site)]
            commit = commits.keep(self._repo, "refs/heads/main", files, "Working files")
        return Revision(self, self._repo, commit, "working files")

    def between(self, first: Revision, last: Revision) -> list[Revision]:
        raise InputError("The site's working files have no history. Trace a pin instead.")

    def pinned(self, name: str, revision: Revision) -> Pin:
        raise InputError('The site\'s working files need no pin. Name them as ".".')

    def permalink(self, revision: Revision, path: str = "", start: int = 0, end: int = 0) -> str:
        return path + lines_fragment(start, end)

    def repair(self) -> bool:
        with self._site.lock("working"):
            return commits.discard_if_damaged(self._repo)


def _bounded(path: Path) -> bytes:
    """Enough of a file for a search to see that it is past the limit."""
    with path.open("rb") as file:
        return file.read(min(path.stat().st_size, limits.FILE_BYTES + 1))
