"""`verify`: is the record whole, and does its evidence match the pins? No notebook is run."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from digsite.backlog import generated, lineage, receipts, report, table
from digsite.backlog.items import Item, load_items
from digsite.backlog.judge import objections, status_of
from digsite.backlog.receipts import Receipt
from digsite.backlog.status import Backlog, Where, site_at
from digsite.backlog.wording import place
from digsite.claims.records import Record
from digsite.config.files import digest
from digsite.config.site import Site
from digsite.errors import CouldNotLook, DigsiteError, count
from digsite.trees import Tree, open_tree


class Remark(NamedTuple):
    #: An item's id, or a file's name.
    subject: str
    text: str


@dataclass(frozen=True, repr=False)
class Verification:
    #: What is wrong with the record.
    problems: Sequence[Remark]
    #: Evidence that could not be checked, because its pin cannot be had.
    unavailable: Sequence[Remark]
    #: What lies outside a check of the record, such as a result that is out of date.
    notes: Sequence[Remark]
    receipts: int
    #: The number of pieces of evidence that were read again and matched.
    evidence: int

    @property
    def exit_status(self) -> int:
        return 1 if self.problems else 3 if self.unavailable else 0

    def as_json(self) -> dict[str, Any]:
        remarks = {
            name: [{"id": subject, "text": text} for subject, text in getattr(self, name)]
            for name in ("problems", "unavailable", "notes")
        }
        totals = {"receipts": self.receipts, "evidence": self.evidence}
        return {"ok": not self.exit_status, **totals, **remarks}

    def __repr__(self) -> str:
        remarks = (*self.notes, *self.unavailable, *self.problems)
        checked = (
            f"{count(self.receipts, 'receipt')} and {count(self.evidence, 'piece')} of evidence"
        )
        if self.problems:
            ending = (
                f"{count(len(self.problems), 'problem')} in {checked}. "
                "Restore the files from git, or write them again with `digsite run --force`."
            )
        elif self.unavailable:
            ending = f"No problem in {checked}, but the rest could not be checked."
        else:
            ending = f"Verified {checked}."
        return "\n".join([*(f"{subject}: {text}" for subject, text in remarks), ending])


def verify(site: Where = None) -> Verification:
    """Check the lineages, the receipts against the table, and the evidence against the pins."""
    site = site_at(site)
    items = load_items(site, table.read(site), local=False)
    audit = _Audit(site)
    for item in items:
        audit.check(item)
    saved = {path.stem for path in receipts.folder(site).glob("[!.]*.json")}
    for orphan in sorted(saved - {item.id for item in items}):
        text = "It has a receipt but no row. Restore the row, or delete the receipt."
        audit.problems.append(Remark(orphan, text))
    if saved and not _report_is_current(Backlog(site, items)):
        text = "It is not what the next run will write from the table and the receipts."
        audit.notes.append(Remark("outputs/report.md", text))
    unavailable = list(dict.fromkeys(audit.unavailable))
    notes = list(dict.fromkeys(audit.notes))
    return Verification(audit.problems, unavailable, notes, audit.receipts, audit.evidence)


def _report_is_current(backlog: Backlog) -> bool:
    path = report.path_of(backlog.site)
    return path.is_file() and path.read_text("utf-8", "replace") == report.markdown(backlog)


class _Audit:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._tree = cache(self._open)
        self.problems: list[Remark] = []
        self.unavailable: list[Remark] = []
        self.notes: list[Remark] = []
        self.receipts = self.evidence = 0

    def check(self, item: Item) -> None:
        try:
            for problem in self._problems(item):
                self.problems.append(Remark(item.id, problem))
        except receipts.Damaged as damage:
            self.problems.append(Remark(item.id, str(damage)))
        except (KeyError, TypeError, AttributeError):
            # A receipt that fails its seal may have been edited into any shape.
            self.problems.append(Remark(item.id, "Its receipt lacks a part, or has a wrong one."))

    def _problems(self, item: Item) -> Iterator[str]:
        receipt, sealed = receipts.inspect(self._site, item.id)
        if not receipt:
            cells = item.row.generated
            if cells["disposition"] or cells["status"] not in ("", "open"):
                yield "Its row shows a result, but it has no receipt."
            return
        self.receipts += 1
        if not sealed:
            yield receipts.UNSEALED
        elif item.outdated:
            self.notes.append(Remark(item.id, f"Out of date. {' '.join(item.outdated)}"))
        yield from lineage.faults(receipt)
        yield from _reasoning(item, receipt)
        for column, text in generated.differences(item.row, receipt).items():
            cell = item.row.generated[column]
            yield f"Its {column} is {cell!r} in backlog.csv, but {text!r} in its receipt."
        for claim in receipt.claims:
            self._load(claim["evidence"])
            for evidence in claim["evidence"]:
                if fault := self._fault_of(item, evidence):
                    yield f"The evidence of {claim['name']} at {place(evidence)} {fault}"

    def _load(self, evidence: list[Record]) -> None:
        """Read each tree's files in one call to git."""
        for (pin, revision), run in groupby(evidence, itemgetter("pin", "revision")):
            if pin in self._site.pins and isinstance(tree := self._tree(pin, revision), Tree):
                with suppress(CouldNotLook):  # Each piece then meets the fault, and reports it.
                    tree.load(each["path"] for each in run)

    def _fault_of(self, item: Item, evidence: Record) -> str | None:
        if origin := self._beyond_reach(item, evidence):
            self.notes.append(Remark(item.id, f"Its evidence from {origin} was not checked."))
            return None
        tree = self._tree(evidence["pin"], evidence["revision"])
        if isinstance(tree, DigsiteError):
            self.unavailable.append(Remark(item.id, str(tree)))
            return None
        if evidence["path"] not in tree:
            return "names a file that is not there."
        try:
            file = tree.file(evidence["path"])
            if not 1 <= evidence["start"] <= evidence["end"] <= file.end:
                return "names lines that are not there."
            span = tree.read(file.path, evidence["start"], evidence["end"])
            if digest(span.lines) != evidence["hash"]:
                return "does not match the source."
        except CouldNotLook as error:
            self.unavailable.append(Remark(item.id, str(error)))
            return None
        if item.reliable and evidence["permalink"] not in (span.permalink, file.permalink):
            return "has a permalink to somewhere else."
        self.evidence += 1
        return None

    def _beyond_reach(self, item: Item, evidence: Record) -> str | None:
        if evidence.get("edited"):
            return "a tree edited in memory"
        if (pin := evidence["pin"]) != ".":
            return None if pin in self._site.pins else f"{pin}, which is no pin of this site,"
        return None if item.reliable else "the site's own files, which may have changed,"

    def _open(self, pin: str, revision: str) -> Tree | DigsiteError:
        try:
            return open_tree(pin, None if pin == "." else revision, site=self._site)
        except DigsiteError as error:
            return error


def _reasoning(item: Item, receipt: Receipt) -> Iterator[str]:
    """Judge the receipt's own claims again."""
    if receipt.status == "error":
        return
    target = (item.row.target or "target") if "target" in receipt.inputs else ""
    reasons = list(objections(receipt.claims, receipt.conclusion, target, receipt.inputs))
    if receipt.status != (status := status_of(receipt.conclusion, reasons)):
        yield f"Its receipt says {receipt.status}, but its claims and conclusion make it {status}."
    concluded = receipt.conclusion["disposition"] if receipt.conclusion else ""
    if receipt.status != "reopened" and receipt.disposition != concluded:
        yield f"Its disposition is {receipt.disposition!r}, but it was concluded {concluded!r}."
