"""`drift --fix`: the new text of a document, its rows in the ledger, and saving the two safely."""

import glob
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from digsite.citations import ledger, rewriting
from digsite.citations.checking import Checked
from digsite.citations.following import Followed, Place
from digsite.citations.layout import Layout
from digsite.citations.ledger import Ledger, Row, State, Unit
from digsite.citations.mentions import Mention
from digsite.citations.rewriting import Edit
from digsite.citations.saved import Saved
from digsite.config.files import read_text, write_atomically
from digsite.errors import Unavailable


class Move(NamedTuple):
    checked: Checked
    followed: Followed

    @property
    def unit(self) -> Unit:
        return self.checked.mention, self.checked.cited

    @property
    def to(self) -> Place | None:
        """Where it may be rewritten to."""
        return self.followed.to if self.followed.fate in ("same", "moved") else None


@dataclass
class Fix:
    """What to do to one document."""

    saved: Saved
    new: Layout
    #: The name of the new revision, if that is a tag.
    tag: str
    #: The revision that the pin is at.
    pinned: str
    moves: list[Move]

    def __post_init__(self) -> None:
        self._edits: list[Edit] = []
        #: The citations that are carried over, each with the path that is now written for it.
        self.carried: dict[Unit, str] = {}
        #: For each file as it was, the file that the last path written for it now names.
        self._named: dict[str | None, str | None] = {}
        self._rows: list[Row] = []
        for mention, group in groupby(self.moves, lambda move: move.checked.mention):
            moves = list(group)
            self._carry(mention, moves)
            self._rows += (self._row(move) for move in moves if not move.checked.target.fixed)
        self.text = rewriting.applied(self.saved.text, self.saved.document, self._edits)

    def _carry(self, mention: Mention, moves: list[Move]) -> None:
        old = moves[0].checked.target.path
        ready = [move for move in moves if move.to]
        homes = {move.to.path for move in ready if move.to}
        whole = len(ready) == len(moves) and len(homes) == 1
        if not whole:
            # One path heads a list, and one commit a link, so those cannot move for a part of it.
            ready = [] if mention.link else [m for m in ready if m.to and m.to.path == old]
        new = homes.pop() if whole else old
        named = self._named.get(old, old)
        if not mention.continues:
            self._named[old] = new
        if not ready or old is None or new is None:
            return
        written = mention.path
        if not mention.continues:
            written = new if mention.link else rewriting.respelled(written, old, new, self.new)
        elif new != named:
            if mention.form == "prose":
                return
            written, self._named[old] = new, new
        self._edits += rewriting.repathed(mention, written, self.saved.document.text)
        for move in ready:
            self.carried[move.unit] = written
            if (cited := move.checked.cited) and move.to and move.to.start and move.to.end:
                self._edits += rewriting.renumbered(cited, move.to.start, move.to.end)
        self._edits += self._trimmings(mention, ready[0], old, new)

    def _trimmings(self, mention: Mention, first: Move, old: str, new: str) -> Iterator[Edit]:
        """A link's commit id, and whatever of the citation its labels repeat."""
        text, commit = self.saved.document.text, self.new.tree.revision.name
        target, cited = first.checked.target, first.checked.cited
        is_behind = target.layout and target.layout.tree.revision.name != commit
        for each in mention, *mention.labels:
            if each.form == "link" and each.link and target.fixed and is_behind:
                yield from rewriting.repinned(each, each.link, commit, self.tag, text)
        for label in mention.labels:
            if label.path and old.rpartition("/")[2] == label.path.rstrip("/").rpartition("/")[2]:
                written = rewriting.respelled(label.path, old, new, self.new)
                yield from rewriting.repathed(label, written, text)
            for said in label.ranges:
                if cited and cited.holds(said) and first.to and first.to.start:
                    shift = first.to.start - cited.start
                    yield from rewriting.renumbered(said, said.start + shift, said.end + shift)

    def _row(self, move: Move) -> Row:
        mention, _, target, finding = move.checked
        assert target.layout
        tree, to = target.layout.tree, self.new.tree.revision.name
        unknown = target.failure or (finding.verdict == "unchecked" and not target.sure)
        now = was = State(
            ledger.key_of(move.unit), tree.revision.name, "" if unknown else target.path or ""
        )
        if move.unit in self.carried and move.to:
            now = State(
                ledger.key(mention, self.carried[move.unit], *move.to[1:]), to, move.to.path
            )
        # A fault is mended from what the audit says, and a change from what the drift says.
        mended = to if finding.verdict == "ok" else was.revision
        near = ledger.near(self.saved.document, mention)
        return Row(tree.pin, now, was, near, mended, self.pinned)

    def record(self, book: Ledger) -> None:
        name, pin, rows = book.name_of(self.saved), self.new.tree.pin, self._rows
        recorded = book.rows.get(name, [])
        if self.text == self.saved.text:
            # Nothing is rewritten now, so an undo would still be of the fix before.
            before: defaultdict[tuple[State, str], list[State]] = defaultdict(list)
            for row in reversed(recorded):
                before[row.now, row.near].append(row.was)
            rows = [r._replace(was=(before[r.now, r.near] or [r.was]).pop()) for r in rows]
        book.rows[name] = [row for row in recorded if row.pin != pin] + rows


def save(fixes: list[Fix], ledgers: ledger.Ledgers) -> list[str]:
    """Write every ledger, and only then the documents. Returns the ledgers that changed."""
    for fix in fixes:
        _refuse_if_edited(fix.saved)
        fix.record(ledgers.of(fix.saved))
    books = {book.path: book for fix in fixes if any((book := ledgers.of(fix.saved)).rows.values())}
    changed = [path for path, book in books.items() if book.text() != book.saved]
    for path in changed:
        _write(Path(path), books[path].text())
    for fix in fixes:
        _write(_refuse_if_edited(fix.saved), fix.text)
    return list(map(str, changed))


def _refuse_if_edited(saved: Saved) -> Path:
    assert isinstance(saved.home, Path)
    if read_text(saved.home) != saved.text:
        raise Unavailable(f"{saved.name} was edited while it was being fixed. Run the fix again.")
    return saved.home


def _write(path: Path, text: str) -> None:
    for abandoned in path.parent.glob(f".{glob.escape(path.name)}.*.digsite-tmp"):
        abandoned.unlink()
    write_atomically(path, text)
