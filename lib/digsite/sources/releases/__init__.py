"""Published npm and PyPI releases as a source: each version becomes a commit in the cache."""

import re
import sys
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache, cached_property
from urllib.parse import quote

from digsite.config.pins import Pin
from digsite.errors import InputError, Unavailable, some
from digsite.sources.base import Kind, NoSuchRevision, Revision
from digsite.sources.releases.registry import Listing, NotPublished, Registry
from digsite.sources.releases.store import Release, Store

_TAG = re.compile(r"[A-Za-z][\w.-]*")
VERSIONS_AT_ONCE = 3


class Releases:
    """The packages that a pin names, which are read together at one version."""

    kind: Kind = "release"

    def __init__(self, pin: Pin) -> None:
        scheme, _, names = pin.source.partition(":")
        self._pin = pin
        self.registry = _registry(scheme)
        self.packages = list(
            dict.fromkeys(self.registry.package(name.strip()) for name in names.split(","))
        )
        self.address = f"{scheme}:{','.join(self.packages)}"
        self.store = Store(self.registry, self.packages)
        self._opened: dict[str, Release] = {}
        self._attempted = cache(self._attempt)

    def revision(self, rev: str, *, fresh: bool = False) -> Revision:
        version = self.registry.version(rev) or self._tagged(rev, fresh)
        lock = self._pin.archives if self._is_pinned(version) else {}
        if lock:
            version = self.registry.version(self._pin.rev) or version
        try:
            release = self._opened[version] = self.store.release(version, lock)
        except NotPublished as error:
            raise (Unavailable if lock else NoSuchRevision)(str(error)) from None
        return Revision(self, self.store.repo, release.commit, version)

    def release(self, revision: Revision) -> Release:
        if revision.name not in self._opened:
            self.revision(revision.name)
        return self._opened[revision.name]

    def between(self, first: Revision, last: Revision) -> list[Revision]:
        order = self.registry.order
        low, high = order(first.name), order(last.name)
        if low > high:
            raise InputError(f"{first.name} is later than {last.name}. Start from the earlier.")
        dates = self._published()
        inner = sorted((each for each in dates if low < order(each) < high), key=order)
        if partial := [each for each in inner if dates[each] is None]:
            print(f"Skipping {some(partial)}: not every package has it.", file=sys.stderr)
        with ThreadPoolExecutor(VERSIONS_AT_ONCE) as pool:
            found = pool.map(self._attempted, (each for each in inner if each not in partial))
            line = [first, *found, last] if low < high else [first]
        return [
            replace(each, date=dates.get(each.name) or "", subject=f"Release {each.name}")
            for each in line
        ]

    def pinned(self, name: str, revision: Revision) -> Pin:
        return Pin(name, self.address, revision.name, self.release(revision).hashes, self._pin.url)

    def permalink(self, revision: Revision, path: str = "", start: int = 0, end: int = 0) -> str:
        """A package URL, which names no registry, with the path that the tree gives the file."""
        package = self.release(revision).owner(path) if path else self.packages[0]
        lines = "" if not start else f":{start}" if end <= start else f":{start}-{end}"
        file = f"#{quote(path, safe='/@')}{lines}" if path else ""
        return f"pkg:{self.registry.scheme}/{package}@{revision.name}{file}"

    def repair(self) -> bool:
        damaged = self.store.discard_if_damaged()
        # Trees that are open must find their commits, whichever process discarded them.
        for version in list(self._opened):
            self.revision(version)
        return damaged

    def _attempt(self, version: str) -> Revision:
        try:
            return self.revision(version)
        except (NoSuchRevision, Unavailable) as error:
            return Revision(self, self.store.repo, "", version, fault=str(error))

    def _is_pinned(self, version: str) -> bool:
        pinned = self.registry.version(self._pin.rev)
        return pinned is not None and self.registry.order(pinned) == self.registry.order(version)

    def _tagged(self, tag: str, fresh: bool) -> str:
        """The version that a moving name means now. Like a branch, it asks the network."""
        advice = "Give one exact version, such as 1.2.3, or `latest`."
        if not _TAG.fullmatch(tag):
            raise InputError(f"{tag!r} is not a version. {advice}")
        listings = self.store.listings(fresh=True) if fresh else self._listings
        tagged = listings[self.packages[0]].tags.get(tag, "")
        if not (version := self.registry.version(tagged)):
            raise InputError(f"{self.packages[0]} has no version or tag {tag!r}. {advice}")
        return version

    def _published(self) -> dict[str, str | None]:
        """Every version with its date, or with None if some of the packages lack it."""
        dates = [each.versions for each in self._listings.values()]
        return {
            version: dates[0][version] if all(version in each for each in dates) else None
            for version in set[str]().union(*dates)
        }

    @cached_property
    def _listings(self) -> Mapping[str, Listing]:
        """Asked for anew, since a patch release can appear between two older versions."""
        try:
            return self.store.listings(fresh=True)
        except Unavailable as error:
            if not (earlier := self.store.listings(fresh=False)):
                raise
            print(f"{error}\nUsing the versions as last listed.", file=sys.stderr)
            return earlier


def _registry(scheme: str) -> Registry:
    if scheme == "npm":
        from digsite.sources.releases.npm import Npm

        return Npm()
    from digsite.sources.releases.pypi import Pypi

    return Pypi()
