"""One document's citations, each resolved and given its verdict."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from digsite.citations import facts, ledger, verdicts
from digsite.citations.clues import Clues
from digsite.citations.layout import Layout
from digsite.citations.ledger import State, Unit
from digsite.citations.mentions import Mention, Range
from digsite.citations.repositories import Repositories
from digsite.citations.resolving import Context
from digsite.citations.saved import Saved
from digsite.citations.targets import Spelling, Target, unchecked
from digsite.citations.verdicts import Finding
from digsite.errors import CouldNotLook

_WORST_FIRST = ("broken", "off", "unchecked", "ok")
_EXISTS = Finding("ok", "it exists")


class Checked(NamedTuple):
    mention: Mention
    cited: Range | None
    target: Target
    finding: Finding


class Checker:
    """Made for every document first, so that all the files to be read are fetched at once."""

    def __init__(
        self, saved: Saved, repositories: Repositories, recalled: dict[Unit, tuple[str, State]]
    ) -> None:
        self.saved = saved
        self._text = saved.document.text
        self._repositories = repositories
        self._recalled = recalled
        self._spelling = Spelling(repositories, saved.is_own)
        self.home = repositories.of(saved.document)
        self._spelled: dict[tuple[object, ...], Target | None] = {}
        #: What each mention's spelling says; None for a bare line number.
        self._targets: dict[Mention, Target | None] = {}
        for mention in saved.document.mentions:
            target = self._spell((mention, mention.ranges[0] if mention.ranges else None))
            if target or mention.continues:
                self._targets[mention] = target

    def to_read(self) -> Iterator[tuple[Layout, str]]:
        for mention, target in self._targets.items():
            if target and target.layout and target.path:
                yield target.layout, target.path if self._needs_text(mention) else ""

    def _needs_text(self, mention: Mention) -> bool:
        return bool(
            mention.ranges
            or mention.facts
            or mention.quotes
            or any(each.ranges for each in mention.labels)
        )

    def _spell(self, unit: Unit) -> Target | None:
        mention, layout = unit[0], self.home
        recorded = self._recalled.get(unit) if self._recalled else None
        if recorded:
            pin, state = recorded
            layout = self._repositories.at(pin, state.revision)
            if isinstance(layout, str):
                return unchecked(f"{ledger.NAME} says that it is of {state.revision}. {layout}")
            if state.path and state.path in layout and not mention.link:
                return Target(layout, state.path)
        if mention.continues:
            return None
        link = mention.link
        same = (
            mention.path,
            link and link[:2],
            layout,
            mention.repository,
            bool(mention.ranges),
            bool(mention.facts),
        )
        if same not in self._spelled:
            self._spelled[same] = (
                self._spelling.of_link(
                    mention, link, layout if recorded and isinstance(layout, Layout) else None
                )
                if link
                else self._spelling.of_path(mention, layout)
            )
        return self._spelled[same]

    def check(self) -> list[Checked]:
        resolved = list(self._resolve())
        trials = {
            mention: self._try_out(mention, target) for mention, target in resolved if mention.facts
        }
        columns = facts.Columns(
            [t for each in trials.values() for t in each if isinstance(t, facts.Trial)]
        )
        found: list[Checked] = []
        for mention, target in resolved:
            if mention.ranges or any(label.ranges for label in mention.labels):
                found += self._lines(mention, target)
                continue
            finding = self._excused(mention, target) or target.failure or _EXISTS
            if (
                mention.quotes
                and target.layout
                and target.path
                and (code := target.layout.readable(target.path))
            ):
                finding = verdicts.shown(mention, target.path, code) or finding
            if stated := trials.get(mention):
                each = [columns.judge(t) if isinstance(t, facts.Trial) else t for t in stated]
                finding = _worst(each)
            found.append(Checked(mention, None, target, _tempered(finding, target)))
        return found

    def _resolve(self) -> Iterator[tuple[Mention, Target]]:
        context = Context(self._text, {each: t for each, t in self._targets.items() if t})
        for mention, target in self._targets.items():
            if not target:
                home = self.home if isinstance(self.home, Layout) else None
                target = context.continued(mention, Clues(self._text, mention), home)
                target = self._as_recorded(mention, target)
            elif target.candidates:
                later = [
                    other
                    for each in mention.block.mentions[:50]
                    if each.lo > mention.lo and (other := self._targets.get(each))
                ]
                target = context.choose(mention, Clues(self._text, mention), target, later)
                if target.failure and _is_passing(mention):
                    continue
            if (mention, mention.ranges[0] if mention.ranges else None) not in self._recalled:
                target = context.doubted(mention, target)
            if not _is_passing(mention) or "." in mention.path:
                yield mention, target
            context.note(mention, target)

    def _as_recorded(self, mention: Mention, target: Target) -> Target:
        """A bare line number that was left behind is not of its file's new revision."""
        recorded = self._recalled.get((mention, mention.ranges[0]))
        if not recorded:
            return target
        layout = self._repositories.at(recorded[0], recorded[1].revision)
        assert isinstance(layout, Layout)
        if not target.failure and target.path in layout.files:
            return replace(target, layout=layout)
        return unchecked("nothing says which file this line is of", layout)

    def _excused(self, mention: Mention, target: Target) -> Finding | None:
        """Why a plain path that is not in the tree may be no mistake."""
        if not target.failure or target.failure.verdict != "broken" or mention.link:
            return None
        for layout in self._linked:
            if target.path in layout.files:
                return Finding("unchecked", f"it is not at the pin, but it is in {layout.tree}")
        if not mention.ranges and Clues(self._text, mention).doubts_existence:
            return Finding("unchecked", "the tree has no such file, as the sentence may itself say")
        return None

    @cached_property
    def _linked(self) -> list[Layout]:
        """The trees that the document's permalinks lead to."""
        targets = (target for target in self._targets.values() if target and target.fixed)
        return list(dict.fromkeys(target.layout for target in targets if target.layout))

    def _try_out(self, mention: Mention, target: Target) -> list[facts.Trial | Finding]:
        found: list[facts.Trial | Finding] = []
        for fact in [] if target.failure else mention.facts:
            try:
                found.append(facts.try_out(fact, target))
            except CouldNotLook as error:
                found.append(_EXISTS if fact.kind == "name" else Finding("unchecked", str(error)))
        return found

    def _lines(self, mention: Mention, target: Target) -> Iterator[Checked]:
        ranges = mention.ranges or next(label.ranges for label in mention.labels if label.ranges)
        # The ranges of one list part company when only some of them could be moved.
        states = (
            [self._recalled.get((mention, cited)) for cited in ranges] if self._recalled else []
        )
        if len({state and state[1].revision for state in states}) > 1:
            for cited in ranges:
                own = self._spell((mention, cited)) or target
                own = target if own.candidates else own
                yield Checked(mention, cited, own, self._judge(mention, own, (cited,), False)[0])
            return
        for cited, finding in zip(ranges, self._judge(mention, target, ranges, True), strict=True):
            yield Checked(mention, cited, target, _tempered(finding, target))

    def _judge(
        self, mention: Mention, target: Target, ranges: tuple[Range, ...], whole: bool
    ) -> list[Finding]:
        layout, path = target.layout, target.path
        if target.failure:
            return [self._excused(mention, target) or target.failure] * len(ranges)
        assert layout and path is not None
        if path not in layout.files:
            return [Finding("broken", "that is a folder, which has no lines")] * len(ranges)
        try:
            code = layout.code(path)
        except CouldNotLook as error:
            return [Finding("unchecked", str(error))] * len(ranges)
        faults = [verdicts.bounds(cited, code) for cited in ranges]
        cited = [
            (r.start, min(r.end, code.count)) for r, f in zip(ranges, faults, strict=True) if not f
        ]
        finding = _mislabelled(mention) or verdicts.THERE
        if whole and len(cited) == len(ranges) and finding.verdict == "ok":
            finding = verdicts.content(mention, Clues(self._text, mention), path, code, cited)
        return [fault or finding for fault in faults]


