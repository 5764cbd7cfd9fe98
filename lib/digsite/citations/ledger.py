"""citations.lock: the revision that each plain citation refers to, since `drift --fix` moved it.

A row holds a citation as it is and as it was before the last fix. The ledger is written before
the document, so after a crash between the two, or an undo, the document is one of the two.
"""

import json
import os
import re
from collections import defaultdict, deque
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from posixpath import basename
from typing import Any, NamedTuple

from digsite.citations.documents import Document
from digsite.citations.mentions import Mention, Range
from digsite.citations.saved import Saved
from digsite.config import inputs
from digsite.config.files import digest, read_text
from digsite.errors import InputError
from digsite.trees import Tree

NAME = "citations.lock"
FORMAT = 1
_VARIABLE = re.compile(r"(?<![\w./-])[\w-]*?[./\d][\w./-]*+|[\d:]", re.ASCII)

#: One cited range of a mention; None for a mention without lines.
Unit = tuple[Mention, Range | None]


class State(NamedTuple):
    #: The path and the range, as written.
    cited: str
    revision: str
    #: The file that it was found to mean; empty if none was.
    path: str


class Row(NamedTuple):
    pin: str
    now: State
    was: State
    #: A hash of the words round it, which tells citations that are written alike apart.
    near: str
    #: The revision that it is of if its lines are changed by hand, while the pin is at `pinned`.
    mended: str
    pinned: str


class Recalled(NamedTuple):
    pin: str
    revision: str
    #: As in `State`; None if the citation has been edited since.
    path: str | None


def key(mention: Mention, path: str, start: int | None = None, end: int | None = None) -> str:
    cited = path if start is None else f"{path}:{start}-{end}"
    return f"{mention.link.ref}/{cited}" if mention.link else cited


def key_of(unit: Unit) -> str:
    mention, cited = unit
    return key(mention, mention.path, *(cited[:2] if cited else ()))


def near(document: Document, mention: Mention) -> str:
    """Numbers and paths are left out, since a fix changes those."""
    block, text = mention.block, document.text
    before = _VARIABLE.sub("", text[max(block.lo, mention.lo - 400) : mention.lo])
    after = _VARIABLE.sub("", text[mention.hi : min(block.hi, mention.hi + 400)])
    return digest(f"{before[-40:]}|{after[:40]}")[:6]


@dataclass
class Ledger:
    path: PurePath
    #: Its text as it was read.
    saved: str
    #: For each document, by its path from the ledger's folder.
    rows: dict[str, list[Row]] = field(default_factory=dict)
    _gone: list[str] | None = None

    def name_of(self, saved: Saved) -> str:
        whole = saved.home if isinstance(saved.home, Path) else saved.name
        return PurePath(os.path.relpath(whole, self.path.parent)).as_posix()

    def recall(self, saved: Saved, pinned: Callable[[str], str]) -> dict[Unit, Recalled]:
        """What is recorded of a document's citations. `pinned` gives a pin's revision."""
        mentions = saved.document.mentions if self.rows else []
        present = [(each, cited) for each in mentions for cited in each.ranges or [None]]
        rows = self.rows.get(self.name_of(saved)) or self._adopt(saved, present)
        if not rows:
            return {}
        marks = {each: near(saved.document, each) for each in mentions}
        done, undone = (_pair(present, marks, rows, was) for was in (False, True))
        pairing = undone if undone.score > done.score else done
        found = {
            unit: Recalled(row.pin, *state[1:]) for unit, (row, state) in pairing.found.items()
        }
        # A new citation where a recorded one has gone is that one, edited by hand.
        by_place = {row.near: (row, state) for row, state in pairing.left}
        by_name = {_name(state.cited): (row, state) for row, state in pairing.left}
        for unit in present if pairing.left else []:
            named = by_name.get(_name(key_of(unit))) if unit[1] else None
            if unit not in found and (heir := by_place.get(marks[unit[0]]) or named):
                row, state = heir
                if pairing is undone or (unit[1] and _lines(state.cited) == _lines(key_of(unit))):
                    found[unit] = Recalled(row.pin, state.revision, None)
                elif pinned(row.pin) == row.pinned:
                    found[unit] = Recalled(row.pin, row.mended, None)
        return found

    def _adopt(self, saved: Saved, present: list[Unit]) -> list[Row]:
        """The rows of a document that has gone, if most of them are this one's: it is renamed."""
        if self._gone is None:
            self._gone = [doc for doc in self.rows if not _exists(saved, self.path.parent / doc)]
        keys = set(map(key_of, present))
        for name in self._gone:
            rows = self.rows.get(name, [])
            if 2 * sum(row.now.cited in keys for row in rows) > len(rows):
                self.rows[self.name_of(saved)] = self.rows.pop(name)
                return rows
        return []

    def text(self) -> str:
        lines: list[dict[str, object]] = [{"format": FORMAT}]
        lines += (
            {"doc": doc} | row._asdict() for doc in sorted(self.rows) for row in self.rows[doc]
        )
        return "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines)


