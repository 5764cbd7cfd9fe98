"""Following lines, files and folders from one revision to another.

Lines are `same` or `moved` only where their exact text is found, and found to be the same copy
of that text. Everything else is for a person.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import Literal, NamedTuple

from digsite.citations.code import Code, words
from digsite.citations.layout import Layout
from digsite.errors import CouldNotLook, count

Fate = Literal["same", "moved", "changed", "gone", "ambiguous"]

# How many lines on each side may tell one copy of a text from another.
_CONTEXT = 40
# The fewest letters and digits in a text that can be known again in another file.
_DISTINCT = 16
_MOST_COPIES = 2000


class Place(NamedTuple):
    path: str
    start: int | None = None
    end: int | None = None


class Followed(NamedTuple):
    fate: Fate
    to: Place | None = None
    reason: str = ""


class Copy(NamedTuple):
    """Where some lines start in a file."""

    path: str
    code: Code
    start: int


class Follower:
    def __init__(self, old: Layout, new: Layout) -> None:
        self._old, self._new = old, new
        self._followed: dict[Place, Followed] = {}

    def follow(self, place: Place) -> Followed:
        if place not in self._followed:
            try:
                if place.start is None or place.end is None:
                    self._followed[place] = self._path(place.path)
                else:
                    self._followed[place] = self._lines(place.path, place.start, place.end)
            except CouldNotLook as error:
                self._followed[place] = Followed("ambiguous", reason=str(error))
        return self._followed[place]

    def load(self, paths: Iterable[str]) -> None:
        paths = set(paths)
        self._old.tree.load(paths)
        self._new.tree.load(paths)

    @cached_property
    def _renames(self) -> dict[str, str]:
        return self._old.tree.renames(self._new.tree)

    def _successor(self, path: str) -> str | None:
        return path if path in self._new.files else self._renames.get(path)

    def _path(self, path: str) -> Followed:
        if path in self._new:
            return Followed("same", Place(path))
        if path in self._old.files:
            if to := self._renames.get(path):
                return Followed("moved", Place(to), "the file is renamed")
            return Followed("gone", reason="the file is deleted")
        files = self._old.under(path)
        # A folder has moved if most of its files went, under the same names, to one other.
        homes = Counter(
            to.removesuffix(file[len(path) :])
            for file in files
            if (to := self._renames.get(file, "")).endswith(file[len(path) :])
        )
        for home, number in homes.most_common(1):
            if 2 * number > len(files):
                return Followed("moved", Place(home), "the folder is renamed")
        return Followed("gone", reason="the folder is deleted, or its files have parted")

    def _lines(self, path: str, start: int, end: int) -> Followed:
        old = self._old.code(path)
        # A range may take in the empty line that an editor shows after the last.
        lines, beyond = old.lines[start - 1 : end], max(0, end - old.count)
        cited, heir = Copy(path, old, start), self._successor(path)
        new = self._new.code(heir) if heir else None
        if heir and new and new.text == old.text:
            return _arrived(cited, Copy(heir, new, start), end - start)
        copies = _copies(heir, new, lines) if heir and new else []
        if copies:
            found = _which(cited, _copies(path, old, lines), copies, len(lines))
            if found:
                return _arrived(cited, found, len(lines) - 1 + beyond * _is_last(found, lines))
        edited = _edited(cited, heir, new, len(lines)) if heir and new else None
        if not copies and (elsewhere := self._elsewhere(cited, lines, edited)):
            return elsewhere
        if len(copies) > 1:
            return Followed("ambiguous", reason=f"the text is at {count(len(copies), 'place')}")
        if edited:
            return Followed("changed", edited, "the text is edited")
        return Followed("gone", reason="the lines are deleted" if heir else "the file is deleted")

    @cached_property
    def _after(self) -> "_Lines":
        return _Lines(self._new, self._old)

    @cached_property
    def _before(self) -> "_Lines":
        return _Lines(self._old, self._new)

    def _elsewhere(self, cited: Copy, lines: list[str], edited: Place | None) -> Followed | None:
        """The lines in another file, if they have newly appeared in one."""
        if len("".join(words("\n".join(lines)))) < _DISTINCT:
            return None
        if not (after := self._after.copies(lines)):
            return None
        before = self._before.copies(lines)
        # A copy that another file had all along is not this one.
        others = Counter(self._successor(copy.path) for copy in before if copy.path != cited.path)
        had = Counter(copy.path for copy in after)
        arrivals = [copy for copy in after if had[copy.path] > others[copy.path]]
        departures = [copy for copy in before if self._successor(copy.path) not in had]
        if not arrivals:
            return None
        if found := _which(cited, departures, arrivals, len(lines)):
            # One line that is edited in place, and turns up among strangers, has not moved.
            if edited and len(lines) == 1 and not _agreement(cited, found, 1):
                return None
            return _arrived(cited, found, len(lines) - 1)
        if edited:
            return None
        return Followed(
            "ambiguous", reason=f"the text is in {arrivals[0].path}, among other copies"
        )


class _Lines:
    """The files of one revision that the other does not have as they are, indexed by line."""

    def __init__(self, one: Layout, other: Layout) -> None:
        ours, theirs = one.tree.snapshot.oids, other.tree.snapshot.oids
        paths = [path for path in one.paths if ours[path] != theirs.get(path)]
        one.tree.load(paths)
        self._layout = one
        self._holders: defaultdict[str, list[str]] = defaultdict(list)
        for path in paths:
            for line in set(code.lines) if (code := one.readable(path)) else ():
                self._holders[line].append(path)

    def copies(self, lines: list[str]) -> list[Copy]:
        paths = min((self._holders.get(line, []) for line in lines), key=len)
        return [copy for path in paths for copy in _copies(path, self._layout.code(path), lines)]


def _arrived(cited: Copy, found: Copy, span: int) -> Followed:
    fate: Fate = "same" if (cited.path, cited.start) == (found.path, found.start) else "moved"
    return Followed(fate, Place(found.path, found.start, found.start + span))


def _is_last(copy: Copy, lines: list[str]) -> bool:
    return copy.start + len(lines) - 1 == copy.code.count


def _copies(path: str, code: Code, lines: list[str]) -> list[Copy]:
    """Everywhere that a file has exactly these lines."""
    have, found = code.lines, []
    rarest = max(range(len(lines)), key=lambda index: len(lines[index]))
    for index, line in enumerate(have[rarest:]):
        if line == lines[rarest] and have[index : index + len(lines)] == lines:
            found.append(Copy(path, code, index + 1))
    return found


def _which(cited: Copy, before: list[Copy], after: list[Copy], length: int) -> Copy | None:
    """The new copy that the cited one has become: each must be the other's best match."""
    if len(before) <= 1 and len(after) == 1:
        return after[0]
    if len(before) + len(after) > _MOST_COPIES:
        return None
    found = _best(cited, after, length)
    return found if found and _best(found, before, length) == cited else None


