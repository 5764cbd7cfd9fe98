"""The cache's copy of one source's releases: their archives, and one git repository for them all.

repo.git/            a commit for each version, so that versions share their blobs
VERSION.release/     the archives as fetched, and release.json, which describes them
listings.json        the registry's versions, as last seen
"""

import json
import re
import sys
import tempfile
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from filelock import FileLock

from digsite.config.cache import SOURCES, cache_dir
from digsite.config.files import digest, write_atomically
from digsite.errors import Unavailable, some
from digsite.sources import commits
from digsite.sources.releases.registry import Listing, Registry
from digsite.sources.repo import Repo

# Raise it when the same archives would give another tree.
LAYOUT = 1


@dataclass(frozen=True)
class Release:
    """One version of every package of a source."""

    version: str
    commit: str
    #: What digsite.toml locks.
    hashes: dict[str, str]
    #: Each package's archive, by its name in the version's folder.
    archives: dict[str, str]
    folders: dict[str, str]
    owners: dict[str, str]

    def owner(self, path: str) -> str:
        """The package that a path of the tree came from."""
        prefixes = [prefix for prefix in self.owners if path.startswith(prefix)]
        return self.owners[max(prefixes, key=len)] if prefixes else min(self.archives)


class Store:
    def __init__(self, registry: Registry, packages: Sequence[str]) -> None:
        self._registry = registry
        self._packages = sorted(packages)
        self._source = f"{registry.scheme}:{','.join(self._packages)}"
        short = re.sub(r"\W+", "-", self._source)[:40]
        self.name = f"{short}-{digest(f'{LAYOUT} {self._source}')}"
        self._folder = cache_dir(SOURCES) / self.name
        self.repo = Repo(self._folder / "repo.git")

    def release(self, version: str, lock: Mapping[str, str]) -> Release:
        """A release whose commit can be read, fetched and imported if need be."""
        known = self._known(version)
        if known and _agree(known.hashes, lock) and self.repo.holds(known.commit):
            return known
        with self._lock(version):
            known = self._known(version)
            if known and _agree(known.hashes, lock):
                if self.repo.holds(known.commit):
                    return known
                if archives := self._intact(known):
                    return self._import(version, archives)
            return self._fetch(version, lock, known)

    def archives(self, release: Release) -> dict[str, Path]:
        """A release's archives, checked against its hashes, and fetched again if they differ."""
        with self._lock(release.version):
            if not (archives := self._intact(release)):
                archives = self._intact(self._fetch(release.version, release.hashes, None))
            return archives

    def listings(self, *, fresh: bool) -> dict[str, Listing]:
        """Each package's versions: from the registry, or else as last seen, which may be never."""
        file = self._folder / "listings.json"
        if fresh:
            with ThreadPoolExecutor() as pool:
                found = pool.map(self._registry.listing, self._packages)
                listings = dict(zip(self._packages, found, strict=True))
            write_atomically(file, json.dumps(listings, default=asdict), durable=False)
            return listings
        with suppress(OSError, ValueError, TypeError, KeyError):
            saved = json.loads(file.read_bytes())
            return {name: Listing(**saved[name]) for name in self._packages}
        return {}

    def discard_if_damaged(self) -> bool:
        with self._lock("repo"):
            return commits.discard_if_damaged(self.repo)

    def _lock(self, name: str) -> FileLock:
        return FileLock(cache_dir(SOURCES, self.name) / f"{name}.lock")

    def _place(self, version: str) -> Path:
        return self._folder / f"{version}.release"

    def _known(self, version: str) -> Release | None:
        with suppress(OSError, ValueError, TypeError):
            return Release(**json.loads((self._place(version) / "release.json").read_bytes()))
        return None

    def _hashes(self, archives: Mapping[str, Path]) -> dict[str, str]:
        return dict(self._registry.fingerprint(name, file) for name, file in archives.items())

    def _intact(self, release: Release) -> dict[str, Path]:
        folder = self._place(release.version)
        archives = {name: folder / file for name, file in release.archives.items()}
        with suppress(OSError):
            if self._hashes(archives) == release.hashes:
                return archives
        return {}

    def _fetch(self, version: str, lock: Mapping[str, str], known: Release | None) -> Release:
        print(f"Fetching {some(self._packages, 1)} at {version}", file=sys.stderr)
        archives = {}

        def build(draft: Path) -> None:
            def download(number: int, name: str) -> None:
                with tempfile.TemporaryDirectory(dir=draft) as scratch:
                    file = self._registry.download(name, version, Path(scratch), lock)
                    (draft / str(number)).mkdir()
                    archives[name] = file.rename(draft / str(number) / file.name).relative_to(draft)

            draft.mkdir()
            try:
                with ThreadPoolExecutor(4) as pool:
                    list(pool.map(download, range(len(self._packages)), self._packages))
            except Unavailable:
                # A lock that the cached copy contradicts is worse news than a missing network.
                _check(known.hashes if known else lock, lock, version)
                raise
            _check(self._hashes({n: draft / file for n, file in archives.items()}), lock, version)

        folder = self._place(version)
        commits.build_in_place(folder, build)
        return self._import(version, {name: folder / archives[name] for name in self._packages})

    def _import(self, version: str, archives: Mapping[str, Path]) -> Release:
        layout, hashes = self._registry.arrange(archives), self._hashes(archives)
        if layout.left_out:
            stray = some(map(repr, sorted(set(layout.left_out))))
            print(f"Left out of {version}, as a link or outside the tree: {stray}", file=sys.stderr)
        ref, message = f"refs/releases/{digest(version)}", f"{self._source} {version}"
        with self._lock("repo"):
            commit = commits.keep(self.repo, ref, layout.files.items(), message)
        folder = self._place(version)
        names = {name: file.relative_to(folder).as_posix() for name, file in archives.items()}
        release = Release(version, commit, hashes, names, layout.folders, layout.owners)
        write_atomically(folder / "release.json", json.dumps(asdict(release)), durable=False)
        return release


def _agree(hashes: Mapping[str, str], lock: Mapping[str, str]) -> bool:
    return not lock or hashes == lock


def _check(hashes: Mapping[str, str], lock: Mapping[str, str], version: str) -> None:
    if not _agree(hashes, lock):
        names = sorted(name for name in {*hashes, *lock} if hashes.get(name) != lock.get(name))
        raise Unavailable(
            f"The hash of {some(names)} at {version} does not match the one locked in "
            "digsite.toml, so the release is refused. Find out why; to accept it, run "
            "`digsite pin` again."
        ) from None
