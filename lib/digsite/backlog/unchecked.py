"""The boundary of a review: what the receipts show was not checked."""

from collections.abc import Iterator
from typing import NamedTuple

from digsite.backlog.items import Item
from digsite.backlog.review import Gate
from digsite.backlog.wording import short
from digsite.config.pins import is_release

HEADINGS = {
    "never-run": "Never run",
    "open": "Not concluded",
    "error": "Failed to run",
    "out-of-date": "Out of date",
    "unknown": "Claims that could not be decided",
    "uncontrolled": "Claims that no control has flipped",
    "unclaimed": "Concluded from reading alone, with no claim",
    "unverifiable": "Concluded as unverifiable",
    "release": "Checked in a published release, not in its repository",
    "unreviewed": "Documents and diagrams that no item reviews",
}


class Gap(NamedTuple):
    #: A key of HEADINGS.
    kind: str
    #: An item's id, a document's path, or `PATH#N` for a diagram.
    subject: str
    text: str

    def as_json(self) -> dict[str, str]:
        return self._asdict()

    def __repr__(self) -> str:
        return f"{self.subject} ({self.kind}): {self.text}"


def unchecked(gate: Gate) -> list[Gap]:
    """Every gap, in the order of HEADINGS and then of the table."""
    gaps = [Gap(kind, item.id, text) for item in gate.items for kind, text in _of_item(item)]
    for document in gate.documents:
        if not document.items:
            gaps.append(Gap("unreviewed", document.name, "The document as a whole."))
        gaps += [
            Gap("unreviewed", diagram.name, f"The diagram at line {diagram.line}.")
            for diagram in document.diagrams
            if not diagram.items
        ]
    return sorted(gaps, key=lambda gap: list(HEADINGS).index(gap.kind))


def _of_item(item: Item) -> Iterator[tuple[str, str]]:
    if item.outdated:
        yield "out-of-date", " ".join(item.outdated)
    if item.never_run:
        yield "never-run", item.title
    if not item.receipt:
        return
    if item.status == "open":
        yield "open", item.title
    elif item.status == "error":
        yield "error", item.receipt.failure
    elif item.disposition == "unverifiable":
        yield "unverifiable", item.summary
    elif not item.claims:
        yield "unclaimed", item.title
    for claim in item.claims:
        if claim["verdict"] == "unknown":
            yield "unknown", f"{claim['text']} ({claim['reason']})"
    for claim in item.uncontrolled:
        yield "uncontrolled", claim["text"]
    releases = [
        f"{name} {short(version)}"
        for name, version in item.receipt.pins.items()
        if name in item.site.pins and is_release(item.site.pins[name].source)
    ]
    if releases:
        yield "release", ", ".join(releases)
