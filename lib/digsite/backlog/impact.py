"""What has changed since a pin, and which items' evidence that touches."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any, Literal

from digsite.backlog.items import Item
from digsite.backlog.status import Where, site_at, status
from digsite.errors import count, some
from digsite.trees import Span, Tree, open_tree
from digsite.trees.diff import Diff, counterpart

if TYPE_CHECKING:
    import pandas

Fate = Literal["changed", "gone", "nearby"]

_FILES_SHOWN = 40


@dataclass(frozen=True)
class Touch:
    """A piece of evidence in a file that changed. It is `nearby` if its own lines did not."""

    item: str
    claim: str
    old: Span
    new: Span | None

    @property
    def fate(self) -> Fate:
        return (
            "gone" if not self.new else "nearby" if self.new.lines == self.old.lines else "changed"
        )

    def as_json(self) -> dict[str, Any]:
        old, new = (
            s and {"path": s.path, "start": s.start, "end": s.end} for s in (self.old, self.new)
        )
        return {"claim": self.claim, **(old or {}), "fate": self.fate, "to": new}

    def __str__(self) -> str:
        moved = self.new and self.new.citation != self.old.citation
        return self.old.citation + (f" → {self.new.citation}" if self.new and moved else "")


@dataclass(frozen=True, repr=False)
class Impact:
    rev: str
    diff: Diff
    touches: Sequence[Touch]
    #: The items about this pin that have no current result, and so no evidence to go by.
    unknown: Sequence[str]

    @property
    def items(self) -> dict[str, list[Touch]]:
        """The items that have evidence in a changed file."""
        items: dict[str, list[Touch]] = {}
        for touch in self.touches:
            items.setdefault(touch.item, []).append(touch)
        return items

    def frame(self) -> "pandas.DataFrame":
        import pandas

        return pandas.DataFrame({"id": each.item, **each.as_json()} for each in self.touches)

    def as_json(self) -> dict[str, Any]:
        return {
            "pin": self.diff.old.pin,
            "from": self.diff.old.revision.name,
            "to": self.diff.new.revision.name,
            "files": [
                {"status": c.status, "path": c.path, "old_path": c.old_path} for c in self.diff
            ],
            "items": [
                {"id": item, "evidence": [touch.as_json() for touch in touches]}
                for item, touches in self.items.items()
            ],
            "unknown": list(self.unknown),
        }

    def __repr__(self) -> str:
        lines = [self.diff.summary, *(f"  {c.title}" for c in self.diff.changes[:_FILES_SHOWN])]
        if len(self.diff) > _FILES_SHOWN:
            lines.append(f"  … {len(self.diff) - _FILES_SHOWN:,} more; --json lists them all")
        hit = {t.item for t in self.touches if t.fate != "nearby"}
        lines += ["", f"The evidence of {count(len(hit), 'item')} has changed."]
        for item, touches in self.items.items():
            told = dict.fromkeys(f"    {t.fate:<8} {t}" for t in touches if t.fate != "nearby")
            lines += [f"  {item}", *told] if told else []
        if nearby := [item for item in self.items if item not in hit]:
            lines.append(f"Other lines of their files changed: {', '.join(nearby)}.")
        if self.unknown:
            lines.append(f"Not known, for lack of a current result: {some(self.unknown, 12)}.")
        at = f"{self.diff.old.pin}@{self.rev}"
        lines.append(f"New code can overturn any item. `digsite run --at {at}` gives the verdicts.")
        return "\n".join(lines)


def diff(pin: str, rev: str, *, site: Where = None) -> Impact:
    """The changes from a pin to another revision, and the items whose evidence they touch."""
    site = site_at(site)
    old = open_tree(site.pin(pin).name, site=site)
    changes = old.diff(old.revision.source.revision(rev, fresh=True).name)
    about = [item for item in status(site) if item.reads(pin)]
    unknown = [item.id for item in about if not (item.current and item.claims)]
    return Impact(rev, changes, _touches(about, old, changes), unknown)


def _touches(items: Sequence[Item], old: Tree, changes: Diff) -> list[Touch]:
    changed = {change.old_path for change in changes if change.old}
    places = [
        (item.id, claim["name"], (place["path"], place["start"], place["end"]))
        for item in items
        for claim in item.claims
        for place in claim["evidence"]
        if (place["pin"], place["revision"]) == (old.pin, old.revision.name)
        and place["path"] in changed
    ]
    for tree in old, changes.new:
        tree.load(path for _, _, (path, _, _) in places)
    follow = cache(lambda place: (span := old.read(*place), counterpart(span, changes.new)))
    return [Touch(item, claim, *follow(place)) for item, claim, place in places]
