"""Choosing between the files that a short path or a bare line number may mean.

Each candidate is scored by how near it was last spoken of, and by whether the names and code
round the citation are at the cited lines of it. Only a clear winner is taken.
"""

import re
from collections import Counter
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from digsite.citations import verdicts
from digsite.citations.clues import Clues, package_names
from digsite.citations.layout import UNDERSTOOD, Layout
from digsite.citations.mentions import Block, Mention
from digsite.citations.targets import Target, unchecked
from digsite.errors import count, some

# What it is worth that a candidate is spoken of in the same passage, section or document.
_PASSAGE, _SECTION, _DOCUMENT = 3.0, 1.5, 0.5
# What more it is worth to be the last one spoken of, or the one that the document is about; and
# what less, to be only beside a file that is spoken of.
_LATEST, _SUBJECT, _BESIDE = 0.75, 0.4, 0.25
# The least score that wins, and the least lead over the next. The document alone is not enough.
_ENOUGH, _LEAD = 1.25, 0.5
# The support at which the cited lines speak for themselves.
_PLAIN = 3.0
_REMEMBERED = 60
#: The most candidates that are read to see which of them fits.
MOST_READ = 400
# In characters, how soon after its file a bare number is surely a line of it.
_CLOSE = 120
_INNER = ("/", *(f"/{name}/" for name in UNDERSTOOD))
_PORT = re.compile(r":(?:30\d\d|80\d\d|5173|8443|9229)")


class Option(NamedTuple):
    target: Target
    #: What the document's other mentions say for it.
    prior: float
    #: What the cited lines say for it; None if it has no such lines.
    support: float | None = 0

    @property
    def score(self) -> float:
        return self.prior + (self.support or 0)


class Context:
    """The files and folders that a document speaks of: throughout, and so far."""

    def __init__(self, text: str, known: list[Target]) -> None:
        self._text = text
        self._recent: dict[tuple[Layout | None, str | None], tuple[Target, Mention]] = {}
        paths = Counter(target.path for target in known if target.path and not target.failure)
        self._throughout = dict(paths.most_common(_REMEMBERED))

    def note(self, mention: Mention, target: Target) -> None:
        if target.members is None and (target.path or target.candidates or mention.ranges):
            key = target.layout, None if target.failure else target.path
            self._recent.pop(key, None)
            self._recent[key] = target, mention

    def earlier(self, target: Target, block: Block) -> Target | None:
        """What the same file was taken to be when this section last spoke of it."""
        last = self._recent.get((target.layout, target.path))
        return last[0] if last and last[1].block.section is block.section else None

    def _spoken(self, block: Block) -> list[tuple[Target, float]]:
        recent = islice(reversed(self._recent.values()), _REMEMBERED)
        return [(target, _nearness(block, where.block)) for target, where in recent]

    def choose(self, mention: Mention, clues: Clues, short: Target, later: list[Target]) -> Target:
        """The candidate that a short path means. `later` is what the rest of its block names."""
        layout, candidates = short.layout, short.candidates
        assert layout and candidates
        priors = self._priors(mention, clues, layout, set(candidates), later)
        options = [_weigh(mention, clues, Target(layout, p), prior) for p, prior in priors.items()]
        winner = _winner(mention, options, complete=False)
        settled = winner and winner.sure and all((each.support or 0) >= 0 for each in options)
        if not settled and (mention.ranges or mention.quotes):
            options += _strangers(mention, clues, short, set(priors))
            winner = _winner(mention, options, short.sure and len(options) == len(candidates))
        if winner:
            return replace(winner, sure=winner.sure and short.sure)
        reason = f"it may be any of {count(len(candidates), 'file')}; write more of the path"
        if not short.sure:
            reason = f"the tree has no such path; it may mean {some(candidates)}"
        return replace(unchecked(reason, layout), candidates=candidates)

    def _priors(
        self, mention: Mention, clues: Clues, layout: Layout, among: set[str], later: list[Target]
    ) -> dict[str, float]:
        spoken = [(t.path, worth) for t, worth in self._spoken(mention.block) if not t.failure]
        spoken += [(target.path, _PASSAGE - _LATEST) for target in later if not target.failure]
        spoken += [(path, _DOCUMENT) for path in self._throughout]
        priors: dict[str, float] = {}
        for path, worth in spoken:
            if path and (meant := _seen_from(path, mention.path, layout, among)):
                worth += _LATEST * (not priors and worth > _DOCUMENT) - _BESIDE * (meant != path)
                priors[meant] = max(worth, priors.get(meant, 0))
        times = {path: n for path, n in self._throughout.items() if path in among}
        for path, n in times.items():
            priors[path] += _SUBJECT * (n > 1 and 2 * n > sum(times.values()))
        heading = mention.block.heading
        titled = self._text[heading.lo : min(heading.hi, heading.lo + 300)] if heading else ""
        for package in sorted(clues.subjects | package_names(titled)):
            for folder in layout.by_name.get(package, [])[:5]:
                if meant := _within(folder, mention.path, among):
                    priors[meant] = priors.get(meant, 0) + _SECTION
        if mention.path in among:
            exact = _PASSAGE if "/" in mention.path else _SECTION
            priors[mention.path] = priors.get(mention.path, 0) + exact
        return priors

    def continued(self, mention: Mention, clues: Clues) -> Target | None:
        """The file that a bare line number is of."""
        options: list[Option] = []
        lost: Target | None = None
        for target, worth in self._spoken(mention.block)[:20]:
            if target.failure or not target.layout:
                lost = lost or (target if not options and worth > _DOCUMENT else None)
            elif target.path in target.layout.files:
                worth += _LATEST * (not options and worth > _DOCUMENT)
                options.append(_weigh(mention, clues, target, _DOCUMENT if lost else worth))
        if lost and lost.candidates:
            options += _strangers(mention, clues, lost, {each.target.path for each in options})
        supported = max((each.support or 0 for each in options), default=0)
        # A table's row, or words such as "line 3", go on from an earlier passage only if it is
        # plain which one.
        near = [each.prior for each in options if each.prior > _DOCUMENT]
        adrift = mention.block.kind == "row" or (mention.form == "prose" and len(near) != 1)
        adrift = adrift and max(near, default=0) < _PASSAGE
        if (lost and supported < 1) or (adrift and supported < _LEAD):
            return None
        winner = _winner(mention, options, complete=False)
        code = winner and winner.layout and winner.layout.readable(winner.path or "")
        if winner and code and any(verdicts.bounds(each, code) for each in mention.ranges):
            # Such a number may be a port, or a line of something that is named in words.
            last = next(reversed(self._recent.values()))[1]
            close = last.block.passage == mention.block.passage and mention.lo - last.hi < _CLOSE
            winner.sure &= close and mention.form != "prose" and not _PORT.fullmatch(mention.text)
        return winner


