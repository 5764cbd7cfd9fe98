"""The review gate: PASS or FAIL, a verdict for each document and diagram, and the findings."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, get_args

from digsite.backlog import table
from digsite.backlog.items import Item, load_items
from digsite.backlog.targets import Target, diagrams_in
from digsite.backlog.wording import columns, counts
from digsite.citations.folders import is_markdown, markdown_files
from digsite.config.site import FILE, Site
from digsite.errors import InputError, count

#: Worst first. `advisory` has findings, but none that blocks.
Verdict = Literal["fail", "reopened", "pending", "advisory", "pass", "unreviewed"]

# Worst first. A severity that is not listed comes after these, in the order of its spelling.
_SEVERITIES = (
    ("blocker", "critical", "严重", "致命"),
    ("high", "major", "高"),
    ("medium", "moderate", "中", "中等"),
    ("low", "minor", "低"),
)


@dataclass(frozen=True, repr=False)
class Reviewed:
    """A document, or one of its diagrams."""

    path: str
    #: Which of the document's diagrams; 0 for the document.
    number: int
    #: The line of a diagram's opening fence; 0 for a document, or a diagram that has gone.
    line: int
    #: The items whose target names it.
    items: Sequence[Item]
    diagrams: Sequence["Reviewed"] = field(default=())

    @property
    def name(self) -> str:
        return str(Target(self.path, self.number))

    @property
    def verdict(self) -> Verdict:
        """A diagram can fail its document, but a review of diagrams alone cannot pass it."""
        own = _worst(map(_verdict, self.items))
        worst = _worst([own, *(diagram.verdict for diagram in self.diagrams)])
        return own if worst in ("advisory", "pass") and not self.items else worst

    def as_json(self) -> dict[str, Any]:
        found = {"verdict": self.verdict, "items": [item.id for item in self.items]}
        if self.number:
            return {"number": self.number, "line": self.line} | found
        return {"doc": self.path} | found | {"diagrams": [each.as_json() for each in self.diagrams]}

    def __repr__(self) -> str:
        return " ".join([self.name, self.verdict, *(item.id for item in self.items)])


@dataclass(frozen=True, repr=False)
class Gate:
    site: Site
    items: Sequence[Item]

    @property
    def blocking(self) -> list[Item]:
        return [item for item in self.items if item.row.blocking]

    @property
    def blockers(self) -> list[tuple[Item, str]]:
        """The blocking items that do not pass, each with the reason."""
        return [
            (item, f"{item.standing} as {item.label}" if _is_finding(item) else item.standing)
            for item in self.blocking
            if _verdict(item) != "pass"
        ]

    @property
    def passed(self) -> bool:
        return not self.blockers

    @property
    def verdict(self) -> str:
        return "PASS" if self.passed else "FAIL"

    @property
    def reason(self) -> str:
        if not self.blocking:
            return "No item is marked as blocking."
        passing = len(self.blocking) - len(self.blockers)
        return f"{passing:,} of {count(len(self.blocking), 'blocking item')} passed."

    @property
    def findings(self) -> dict[str, list[Item]]:
        """The items whose disposition does not pass, or no longer stands; the most severe first."""
        found = defaultdict(list)
        for item in self.items:
            if _is_finding(item) or item.status == "reopened":
                found[item.row.severity.casefold()].append(item)
        return {found[each][0].row.severity: found[each] for each in sorted(found, key=_rank)}

    @cached_property
    def documents(self) -> list[Reviewed]:
        """The documents that digsite.toml puts under review, and those that a row targets."""
        named: dict[str, dict[int, list[Item]]] = {path: {} for path in _listed(self.site)}
        for item in self.items:
            if item.row.target:
                path, number = Target.parse(item.row.target)
                named.setdefault(path, {}).setdefault(number, []).append(item)
        return [self._document(path, named[path]) for path in sorted(named)]

    def _document(self, path: str, items: dict[int, list[Item]]) -> Reviewed:
        found = diagrams_in(self.site, path) if is_markdown(path) else []
        lines = dict.fromkeys(items.keys() - {0}, 0) | {each.number: each.line for each in found}
        diagrams = [Reviewed(path, n, lines[n], items.get(n, [])) for n in sorted(lines)]
        return Reviewed(path, 0, 0, items.get(0, []), diagrams)

    def as_json(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "passed": self.passed,
            "blockers": [{"id": item.id, "reason": why} for item, why in self.blockers],
            "findings": {
                severity: [item.id for item in items] for severity, items in self.findings.items()
            },
            "documents": [document.as_json() for document in self.documents],
        }

    def __repr__(self) -> str:
        findings = [
            (severity or "no severity", ", ".join(map(_describe_finding, items)))
            for severity, items in self.findings.items()
        ]
        documents = [
            (each.path, each.verdict, "; ".join(map(describe_diagram, each.diagrams)))
            for each in self.documents
        ]
        sections: dict[str, Sequence[Sequence[str]]] = {
            f"Documents: {counts(each.verdict for each in self.documents)}": documents,
            "Findings": findings,
            f"Gate: {self.verdict}. {self.reason}": [(item.id, why) for item, why in self.blockers],
        }
        return "\n\n".join(
            "\n  ".join([heading, *columns(rows)])
            for heading, rows in sections.items()
            if rows or heading.startswith("Gate")
        )


def _describe_finding(item: Item) -> str:
    """A disposition is named alone only while it stands."""
    doubt = "out of date" if item.outdated else "" if item.status == "settled" else item.status
    return f"{item.id} ({doubt and f'{doubt}; was '}{item.label})"


def describe_diagram(diagram: Reviewed) -> str:
    where = f"L{diagram.line}" if diagram.line else "(gone)"
    return " ".join([f"#{diagram.number}", where, diagram.verdict, *(i.id for i in diagram.items)])


def diagram_verdicts(site: Site) -> dict[tuple[str, int], Verdict]:
    """The verdict of each diagram that an item targets, by its document and number."""
    rows = table.read(site) if site.backlog.exists() else []
    found = defaultdict(list)
    for item in load_items(site, (row for row in rows if Target.parse(row.target).number)):
        found[Target.parse(item.row.target)].append(_verdict(item))
    return {tuple(target): _worst(each) for target, each in found.items()}  # type: ignore[misc]


def _is_finding(item: Item) -> bool:
    return item.status == "settled" and item.disposition not in item.site.passing


def _verdict(item: Item) -> Verdict:
    if item.status == "reopened":
        return "reopened"
    if item.status != "settled" or item.outdated:
        return "pending"
    return "pass" if not _is_finding(item) else "fail" if item.row.blocking else "advisory"


def _worst(verdicts: Iterable[Verdict]) -> Verdict:
    return min(verdicts, key=get_args(Verdict).index, default="unreviewed")


def _rank(severity: str) -> tuple[bool, int, str]:
    known = (rank for rank, names in enumerate(_SEVERITIES) if severity in names)
    return not severity, next(known, len(_SEVERITIES)), severity


def _listed(site: Site) -> list[str]:
    paths = [site.root / name.replace("\\", "/") for name in site.documents]
    for name, path in zip(site.documents, paths, strict=True):
        if not path.exists():
            raise InputError(f"`documents` in {FILE} lists {name}, which is missing. Correct it.")
    return [Path(os.path.relpath(file, site.root)).as_posix() for file in markdown_files(*paths)]
