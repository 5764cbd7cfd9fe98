"""An item's page: the question, the answer, and then the notebook as an essay."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from digsite.backlog.items import Item
from digsite.backlog.wording import short
from digsite.claims.records import Record
from digsite.reports import parts
from digsite.reports.marks import mark
from digsite.reports.notebooks import Essayist, read_cells
from digsite.reports.pages.page import Page, name_of, to_item
from digsite.reports.parts import Inline, View
from digsite.reports.views import backlog, verdicts

_NOT_CHECKED = re.compile(r"not (been )?checked|unchecked|未(检查|核查|核对|验证)", re.IGNORECASE)


@dataclass(frozen=True)
class Story:
    """What can be told of an item on this machine."""

    item: Item
    #: The pages of each notebook's items.
    pages: Mapping[Path, Sequence[str]]

    def page(self, previous: Item | None, following: Item | None, draft: View | None) -> Page:
        item = self.item
        blocks = [*backlog.warnings(item), self._answer(draft), *self.essay, *self._unquoted()]
        return Page(
            name_of(item),
            parts.sentence(item.title or item.id),
            [*filter(None, [*blocks, self._history()])],
            self._kicker(),
            _neighbour(previous),
            _neighbour(following),
        )

    @cached_property
    def essay(self) -> list[View]:
        """The executed notebook; failing that the author's, without any output it has stored."""
        item, root = self.item, self.item.site.root
        own = root / item.row.notebook
        executed = read_cells(item.executed) if item.executed else None
        essayist = Essayist(root, own.parent, self.pages, self._recorded)
        blocks = essayist.essay(executed or read_cells(own) or [], outputs=bool(executed))
        return _under_one_title(blocks)

    @property
    def caveats(self) -> list[View]:
        """The prose of the sections in which the author says what was not checked."""
        found, level = [], 0
        for block in self.essay:
            if block["kind"] == "heading" and (not level or block["level"] <= level):
                level = block["level"] if _NOT_CHECKED.search(parts.plain(block)) else 0
            elif level and block["kind"] in ("paragraph", "bullets", "quote"):
                found.append(block)
        return found

    @cached_property
    def cards(self) -> dict[str, View]:
        """The essay's view of each claim on record, by name."""
        return {block["anchor"]: block for block in self.essay if "anchor" in block}

    def _recorded(self, record: Record, view: View | None) -> View | None:
        if record["kind"] == "conclusion":
            return self._conclusion()
        if view and record in self.item.claims:
            return self._on_record(view, record)
        # Such as a claim that was defined again, or one from a run that went on to fail.
        if view and record["kind"] == "claim":
            return view | {"mark": self._verdict(record)}
        return view

    def _on_record(self, card: View, claim: Record) -> View:
        return card | {"anchor": _anchor(claim), "mark": self._verdict(claim)}

    def _verdict(self, claim: Record) -> View:
        """A link can lead straight to a claim, past the warning at the top of its page."""
        verdict = claim["verdict"]
        return (
            mark("out of date", f"{verdict}, out of date") if self.item.outdated else mark(verdict)
        )

    def _conclusion(self, *blocks: View | None) -> View:
        """From the receipt, since a notebook cannot know that it has been reopened or outdated."""
        return verdicts.concluded(backlog.outcome(self.item, ""), self.item.summary, *blocks)

    def _answer(self, draft: View | None) -> View | None:
        item = self.item
        if not item.summary and not item.claims:
            return None
        rows = [
            [
                self._verdict(claim),
                parts.ref(parts.sentence(claim["text"]), name_of(item), _anchor(claim)),
            ]
            for claim in item.claims
        ]
        claims = parts.table(["Verdict", "Claim"], rows) if rows else None
        return self._conclusion(claims, draft) | {"anchor": "answer"}

    def _unquoted(self) -> Iterator[View]:
        """The claims on record that the essay does not show."""
        if missing := [claim for claim in self.item.claims if _anchor(claim) not in self.cards]:
            yield parts.heading("The claims on record")
            yield parts.note(
                "These come from the item's receipt, which cites source but does not quote it. "
                "The notebook's outputs were not at hand when this page was made."
            )
            yield from (self._on_record(verdicts.recorded(claim), claim) for claim in missing)

    def _history(self) -> View | None:
        lineage = self.item.receipt.lineage if self.item.receipt else []
        labels = self.item.site.dispositions
        rows = [
            [
                _revisions(entry["pins"]),
                mark(entry["disposition"], labels.get(entry["disposition"], ""))
                if entry["status"] == "settled"
                else mark(entry["status"]),
                parts.sentence(entry["summary"]),
            ]
            for entry in lineage[-2::-1]
        ]
        earlier = parts.table(["Read at", "Outcome", "Summary"], rows)
        return parts.fold("Earlier results, newest first", earlier) if rows else None

    def _kicker(self) -> Inline:
        row, receipt = self.item.row, self.item.receipt
        return parts.joined(
            [
                parts.styled("strong", parts.quoted(row.id)),
                row.severity and f"severity {row.severity}",
                "blocking" if row.blocking else "",
                ["reviews ", parts.code(row.target)] if row.target else "",
                ["read at ", _revisions(receipt.pins)] if receipt and receipt.pins else "",
            ]
        )


def _anchor(claim: Record) -> str:
    return f"claim-{claim['name']}"


def _revisions(pins: Mapping[str, str]) -> Inline:
    return parts.joined((parts.code(f"{name}@{short(rev)}") for name, rev in pins.items()), ", ")


def _neighbour(item: Item | None) -> View | None:
    return to_item(item, parts.sentence(f"{item.id}: {item.title}")) if item else None


def _under_one_title(blocks: list[View]) -> list[View]:
    """The page has the row's title, so the notebook's own goes, and no other heading rivals it."""
    first = next((block for block in blocks if block["kind"] != "fold"), None)
    return [
        block | {"level": 2} if block.get("level") == 1 else block
        for block in blocks
        if block is not first or block.get("level") != 1
    ]
