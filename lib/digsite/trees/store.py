"""A repository's blobs as text, and searches of them, all remembered by blob id."""

import tempfile
import threading
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain, groupby
from pathlib import Path
from typing import TypeVar

from cachetools import LRUCache

from digsite.config import cache, limits
from digsite.config.files import digest
from digsite.errors import CouldNotLook
from digsite.sources import Revision
from digsite.sources.repo import GitFailed, Repo
from digsite.trees.blobs import Odd, Text, classify
from digsite.trees.packs import Hits, Pack, Packed
from digsite.trees.shelf import Shelf

_PACK_BYTES = 64 * 2**20
# Less than this is as quick to get from git again as to keep.
_WORTH_KEEPING = 256 * 2**10
_TEXT_IN_MEMORY = 2 * limits.FILE_BYTES

T = TypeVar("T")


@dataclass
class _Search:
    hits: Hits = field(default_factory=dict)
    done: list[frozenset[str]] = field(default_factory=list)


def store_of(revision: Revision) -> "Store":
    store = _store(revision.repo, cache.cache_dir("text") / digest(str(revision.repo.git_dir)))
    store.opened[revision.commit] = revision
    return store


class Store:
    def __init__(self, repo: Repo, folder: Path) -> None:
        self._repo = repo
        self._shelf = Shelf(folder)
        self._lock = threading.RLock()
        self._edited: dict[str, Text] = {}
        self._texts = LRUCache[str, Text](_TEXT_IN_MEMORY, lambda text: len(text.text) + 500)
        self._searches = LRUCache[str, _Search](128)
        #: Those of the blobs read or searched so far that are not plain text.
        self.odd: dict[str, Odd] = {}
        #: The revisions opened since the repository was last checked for damage, by commit.
        self.opened: dict[str, Revision] = {}

    def ask(self, question: Callable[[], T]) -> T:
        """Put a question to the repository, and once more after a repair if git fails."""
        with suppress(GitFailed):
            return question()
        self._repair()
        return question()

    def contents(self, oids: list[str]) -> Iterator[tuple[str, bytes | int | None]]:
        """As `Repo.blobs`, with a repair before any blob counts as missing."""
        lacking = dict.fromkeys(oids)
        with suppress(GitFailed):
            for oid, content in self._repo.blobs(list(lacking), limits.FILE_BYTES):
                if content is not None:
                    del lacking[oid]
                    yield oid, content
        if lacking:
            self._repair()
            yield from self._repo.blobs(list(lacking), limits.FILE_BYTES)

    def _repair(self) -> None:
        """Rebuild the cache's copy if it is damaged, with every revision that a tree reads."""
        opened, self.opened = [*self.opened.values()], {}
        if opened:
            opened[-1].source.repair()
        for revision in opened:
            if not self._repo.holds(revision.commit):
                revision.source.revision(revision.name)

    def add(self, text: str) -> str:
        """Hold an edited file in memory, and return an id for it."""
        oid = f"edited-{digest(text)}"
        self._edited[oid] = Text(text)
        return oid

    def text(self, oid: str) -> Text:
        """A blob's text, which is empty if `odd` says that it has none."""
        with self._lock:
            if text := self._edited.get(oid) or self._texts.get(oid):
                return text
            return self._remember(*next(self._read([oid])))

    def load(self, oids: Iterable[str]) -> None:
        """Read from git, in one call, those that are in neither memory nor a pack."""
        with self._lock:
            wanted = [
                oid
                for oid in dict.fromkeys(oids)
                if oid not in self._shelf.where and oid not in self._texts
            ]
            for blob in self._read(wanted):
                self._remember(*blob)

    def search(self, pattern: str, oids: Collection[str], most: int) -> Hits:
        """The matching lines of at least these blobs. They are packed in the order given."""
        with self._lock:
            search = self._searches.setdefault(pattern, _Search())
            todo = set(oids).difference(*search.done)
            found = 0

            def look(pack: Pack) -> bool:
                """Take in a pack's matches, unless that would pass the limit."""
                nonlocal found
                if (hits := pack.search(pattern, most)) is None:
                    return False
                found += sum(len(lines) for oid, lines in hits.items() if oid in todo)
                if found > most:
                    raise too_many(pattern)
                search.hits.update(hits)
                search.done.append(pack.oids)
                self.odd.update(pack.odd)
                todo.difference_update(pack.oids)
                return True

            for pack in self._shelf.mostly_within(todo) if todo else []:
                if 2 * len(pack.oids & todo) >= len(pack.oids):
                    with self._shelf.using(pack):
                        look(pack)
            if todo:
                for pack in self._pack([oid for oid in dict.fromkeys(oids) if oid in todo]):
                    if not look(pack):
                        raise too_many(pattern)
            return search.hits

    def _pack(self, oids: list[str]) -> Iterator[Pack]:
        """New packs of these blobs, but for the missing ones, which may yet be fetched."""
        blobs = (blob for blob in self._read(oids) if blob[2] is not Odd.MISSING)
        keep, kept = self._edited.keys().isdisjoint(oids), False
        while batch := list(_up_to(_WORTH_KEEPING if keep else _PACK_BYTES, blobs)):
            if keep and sum(len(text) for _, text, _ in batch) >= _WORTH_KEEPING:
                # Each is written as it arrives, so git never waits.
                yield self._shelf.add(chain(batch, _up_to(_PACK_BYTES, blobs)))
                kept = True
            else:
                for blob in batch:
                    self._remember(*blob)
                with tempfile.TemporaryDirectory() as folder:
                    Pack.write(Path(folder), batch)
                    yield Pack(Path(folder))
        if kept:
            cache.trim("text")

    def _read(self, oids: list[str]) -> Iterator[Packed]:
        """Each blob, in any order, from the nearest place that has it."""
        rest = []
        for pack, run in groupby(oids, self._shelf.where.get):
            group, blobs = list(run), []
            if pack:
                with self._shelf.using(pack):
                    blobs = pack.read(group)
                    self.odd.update(pack.odd)
            yield from blobs
            rest += [] if blobs else group
        from_git = []
        for oid in rest:
            if text := self._edited.get(oid) or self._texts.get(oid):
                yield oid, text.text.encode(), self.odd.get(oid)
            else:
                from_git.append(oid)
        for oid, content in self.contents(from_git):
            data, odd = classify(content)
            self.odd.pop(oid, None)
            if odd:
                self.odd[oid] = odd
            yield oid, data, odd

    def _remember(self, oid: str, data: bytes, odd: Odd | None) -> Text:
        text = Text(data.decode())
        if odd is not Odd.MISSING and len(text.text) <= limits.FILE_BYTES:
            self._texts[oid] = text
        return text


_store = lru_cache(16)(Store)


def _up_to(size: int, blobs: Iterator[Packed]) -> Iterator[Packed]:
    """The next blobs, until they come to this many bytes."""
    while size > 0 and (blob := next(blobs, None)):
        size -= len(blob[1])
        yield blob


def too_many(pattern: str) -> CouldNotLook:
    return CouldNotLook(
        f"{pattern!r} matches more than {limits.MATCHES:,} lines, which is the limit. "
        "Narrow the pattern, or the scope with select()."
    )
