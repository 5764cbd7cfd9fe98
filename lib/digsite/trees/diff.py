"""What changed between two trees, or in one span."""

import difflib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Literal, NamedTuple

from digsite.errors import CouldNotLook, InputError, count
from digsite.trees.results import Spans
from digsite.trees.spans import Span
from digsite.trees.tree import Tree

if TYPE_CHECKING:
    import pandas

Status = Literal["added", "deleted", "modified", "renamed"]

_CONTEXT = 3
_SHOWN_FILES = 50
_SHOWN_LINES = 200


class Line(NamedTuple):
    sign: Literal[" ", "-", "+"]
    #: Its number on each side, or 0 on the side that lacks it.
    old: int
    new: int
    text: str


@dataclass(frozen=True, repr=False)
class Change:
    """One file or span, before and after. A side that does not exist is None."""

    old: Span | None
    new: Span | None

    @property
    def path(self) -> str:
        return self._sides[-1].path

    @property
    def old_path(self) -> str:
        return self._sides[0].path

    @property
    def status(self) -> Status:
        if not self.old or not self.new:
            return "deleted" if self.old else "added"
        return "modified" if self.path == self.old_path else "renamed"

    @cached_property
    def hunks(self) -> list[list[Line]]:
        old, new = _lines(self.old), _lines(self.new)
        first, second = (side.start if side else 1 for side in (self.old, self.new))
        hunks = []
        for group in _matcher(old, new).get_grouped_opcodes(_CONTEXT):
            hunk: list[Line] = []
            for tag, a, b, c, d in group:
                if tag == "equal":
                    hunk += (Line(" ", first + i, second + c + i - a, old[i]) for i in range(a, b))
                else:
                    hunk += (Line("-", first + i, 0, old[i]) for i in range(a, b))
                    hunk += (Line("+", 0, second + i, new[i]) for i in range(c, d))
            hunks.append(hunk)
        return hunks

    def count(self, sign: str) -> int:
        return sum(line.sign == sign for hunk in self.hunks for line in hunk)

    @property
    def title(self) -> str:
        moved = f"{self.old_path} → " if self.status == "renamed" else ""
        return f"{self.status:<8}  {moved}{self.path}"

    @property
    def text(self) -> str:
        """As a unified diff."""
        old, new = (side.path if side else "/dev/null" for side in (self.old, self.new))
        lines = [f"--- {old}", f"+++ {new}"]
        for hunk in self.hunks:
            olds, news = [x.old for x in hunk if x.old], [x.new for x in hunk if x.new]
            ranges = (f"{numbers[0] if numbers else 0},{len(numbers)}" for numbers in (olds, news))
            lines.append("@@ -{} +{} @@".format(*ranges))
            lines += (line.sign + line.text for line in hunk)
        return "\n".join(lines)

    def __repr__(self) -> str:
        return self.text

    @property
    def _sides(self) -> list[Span]:
        return [side for side in (self.old, self.new) if side]


@dataclass(frozen=True, repr=False)
class Diff:
    old: Tree
    new: Tree
    changes: Sequence[Change]

    def __len__(self) -> int:
        return len(self.changes)

    def __iter__(self) -> Iterator[Change]:
        return iter(self.changes)

    def __getitem__(self, path: str) -> Change:
        for change in self.changes:
            if path in (change.path, change.old_path):
                return change
        raise CouldNotLook(f"{path} is not among the changes. See .paths for those that are.")

    @property
    def paths(self) -> list[str]:
        return [change.path for change in self.changes]

    @property
    def summary(self) -> str:
        kinds = sorted(Counter(change.status for change in self.changes).items())
        detail = ", ".join(f"{number:,} {status}" for status, number in kinds)
        head = f"{self.old.snapshot} → {self.new.snapshot}: "
        return head + (f"{count(len(self), 'file')} ({detail})" if kinds else "no change")

    @property
    def text(self) -> str:
        self._load()
        return "\n".join(change.text for change in self.changes)

    def added(self) -> Spans:
        """The new lines, as spans of the new tree."""
        self._load()
        return Spans(
            (
                Span(change.new.file, line.new, line.new)
                for change in self.changes
                for hunk in change.hunks
                for line in hunk
                if change.new and line.sign == "+"
            ),
            "added lines",
        )

    def frame(self) -> "pandas.DataFrame":
        """One row for each file, with the numbers of lines added and removed."""
        import pandas

        self._load()
        rows = [(c.status, c.path, c.old_path, c.count("+"), c.count("-")) for c in self.changes]
        return pandas.DataFrame(rows, columns=["status", "path", "old_path", "added", "removed"])

    def __repr__(self) -> str:
        if len(self) > 3:
            lines, most = [change.title for change in self.changes], _SHOWN_FILES
        else:
            lines, most = self.text.split("\n") if self else [], _SHOWN_LINES
        more = [f"… {len(lines) - most:,} more; .text has it all"] * (len(lines) > most)
        return "\n".join([self.summary, *lines[:most], *more])

    def _load(self) -> None:
        self.old.load(change.old_path for change in self.changes)
        self.new.load(self.paths)


