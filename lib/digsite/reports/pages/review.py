"""The review's two pages: its gate and findings, and its boundary."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from digsite.backlog.review import Gate, Reviewed
from digsite.backlog.status import Backlog
from digsite.backlog.unchecked import HEADINGS
from digsite.reports import parts
from digsite.reports.marks import mark
from digsite.reports.pages.item import Story
from digsite.reports.pages.page import Page, to_item
from digsite.reports.parts import Inline, View
from digsite.reports.views import backlog as views


def review(gate: Gate) -> Page:
    labels = (mark(name, gate.site.dispositions[name]) for name in gate.site.passing)
    rule = [
        "The gate passes when every blocking item is up to date, and settled as ",
        parts.joined(labels, " or ") or "a disposition that passes",
        ".",
    ]
    blocks = [parts.paragraph(rule), views.gate(gate, to_item), *_findings(gate), *_documents(gate)]
    return Page("review", "Review", blocks)


def boundary(backlog: Backlog, stories: Sequence[Story]) -> Page:
    items = {item.id: item for item in backlog}
    blocks = [
        parts.paragraph(
            "Only the claims on these pages were checked, each at the revision that it names. "
            "A claim about source says what the code states, and only a probe says what it does."
        )
    ]
    for kind, gaps in groupby(backlog.unchecked, lambda gap: gap.kind):
        subjects: dict[str, list[Inline]] = {}
        for gap in gaps:
            named = kind != "unreviewed"
            subject = to_item(items[gap.subject]) if named else parts.code(gap.subject)
            subjects.setdefault(gap.text, []).append(subject)
        worded = str if kind in ("out-of-date", "unreviewed") else parts.sentence
        entries = (
            parts.paragraph(parts.joined([parts.joined(names, ", "), worded(text)], ": "))
            for text, names in subjects.items()
        )
        listed = parts.bullets(entries)
        blocks += [
            parts.heading(HEADINGS[kind]),
            parts.printed(listed) if kind == "error" else listed,
        ]
    if backlog.site.documents:
        audit = parts.ref("The audit", "audit")
        blocks.append(parts.paragraph([audit, " lists any citation that could not be checked."]))
    elif not backlog.unchecked:
        blocks.append(parts.paragraph("The receipts show no other gap."))
    caveats = [story for story in stories if story.item.summary and story.caveats]
    blocks += [parts.heading("What the notebooks leave out")] * bool(caveats)
    for story in caveats:
        title = [to_item(story.item), " ", parts.sentence(story.item.title)]
        blocks += [parts.heading(title, 3), *story.caveats]
    return Page("unchecked", "What was not checked", blocks)


def _findings(gate: Gate) -> Iterator[View]:
    yield parts.heading("Findings")
    rows = [
        [
            to_item(item),
            views.question(item, to_item(item, parts.sentence(item.title))),
            views.outcome(item),
            views.severity(item),
        ]
        for items in gate.findings.values()
        for item in items
    ]
    table = parts.table(["Item", "Question and answer", "Outcome", "Severity"], rows)
    yield table | {"kind": "ledger"} if rows else parts.paragraph("There is none.")


def _documents(gate: Gate) -> Iterator[View]:
    def row(each: Reviewed) -> list[Inline]:
        where = f"line {each.line}" if each.line else "gone"
        diagram = parts.styled("soft", f" diagram {each.number}, {where}") if each.number else ""
        items = parts.joined(map(to_item, each.items), ", ")
        return [[parts.code(each.path), diagram], mark(each.verdict), items]

    if gate.documents:
        yield parts.heading("Documents and diagrams")
        yield parts.note(
            "Each verdict comes from the items that review it. "
            "Advisory means that it has findings, but none that blocks."
        )
        rows = (row(each) for document in gate.documents for each in [document, *document.diagrams])
        yield parts.table(["Document", "Verdict", "Items"], rows)
