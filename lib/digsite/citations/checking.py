"""Giving each citation of some documents its verdict."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from digsite.citations import facts, verdicts
from digsite.citations.clues import Clues
from digsite.citations.layout import Layout
from digsite.citations.ledger import Ledgers
from digsite.citations.mentions import Mention, Range
from digsite.citations.repositories import Repositories
from digsite.citations.resolving import Resolver
from digsite.citations.saved import Saved
from digsite.citations.targets import Target
from digsite.citations.verdicts import Finding
from digsite.errors import CouldNotLook

_WORST_FIRST = ("broken", "off", "unchecked", "ok")
_EXISTS = Finding("ok", "it exists")


class Checked(NamedTuple):
    mention: Mention
    cited: Range | None
    target: Target
    finding: Finding


def check_all(
    documents: list[Saved], repositories: Repositories, ledgers: Ledgers
) -> list[tuple[Resolver, list[Checked]]]:
    resolvers = [
        Resolver(saved, repositories, ledgers.of(saved).recall(saved, repositories.pinned))
        for saved in documents
    ]
    wanted: dict[Layout, set[str]] = {}
    for resolver in resolvers:
        for layout, paths in resolver.to_read():
            wanted.setdefault(layout, set()).update(paths)
    for layout, every in wanted.items():
        layout.tree.load(every)
    return [(resolver, list(_Checker(resolver).check())) for resolver in resolvers]


class _Checker:
    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver
        self._text = resolver.saved.document.text

    def check(self) -> Iterator[Checked]:
        resolved = list(self._resolver.resolve())
        stated = facts.judge(
            [(m, target) for m, target in resolved if m.facts and not target.failure]
        )
        for mention, target in resolved:
            if mention.ranges:
                yield from self._ranges(mention, target)
            else:
                finding = (
                    _worst(stated[mention]) if mention in stated else self._path(mention, target)
                )
                yield Checked(mention, None, target, _tempered(finding, target))

    def _path(self, mention: Mention, target: Target) -> Finding:
        if target.failure:
            return self._excuse(mention, target) or target.failure
        assert target.layout and target.path is not None
        code = target.layout.readable(target.path) if mention.quotes or mention.symbol else None
        return (code and verdicts.shown(mention, target.path, code)) or _EXISTS

    def _excuse(self, mention: Mention, target: Target) -> Finding | None:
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
        return self._resolver.linked()

    def _ranges(self, mention: Mention, target: Target) -> Iterator[Checked]:
        recalled = self._resolver.recalled
        rows = [recalled.get((mention, cited)) for cited in mention.ranges] if recalled else []
        if len({row and row.revision for row in rows}) > 1:
            # Only some ranges of this list could be moved, so no name or quote is for all of it.
            for cited in mention.ranges:
                own = self._resolver.spell((mention, cited))
                own = own if own and not own.candidates else target
                yield Checked(mention, cited, own, self._judge(mention, own, (cited,))[0])
            return
        findings = self._judge(mention, target, mention.ranges)
        if target.branch and target.layout and _worst(findings).verdict != "ok":
            # The lines may be right for the branch as it is now.
            head = self._resolver.repositories.at(target.layout.tree.pin, target.branch)
            if isinstance(head, Layout) and target.path in head.files:
                there = self._judge(mention, Target(head, target.path), mention.ranges)
                if _worst(there).verdict == "ok":
                    target, findings = Target(head, target.path), there
        for cited, finding in zip(mention.ranges, findings, strict=True):
            yield Checked(mention, cited, target, _tempered(finding, target))

    def _judge(self, mention: Mention, target: Target, ranges: tuple[Range, ...]) -> list[Finding]:
        layout, path = target.layout, target.path
        if target.failure:
            return [self._path(mention, target)] * len(ranges)
        assert layout and path is not None
        if path not in layout.files:
            return [Finding("broken", "that is a folder, which has no lines")] * len(ranges)
        try:
            code = layout.code(path)
        except CouldNotLook as error:
            return [Finding("unchecked", str(error))] * len(ranges)
        faults = [verdicts.bounds(cited, code) for cited in ranges]
        finding = _mislabelled(mention) if mention.labels else None
        if not finding and ranges is mention.ranges and not any(faults):
            finding = verdicts.content(mention, Clues(self._text, mention), path, code)
        return [fault or finding or verdicts.THERE for fault in faults]


def _mislabelled(mention: Mention) -> Finding | None:
    """A link whose label gives another file or other lines than it leads to."""
    led = mention.ranges[0]
    for label in mention.labels:
        named = label.path.rpartition("/")[2]
        if label.ranges and "..." not in named and not mention.path.endswith(named):
            return Finding("off", f"its label says {named}")
        if label.ranges and not any(led.holds(said) or said.holds(led) for said in label.ranges):
            said = verdicts.spell(label.ranges[0].start, label.ranges[0].end)
            return Finding("off", f"its label says {said}")
    return None


def _worst(findings: list[Finding]) -> Finding:
    verdict = min((finding.verdict for finding in findings), key=_WORST_FIRST.index)
    reasons = dict.fromkeys(finding.reason for finding in findings if finding.verdict == verdict)
    return Finding(verdict, "; ".join(reasons))


def _tempered(finding: Finding, target: Target) -> Finding:
    """No fault is laid to a file that is only likely to be the one meant."""
    if target.sure or finding.verdict == "unchecked":
        return finding
    if target.rival and (finding.verdict != "ok" or finding is verdicts.THERE):
        return Finding("unchecked", f"it may mean {target.rival}, which is not in the tree")
    if finding.verdict == "ok":
        return finding
    return Finding("unchecked", f"if this is {target.path}, {finding.reason}")
