"""What a tree, a span and a set of spans share: each can be searched in the same ways."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple, get_args

from digsite.config import limits
from digsite.errors import CouldNotLook, InputError
from digsite.trees import patterns
from digsite.trees.files import File
from digsite.trees.ranges import Ranges
from digsite.trees.store import Store, too_many
from digsite.trees.words import Words

if TYPE_CHECKING:
    from digsite.trees.results import Spans
    from digsite.trees.spans import Span

Only = Literal["code", "comments", "strings"]


class Found(NamedTuple):
    #: The files that match, in path order, each with the numbers of its matching lines.
    hits: Sequence[tuple[File, Sequence[int]]]
    #: The paths that were not searched, each with the reason.
    skipped: Mapping[str, str]


class Scope(Words):
    __slots__ = ()

    def grep(
        self,
        pattern: str,
        *,
        only: Only | None = None,
        ignore_case: bool = False,
        fixed: bool = False,
    ) -> "Spans":
        """The lines that match a regular expression, in path and line order."""
        from digsite.trees.spans import Span

        if only not in (None, *get_args(Only)):
            raise InputError(f"only={only!r} is unknown. Use one of: {', '.join(get_args(Only))}.")
        regex = patterns.literal(pattern) if fixed else pattern
        patterns.check(regex)
        regex = f"(?i){regex}" if ignore_case else regex
        hits, skipped = self._search(regex)
        if sum(len(lines) for _, lines in hits) > limits.MATCHES:
            raise too_many(pattern)
        if only:
            _load(file for file, _ in hits)
        spans = []
        for file, lines in hits:
            matches = [Span(file, line, line, regex) for line in lines]
            spans += _narrowed(file, matches, self._ranges(file), only)
        return self._result(spans, f"/{pattern}/" + (f" in {only}" if only else ""), skipped)

    @abstractmethod
    def _search(self, regex: str) -> Found:
        """Search the files that the scope has any part of."""

    @abstractmethod
    def _all_files(self) -> list[File]: ...

    @abstractmethod
    def _ranges(self, file: File) -> Ranges | None:
        """The parts of one of its files that the scope has, or None for the whole file."""

    @abstractmethod
    def _result(self, spans: "list[Span]", question: str, skipped: Mapping[str, str]) -> "Spans":
        """These spans, as the answer to a question about this scope."""

    def _files(self, holding: str | None = None) -> list[File]:
        files = [file for file, _ in self._search(holding).hits] if holding else self._all_files()
        _load(files)
        return files if holding else [file for file in files if file.blob and not file.skipped]


def _load(files: Iterable[File]) -> None:
    wanted: dict[Store, list[str]] = {}
    for file in files:
        wanted.setdefault(file.tree.snapshot.store, []).append(file.oid)
    for store, oids in wanted.items():
        store.load(oids)


def _narrowed(
    file: File, lines: "list[Span]", ranges: Ranges | None, only: Only | None
) -> "list[Span]":
    """The matching lines whose match lies within the ranges, and in the kind of text asked for."""
    if ranges is None and not only:
        return lines
    lines = [line for line in lines if ranges is None or ranges.touch(*line.offsets)]
    marks = []
    for line in lines:
        if not line.marks and (only or (ranges and not ranges.hold(*line.offsets))):
            raise CouldNotLook(
                f"Cannot tell where the pattern matches in {line.citation}. Simplify it."
            )
        marks += [mark for mark in line.marks if ranges is None or ranges.hold(*mark)]
    if only and marks:
        from digsite.trees import syntax

        marks = syntax.keep(file, marks, only)
    kept = set(marks)
    return [
        line.marked([mark for mark in line.marks if mark in kept])
        for line in lines
        if not line.marks or not kept.isdisjoint(line.marks)
    ]
