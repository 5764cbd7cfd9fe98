"""What a run answers, and its progress on the way."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from textwrap import indent
from typing import Any, NamedTuple

from digsite.backlog.items import Item
from digsite.backlog.status import Items
from digsite.claims.records import Record
from digsite.errors import count

_DIFF_LINES = 40


class Change(NamedTuple):
    """A claim whose verdict or value is another at another revision."""

    name: str
    text: str
    #: Its record at the pin, and at the other revision; None where it gave none.
    old: Record | None
    new: Record | None
    #: A unified diff of the lines that hold its evidence.
    diff: str

    def as_json(self) -> dict[str, Any]:
        sides = {
            side: record and {key: record[key] for key in ("verdict", "value", "reason")}
            for side, record in (("old", self.old), ("new", self.new))
        }
        return {"name": self.name, "text": self.text, **sides, "diff": self.diff}

    @property
    def turned(self) -> bool:
        """Whether its verdict differs, and not only its value."""
        return not (self.old and self.new) or self.old["verdict"] != self.new["verdict"]

    def __repr__(self) -> str:
        lines = self.diff.splitlines() if self.turned else []
        if lines[_DIFF_LINES:]:
            lines[_DIFF_LINES:] = [f"… and {len(lines) - _DIFF_LINES:,} more lines in --json"]
        sides = [f"was: {_state(self.old)}", f"now: {_state(self.new)}"]
        return f"{self.name}: {self.text}\n" + indent("\n".join([*sides, *lines]), "  ")


def _state(claim: Record | None) -> str:
    if not claim:
        return "not evaluated"
    value = "" if claim["value"] is None else f", value {claim['value']!r}"
    return f"{claim['verdict']}{value}"


@dataclass(frozen=True, repr=False)
class Run(Items):
    """The items that a run was asked for, whether it ran them or found them current."""

    #: Whether an item was refused for a fault in its row or notebook.
    bad_input: bool = False
    #: The `NAME@REV` that stood in for a pin, with a full commit id. Nothing was then recorded.
    at: str = ""
    #: By id, for each item that is reopened there.
    changes: Mapping[str, Sequence[Change]] = field(default_factory=dict)

    @property
    def exit_status(self) -> int:
        if self.bad_input:
            return 2
        if {"error", "not-run"} & self.counts.keys():
            return 3
        return 1 if "reopened" in self.counts else 0

    def as_json(self) -> dict[str, Any]:
        items = [item.as_json() for item in self.items]
        if not self.at:
            return {"items": items, "counts": self.counts}
        for item in items:
            item["changes"] = [change.as_json() for change in self.changes.get(item["id"], ())]
        return {"at": self.at, "items": items, "counts": self.counts}

    def _notes(self, item: Item) -> list[str]:
        changes = sorted(self.changes.get(item.id, ()), key=lambda change: not change.turned)
        return [*super()._notes(item), *map(repr, changes)]

    def __repr__(self) -> str:
        if self.at:
            ending = f"At {self.at}, {self._totals()}. No tracked file was changed."
        else:
            ran = sum(not item.cached and not item.obstacle for item in self.items)
            current = sum(item.cached and item.current for item in self.items)
            ending = f"{self._totals()}. Ran {ran:,}; {current:,} already up to date."
        return "\n".join([*self._listing(), "", ending]).lstrip()


class Progress:
    """A line on standard error for each item, as it ends."""

    def __init__(self, total: int) -> None:
        self._total = total
        self._done = 0
        if total:
            print(f"Running {count(total, 'item')}", file=sys.stderr, flush=True)

    def ended(self, item: Item, seconds: float) -> None:
        self._done += 1
        position = f"[{self._done:{len(str(self._total))}}/{self._total}]"
        print(f"{position} {item.id} {item.status} ({seconds:.1f} s)", file=sys.stderr, flush=True)
