"""Choosing between the files that a short path or a bare line number may mean.

Each candidate is scored by how near it was last spoken of, and by whether the names and code
round the citation are at the cited lines of it. Only a clear winner is taken.
"""

from collections import Counter
from dataclasses import replace
from itertools import islice
from posixpath import basename, dirname
from typing import NamedTuple

from digsite.citations import verdicts
from digsite.citations.clues import Clues, package_names
from digsite.citations.layout import UNDERSTOOD, Layout
from digsite.citations.mentions import Block, Mention
from digsite.citations.targets import FOREIGN, Target, unchecked
from digsite.errors import count, some

# What it is worth that a candidate is spoken of in the same passage, section or document.
_PASSAGE, _SECTION, _DOCUMENT = 3.0, 1.5, 0.5
# What more it is worth to be the last one spoken of, and what less to be only beside one.
_LATEST, _BESIDE = 0.75, 0.25
# The least score that wins, and the least lead over the next. The document alone is not enough.
_ENOUGH, _LEAD = 1.25, 0.5
# The support at which the cited lines speak for themselves.
_PLAIN = 3.0
# What more it is worth to be, of the candidates, the one that the document is about.
_SUBJECT = 0.4
# A document that cites this many files of another repository may mean it by any short path.
_MIXED = 2
_REMEMBERED = 60
_MOST_READ = 400


class Spoken(NamedTuple):
    target: Target
    block: Block


class Context:
    """The files and folders that a document has spoken of so far."""

    def __init__(self, text: str, known: dict[Mention, Target]) -> None:
        self._text = text
        self._recent: dict[tuple[Layout | None, str | None], Spoken] = {}
        paths = Counter(
            target.path for target in known.values() if target.path and not target.failure
        )
        self._throughout = dict(paths.most_common(_REMEMBERED))
        #: The paths that it spells in full, in the tree and out of it.
        self._ours = {t.path for each, t in known.items() if not t.failure and t.path == each.path}
        theirs = {
            each.path: None for each, t in known.items() if t.failure is FOREIGN and each.ranges
        }
        self._theirs = {
            "/".join(path.split("/")[-depth:]): path
            for path in theirs
            for depth in range(1, min(path.count("/"), 8) + 1)
        }
        #: The section in which it last cited another repository.
        self._foreign_in: object = ()
        self._mixed = sum("/" in path for path in theirs) >= _MIXED

    def note(self, mention: Mention, target: Target) -> None:
        if target.failure is FOREIGN and mention.ranges and "/" in mention.path:
            self._foreign_in = mention.block.section
        if target.members is None and (target.path is not None or mention.ranges):
            key = target.layout, None if target.failure else target.path
            self._recent.pop(key, None)
            self._recent[key] = Spoken(target, mention.block)

    def doubted(self, mention: Mention, target: Target) -> Target:
        """The target, marked if the document also cites another repository that has such a path."""
        if mention.link or mention.continues or not target.path:
            return target
        if target.path == mention.path and not target.failure:
            return target
        rival = self._theirs.get(mention.path, "")
        last = self._recent.get((target.layout, target.path))
        if last and last.block.section is mention.block.section:
            return (
                replace(target, rival=last.target.rival, sure=last.target.sure)
                if rival or self._mixed
                else target
            )
        foreign = self._foreign_in is mention.block.section
        if rival or (
            (self._mixed or foreign) and target.path not in self._ours and not target.failure
        ):
            return replace(target, rival=rival, sure=False)
        return target

    def _spoken(self, block: Block) -> list[tuple[Target, float]]:
        return [
            (target, _nearness(block, where))
            for target, where in islice(reversed(self._recent.values()), _REMEMBERED)
        ]

    def choose(self, mention: Mention, clues: Clues, open_: Target, later: list[Target]) -> Target:
        """The candidate that a short path means. `later` is what the rest of its block names."""
        layout, candidates = open_.layout, open_.candidates
        assert layout and candidates
        among = set(candidates)
        spoken = [(target.path, worth) for target, worth in self._spoken(mention.block)]
        spoken += [(target.path, _PASSAGE - _LATEST) for target in later]
        spoken += [(path, _DOCUMENT) for path in self._throughout]
        priors: dict[str, float] = {}
        for path, worth in spoken:
            if path and (meant := _seen_from(path, mention.path, layout, among)):
                latest = _LATEST if not priors and worth > _DOCUMENT else 0
                worth += latest - (_BESIDE if meant != path else 0)
                priors[meant] = max(worth, priors.get(meant, 0))
        times = {path: n for path, n in self._throughout.items() if path in among}
        for path, n in times.items():
            priors[path] += _SUBJECT * (n > 1 and 2 * n > sum(times.values()))
        heading = mention.block.heading
        titled = package_names(self._text[heading.lo : heading.hi][:300]) if heading else set()
        for path in candidates:
            package = _package(path)
            if path == mention.path or package in clues.subjects or package in titled:
                priors[path] = priors.get(path, 0) + _SECTION
        options = [(Target(layout, path), worth) for path, worth in priors.items()]
        winner = _winner(mention, clues, options, open_.sure)
        if (
            (not winner or not winner.sure)
            and (mention.ranges or mention.quotes)
            and len(candidates) <= _MOST_READ
        ):
            layout.tree.load(candidates)
            options += [(Target(layout, path), 0) for path in candidates if path not in priors]
            winner = _winner(mention, clues, options, open_.sure)
        if not winner and not open_.sure:
            return unchecked(f"the tree has no such path; it may mean {some(candidates)}", layout)
        if not winner:
            matches = count(len(candidates), "file")
            return unchecked(f"it may be any of {matches}; write more of the path", layout)
        winner.sure &= open_.sure
        return winner

    def continued(self, mention: Mention, clues: Clues, home: Layout | None) -> Target:
        """The file that a bare line number is of."""
        options: list[tuple[Target, float]] = []
        lost = False
        for target, worth in self._spoken(mention.block):
            if target.failure or not target.layout:
                lost = lost or (not options and worth > _DOCUMENT)
            elif target.path in target.layout.files:
                latest = _LATEST if not options and worth > _DOCUMENT else 0
                options.append((target, _DOCUMENT if lost else worth + latest))
        winner = _winner(mention, clues, options[:20])
        if not winner:
            return unchecked("nothing says which file this line is of", home)
        winner.fixed = False
        return winner


