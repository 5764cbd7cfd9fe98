"""An item: a row, its receipt, and whether that receipt is still current."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from typing import Any

from digsite.backlog import receipts
from digsite.backlog.inputs import Inputs, pin_of
from digsite.backlog.receipts import Receipt, Status
from digsite.backlog.stamps import Stamp, Stamps
from digsite.backlog.table import Row
from digsite.backlog.wording import tally
from digsite.claims.records import Record
from digsite.config.site import Site
from digsite.errors import InputError, some, suggest


@dataclass(frozen=True, repr=False)
class Item:
    site: Site
    row: Row
    receipt: Receipt | None = None
    #: What has changed since the receipt was written.
    outdated: Sequence[str] = ()
    stamp: Stamp | None = None
    #: What the failure said, where the run was one on this machine.
    message: str = ""
    #: Whether the result is one from before this command.
    cached: bool = True
    #: Why a run could not start or finish the item, and left its row alone.
    obstacle: str = ""

    @property
    def id(self) -> str:
        return self.row.id

    @property
    def title(self) -> str:
        return self.row.title

    @property
    def status(self) -> Status:
        return "not-run" if self.obstacle else self.receipt.status if self.receipt else "open"

    @property
    def disposition(self) -> str:
        return self.receipt.disposition if self.receipt else ""

    @property
    def label(self) -> str:
        """The disposition in the site's own words."""
        return self.site.dispositions.get(self.disposition, self.disposition)

    @property
    def summary(self) -> str:
        return self.receipt.summary if self.receipt else ""

    @property
    def claims(self) -> list[Record]:
        """The claims of the latest run; none if it did not reach its end."""
        ended = self.status not in ("error", "not-run")
        return self.receipt.claims if self.receipt and ended else []

    @property
    def uncontrolled(self) -> list[Record]:
        """The claims with a verdict that was never shown to be able to differ."""
        return [
            claim
            for claim in self.claims
            if claim["verdict"] != "unknown" and not (claim["control"] or {}).get("flipped")
        ]

    @property
    def reasons(self) -> list[str]:
        """Why the item is reopened, failed or was not run."""
        if self.obstacle:
            return [self.obstacle]
        if self.receipt and self.receipt.failure:
            return [f"{self.receipt.failure} {self.message}".strip()]
        return self.receipt.reasons if self.receipt else []

    @property
    def never_run(self) -> bool:
        return not self.receipt and not self.outdated

    @property
    def current(self) -> bool:
        return self.receipt is not None and not self.outdated

    @property
    def reliable(self) -> bool:
        """Whether the receipt's claims come from a whole run on the inputs as they are now."""
        return self.current and self.status != "error"

    @cached_property
    def executed(self) -> Path | None:
        """The executed notebook, if this machine has the one that goes with the receipt."""
        path = executed_path(self.site, self.id)
        fits = self.receipt and path.is_file() and self.receipt.seal.encode() in path.read_bytes()
        return path if fits else None

    @property
    def standing(self) -> str:
        """The status, with a warning where it cannot be taken at its word."""
        if self.outdated and not self.obstacle:
            return f"{self.status} (out of date)"
        unrun = self.never_run and self.row.notebook and not self.obstacle
        return f"{self.status} (never run)" if unrun else self.status

    def reads(self, pin: str) -> bool:
        """Whether its row names this pin, or its latest run read it."""
        return pin_of(self.row) == pin or bool(self.receipt and f"pin:{pin}" in self.receipt.inputs)

    def obstructed(self, why: object) -> "Item":
        return replace(self, obstacle=str(why), cached=False)

    def as_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "title": self.title,
            "status": self.status,
            "disposition": self.disposition,
            "summary": self.summary,
            "cached": self.cached and self.current,
            "out_of_date": bool(self.outdated),
            "outdated": list(self.outdated),
            "never_run": self.never_run,
            "reasons": self.reasons,
            "severity": self.row.severity,
            "blocking": self.row.blocking,
            "target": self.row.target,
            "pins": self.receipt.pins if self.receipt else {},
            "uncontrolled": len(self.uncontrolled),
            "claims": self.claims,
        }

    def __repr__(self) -> str:
        head = f"{self.id}: {self.title}\n{self.standing} {self.label}".rstrip()
        claims = [f"{claim['verdict']:8} {claim['text']}" for claim in self.claims]
        lines = [self.summary, *self.reasons, *self.outdated, tally(self.claims), *claims]
        return "\n".join([head, *filter(None, lines)])


def executed_path(site: Site, item: str) -> Path:
    return site.outputs / "notebooks" / f"{item}.ipynb"


def load_items(site: Site, rows: Iterable[Row], *, local: bool = True) -> list[Item]:
    """Each row's item. Without `local`, as a fresh clone on any machine would see it."""
    inputs, stamps = Inputs(site), Stamps(site)

    def load(row: Row) -> Item:
        try:
            receipt = receipts.load(site, row.id)
        except receipts.Damaged as damage:
            return Item(site, row, outdated=[str(damage)])
        if not receipt:
            return Item(site, row)
        stamp = stamps.of(receipt) if local else None
        recorded = receipt.inputs | (stamp.inputs if stamp else {})
        outdated = list(inputs.changes(row, recorded))
        if receipt.status == "settled" and receipt.disposition not in site.dispositions:
            outdated.append(f"The site no longer has the disposition {receipt.disposition}.")
        return Item(site, row, receipt, outdated, stamp, stamp.message if stamp else "")

    return [load(row) for row in rows]


def select(rows: Sequence[Row], patterns: Sequence[str]) -> list[Row]:
    """The rows that these ids or globs name, in the table's order; all of them if none is given."""
    ids = [row.id for row in rows]
    wanted: set[str] = set()
    for pattern in patterns:
        if not (matched := [each for each in ids if fnmatchcase(each, pattern)]):
            hint = suggest(pattern, ids) or f" It has: {some(ids, 8) or 'none'}."
            raise InputError(f"The backlog has no item {pattern!r}.{hint}")
        wanted.update(matched)
    return [row for row in rows if not patterns or row.id in wanted]


def only(rows: Sequence[Row], item: str) -> Row:
    """The one row that an id names, which must have a notebook."""
    row, *others = select(rows, [item])
    if others:
        raise InputError(f"{item} names several items. Give the id of one.")
    if not row.notebook:
        raise InputError(f"{item} has no notebook. Make one with `digsite new {item}`.")
    return row
