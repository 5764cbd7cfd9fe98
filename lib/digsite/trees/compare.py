"""Which files of two trees are the same byte for byte, as one checks vendored code."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from digsite.errors import some
from digsite.trees.diff import Change, Diff
from digsite.trees.results import Spans
from digsite.trees.spans import Span
from digsite.trees.tree import Tree

if TYPE_CHECKING:
    import pandas

STATES = ("equal", "differing", "missing", "extra")


@dataclass(frozen=True, repr=False)
class Comparison:
    """Paths are relative to the two folders. `missing` is what the other tree lacks."""

    here: Tree
    there: Tree
    equal: Sequence[str]
    differing: Sequence[str]
    missing: Sequence[str]
    extra: Sequence[str]
    #: From this tree to the other, for every file that is not equal.
    diff: Diff
    #: Every file that was compared, on both sides.
    files: Spans

    @property
    def counts(self) -> dict[str, int]:
        return {state: len(getattr(self, state)) for state in STATES}

    def frame(self) -> "pandas.DataFrame":
        import pandas

        rows = sorted((path, state) for state in STATES for path in getattr(self, state))
        return pandas.DataFrame(rows, columns=["path", "state"])

    def __repr__(self) -> str:
        lines = [f"{self.here} beside {self.there}"]
        for state, number in self.counts.items():
            lines.append(f"{number:>6,} {state:<10} {some(getattr(self, state), 5)}".rstrip())
        return "\n".join([*lines, *repr(self.diff).split("\n")[1:]])


def compare(first: Tree, second: Tree, here: str, there: str) -> Comparison:
    (first, ours), (second, theirs) = _under(first, here), _under(second, there)
    shared = [path for path in ours if path in theirs]
    equal = {path for path in shared if _same_bytes(ours[path], theirs[path])}
    unequal = sorted((ours.keys() | theirs.keys()) - equal)
    return Comparison(
        first,
        second,
        equal=sorted(equal),
        differing=[path for path in shared if path not in equal],
        missing=[path for path in ours if path not in theirs],
        extra=[path for path in theirs if path not in ours],
        diff=Diff(first, second, [Change(ours.get(path), theirs.get(path)) for path in unequal]),
        files=Spans([*ours.values(), *theirs.values()], "the files compared"),
    )


def _under(tree: Tree, folder: str) -> tuple[Tree, dict[str, Span]]:
    prefix = f"{folder.removeprefix('./').strip('/')}/" if folder.strip("./") else ""
    tree = tree.select(prefix) if prefix else tree
    return tree, {span.path.removeprefix(prefix): span for span in tree.files()}


def _same_bytes(one: Span, other: Span) -> bool:
    """Ids of one length come from one hash function, and so they decide it."""
    if len(one.file.oid) == len(other.file.oid):
        return one.file.oid == other.file.oid
    return one.tree.bytes(one.path) == other.tree.bytes(other.path)
