"""The hash chain of one item's changes of result. A failed run is no result, and adds nothing."""

from collections.abc import Iterator
from dataclasses import replace

from digsite.backlog.receipts import Receipt, hash_of
from digsite.claims.records import Record


def extended(receipt: Receipt, earlier: list[Record]) -> Receipt:
    """The receipt with the earlier lineage, and one entry more if its result is new."""
    entry = _entry(receipt)
    if earlier and entry.items() <= earlier[-1].items():
        return replace(receipt, lineage=earlier)
    entry["previous"] = earlier[-1].get("hash", "") if earlier else ""
    return replace(receipt, lineage=[*earlier, entry | {"hash": hash_of(entry)}])


def last_settled(lineage: list[Record]) -> Record | None:
    return next((each for each in reversed(lineage) if each.get("status") == "settled"), None)


def faults(receipt: Receipt) -> Iterator[str]:
    previous = ""
    for number, entry in enumerate(receipt.lineage, 1):
        if entry.get("hash") != hash_of({k: v for k, v in entry.items() if k != "hash"}):
            yield f"Entry {number} of its lineage was edited."
        elif entry["previous"] != previous:
            yield f"Its lineage is broken before entry {number}: an entry was removed or replaced."
        previous = entry.get("hash", "")
    expected = _entry(receipt)
    if receipt.status == "error":
        if not receipt.lineage and not receipt.claims:
            return
        del expected["status"]
    if not receipt.lineage or not expected.items() <= receipt.lineage[-1].items():
        yield "Its result is not the one that its lineage ends with."


def _entry(receipt: Receipt) -> Record:
    return {
        "status": receipt.status,
        "disposition": receipt.disposition,
        "summary": receipt.summary,
        "pins": receipt.pins,
        "result": receipt.result,
    }