def _nearness(block: Block, other: Block) -> float:
    if block.passage == other.passage:
        return _PASSAGE
    return _SECTION if block.section is other.section else _DOCUMENT


def _within(folder: str, written: str, among: set[str]) -> str | None:
    for inner in _INNER:
        if (path := folder + inner + written) in among:
            return path
    return None


def _seen_from(spoken: str, written: str, layout: Layout, among: set[str]) -> str | None:
    """The candidate that a short path means to someone who has just read of `spoken`."""
    if spoken in among:
        return spoken
    folder = spoken if spoken in layout.folders else spoken.rpartition("/")[0]
    for _ in range(3):
        if meant := _within(folder, written, among):
            return meant
        folder = folder.rpartition("/")[0]
    inside = among.intersection(
        layout.under(spoken)[:MOST_READ] if spoken in layout.folders else ()
    )
    return inside.pop() if len(inside) == 1 else None


def _strangers(
    mention: Mention, clues: Clues, short: Target, known: set[str] | set[str | None]
) -> list[Option]:
    """The candidates that the document has not spoken of."""
    assert short.layout and short.candidates
    paths = short.candidates if len(short.candidates) <= MOST_READ else []
    short.layout.tree.load(paths)
    return [_weigh(mention, clues, Target(short.layout, p), 0) for p in paths if p not in known]


def _weigh(mention: Mention, clues: Clues, target: Target, prior: float) -> Option:
    assert target.layout and target.path is not None
    if not (mention.ranges or mention.quotes or mention.facts):
        return Option(target, prior)
    code = target.layout.readable(target.path)
    if mention.facts and not mention.ranges:
        counted = code and any(fact.value == str(code.count) for fact in mention.facts)
        return Option(target, prior, _PLAIN * bool(counted))
    if not code or any(verdicts.bounds(each, code) for each in mention.ranges):
        return Option(target, prior, None)
    return Option(target, prior, verdicts.support(mention, clues, code))


def _winner(mention: Mention, options: list[Option], complete: bool) -> Target | None:
    """`complete` says that the file meant must be one of the options."""
    fitting = sorted((each for each in options if each.support is not None), key=lambda o: -o.score)
    nearest = max(options, key=lambda each: each.prior, default=None)
    if nearest and nearest.support is None and nearest.prior > _SECTION:
        rescued = any((each.support or 0) >= (_LEAD if each.prior else _PLAIN) for each in fitting)
        if not rescued:
            # The file just spoken of lacks the lines: a fault, unless another could be meant.
            return _taken(nearest, sure=not any(each.prior for each in fitting))
    if not nearest or not fitting:
        return None
    best, support = fitting[0], fitting[0].support or 0
    lead = best.score - (fitting[1].score if len(fitting) > 1 else 0)
    if best.prior:
        wins = lead >= _LEAD and (best.score >= _ENOUGH or len(fitting) == 1 < len(options))
    else:
        alone = len(fitting) == 1 and not nearest.prior and (complete or support >= 1)
        wins = alone or (support >= _PLAIN and lead >= _PLAIN / 2)
    if not wins:
        return None
    rivals = sum(each.prior > _DOCUMENT + _SUBJECT for each in options)
    undisputed = best.prior > _SECTION and rivals == 1 and mention.form != "prose"
    return _taken(best, sure=undisputed or min(support, lead) >= _PLAIN / 2)


def _taken(option: Option, sure: bool) -> Target:
    target = option.target
    return Target(target.layout, target.path, sure and target.sure, rival=target.rival)
