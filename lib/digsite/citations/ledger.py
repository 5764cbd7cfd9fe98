"""citations.lock: the revision that each plain citation refers to, since `drift --fix` moved it.

A row holds a citation as it is and as it was before the last fix. The ledger is written before
the document, so after a crash between the two, or an undo, the document is one of the two.
"""

import json
import os
import re
from collections import defaultdict, deque
from dataclasses import asdict, dataclass, field
from pathlib import Path, PurePath
from posixpath import basename

from digsite.citations.documents import Document
from digsite.citations.mentions import Mention, Range
from digsite.citations.saved import Saved
from digsite.config import inputs
from digsite.config.files import digest, read_text
from digsite.errors import InputError
from digsite.trees import Tree

NAME = "citations.lock"
FORMAT = 1

#: One cited range of a mention; None for a mention without lines.
Unit = tuple[Mention, Range | None]


@dataclass(frozen=True)
class State:
    #: The path and the range, as written.
    cited: str
    revision: str
    #: The file that it was found to mean; empty if none was.
    path: str


@dataclass(frozen=True)
class Row:
    doc: str
    pin: str
    now: State
    was: State
    #: Where the fix was bound, and so where a citation that is then mended by hand refers.
    to: str
    #: A hash of the words round it, which tells citations that are written alike apart.
    near: str


def units(mention: Mention) -> list[Unit]:
    return [(mention, cited) for cited in mention.ranges or [None]]


def key(path: str, lines: tuple[int, int] | None) -> str:
    return f"{path}:{lines[0]}-{lines[1]}" if lines else path


def key_of(unit: Unit) -> str:
    mention, cited = unit
    return key(mention.path, cited and (cited.start, cited.end))


def near(document: Document, mention: Mention) -> str:
    """Numbers and paths are left out, since a fix changes those."""
    block, text = mention.block, document.text
    before, after = (
        text[max(block.lo, mention.lo - 400) : mention.lo],
        text[mention.hi : block.hi][:400],
    )
    before, after = (
        re.sub(r"(?a)(?<![\w./-])[\w-]*+[./\d][\w./-]*+|\d", "", t) for t in (before, after)
    )
    return digest(f"{before[-40:]}|{after[:40]}")[:6]


@dataclass
class Ledger:
    path: PurePath
    rows: dict[str, list[Row]] = field(default_factory=dict)

    def name_of(self, saved: Saved) -> str:
        whole = saved.home if isinstance(saved.home, Path) else saved.name
        return PurePath(os.path.relpath(whole, self.path.parent)).as_posix()

    def recall(self, saved: Saved) -> dict[Unit, tuple[str, State]]:
        """The pin and the state of each of the document's citations that has a row."""
        if not self.rows:
            return {}
        document = saved.document
        present = [unit for each in document.mentions for unit in units(each)]
        rows = self.rows.get(self.name_of(saved)) or self._renamed(saved, present)
        marks = {each: near(document, each) for each in document.mentions} if rows else {}
        now, was = (_pair(present, rows, marks, undone) for undone in (False, True))
        undone = was[1] > now[1]
        paired = (was if undone else now)[0]
        found = {unit: (row.pin, row.was if undone else row.now) for unit, row in paired.items()}
        # A new citation where a recorded one has gone is that one, mended by hand.
        taken = set(map(id, paired.values()))
        gone = [row for row in rows if id(row) not in taken and not undone]
        by_place = {row.near: row for row in gone}
        by_name = {basename(row.now.cited.rpartition(":")[0]): row for row in gone}
        for unit in present if gone else []:
            row = by_place.get(marks[unit[0]]) or (unit[1] and by_name.get(basename(unit[0].path)))
            if row and unit not in found:
                found[unit] = row.pin, State(key_of(unit), row.to, "")
        return found

    def _renamed(self, saved: Saved, present: list[Unit]) -> list[Row]:
        """The rows of a document that has gone, if most of them are this one's."""
        keys = set(map(key_of, present))
        for name, rows in self.rows.items():
            path = self.path.parent / name
            if 2 * sum(row.now.cited in keys for row in rows) > len(rows) and not _exists(
                saved, path
            ):
                self.rows[self.name_of(saved)] = self.rows.pop(name)
                return rows
        return []

    def text(self) -> str:
        rows = [asdict(row) | {"doc": doc} for doc in sorted(self.rows) for row in self.rows[doc]]
        lines = [{"format": FORMAT}, *rows]
        return "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines)


def _pair(
    present: list[Unit], rows: list[Row], marks: dict[Mention, str], undone: bool
) -> tuple[dict[Unit, Row], int]:
    """Each citation's row, and a score for how well the document agrees with that state."""
    paired: dict[Unit, Row] = {}
    left, score = rows, 0
    for exact in (True, False):
        waiting: defaultdict[tuple[str, str], deque[Row]] = defaultdict(deque)
        for row in left:
            waiting[(row.was if undone else row.now).cited, row.near * exact].append(row)
        for unit in present if left else []:
            if unit not in paired and (
                queue := waiting.get((key_of(unit), marks[unit[0]] * exact))
            ):
                paired[unit] = queue.popleft()
                score += 1 + exact
        left = [row for queue in waiting.values() for row in queue]
    in_order = [id(paired[unit]) for unit in present if unit in paired] == list(map(id, rows))
    return paired, score + in_order


class Ledgers:
    """Each document's ledger: the nearest above it, or else a new one at its root."""

    def __init__(self) -> None:
        self._read: dict[tuple[PurePath, int], Ledger] = {}

    def of(self, saved: Saved) -> Ledger:
        path = place(saved)
        where = path, 0 if isinstance(saved.home, Path) else id(saved.home.snapshot)
        if where not in self._read:
            text = ""
            if _exists(saved, path):
                text = (
                    saved.home.text(str(path))
                    if isinstance(saved.home, Tree)
                    else read_text(Path(path))
                )
            self._read[where] = _parse(path, text)
        return self._read[where]


def place(saved: Saved) -> PurePath:
    paths = [folder / NAME for folder in saved.folders]
    return next((path for path in paths if _exists(saved, path)), paths[-1])


def _exists(saved: Saved, path: PurePath) -> bool:
    if isinstance(saved.home, Tree):
        return os.path.normpath(path) in saved.home
    inputs.note("file", str(path))
    return os.path.isfile(path)


def _parse(path: PurePath, text: str) -> Ledger:
    ledger = Ledger(path)
    for number, line in enumerate(text.removeprefix("\ufeff").split("\n"), 1):
        if not line.strip():
            continue
        try:
            fields = json.loads(line)
            if "format" not in fields:
                row = Row(**fields | {name: State(**fields[name]) for name in ("now", "was")})
                ledger.rows.setdefault(row.doc, []).append(row)
            elif fields["format"] != FORMAT:
                raise InputError(
                    f"{path} has format {fields['format']}. Upgrade digsite to read it."
                )
        except (ValueError, TypeError, KeyError):
            raise InputError(
                f"{path}:{number} is damaged, perhaps by a merge. Mend that line, or restore the "
                "file from git: without it, citations that were moved would be moved again."
            ) from None
    return ledger
