"""An audit of a course's citations, and where they went in another revision."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from digsite.backlog.wording import place
from digsite.reports import parts
from digsite.reports.marks import mark
from digsite.reports.parts import Inline, View

if TYPE_CHECKING:
    from digsite.citations.auditing import Audit, Citation
    from digsite.citations.drifting import Drift

_ROWS = 50
_WORST_FIRST = ("broken", "off", "unchecked", "gone", "changed", "ambiguous", "moved")


def audit(audit: "Audit") -> View:
    doubtful = sorted(
        (each for each in audit if each.verdict != "ok"),
        key=lambda each: _WORST_FIRST.index(each.verdict),
    )
    diagrams = [
        [parts.code(f"{each.doc}:{each.line}"), mark(each.verdict), f"diagram {each.number}"]
        for each in audit.diagrams[:_ROWS]
    ]
    return parts.card(
        "",
        audit.summary,
        listed(doubtful[:_ROWS]) if doubtful else None,
        parts.left_out(len(doubtful) - _ROWS, "citation"),
        parts.table(["Where", "Verdict", "Diagram"], diagrams) if diagrams else None,
        parts.left_out(len(audit.diagrams) - _ROWS, "diagram"),
    )


def listed(citations: Iterable["Citation"]) -> View:
    rows = (
        [
            parts.code(f"{each.doc}:{each.line}"),
            mark(each.verdict),
            [
                parts.code(each.where),
                parts.BREAK,
                parts.styled("soft", parts.sentence(each.reason)),
            ],
        ]
        for each in citations
    )
    return parts.printed(parts.table(["Where", "Verdict", "Citation"], rows))


def tally(what: str, counts: Mapping[str, int]) -> View:
    return parts.bars((what, "Citations"), ((mark(name), n) for name, n in counts.items()))


def drift(drift: "Drift") -> View:
    citations = drift.as_json()["citations"]
    astray = sorted(
        (each for each in citations if each["fate"] != "same"),
        key=lambda each: _WORST_FIRST.index(each["fate"]),
    )
    rows = [
        [parts.code(f"{each['doc']}:{each['line']}"), mark(each["fate"]), _journey(each)]
        for each in astray[:_ROWS]
    ]
    return parts.card(
        "",
        drift.summary,
        tally("Fate", Counter(each["fate"] for each in citations)),
        parts.table(["Where", "Fate", "Citation"], rows) if rows else None,
        parts.left_out(len(astray) - _ROWS, "citation"),
    )


def _journey(citation: dict[str, Any]) -> Inline:
    ends = filter(None, [citation, citation["to"]])
    return parts.joined(
        (parts.code(place(end) if end["start"] else end["path"]) for end in ends), " → "
    )
