"""Tracing every claim of an item through history."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from digsite.backlog import lineage, receipts, table
from digsite.backlog.execution import execute_item
from digsite.backlog.inputs import pin_of
from digsite.backlog.items import select
from digsite.backlog.status import Where, site_at
from digsite.claims.digs import TRACE
from digsite.claims.timeline import Timeline
from digsite.config.site import Site
from digsite.errors import InputError
from digsite.sources import open_source
from digsite.sources.repo import GitFailed


@dataclass(frozen=True, repr=False)
class Trace:
    item: str
    pin: str
    timelines: Sequence[Timeline]

    def __iter__(self) -> Iterator[Timeline]:
        return iter(self.timelines)

    def as_json(self) -> dict[str, Any]:
        claims = [timeline.as_json() for timeline in self.timelines]
        return {"id": self.item, "pin": self.pin, "commits": claims[0]["commits"], "claims": claims}

    def __repr__(self) -> str:
        return "\n\n".join(map(repr, self.timelines))


def trace(
    item: str,
    first: str | None = None,
    last: str | None = None,
    *,
    pin: str | None = None,
    site: Where = None,
) -> Trace:
    """Each claim's changes between two revisions. Nothing is saved.

    They are by default where a reopened item was last settled, and the pin.
    """
    site = site_at(site)
    row = select(table.read(site), [item])[0]
    name = pin or pin_of(row)
    if not name:
        raise InputError(f"{item} has no pin. Name the one to trace with --pin.")
    # Fetching belongs here, where it shows its progress and has no time limit.
    pinned = site.pin(name)
    source = open_source(pinned, site.root)
    first = first or _last_settled_at(site, row.id, name)
    revs = (rev.removeprefix(f"{name}@") for rev in (first, last or pinned.rev))
    ends = [source.revision(rev, fresh=True) for rev in revs]
    with suppress(GitFailed):  # The notebook repairs a damaged cache.
        source.between(*ends)
    execution = execute_item(site, item, {TRACE: json.dumps([name, *(end.name for end in ends)])})
    if execution.error:
        raise execution.error
    found = {each["name"]: each for each in execution.records if each["kind"] == "timeline"}
    if not found:
        raise InputError(f"{item} has no claim about {name}. Add one, or name another with --pin.")
    return Trace(item, name, [Timeline.from_json(record) for record in found.values()])


def _last_settled_at(site: Site, item: str, pin: str) -> str:
    receipt = receipts.load(site, item)
    settled = receipt and lineage.last_settled(receipt.lineage)
    rev: str | None = settled["pins"].get(pin) if settled else None
    if not rev or rev == site.pin(pin).rev:
        raise InputError(f"{item} was not settled at an earlier {pin}. Say where to start: --from.")
    return rev
