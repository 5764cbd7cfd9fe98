"""Stepping through a source's revisions, and telling which steps a claim could have noticed."""

from collections.abc import Iterator
from dataclasses import replace

from digsite.config import limits
from digsite.config.globs import Selection
from digsite.errors import CouldNotLook, Unavailable
from digsite.sources import Revision
from digsite.sources.repo import SUBMODULE, SYMLINK
from digsite.trees.reads import Reads
from digsite.trees.tree import Tree


class Walk:
    def __init__(self, first: Tree, last: Tree) -> None:
        self._start = first.snapshot
        self._revision = revision = first.snapshot.revision
        ask = self._start.store.ask
        self.revisions = ask(lambda: revision.source.between(revision, last.snapshot.revision))
        commits = [each.commit for each in self.revisions if not each.fault]
        self._steps = ask(lambda: revision.repo.steps(commits))
        self._oids = dict(self._start.oids)
        self._links = dict(self._start.links)
        #: The paths that the latest step changed, each with its object id before that.
        self._before: dict[str, str | None] = {}
        #: Whether the latest step is one that every claim could have noticed.
        self._drastic = False
        self._notable: dict[tuple[Selection, str], frozenset[str] | None] = {}

    def __iter__(self) -> Iterator[Revision]:
        steps = iter([{}, *self._steps])
        for revision in self.revisions:
            step = {} if revision.fault else next(steps)
            self._drastic = bool(revision.fault or self._revision.fault)
            self._revision = revision
            self._before = {path: self._oids.pop(path, None) for path in step}
            links = {path: self._links.pop(path) for path in step if path in self._links}
            for path, entry in step.items():
                if entry:
                    self._oids[path] = entry.oid
                    if entry.mode in (SYMLINK, SUBMODULE):
                        links[path] = self._links[path] = entry.mode
            self._drastic |= bool(links)
            yield revision

    def tree(self) -> Tree:
        """The tree at the revision last reached."""
        if self._revision.fault:
            raise Unavailable(self._revision.fault)
        oids, links = dict(self._oids), dict(self._links)
        return Tree(replace(self._start, revision=self._revision, oids=oids, links=links))

    def touches(self, reads: Reads) -> bool:
        """Whether the latest step changed anything that was read."""
        before = self._before
        named = [path for path, oid in before.items() if not oid or path not in self._oids]
        return (
            reads.revision
            or self._drastic
            or not reads.files.isdisjoint(before)
            or not reads.names.isdisjoint(named)
            or any(selection.filter(named) for selection in reads.listings)
            or any(selection.filter(before) for selection in reads.contents)
            or any(self._matters(*search) for search in reads.searches)
        )

    def _matters(self, selection: Selection, regex: str) -> bool:
        paths = selection.filter(self._before)
        if not paths:
            return False
        if (selection, regex) not in self._notable:
            self._notable[selection, regex] = self._search_history(selection, regex)
        notable = self._notable[selection, regex]
        return notable is None or any(
            self._before[path] in notable or self._oids.get(path) in notable for path in paths
        )

    def _search_history(self, selection: Selection, regex: str) -> frozenset[str] | None:
        """Of every version of every file in the scope, those that match or cannot be searched."""
        oids_at, links = self._start.oids.items(), self._start.links
        versions = {path: [oid] for path, oid in oids_at if links.get(path) != SUBMODULE}
        for step in self._steps:
            for path, entry in step.items():
                if entry and entry.mode != SUBMODULE:
                    versions.setdefault(path, []).append(entry.oid)
        # One file's versions are deltas of each other, so git is quickest with them together.
        oids = [oid for path in selection.filter(sorted(versions)) for oid in versions[path]]
        store = self._start.store
        try:
            hits = store.search(regex, oids, 4 * limits.MATCHES)
        except CouldNotLook:
            return None
        return frozenset([*hits, *store.odd])