def _nearness(block: Block, other: Block) -> float:
    if block.passage == other.passage:
        return _PASSAGE
    return _SECTION if block.section is other.section else _DOCUMENT


def _seen_from(spoken: str, written: str, layout: Layout, among: set[str]) -> str | None:
    """The candidate that a short path means to someone who has just read of `spoken`."""
    if spoken in among:
        return spoken
    folder = spoken if spoken in layout.folders else dirname(spoken)
    for _ in range(3):
        for inner in ("", *(f"{name}/" for name in UNDERSTOOD)):
            if (path := f"{folder}/{inner}{written}") in among:
                return path
        folder = dirname(folder)
    if spoken in layout.folders:
        inside = [path for path in among if path.startswith(f"{spoken}/")]
        return inside[0] if len(inside) == 1 else None
    return None


def _package(path: str) -> str:
    """The name of the folder that holds a file's `src`, or else the file."""
    folders = dirname(path).split("/")
    inner = next((i for i, name in enumerate(folders) if name in UNDERSTOOD and i), len(folders))
    return basename(folders[inner - 1]) or "/"


def _winner(
    mention: Mention, clues: Clues, options: list[tuple[Target, float]], complete: bool = False
) -> Target | None:
    """`complete` says that the file meant must be one of the options."""
    scored = []
    for target, prior in options:
        assert target.layout and target.path is not None
        support = 0.0
        if mention.ranges or mention.quotes:
            code = target.layout.readable(target.path)
            if not code or any(verdicts.bounds(each, code) for each in mention.ranges):
                continue
            support = verdicts.support(mention, clues, code)
        elif mention.facts and (code := target.layout.readable(target.path)):
            support = _PLAIN * any(fact.value == str(code.count) for fact in mention.facts)
        scored.append((prior + support, prior, support, target))
    scored.sort(key=lambda option: -option[0])
    nearest = max((prior for _, prior in options), default=0)
    rivals = sum(prior > _DOCUMENT + _SUBJECT for _, prior in options)
    if not scored or (
        nearest > _SECTION and rivals == 1 and not any(s[1] or s[2] >= 1 for s in scored)
    ):
        # It fits no file that the document speaks of, and only one is near: so it is wrong.
        near = [target for target, prior in options if prior > _SECTION]
        if len(near) != 1 or mention.form == "prose":
            return None
        return Target(near[0].layout, near[0].path, sure=near[0].sure and nearest >= _PASSAGE)
    total, prior, support, best = scored[0]
    lead = total - (scored[1][0] if len(scored) > 1 else 0)
    if prior:
        alone = len(scored) == 1 and len(options) > 1
        wins = lead >= _LEAD and (total >= _ENOUGH or alone)
    else:
        alone = len(scored) == 1 and not nearest and (complete or support >= 1)
        wins = alone or (support >= _PLAIN and lead >= _PLAIN / 2)
    if not wins:
        return None
    undisputed = prior > _SECTION and rivals == 1 and best.sure and mention.form != "prose"
    clear = undisputed or (support >= _PLAIN / 2 and lead >= _PLAIN / 2)
    return Target(
        best.layout,
        best.path,
        sure=clear and (best.sure or not mention.continues),
        rival=best.rival,
    )
