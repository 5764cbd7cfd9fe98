"""What a query returns: spans, which narrow and combine without loops."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from itertools import groupby
from typing import TYPE_CHECKING, overload

from digsite.config.globs import Globs, Selection, flat
from digsite.errors import CouldNotLook, count, some
from digsite.trees.files import File
from digsite.trees.ranges import Ranges
from digsite.trees.spans import Span
from digsite.trees.stretches import Stretches

if TYPE_CHECKING:
    import pandas

_SHOWN = 30
#: Of each span, the lines that a terminal gets: of code that was found, and of one with context.
_LINES, _LINES_ROUND_A_MATCH = 6, 41


class NoSuchSpan(CouldNotLook, IndexError):
    """A result has fewer spans than the index needs."""


class Spans(Stretches):
    def __init__(
        self,
        spans: Iterable[Span] = (),
        question: str = "the spans given",
        skipped: Mapping[str, str] | None = None,
        searched: Callable[[], Iterable[Span]] = list,
    ) -> None:
        self._list = list(spans)
        #: What was asked, in words that quote no source.
        self.question = re.sub(r"\s*\n\s*", " ", question) if "\n" in question else question
        #: The paths that were not searched, each with the reason.
        self.skipped = skipped or {}
        #: Gives the places that were looked in, where they are few enough to be evidence.
        self.searched = searched

    def __len__(self) -> int:
        return len(self._list)

    def __iter__(self) -> Iterator[Span]:
        return iter(self._list)

    @overload
    def __getitem__(self, index: int) -> Span: ...
    @overload
    def __getitem__(self, index: slice) -> "Spans": ...
    def __getitem__(self, index: int | slice) -> "Span | Spans":
        if isinstance(index, slice):
            return self._keep(self._list[index])
        if not -len(self) <= index < len(self):
            raise NoSuchSpan(f"There is no span [{index}]: {self.summary}.")
        return self._list[index]

    def one(self) -> Span:
        """The only span. None, or several, is a failed lookup."""
        if len(self) != 1:
            places = f" ({some(span.citation for span in self)}). Narrow it" if self else ""
            raise CouldNotLook(f"Expected one span, and found {self.summary}{places}.")
        return self._list[0]

    @property
    def paths(self) -> list[str]:
        """The files that they are in, each once."""
        return list(dict.fromkeys(span.path for span in self))

    @property
    def names(self) -> list[str]:
        return [span.name for span in self]

    @property
    def line_count(self) -> int:
        return sum(span.line_count for span in self)

    @property
    def summary(self) -> str:
        files = f" ({count(len(self.paths), 'file')})" if len(self.paths) > 1 else ""
        found = count(len(self), "match", "matches") if self else "no match"
        skipped = f"; {len(self.skipped):,} skipped as binary or links" if self.skipped else ""
        return f"{found}{files} for {self.question}{skipped}"

    def where(self, test: Callable[[Span], object]) -> "Spans":
        return self._keep(filter(test, self), ", filtered")

    def named(self, *names: str) -> "Spans":
        """Those with one of these names, in which `*` stands for any text."""
        fits = re.compile("|".join(re.escape(name).replace(r"\*", ".*") for name in names), re.S)
        kept = (span for span in self if names and fits.fullmatch(span.name))
        return self._keep(kept, f", named {' or '.join(names)}")

    def select(self, *globs: Globs, exclude: Globs = ()) -> "Spans":
        """Those in the files that match. The globs must match some file of their tree."""
        selection = Selection().then(flat(*globs), flat(exclude))
        trees = {span.tree.snapshot: span.tree for span in self}.values()
        paths = {path for tree in trees for path in tree.select(*globs, exclude=exclude).paths}
        return self._keep((span for span in self if span.path in paths), f", within {selection}")

    def within(self, others: "Span | Spans") -> "Spans":
        """Those that lie inside one of the others."""
        return self._keep(self._inside(others), f", inside {others.label}")

    def outside(self, others: "Span | Spans") -> "Spans":
        inside = set(self._inside(others))
        return self._keep((s for s in self if s not in inside), f", outside {others.label}")

    def containing(self, others: "Span | Spans") -> "Spans":
        """Those that have one of the others inside them."""
        marks = _by_file(others._spans(), lambda span: span.marks or [span.offsets])
        kept = (s for s in self if s.file in marks and marks[s.file].any_within(*s.offsets))
        return self._keep(kept, f", containing {others.label}")

    def context(self, lines: int = 3) -> "Spans":
        """Each span with some lines before and after it."""
        return self._keep(span.context(lines) for span in self)

    def __or__(self, others: "Span | Spans") -> "Spans":
        spans = sorted({*self, *others._spans()}, key=lambda span: span.key)
        if isinstance(others, Span):
            others = Spans([others], others.label)
        return Spans(
            spans,
            f"{self.question} or {others.question}",
            {**self.skipped, **others.skipped},
            lambda: dict.fromkeys([*self.searched(), *others.searched()]),
        )

    def __ror__(self, other: Span) -> "Spans":
        return self | other

    def __and__(self, others: "Span | Spans") -> "Spans":
        wanted = set(others._spans())
        return self._keep((s for s in self if s in wanted), f" and {others.label}")

    def __sub__(self, others: "Span | Spans") -> "Spans":
        unwanted = set(others._spans())
        return self._keep((s for s in self if s not in unwanted), f", less {others.label}")

    def frame(self) -> "pandas.DataFrame":
        """One row for each span, with a column for each capture."""
        import pandas

        captures = list(dict.fromkeys(name for span in self for name in span.captures))
        rows = [
            (s.path, s.start, s.end, s.name, s.lines if s.file.skipped else s.text, s.permalink)
            for s in self
        ]
        frame = pandas.DataFrame(
            rows, columns=["path", "start", "end", "name", "text", "permalink"]
        )
        for name in captures:
            frame[name] = [s.captures[name].text if name in s.captures else None for s in self]
        return frame

    def __repr__(self) -> str:
        lines = [self.summary]
        for path, spans in groupby(self._list[:_SHOWN], lambda span: span.path):
            lines += [path, *_listing(spans)]
        if len(self) > _SHOWN:
            lines.append(f"… {len(self) - _SHOWN:,} more; .frame() has them all")
        return "\n".join(lines)

    def _keep(self, spans: Iterable[Span], how: str = "") -> "Spans":
        return Spans(spans, self.question + how, self.skipped, self.searched)

    def _inside(self, others: "Span | Spans") -> Iterator[Span]:
        extent = others._extent
        for span in self:
            ranges = extent.get(span.file)
            if ranges and any(ranges.hold(*mark) for mark in span.marks or [span.offsets]):
                yield span

    @property
    def label(self) -> str:
        return self.question

    @cached_property
    def _extent(self) -> Mapping[File, Ranges]:
        return _by_file(self, lambda span: [span.offsets])

    def _spans(self) -> list[Span]:
        return self._list


def _listing(spans: Iterable[Span]) -> Iterator[str]:
    """The lines of one file's spans, each line once."""
    shown: dict[File, set[int]] = {}
    for span in spans:
        most = _LINES_ROUND_A_MATCH if span.marks else _LINES
        numbers = shown.setdefault(span.file, set())
        yield from span.numbered(most, numbers)
        numbers.update(range(span.start, span.start + min(most, span.line_count)))


def _by_file(
    spans: Iterable[Span], ranges_of: Callable[[Span], list[tuple[int, int]]]
) -> dict[File, Ranges]:
    ranges: dict[File, list[tuple[int, int]]] = {}
    for span in spans:
        ranges.setdefault(span.file, []).extend(ranges_of(span))
    return {file: Ranges(each) for file, each in ranges.items()}
