"""What a run answers, and its progress on the way."""

import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from textwrap import indent
from typing import Any, NamedTuple

from digsite.backlog.items import Item
from digsite.backlog.status import Items
from digsite.claims.records import Record, speaks, unquoted
from digsite.errors import count, some

# For each claim whose verdict turned.
_DIFF_LINES = 40
_VALUE_WIDTH = 80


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
        lines = [f"was: {_state(self.old, self.new)}", f"now: {_state(self.new, self.old)}"]
        return f"{self.name}: {self.text}\n" + indent("\n".join(lines), "  ")


def _state(claim: Record | None, other: Record | None) -> str:
    """A verdict with its value; of a long list or table, with what the other side lacks."""
    if not claim:
        return "not evaluated"
    verdict: str = claim["verdict"]
    value, theirs = claim["value"], other["value"] if other else None
    alike = isinstance(value, list | dict) and isinstance(theirs, type(value))
    if alike and max(len(repr(value)), len(repr(theirs))) > _VALUE_WIDTH:
        ours = _members(value)
        shown = {repr(unquoted(each)): repr(each) for each in ours}
        here, there = (Counter(map(repr, unquoted(side))) for side in (ours, _members(theirs)))
        if here != there:
            own = some((shown[each] for each in (here - there).elements()), 20)
            return f"{verdict}, {count(len(ours), 'value')}" + (own and f", with {own}")
    return f"{verdict}, value {value!r}" if speaks(value) else f"{verdict}. {claim['reason']}"


def _members(value: Any) -> list[object]:
    return [{key: each} for key, each in value.items()] if isinstance(value, dict) else list(value)


@dataclass(frozen=True, repr=False)
class Run(Items):
    """The items that a run was asked for, whether it ran them or found them current."""

    #: Whether an item was refused for a fault in its row or notebook.
    bad_input: bool = False
    #: The `NAME@REV` that stood in for a pin, with a full commit id. Nothing was then recorded.
    at: str = ""
    #: By id, for each item that is reopened there.
    changes: Mapping[str, Sequence[Change]] = field(default_factory=dict)
    #: By id, one diff for all of the claims whose verdict turned.
    diffs: Mapping[str, str] = field(default_factory=dict)
    #: What to call `at`: as it was typed, with the commit or version that this meant.
    label: str = ""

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
        diff = self.diffs.get(item.id, "").splitlines()
        if left := diff[(most := _DIFF_LINES * sum(change.turned for change in changes)) :]:
            diff[most:] = [f"… and {count(len(left), 'more line')} in --json"]
        return [*super()._notes(item), *map(repr, changes), *diff]

    def __repr__(self) -> str:
        if self.at:
            ending = f"At {self.label}, {self._totals()}. No tracked file was changed."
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