def _best(copy: Copy, others: list[Copy], length: int) -> Copy | None:
    if len(others) == 1:
        return others[0]
    ranked = sorted(((_agreement(copy, o, length), i) for i, o in enumerate(others)), reverse=True)
    return others[ranked[0][1]] if ranked[0][0] > ranked[1][0] else None


def _agreement(one: Copy, other: Copy, length: int) -> int:
    """How much of the text round two copies is the same, out to the first line that differs."""
    a, b, total = one.code.lines, other.code.lines, 0
    for offsets in range(-2, -2 - _CONTEXT, -1), range(length - 1, length - 1 + _CONTEXT):
        for offset in offsets:
            i, j = one.start + offset, other.start + offset
            if not (0 <= i < len(a) and 0 <= j < len(b) and a[i] == b[j]):
                break
            total += len(words(a[i]))
    return total


def _edited(cited: Copy, path: str, new: Code, length: int) -> Place | None:
    """The lines that stand where the cited ones stood, unless nothing does."""
    from rapidfuzz.distance import Indel

    lo, hi = cited.start - 1, cited.start - 1 + length
    old_lines, new_lines = ([line.strip() for line in code.lines] for code in (cited.code, new))
    kept: list[int] = []
    above, below = 0, new.count
    for a, b, size in Indel.opcodes(old_lines, new_lines).as_matching_blocks():
        kept += (b + i - a for i in range(max(a, lo), min(a + size, hi)) if words(old_lines[i]))
        if a < lo and size:
            above = b + min(size, lo - a)
        if a + size > hi and size:
            below = min(below, b + max(0, hi - a))
    if not kept and not any(words(line) for line in new_lines[above:below]):
        return None
    # What was added just outside the cited lines is no part of them.
    first = kept[0] if kept and new_lines[kept[0]] == old_lines[lo] else above
    last = kept[-1] if kept and new_lines[kept[-1]] == old_lines[hi - 1] else below - 1
    return Place(path, first + 1, last + 1)
