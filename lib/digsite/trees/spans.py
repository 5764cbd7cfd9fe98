"""A stretch of one file."""

from collections.abc import Container, Mapping
from typing import TYPE_CHECKING

from digsite.trees import patterns
from digsite.trees.files import File
from digsite.trees.patterns import Marks
from digsite.trees.ranges import Ranges
from digsite.trees.stretches import Stretches

if TYPE_CHECKING:
    from digsite.trees.diff import Diff
    from digsite.trees.history import Log
    from digsite.trees.tree import Tree

_SHOWN_LINES = 40
_SHOWN_WIDTH = 200


class Span(Stretches):
    """A search may make a million of these, so one reads nothing until it is asked to."""

    __slots__ = ("_captures", "_end", "_marks", "_name", "_offsets", "file", "start")

    def __init__(
        self,
        file: File,
        start: int,
        end: int | None,
        marks: str | Marks | None = None,
        *,
        offsets: tuple[int, int] | None = None,
        name: str = "",
        captures: Mapping[str, "Span"] | None = None,
    ) -> None:
        """`end` is None for the file's last line. `marks` may be the pattern that makes them."""
        self.file = file
        self.start = start
        self._end = end
        self._marks = marks
        self._offsets = offsets
        self._name = name
        self._captures = captures

    @property
    def tree(self) -> "Tree":
        return self.file.tree

    @property
    def path(self) -> str:
        return self.file.path

    @property
    def end(self) -> int:
        return self._end or max(self.file.blob.line_count, 1)

    @property
    def is_file(self) -> bool:
        """Whether it is a file, and not something that happens to fill one."""
        return not self._end

    @property
    def line_count(self) -> int:
        return self.end - self.start + 1 if self._end else self.file.blob.line_count

    @property
    def name(self) -> str:
        """What the query says that it is, such as a symbol's name; for `grep`, the first match."""
        return self._name or (self.file.text[slice(*self.marks[0])] if self.marks else "")

    @property
    def captures(self) -> Mapping[str, "Span"]:
        return self._captures or {}

    @property
    def line_offsets(self) -> tuple[int, int]:
        return self.file.blob.offsets(self.start, self.end)

    @property
    def offsets(self) -> tuple[int, int]:
        """Where it starts and stops in the file's text."""
        if not self._offsets:
            self._offsets = self.line_offsets if self._end else (0, len(self.file.blob.text))
        return self._offsets

    @property
    def text(self) -> str:
        return self.file.text[slice(*self.offsets)]

    @property
    def lines(self) -> str:
        """The whole of the lines that it touches. A binary file gives its object id instead."""
        text = self.file.blob.text[slice(*self.line_offsets)]
        return f"[{self.file.skipped}: {self.file.oid}]" if self.file.skipped else text

    @property
    def marks(self) -> Marks:
        """Where in the file's text `grep` matched."""
        if isinstance(self._marks, str):
            lo, hi = self.offsets
            line = self.file.text[lo : hi + self.file.text.startswith("\r", hi)]
            found = patterns.marks(self._marks, line)
            self._marks = [(min(lo + a, hi), min(lo + b, hi)) for a, b in found]
        return self._marks or []

    @property
    def focus(self) -> tuple[int, int]:
        return self.marks[0] if self.marks else self.offsets

    @property
    def citation(self) -> str:
        """Such as `src/app.ts:10-20`, to paste into a chapter."""
        if not self._end:
            return self.path
        return f"{self.path}:{self.start}" + (f"-{self.end}" if self.end > self.start else "")

    @property
    def permalink(self) -> str:
        revision = self.tree.revision
        lines = (self.start, self.end) if self._end else (0, 0)
        return revision.source.permalink(revision, self.path, *lines)

    @property
    def markdown(self) -> str:
        """The citation, as a link where the source has a web address."""
        code = f"`{self.citation}`"
        return f"[{code}]({self.permalink})" if self.permalink.startswith("http") else code

    @property
    def key(self) -> tuple[object, ...]:
        """What tells spans apart, and orders them."""
        lo, hi = self.offsets
        return self.file.key, lo, -hi

    def marked(self, marks: Marks) -> "Span":
        return Span(self.file, self.start, self._end, marks, offsets=self._offsets)

    def context(self, lines: int = 3) -> "Span":
        """The span with some lines before and after it."""
        end = min(self.end + lines, max(self.file.blob.line_count, 1))
        marks = self.marks or [self.offsets]
        return Span(self.file, max(self.start - lines, 1), end, marks, name=self._name)

    def diff(self, other: "Span | Tree | str") -> "Diff":
        """How it differs from another span, or what happened to its lines by another revision."""
        from digsite.trees.diff import span_diff

        return span_diff(self, other)

    def history(self) -> "Log":
        """The commits that changed these lines, newest first."""
        from digsite.trees.history import history

        return history(self)

    def blame(self) -> "Log":
        """The commit that last changed each line."""
        from digsite.trees.history import blame

        return blame(self)

    def numbered(self, most: int = _SHOWN_LINES, omit: Container[int] = ()) -> list[str]:
        """Its first lines, for a terminal, without those whose numbers are in `omit`."""
        lines = self.lines.split("\n", most)
        shown = [
            f"{number:>6}  {line.rstrip()[:_SHOWN_WIDTH]}"
            for number, line in enumerate(lines[:most], self.start)
            if number not in omit
        ]
        return shown + [f"{'…':>6}  {self.line_count - most:,} more lines"] * (len(lines) > most)

    def __repr__(self) -> str:
        return "\n".join([f"{self.citation}  {self._name}".rstrip(), *self.numbered()])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Span) and self.key == other.key

    def __hash__(self) -> int:
        return hash(self.key)

    @property
    def label(self) -> str:
        return self._name if self._name.replace(".", "_").isidentifier() else self.citation

    @property
    def _extent(self) -> Mapping[File, Ranges]:
        return {self.file: Ranges([self.offsets])}

    def _spans(self) -> list["Span"]:
        return [self]