def _name(cited: str) -> str:
    return basename(cited.rpartition(":")[0])


def _lines(cited: str) -> str:
    return cited.rpartition(":")[2]


class _Pairing(NamedTuple):
    found: dict[Unit, tuple[Row, State]]
    left: list[tuple[Row, State]]
    #: How well the document agrees with these states.
    score: int


def _pair(present: list[Unit], marks: dict[Mention, str], rows: list[Row], was: bool) -> _Pairing:
    """Each citation's row: one that is written alike, and if possible among the same words."""
    states = left = [(row, row.was if was else row.now) for row in rows]
    found: dict[Unit, tuple[Row, State]] = {}
    score = 0
    for exact in (True, False):
        waiting: defaultdict[tuple[str, str], deque[tuple[Row, State]]] = defaultdict(deque)
        for row, state in left:
            waiting[state.cited, row.near * exact].append((row, state))
        for unit in present:
            queue = waiting.get((key_of(unit), marks[unit[0]] * exact))
            if queue and unit not in found:
                found[unit] = queue.popleft()
                score += 1 + exact
        left = [each for queue in waiting.values() for each in queue]
    in_order = [found[unit] for unit in present if unit in found] == states
    return _Pairing(found, left, score + in_order)


class Ledgers:
    """Each document's ledger: the nearest above it, or else a new one at its root."""

    def __init__(self) -> None:
        self._read: dict[tuple[PurePath, object], Ledger] = {}

    def of(self, saved: Saved) -> Ledger:
        paths = [folder / NAME for folder in saved.folders]
        found = next((path for path in paths if _exists(saved, path)), None)
        path, tree = found or paths[-1], saved.home if isinstance(saved.home, Tree) else None
        where = path, None if tree is None else tree.snapshot
        if where not in self._read:
            text = (
                "" if not found else read_text(Path(path)) if tree is None else tree.text(str(path))
            )
            self._read[where] = _parse(path, text)
        return self._read[where]


def _exists(saved: Saved, path: PurePath) -> bool:
    if isinstance(saved.home, Tree):
        return os.path.normpath(path) in saved.home
    inputs.note("file", str(path))
    return os.path.isfile(path)


def _parse(path: PurePath, text: str) -> Ledger:
    ledger = Ledger(path, text)
    for number, line in enumerate(text.removeprefix("\ufeff").split("\n"), 1):
        try:
            fields: dict[str, Any] = json.loads(line) if line.strip() else {"format": FORMAT}
            if "format" not in fields:
                doc = str(fields.pop("doc"))
                fields |= {name: State(*map(str, fields[name])) for name in ("now", "was")}
                ledger.rows.setdefault(doc, []).append(Row(**fields))
            elif fields["format"] != FORMAT:
                raise InputError(
                    f"{path} has format {fields['format']}. Upgrade digsite to read it."
                )
        except (ValueError, TypeError, KeyError, AttributeError):
            raise InputError(
                f"{path}:{number} is damaged, perhaps by a merge. Mend that line, or restore the "
                "file from git: without it, citations that were moved would be moved again."
            ) from None
    return ledger
