"""A verdict with its evidence and its control, a conclusion, and a timeline."""

from itertools import pairwise
from typing import TYPE_CHECKING, Any

from digsite.errors import count
from digsite.reports import parts
from digsite.reports.marks import mark
from digsite.reports.parts import Inline, View
from digsite.reports.views import data, spans, trees, view_of
from digsite.reports.views.verdicts import concluded, controlled, findings, values
from digsite.trees.diff import Change

if TYPE_CHECKING:
    from digsite.claims.checks import Check
    from digsite.claims.claim import Claim
    from digsite.claims.controls import Control
    from digsite.claims.digs import Conclusion
    from digsite.claims.timeline import Timeline

_EDITED_FILES = 3
_CHANGES = 100
_BRIEF = 80
_ACCOUNT = 180


def check(check: "Check") -> View:
    stated = parts.facts(*_findings(check))
    return parts.card(mark(check.verdict), "Check", stated, *_grounds(check))


def claim(claim: "Claim") -> View:
    check, control = claim.check, claim.control
    elsewhere = "" if claim.at_pin else ", ".join(map(spans.origin, claim.question.trees))
    outcome: Inline = controlled(None) if claim.uncontrolled else ""
    if control:
        tried = {"text": control.text, "verdict": control.verdict, "flipped": control.flipped}
        outcome = [controlled(tried), _instead(control.check)]
    found = dict(_findings(check))
    # The account of a compound query can be longer than its evidence.
    lengthy = claim.verdict != "unknown" and len(found.get("Found", "")) > _ACCOUNT
    account = parts.fold("What was searched", parts.note(found.pop("Found"))) if lengthy else None
    return parts.card(
        mark(claim.verdict),
        parts.sentence(claim.text),
        parts.facts(
            ("Judged at", elsewhere),
            *found.items(),
            ("Control", outcome),
        ),
        *_grounds(check),
        account,
        _edit(control) if control else None,
    )


def conclusion(conclusion: "Conclusion") -> View:
    doubts = [
        parts.notice(
            "warn",
            "Reopened.",
            [
                parts.code(claim.name),
                f" is {claim.verdict}, where the conclusion needs {conclusion.rests[claim.name]}.",
            ],
        )
        for claim in conclusion.differing
    ]
    return concluded(
        mark(conclusion.disposition, conclusion.label),
        conclusion.summary,
        *doubts,
        parts.note(f"{conclusion.item} rests on {count(len(conclusion.claims), 'claim')}."),
    )


def timeline(timeline: "Timeline") -> View:
    changes = timeline.changes[:_CHANGES]
    edges = [*(change.index for change in timeline.changes), timeline.commits]
    stretches = [
        (end - start, mark(change.verdict))
        for change, (start, end) in zip(changes, pairwise(edges), strict=False)
    ]
    rows = [
        [
            parts.link(parts.code(change.short), change.permalink),
            parts.unbroken(change.date),
            mark(change.verdict),
            parts.joined(
                [
                    parts.quoted(change.subject),
                    parts.styled("soft", _detail(change.value, change.reason)),
                ],
                parts.BREAK,
            ),
        ]
        for change in changes
    ]
    extent = (
        f"{count(len(timeline.changes) - 1, 'change')} in {count(timeline.commits, 'revision')} "
        f"of {timeline.pin}, from {changes[0].short} to {timeline.last}."
    )
    return parts.card(
        "",
        [parts.styled("soft", "Over time: "), parts.sentence(timeline.text)],
        parts.note(extent),
        parts.band(stretches),
        parts.table(["From", "Date", "Verdict", "Change"], rows),
        parts.left_out(len(timeline.changes) - _CHANGES, "change"),
    )


def _findings(check: "Check") -> list[tuple[str, Inline]]:
    return findings(check.reason, check.value, check.expected, check.own)


def _instead(check: "Check") -> Inline:
    """The value that a control led to, where it is short and is news."""
    seen = data.value(check.value)
    news = check.verdict == "refuted" and values(check.value, check.value)
    return [" The value is then ", seen, "."] if news and len(seen["text"]) <= _BRIEF else ""


def _detail(value: Any, reason: str) -> Inline:
    return ["Value: ", data.value(value)] if values(value, value) else reason


def _grounds(check: "Check") -> list[View | None]:
    return [*spans.evidence(check.evidence), *(_inset(view_of(each)) for each in check.exhibits)]


def _inset(view: View) -> View:
    """There are no cards within cards."""
    is_card = view["kind"] == "card"
    return parts.panel(view["title"], view["mark"], *view["blocks"]) if is_card else view


def _edit(control: "Control") -> View | None:
    # Asking whether a tree is empty would list it, and make all of a site's files inputs.
    if control.kind != "edit" or control.before is None or control.tree is None:
        return None
    sides = control.before.whole, control.tree.whole
    paths = sorted(control.tree.edits)
    edits = [
        Change(*(tree.file(path) if path in tree else None for tree in sides))
        for path in paths[:_EDITED_FILES]
    ]
    shown = (trees.change(edit, 30) for edit in edits if edit.old or edit.new)
    rest = parts.left_out(len(paths) - _EDITED_FILES, "file")
    return parts.fold("The control's edit", *shown, rest) if paths else None
