"""Writing the record, in an order that lets the next run finish whatever a crash cuts short.

An item's receipt goes first and its stamp last, so one without a stamp is simply run again. The
table and the report are made from the receipts at the end of every run.
"""

import json
import shutil
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from digsite.backlog import generated, receipts, report, table
from digsite.backlog.inputs import is_tracked
from digsite.backlog.items import Item, executed_path, load_items
from digsite.backlog.judge import failed, judge
from digsite.backlog.receipts import Receipt
from digsite.backlog.stamps import Stamp, Stamps
from digsite.backlog.status import Backlog
from digsite.config.files import write_atomically
from digsite.config.site import Site

if TYPE_CHECKING:
    from digsite.backlog.execution import Execution


def save(site: Site, execution: "Execution", branches: dict[str, str]) -> Item:
    """Record one item's run."""
    row, fault = execution.row, execution.fault
    with site.lock("record"):
        earlier = _earlier(site, row.id)
        receipt = failed(execution, earlier) if fault else judge(site, execution, earlier)
        receipt.save(site)
        if execution.notebook:
            _save_notebook(executed_path(site, row.id), execution.notebook, receipt.seal)
        local = {name: value for name, value in execution.inputs.items() if not is_tracked(name)}
        stamp = Stamp(receipt.seal, local, branches, fault.message if fault else "")
        Stamps(site).save(receipt, stamp)
    return Item(site, row, receipt, stamp=stamp, message=stamp.message, cached=False)


def _save_notebook(path: Path, notebook: dict[str, Any], seal: str) -> None:
    """Keep an executed notebook, with the seal of the receipt that it goes with."""
    marked = notebook | {"metadata": notebook["metadata"] | {"digsite": {"receipt": seal}}}
    write_atomically(path, json.dumps(marked, ensure_ascii=False) + "\n", durable=False)


def _earlier(site: Site, item: str) -> Receipt | None:
    """The receipt being replaced. Of an edited one only the lineage goes on, for `verify`."""
    try:
        receipt, sealed = receipts.inspect(site, item)
    except receipts.Conflicted:
        raise
    except receipts.Damaged as damage:
        print(f"{item}: {damage} Its lineage starts again.", file=sys.stderr)
        return None
    return receipt if sealed or not receipt else Receipt(item, lineage=receipt.lineage)


def summarize(site: Site) -> None:
    """Write the table and the report from the receipts, as they are now."""
    with site.lock("record"):
        site = Site.load(site.root)
        backlog = Backlog(site, load_items(site, table.read(site), local=False))
        generated.update(site, backlog)
        write_atomically(report.path_of(site), report.markdown(backlog))


def sweep(site: Site) -> None:
    """Remove the drafts and scratch folders of runs that were killed."""
    folders = site.root, site.outputs, receipts.folder(site), site.outputs / "notebooks"
    drafts = {p: p.name.split(".")[-2] for folder in folders for p in folder.glob(".*.digsite-tmp")}
    scratch = {path: path.name.partition(".")[0] for path in site.cache.glob("scratch/*")}
    for path, owner in drafts.items():
        if _has_ended(owner):
            path.unlink(missing_ok=True)
    for path, owner in scratch.items():
        if _has_ended(owner):
            shutil.rmtree(path, ignore_errors=True)


def _has_ended(process: str) -> bool:
    from psutil import pid_exists

    return process.isdecimal() and not pid_exists(int(process))
