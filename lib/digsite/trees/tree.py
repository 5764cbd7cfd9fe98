"""The files of one revision, or a selection of them."""

import builtins
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property, lru_cache
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from digsite.config import inputs, limits
from digsite.config.globs import Globs, Selection, as_named, flat
from digsite.errors import CouldNotLook, InputError, count, some, suggest
from digsite.sources import Revision
from digsite.sources.repo import SUBMODULE, Repo
from digsite.trees.blobs import Odd
from digsite.trees.files import File, unread
from digsite.trees.results import Spans
from digsite.trees.scope import Found, Scope
from digsite.trees.snapshot import Snapshot
from digsite.trees.spans import Span

if TYPE_CHECKING:
    import pandas

    from digsite.trees.compare import Comparison
    from digsite.trees.diff import Diff

# A scope of up to this many files is itself the evidence for an absence.
_FEW = 3

_renames = lru_cache(8)(Repo.renames)


class Tree(Scope):
    def __init__(self, snapshot: Snapshot, selection: Selection | None = None) -> None:
        self.snapshot = snapshot
        self.selection = selection or Selection()

    @property
    def pin(self) -> str:
        return self.snapshot.pin

    @property
    def revision(self) -> Revision:
        self.snapshot.reads.revision = True
        return self.snapshot.revision

    @cached_property
    def whole(self) -> "Tree":
        """The tree that this is a selection of."""
        return Tree(self.snapshot) if self.selection.steps else self

    def at(self, rev: str) -> "Tree":
        """The same selection at another revision of the same source."""
        revision = self.snapshot.revision.source.revision(rev)
        inputs.note("revision", f"{self.snapshot.origin}@{rev}", revision.commit)
        tree = Tree(Snapshot.of(self.pin, revision, origin=self.snapshot.origin))
        for include, exclude in self.selection.steps:
            tree = tree.select(include, exclude=exclude)
        return tree

    def select(self, *globs: Globs, exclude: Globs = ()) -> "Tree":
        """The files that match any of the globs, each of which must match something."""
        selected = self._narrowed(globs, exclude)
        for glob in selected.selection.steps[-1][0]:
            if not Tree(self.snapshot, self.selection.then((glob,)))._any():
                raise self._lacks(glob, "matches")
        if not selected._any():
            raise CouldNotLook(f"{selected} leaves no file. Exclude less.")
        return selected

    @property
    def paths(self) -> list[str]:
        self._note(self.snapshot.reads.listings)
        return sorted(self._oids)

    def __len__(self) -> int:
        self._note(self.snapshot.reads.listings)
        return len(self._oids)

    def __iter__(self) -> Iterator[str]:
        return iter(self.paths)

    def __contains__(self, path: str) -> bool:
        self.snapshot.reads.names.add(path)
        self._announce(path)
        return path in self._oids

    def files(self, *globs: Globs, exclude: Globs = ()) -> Spans:
        """Whole files as spans. Unlike `select`, this may find none: it asks whether they exist."""
        tree = self._narrowed(globs, exclude) if globs or exclude else self
        self._refuse_submodule(*flat(*globs))
        return Spans((Span(file, 1, None) for file in tree._all_files()), f"files of {tree.label}")

    def file(self, path: str) -> Span:
        return Span(self._file(path), 1, None)

    def read(self, path: str, start: int | None = None, end: int | None = None) -> Span:
        """A file, one line of it, or the lines from `start` to `end`."""
        file = self.file(path)
        if start is None and end is None:
            return file
        start = 1 if start is None else start
        end = start if end is None else end
        if not 1 <= start <= end:
            raise InputError(f"{start}-{end} is no range. Lines count from 1, and end comes last.")
        if end > file.end:
            raise CouldNotLook(f"{path} has {count(file.line_count, 'line')}, so no line {end}.")
        return Span(file.file, start, end)

    def oid(self, path: str) -> str:
        return self._file(path).oid

    def text(self, path: str) -> str:
        return self._file(path).text

    def bytes(self, path: str) -> builtins.bytes:
        file = self._file(path)
        if path in self.snapshot.edits:
            return file.text.encode()
        [(_, content)] = self.snapshot.store.contents([file.oid])
        if not isinstance(content, bytes):
            raise unread(path, Odd.MISSING if content is None else Odd.LARGE)
        return content

    def load(self, paths: Iterable[str]) -> None:
        """Get ready to read many files, which is quicker than one by one."""
        self.snapshot.store.load(self._oids[path] for path in paths if path in self._oids)

    @property
    def skipped(self) -> Mapping[str, str]:
        """The paths that a search passes over, each with the reason."""
        self._note(self.snapshot.reads.contents)
        return self._search(r"\A\z.").skipped

    def frame(self) -> "pandas.DataFrame":
        """One row for each file, with its number of lines."""
        import pandas

        self.load(self._oids)
        rows = [(s.path, PurePosixPath(s.path).suffix, s.line_count) for s in self.files()]
        return pandas.DataFrame(rows, columns=["path", "suffix", "lines"])

    def with_file(self, path: str, text: str) -> "Tree":
        """The whole tree with this file added or replaced, in memory."""
        return self.edited({path: text})

    def without(self, *globs: Globs) -> "Tree":
        """The whole tree with these files deleted, in memory."""
        return self.edited(dict.fromkeys(self.select(*globs).paths))

    def edited(self, edits: Mapping[str, str | None]) -> "Tree":
        return Tree(self.snapshot.edited(edits))

    @property
    def edits(self) -> Mapping[str, str | None]:
        return self.snapshot.edits

    def diff(self, other: "Tree | str") -> "Diff":
        """What changes from this tree to another, or to another revision."""
        from digsite.trees.diff import tree_diff

        return tree_diff(self, other)

    def renames(self, other: "Tree") -> dict[str, str]:
        """The files that have moved by the other tree, old path to new."""
        old, new = self.revision, other.revision
        if old.repo != new.repo:
            return {}
        return self.snapshot.store.ask(lambda: _renames(old.repo, old.commit, new.commit))

    def compare(self, other: "Tree", here: str = "", there: str | None = None) -> "Comparison":
        """Which files under `here` are byte-equal to the other's, in that folder or in `there`."""
        from digsite.trees.compare import compare

        return compare(self, other, here, here if there is None else there)

    def __str__(self) -> str:
        return f"{self.snapshot} {self.selection}".rstrip()

    def __repr__(self) -> str:
        def commonest(names: Iterable[str]) -> str:
            return ", ".join(f"{name} {n:,}" for name, n in Counter(names).most_common(8))

        suffixes = commonest(PurePosixPath(path).suffix or "other" for path in self._oids)
        folders = commonest(path.split("/")[0] + "/" for path in self._oids if "/" in path)
        return f"{self}: {count(len(self._oids), 'file')}\n  {suffixes}\n  {folders}".rstrip()

    @cached_property
    def _oids(self) -> Mapping[str, str]:
        oids, links = self.snapshot.oids, self.snapshot.links
        if not self.selection.steps and SUBMODULE not in links.values():
            return oids
        return {p: oids[p] for p in self.selection.filter(oids) if links.get(p) != SUBMODULE}

    @property
    def label(self) -> str:
        return str(self.selection) or "the tree"

    def _narrowed(self, globs: Iterable[Globs], exclude: Globs) -> "Tree":
        def meant(glob: str) -> str:
            named = as_named(glob)
            exists = named != glob and Tree(self.snapshot, Selection().then((named,)))._any()
            return named if exists else glob

        given = flat(*globs)
        include = [glob for glob in given if not glob.startswith("!")]
        unwanted = [*flat(exclude), *(glob[1:] for glob in given if glob.startswith("!"))]
        step = tuple(map(meant, include)), tuple(map(meant, unwanted))
        return Tree(self.snapshot, self.selection.then(*step))

    def _any(self) -> bool:
        """Whether there is any file. While the first is there, no other can change the answer."""
        if first := next(iter(self._oids), None):
            return first in self
        return len(self) > 0

    def _file(self, path: str) -> File:
        path = path.removeprefix("./")
        self.snapshot.reads.files.add(path)
        if path not in self:
            self._refuse_submodule(path)
            raise self._lacks(path, "is at")
        return File(self.whole, path, self._oids[path])

    def _refuse_submodule(self, *wanted: str) -> None:
        """Whether a file exists in a submodule cannot be told from here."""
        for folder, mode in self.snapshot.links.items():
            if mode == SUBMODULE and any(each.startswith(f"{folder}/") for each in wanted):
                raise CouldNotLook(f"{folder} is a submodule, which is not entered. Pin it too.")

    def _lacks(self, wanted: str, verb: str) -> CouldNotLook:
        """The error for a path or glob that finds nothing, with what may have been meant."""
        fixed = wanted.partition("*")[0].rstrip("/")
        if "*" in wanted or not PurePosixPath(wanted).suffix:
            depth = fixed.count("/") + 1
            known = {"/".join(path.split("/")[:depth]) for path in self._oids}
            hint = "" if fixed in known else suggest(fixed, known)
        else:
            elsewhere = [path for path in self._oids if path.endswith(f"/{wanted}")]
            hint = f" Did you mean {some(elsewhere)}?" if elsewhere else suggest(wanted, self._oids)
        if verb == "is at" and any(path.startswith(f"{fixed}/") for path in self._oids):
            hint = " That is a folder: use select()."
        return CouldNotLook(f"No file of {self} {verb} {wanted}.{hint or ' Check the path.'}")

    def _note(self, ledger: set[Selection]) -> None:
        ledger.add(self.selection)
        self._announce(*next((include for include, _ in self.selection.steps if include), ["**"]))

    def _announce(self, *globs: str) -> None:
        """A pin is an input as a whole, but the site's own files are inputs one by one."""
        if self.snapshot.revision.source.kind == "site":
            for glob in globs:
                inputs.note("files", glob)

    def _all_files(self) -> list[File]:
        self._note(self.snapshot.reads.contents)
        return [File(self.whole, path, oid) for path, oid in sorted(self._oids.items())]

    def _search(self, regex: str) -> Found:
        snapshot, oids, whole = self.snapshot, self._oids, self.whole
        self._note(set())
        snapshot.reads.searches.add((self.selection, regex))
        hits = snapshot.store.search(regex, oids.values(), limits.MATCHES)
        odd, links = snapshot.store.odd, snapshot.links
        skipped = {p: "a submodule" for p in self.selection.filter(links) if p not in oids}
        found = []
        notable = [p for p, oid in oids.items() if oid in hits or oid in odd or p in links]
        for path in sorted(notable):
            file = File(whole, path, oid := oids[path])
            file.refuse_unread()
            if why := file.skipped:
                skipped[path] = why
            elif oid in hits:
                found.append((file, hits[oid]))
        if searched := next((path for path in oids if path not in skipped), None):
            snapshot.reads.names.add(searched)
            return Found(found, skipped)
        self._note(snapshot.reads.contents)
        raise CouldNotLook(f"{self} has no text to search, only binary files or links.")

    def _ranges(self, file: File) -> None:
        return None

    def _spans(self) -> list[Span]:
        return list(self.files())

    def _result(self, spans: list[Span], question: str, skipped: Mapping[str, str]) -> Spans:
        def searched() -> list[Span]:
            few = sorted(self._oids.items()) if len(self._oids) <= _FEW else []
            return [Span(File(self.whole, path, oid), 1, None) for path, oid in few]

        return Spans(spans, f"{question} in {self.label}", skipped, searched)
