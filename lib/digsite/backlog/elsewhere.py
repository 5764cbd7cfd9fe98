"""`run --at`: would the backlog still hold at another revision of one pin? Nothing is recorded."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace

from digsite.backlog.changes import Comparer
from digsite.backlog.execution import Execution, execute
from digsite.backlog.items import Item
from digsite.backlog.judge import failed, judge
from digsite.backlog.receipts import Receipt
from digsite.backlog.runs import Progress, Run
from digsite.config.site import Site
from digsite.errors import InputError, some
from digsite.sources import open_source
from digsite.trees.opening import AT


def run_at(site: Site, items: Sequence[Item], at: str, jobs: int | None, *, named: bool) -> Run:
    name, _, rev = at.partition("@")
    if not name or not rev:
        example = f"{name if name in site.pins else next(iter(site.pins), 'NAME')}@main"
        raise InputError(f"--at takes NAME@REV, such as {example}, and was given {at!r}.")
    # Resolved once, so that every item sees the same commit of a branch.
    revision = open_source(site.pin(name), site.root).revision(rev, fresh=True)
    # Only running an item that has no current receipt can show which pins it reads.
    tried = {
        item.id: item
        for item in items
        if item.row.notebook and (item.reads(name) or not item.reliable)
    }
    progress = Progress(len(tried))
    there, bad_input = {}, False
    for execution in _execute(site, list(tried.values()), f"{name}@{revision.name}", jobs):
        before = tried[execution.row.id]
        item = _item_there(before, execution, name, revision.name)
        progress.ended(item, execution.seconds)
        if before.reads(name) or f"pin:{name}" in execution.inputs or execution.fault:
            there[item.id] = item
            bad_input |= execution.bad_input
    if not there:
        asked = f"of {some(item.id for item in items)} " if named else ""
        raise InputError(f"No notebook {asked}reads the pin {name}, so there is nothing to try.")
    reopened = [tried[key] for key, item in there.items() if item.status == "reopened"]
    comparer = Comparer(site, name, revision.name)
    changes = {
        here.id: list(comparer.changes(here.claims, there[here.id].claims))
        for here in _receipts_at_pin(site, reopened, name, jobs)
    }
    diffs = {
        key: comparer.evidence((change.old, change.new) for change in each if change.turned)
        for key, each in changes.items()
    }
    ordered = tuple(there[key] for key in tried if key in there)
    label = at if revision.name.startswith(rev) else f"{at} ({revision.short})"
    return Run(site, ordered, bad_input, f"{name}@{revision.name}", changes, diffs, label)


def _execute(site: Site, items: Sequence[Item], at: str, jobs: int | None) -> Iterator[Execution]:
    with closing(execute(site, [item.row for item in items], {AT: at}, jobs)) as executions:
        yield from executions


def _item_there(before: Item, execution: Execution, name: str, revision: str) -> Item:
    site, fault = before.site, execution.fault
    if fault and fault.kind == "obstacle":
        return before.obstructed(fault)
    if fault and fault.kind == "failure":
        receipt = failed(execution, before.receipt)
        return Item(site, before.row, receipt, message=fault.message, cached=False)
    receipt = judge(site, execution, before.receipt)
    if fault:
        # What the notebook looks up outside its claims has gone, which is a finding.
        receipt = replace(
            receipt,
            status="reopened",
            disposition=before.disposition,
            summary=before.summary,
            reasons=[str(fault)],
        )
    receipt = replace(receipt, pins=receipt.pins | {name: revision})
    return Item(site, before.row, receipt, cached=False)


def _receipts_at_pin(
    site: Site, items: Sequence[Item], name: str, jobs: int | None
) -> Iterator[Receipt]:
    """What each item finds at the pin: from its receipt if that is current, or else afresh."""
    yield from (item.receipt for item in items if item.receipt and item.reliable)
    others = [item for item in items if not item.reliable]
    for execution in _execute(site, others, f"{name}@{site.pin(name).rev}", jobs):
        yield judge(site, execution, None)
