"""The backlog as it stands, read from the table and the receipts without running anything."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from digsite.backlog import table
from digsite.backlog.items import Item, load_items
from digsite.backlog.review import Gate
from digsite.backlog.unchecked import Gap, unchecked
from digsite.backlog.wording import columns, counts, tally
from digsite.config.site import Site
from digsite.errors import InputError, count, suggest

if TYPE_CHECKING:
    import pandas

#: A site, or a folder in one; by default the current folder.
Where = Site | str | os.PathLike[str] | None

_COLUMNS = [
    *("id", "title", "status", "disposition", "summary", "severity", "blocking", "target"),
    *("claims", "uncontrolled", "out_of_date", "never_run", "cached"),
]


def site_at(where: Where) -> Site:
    return where if isinstance(where, Site) else Site.find(Path(where or "."))


@dataclass(frozen=True, repr=False)
class Items:
    """Some of a site's items, in the table's order."""

    site: Site
    items: Sequence[Item]

    def __iter__(self) -> Iterator[Item]:
        return iter(self.items)

    def __len__(self) -> int:
        return len(self.items)

    def __getitem__(self, item: str) -> Item:
        if item not in self._by_id:
            raise InputError(f"There is no item {item!r} here.{suggest(item, self._by_id)}")
        return self._by_id[item]

    @cached_property
    def _by_id(self) -> dict[str, Item]:
        return {item.id: item for item in self.items}

    @property
    def counts(self) -> dict[str, int]:
        return dict(Counter(item.status for item in self.items))

    def frame(self) -> "pandas.DataFrame":
        import pandas

        rows = [item.as_json() | {"claims": len(item.claims)} for item in self.items]
        return pandas.DataFrame(rows, columns=_COLUMNS)

    def _listing(self) -> list[str]:
        """A line for each item, and under it whatever is wrong."""
        rows = [(item.id, item.standing, item.label, item.title) for item in self.items]
        lines = []
        for item, line in zip(self.items, columns(rows), strict=True):
            notes = "\n".join(self._notes(item)).splitlines()
            lines += [line, *(f"    {note}".rstrip() for note in notes)]
        return lines

    def _notes(self, item: Item) -> list[str]:
        notes = [*item.reasons, *([] if item.obstacle else item.outdated)]
        if item.status == "error" and item.executed:
            notes.append(f"Its outputs are in {item.executed.relative_to(self.site.root)}.")
        return notes

    def _totals(self) -> str:
        statuses = counts(item.status for item in self.items)
        return count(len(self), "item") + (statuses and f": {statuses}")


@dataclass(frozen=True, repr=False)
class Backlog(Items):
    @cached_property
    def gate(self) -> Gate:
        return Gate(self.site, self.items)

    @cached_property
    def unchecked(self) -> list[Gap]:
        return unchecked(self.gate)

    @property
    def uncontrolled(self) -> int:
        return sum(len(item.uncontrolled) for item in self.items)

    @property
    def exit_status(self) -> int:
        if not self.gate.passed or "reopened" in self.counts:
            return 1
        return 3 if "error" in self.counts else 0

    @property
    def overview(self) -> str:
        """The numbers of items and claims, in two sentences."""
        stale = sum(bool(item.outdated) for item in self.items)
        claims = [claim for item in self.items for claim in item.claims]
        sentences = [self._totals() + (f"; {stale:,} out of date." if stale else ".")]
        if claims:
            controls = f"{self.uncontrolled:,} uncontrolled"
            sentences.append(f"{count(len(claims), 'claim')}: {tally(claims)}; {controls}.")
        return " ".join(sentences)

    def as_json(self) -> dict[str, Any]:
        return {
            "items": [item.as_json() for item in self.items],
            "counts": self.counts,
            "uncontrolled": self.uncontrolled,
            "gate": self.gate.as_json(),
            "unchecked": [gap.as_json() for gap in self.unchecked],
        }

    def __repr__(self) -> str:
        due = any(item.outdated or (item.never_run and item.row.notebook) for item in self.items)
        overview = self.overview + ("\n`digsite run` brings them up to date." if due else "")
        parts = ["\n".join(self._listing()), overview, repr(self.gate)]
        return "\n\n".join(filter(None, parts))


def status(site: Where = None) -> Backlog:
    """The backlog and its review gate."""
    site = site_at(site)
    return Backlog(site, tuple(load_items(site, table.read(site))))
