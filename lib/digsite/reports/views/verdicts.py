"""The parts of a verdict that read the same from a live claim and from a receipt."""

from collections.abc import Container, Mapping, Sequence
from typing import Any

from digsite.backlog.wording import place
from digsite.claims.differences import AGREE, DIFFER, difference
from digsite.claims.records import Record, unquoted
from digsite.reports import parts
from digsite.reports.marks import mark
from digsite.reports.parts import Inline, View
from digsite.reports.views import data

_OUTCOMES = {"holds": "holds", "refuted": "is refuted", "unknown": "cannot be decided"}
_PLACES = 10


def values(value: Any, expected: Any) -> list[tuple[str, Inline]]:
    """What was seen and expected, unless it is only a yes or no, which the verdict says."""
    each = value if isinstance(value, list) and value else [value]
    if (value is None and expected is None) or all(isinstance(one, bool) for one in each):
        return []
    return _compared(value, expected)


def findings(
    reason: str, value: Any, expected: Any, own: Container[str] = ()
) -> list[tuple[str, Inline]]:
    """Values that are shown need no sentence to compare them. `own` is the check's."""
    said = reason.replace(AGREE, "").replace(DIFFER, "").strip()
    if not said or said in (
        difference(value, expected),
        difference(*unquoted([value, expected], own)),
    ):
        return _compared(value, expected)
    return [("Found", said), *values(value, expected)]


def _compared(value: Any, expected: Any) -> list[tuple[str, Inline]]:
    """Of two lists of names, the eye wants the difference."""
    if value == expected:
        return [("Value", data.value(value))]
    if _are_names(value) and _are_names(expected) and set(value) != set(expected):
        seen, wanted = set(value), set(expected)
        groups = {
            "As expected": seen & wanted,
            "Unexpected": seen - wanted,
            "Missing": wanted - seen,
        }
        return [(what, data.value(sorted(names))) for what, names in groups.items() if names]
    return [("Value", data.value(value)), ("Expected", data.value(expected))]


def _are_names(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(each, str) for each in value)


def controlled(control: Mapping[str, Any] | None) -> Inline:
    if not control:
        return [mark("uncontrolled"), " Nothing shows that it could have gone the other way."]
    text = control["text"]
    outcome = f"{text[0].upper()}{text[1:]}, the claim {_OUTCOMES[control['verdict']]}."
    return outcome if control["flipped"] else [mark("uncontrolled"), " ", outcome]


def concluded(outcome: Inline, summary: str, *blocks: View | None) -> View:
    """The badge is kept from the summary, which is true even where the disposition is `refuted`."""
    said = parts.paragraph(parts.sentence(summary)) if summary else None
    return parts.card("", [parts.styled("soft", "Disposition: "), outcome], said, *blocks)


def recorded(claim: Record) -> View:
    """A claim from its receipt, which has permalinks but no source."""
    decided = claim["control"] or claim["verdict"] != "unknown"
    return parts.card(
        mark(claim["verdict"]),
        parts.sentence(claim["text"]),
        parts.facts(
            *findings(claim["reason"], claim["value"], claim["expected"]),
            ("Control", controlled(claim["control"]) if decided else ""),
            ("Evidence", parts.joined(permalinks(claim), parts.BREAK)),
        ),
    )


def permalinks(claim: Record) -> Sequence[Inline]:
    """A place with no web page is given by its whole address, which names the revision."""
    places = {each["permalink"]: place(each) for each in claim["evidence"][:_PLACES]}
    links = [
        parts.link(parts.code(text if parts.is_web(address) else address), address)
        for address, text in places.items()
    ]
    more = claim["evidence_count"] - _PLACES
    return [*links, f"and {more:,} more"] if more > 0 else links
