"""What has become of a checked citation: of its lines, its path and what is stated of it."""

import difflib
from contextlib import suppress

from rapidfuzz.distance import Prefix

from digsite.citations import facts, patterns, verdicts
from digsite.citations.checking import Checked
from digsite.citations.fixing import Move
from digsite.citations.following import Followed, Follower, Place
from digsite.citations.layout import Layout
from digsite.citations.targets import Target
from digsite.errors import CouldNotLook, count

_DIFF_LINES, _DIFF_WIDTH = 30, 160


class Trail:
    """Follows citations to one revision, each from its own."""

    def __init__(self, new: Layout) -> None:
        self._new = new
        self._followers: dict[Layout, Follower] = {}

    def follow(self, checked: list[Checked]) -> list[Move]:
        for old in {each.target.layout for each in checked if each.target.layout}:
            follower = self._followers.setdefault(old, Follower(old, self._new))
            follower.load(
                c.target.path or "" for c in checked if c.cited and c.target.layout is old
            )
        return [Move(each, self._one(each)) for each in checked]

    def _one(self, checked: Checked) -> Followed:
        mention, cited, target, finding = checked
        if finding.verdict != "ok" or not target.layout or target.path is None:
            return Followed("ambiguous", reason=f"{finding.verdict} at the pin: {finding.reason}")
        if target.members is not None:
            return self._pattern(checked)
        place = Place(target.path, cited.start, cited.end) if cited else Place(target.path)
        followed = self._followers[target.layout].follow(place)
        if mention.symbol and followed.to and (code := self._new.readable(followed.to.path)):
            now = verdicts.shown(mention, followed.to.path, code)
            if now and now.verdict != "ok":
                return Followed("changed", followed.to, now.reason)
        if mention.facts and followed.to and not cited:
            return _restated(checked, Target(self._new, followed.to.path), followed)
        return followed

    def _pattern(self, checked: Checked) -> Followed:
        path = checked.target.path or ""
        members = patterns.members(self._new, path)
        if isinstance(members, str):
            return Followed("gone", reason=f"nothing matches {members}")
        now = Target(self._new, path, members=members)
        return _restated(checked, now, Followed("same", Place(path)))


def _restated(checked: Checked, now: Target, followed: Followed) -> Followed:
    """What became of a path, unless what is stated of it is true no longer."""
    for fact in checked.mention.facts:
        with suppress(CouldNotLook):
            if reason := facts.outdated(fact, checked.target, now):
                return Followed("changed", followed.to, reason)
    return followed


def diff(move: Move, new: Layout) -> str:
    """How the cited lines were edited, in brief."""
    (_, cited, target, _), (fate, to, _) = move
    if fate not in ("changed", "gone") or not (cited and target.layout and target.path):
        return ""
    before = target.layout.code(target.path).lines[cited.start - 1 : cited.end]
    after = new.code(to.path).lines[to.start - 1 : to.end] if to and to.start else []
    lines = list(difflib.unified_diff(before, after, n=1, lineterm=""))[3:]
    # Of a long line, show the part where it first differs from the line that it is changed to.
    removed, added = ([line[1:] for line in lines if line[0] == sign] for sign in "-+")
    alike: dict[str, int] = {}
    for pair in zip(removed, added, strict=False):
        alike |= dict.fromkeys(pair, Prefix.similarity(*pair))
    shown = [
        "..." if line[0] == "@" else line[0] + _around(line[1:], alike.get(line[1:], 0))
        for line in lines[:_DIFF_LINES]
    ]
    if len(lines) > _DIFF_LINES:
        shown.append(f"... and {count(len(lines) - _DIFF_LINES, 'more line')}")
    return "\n".join(shown)


def _around(line: str, at: int) -> str:
    start = at - _DIFF_WIDTH // 4 if at > _DIFF_WIDTH * 3 // 4 else 0
    end = start + _DIFF_WIDTH
    return "…" * bool(start) + line[start:end] + "…" * (len(line) > end)