def tree_diff(old: Tree, other: Tree | str) -> Diff:
    """A selection limits the changes to those with either side in it."""
    new = old.whole.at(other) if isinstance(other, str) else other
    before, after = ({s.path: s for s in tree.whole.files()} for tree in (old, new))
    scope = old.selection if old.selection.steps else new.selection
    moved = {}
    if before.keys() - after.keys() and after.keys() - before.keys():
        renames = old.renames(new).items()
        moved = {a: b for a, b in renames if a in before and a not in after and b in after}
    wanted, arrived = set(scope.filter([*before, *after])), set(moved.values())
    changes = [Change(span, after.get(moved.get(path, path))) for path, span in before.items()]
    changes += [Change(None, after[path]) for path in after.keys() - before.keys() - arrived]
    differing = [
        change
        for change in changes
        if (change.path in wanted or change.old_path in wanted)
        and (
            change.status != "modified"
            or before[change.path].file.oid != after[change.path].file.oid
        )
    ]
    return Diff(old, new, sorted(differing, key=lambda change: change.path))


def span_diff(old: Span, other: Span | Tree | str) -> Diff:
    tree = old.tree.at(other) if isinstance(other, str) else other
    new = tree if isinstance(tree, Span) else counterpart(old, tree)
    same = new and new.lines == old.lines
    return Diff(
        old.tree, tree.tree if isinstance(tree, Span) else tree, [] if same else [Change(old, new)]
    )


def counterpart(span: Span, tree: Tree) -> Span | None:
    """What has taken the place of a span's lines in another tree, if anything has."""
    tree = tree.whole
    path = span.path if span.path in tree else span.tree.renames(tree).get(span.path)
    if namesake := _namesake(span, tree, path):
        return namesake
    if not path:
        return None
    file = tree.file(path)
    if span.is_file:
        return file
    first, last = span.start - 1, span.end
    kept = []
    for tag, a, b, c, d in _alignment(span.tree.file(span.path), file):
        if tag == "equal" and a < last and b > first:
            kept.append((c + max(first - a, 0), d - max(b - last, 0)))
        elif tag == "replace" and a < last and b > first:
            kept.append((c, d))
    return tree.read(path, kept[0][0] + 1, kept[-1][1]) if kept else None


def _namesake(span: Span, tree: Tree, path: str | None) -> Span | None:
    """A symbol goes by its name: the one in the same file, or else the only one in the tree."""
    with suppress(CouldNotLook, InputError):
        if span.name and span in span.tree.file(span.path).symbols(span.name):
            return ((path and tree.file(path).symbols(span.name)) or tree.symbols(span.name)).one()
    return None


@lru_cache(16)
def _alignment(old: Span, new: Span) -> Sequence[tuple[str, int, int, int, int]]:
    return _matcher(_lines(old), _lines(new)).get_opcodes()


def _lines(span: Span | None) -> list[str]:
    """Exactly, so that a change of line ends alone still shows."""
    if not span or not span.file.blob.text or span.file.skipped:
        return [span.lines] if span and span.file.skipped else []
    *lines, last = span.file.text.split("\n")
    lines += [f"{last}\n\\ No newline at end of file"] * bool(last)
    return lines[span.start - 1 : span.end]


def _matcher(old: list[str], new: list[str]) -> "difflib.SequenceMatcher[str]":
    return difflib.SequenceMatcher(None, old, new)