def _is_passing(mention: Mention) -> bool:
    """Whether it is only a word in passing, such as `index.ts`, and no claim that a path exists."""
    return not (mention.ranges or mention.facts or mention.link) and "/" not in mention.path.rstrip(
        "/"
    )


def _mislabelled(mention: Mention) -> Finding | None:
    """A link whose label gives other lines than it leads to."""
    for label in mention.labels if mention.ranges else ():
        led = mention.ranges[0]
        if label.ranges and not any(
            (each.start <= led.start
            and led.end <= each.end)
            or (led.start <= each.start
            and each.end <= led.end)
            for each in label.ranges
        ):
            said = verdicts.spell(label.ranges[0].start, label.ranges[0].end)
            return Finding("off", f"its label says {said}")
    return None


def _worst(findings: list[Finding]) -> Finding:
    verdict = min((finding.verdict for finding in findings), key=_WORST_FIRST.index)
    reasons = dict.fromkeys(finding.reason for finding in findings if finding.verdict == verdict)
    return Finding(verdict, "; ".join(reasons))


def _tempered(finding: Finding, target: Target) -> Finding:
    if target.sure or finding.verdict == "unchecked":
        return finding
    if target.rival and (finding.verdict != "ok" or finding is verdicts.THERE):
        return Finding("unchecked", f"it may mean {target.rival}, which is not in the tree")
    if finding.verdict == "ok":
        return finding
    return Finding("unchecked", f"if this is {target.path}, {finding.reason}")


def check_all(
    documents: list[Saved], repositories: Repositories, ledgers: ledger.Ledgers
) -> list[tuple[Checker, list[Checked]]]:
    checkers = [Checker(each, repositories, ledgers.of(each).recall(each)) for each in documents]
    wanted: dict[Layout, set[str]] = {}
    for checker in checkers:
        for layout, path in checker.to_read():
            wanted.setdefault(layout, set()).add(path)
    for layout, paths in wanted.items():
        layout.tree.load(paths)
    return [(checker, checker.check()) for checker in checkers]
