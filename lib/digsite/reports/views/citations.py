"""An audit of a course's citations, and where they went in another revision."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from digsite.backlog.wording import place
from digsite.reports import parts
from digsite.reports.marks import mark
from digsite.reports.parts import Inline, View

if TYPE_CHECKING:
    from digsite.citations.auditing import Audit, Citation
    from digsite.citations.drifting import Drift, Drifted

_ROWS = 50
_WORST_FIRST = ("broken", "off", "unchecked", "gone", "changed", "ambiguous", "moved")


def audit(audit: "Audit") -> View:
    doubtful = sorted(
        (each for each in audit if each.verdict != "ok"),
        key=lambda each: _WORST_FIRST.index(each.verdict),
    )
    diagrams: list[list[Inline]] = [
        [parts.code(f"{each.doc}:{each.line}"), mark(each.verdict), f"diagram {each.number}"]
        for each in audit.diagrams[:_ROWS]
    ]
    return parts.card(
        "",
        "Audit of citations",
        parts.note(audit.summary),
        listed(doubtful[:_ROWS]) if doubtful else None,
        parts.left_out(len(doubtful) - _ROWS, "citation"),
        parts.table(["Where", "Verdict", "Diagram"], diagrams) if diagrams else None,
        parts.left_out(len(audit.diagrams) - _ROWS, "diagram"),
    )


def listed(citations: Iterable["Citation"]) -> View:
    rows: Iterable[list[Inline]] = (
        [
            parts.code(f"{each.doc}:{each.line}"),
            mark(each.verdict),
            _explained(parts.code(each.where), each.reason),
        ]
        for each in citations
    )
    return parts.printed(parts.table(["Where", "Verdict", "Citation"], rows))


def tally(what: str, counts: Mapping[str, int]) -> View:
    return parts.bars((what, "Citations"), ((mark(name), n) for name, n in counts.items()))


def drift(drift: "Drift") -> View:
    astray = sorted(
        (each for each in drift if each.fate != "same"),
        key=lambda each: _WORST_FIRST.index(each.fate),
    )
    rows = [
        [parts.code(f"{each.citation.doc}:{each.citation.line}"), mark(each.fate), _journey(each)]
        for each in astray[:_ROWS]
    ]
    edits = [
        block
        for each in astray[:_ROWS]
        if each.diff
        for block in (parts.note(parts.code(each.citation.where)), parts.output(each.diff, 20))
    ]
    return parts.card(
        "",
        "Drift of citations",
        parts.note(drift.summary),
        tally("Fate", drift.counts),
        parts.table(["Where", "Fate", "Citation"], rows) if rows else None,
        parts.left_out(len(astray) - _ROWS, "citation"),
        parts.fold("How the cited lines were edited", *edits) if edits else None,
    )


def _journey(drifted: "Drifted") -> Inline:
    ends = [drifted.citation.where]
    if to := drifted.to:
        ends.append(place(to._asdict()) if to.start else to.path)
    return _explained(parts.joined(map(parts.code, ends), " → "), drifted.reason)


def _explained(what: Inline, reason: str) -> Inline:
    return [what, parts.BREAK, parts.styled("soft", parts.sentence(reason))] if reason else what
