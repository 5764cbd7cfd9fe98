"""The generated cells of a row, which say nothing that its receipt does not."""

import sys
from collections.abc import Iterable

from digsite.backlog import table
from digsite.backlog.cells import one_line
from digsite.backlog.inputs import pin_of
from digsite.backlog.items import Item
from digsite.backlog.receipts import Receipt
from digsite.backlog.table import Row
from digsite.backlog.wording import place, tally
from digsite.config.site import Site

_PLACES = 5


def cells(row: Row, receipt: Receipt) -> dict[str, str]:
    places = list({place(each): 0 for claim in receipt.claims for each in claim["evidence"]})
    others = dict(receipt.pins)
    own = [others.pop(pin_of(row))] if pin_of(row) in others else []
    return {
        "status": receipt.status,
        "disposition": receipt.disposition,
        "summary": receipt.summary,
        "claims": receipt.failure or tally(receipt.claims),
        "evidence": "; ".join(places[:_PLACES]) + ("; …" if places[_PLACES:] else ""),
        "revision": "; ".join([*own, *(f"{name}@{rev}" for name, rev in others.items())]),
    }


def differences(row: Row, receipt: Receipt) -> dict[str, str]:
    """The cells that the row should have, and has not."""
    wanted = {column: one_line(text) for column, text in cells(row, receipt).items()}
    return {column: text for column, text in wanted.items() if row.generated[column] != text}


def update(site: Site, items: Iterable[Item]) -> None:
    """Bring the table into line with the receipts. It is not opened if it agrees with them."""
    changed = {}
    for item in items:
        if item.receipt and differences(item.row, item.receipt):
            changed[item.id] = cells(item.row, item.receipt)
            _mention_typed(item.row, item.receipt)
        elif not (item.row.notebook or item.row.generated["status"]):
            changed[item.id] = {"status": "open"}
    if changed:
        table.update(site, changed)


def _mention_typed(row: Row, receipt: Receipt) -> None:
    """An answer that no run ever gave was typed in, and should not vanish without a word."""
    for column in "disposition", "summary":
        given = [getattr(receipt, column), *(entry.get(column, "") for entry in receipt.lineage)]
        if (cell := row.generated[column]) and cell not in map(one_line, given):
            print(
                f"{row.id}: backlog.csv had the {column} {cell!r}, which is now replaced. "
                "That column is generated: conclude in the notebook.",
                file=sys.stderr,
            )
