"""`run`: bring the record up to date, doing only the work that is due."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace

from digsite.backlog import record, table
from digsite.backlog.branches import Branches
from digsite.backlog.items import Item, load_items, select
from digsite.backlog.receipts import Conflicted
from digsite.backlog.runs import Progress, Run
from digsite.backlog.status import Where, site_at
from digsite.config.site import Site
from digsite.errors import InputError


def run(
    *items: str,
    force: bool = False,
    jobs: int | None = None,
    at: str | None = None,
    site: Where = None,
) -> Run:
    """Run the items (ids or globs; by default all) that are out of date, and update the record.

    With `at="NAME@REV"`, run those that read that pin on another revision, and record nothing.
    """
    if jobs is not None and jobs < 1:
        raise InputError(f"Cannot run notebooks {jobs} at a time. Ask for 1 or more.")
    site = site_at(site)
    rows = select(table.read(site), items)
    record.sweep(site)
    if at is not None:
        from digsite.backlog.elsewhere import run_at

        return run_at(site, load_items(site, rows, local=False), at, jobs, named=bool(items))
    chosen = load_items(site, rows)
    branches = Branches(site)
    due = [item for item in chosen if _is_due(item, branches, force)]
    try:
        ran = _run(site, due, branches, jobs) if due else Run(site, [])
    finally:
        record.summarize(site)
    latest = {item.id: item for item in (*chosen, *ran)}
    return replace(ran, items=tuple(latest.values()))


def _is_due(item: Item, branches: Branches, force: bool) -> bool:
    if not item.row.notebook:
        return bool(item.outdated)
    # Without a stamp the result is another machine's, perhaps from another digsite.
    if force or not item.reliable or not item.stamp:
        return True
    return not item.executed or branches.moved(item.stamp.branches)


def _run(site: Site, due: Sequence[Item], branches: Branches, jobs: int | None) -> Run:
    from digsite.backlog.execution import execute

    before = {item.id: item for item in due}
    progress = Progress(len(due))
    ran, bad_input = [], False
    with closing(execute(site, [item.row for item in due], jobs=jobs)) as executions:
        for execution in executions:
            fault = execution.fault
            if fault and fault.kind == "obstacle":
                item = before[execution.row.id].obstructed(fault)
            else:
                try:
                    item = record.save(site, execution, branches.among(execution.revisions))
                except Conflicted as conflict:
                    item, bad_input = before[execution.row.id].obstructed(conflict), True
            bad_input |= execution.bad_input
            ran.append(item)
            progress.ended(item, execution.seconds)
    return Run(site, ran, bad_input)
