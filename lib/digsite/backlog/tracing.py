"""Tracing every claim of an item through history."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from digsite.backlog import table
from digsite.backlog.execution import execute_item
from digsite.backlog.inputs import pin_of
from digsite.backlog.items import select
from digsite.backlog.status import Where, site_at
from digsite.claims.digs import TRACE
from digsite.claims.timeline import Timeline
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
    item: str, first: str, last: str | None = None, *, pin: str | None = None, site: Where = None
) -> Trace:
    """Each claim's changes from one revision to another, by default the pin. Nothing is saved."""
    site = site_at(site)
    name = pin or pin_of(select(table.read(site), [item])[0])
    if not name:
        raise InputError(f"{item} has no pin. Name the one to trace with --pin.")
    # Fetching belongs here, where it shows its progress and has no time limit.
    pinned = site.pin(name)
    source = open_source(pinned, site.root)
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
