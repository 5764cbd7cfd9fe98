"""Adding rows from a Markdown checklist: list items that start with an id."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from digsite.backlog import cells, table
from digsite.backlog.pinning import chosen_pin
from digsite.citations.markdown import Line, blocks, front_matter, lines
from digsite.config import limits
from digsite.config.files import read_text
from digsite.config.site import Site
from digsite.errors import InputError

_BULLET = re.compile(r"[\s>]*+(?:(?:[-*+]|\d{1,9}[.)])(?:\s++|$)|[•◦▪‣]\s*+|\d{1,9}、\s*+)")
_BREAK = re.compile(r"[\s>]*+(?:$|#{1,6}\s|\||<|:::|[-*_=][-*_=\s]{2,}+$)")
_EMOJI = "\u00a9-\u00ae\u200d\u203c-\u2bff\ufe0e\ufe0f\U0001f000-\U0001faff"
_ENTRY = re.compile(
    rf"""(?: \[[ xX~/-]?\] | [{_EMOJI}\s] | :[a-z_]++: )*+
    (?P<opening> [*_`~]{{1,4}}+ )?+ \[?+
    (?P<id> (?: [A-Z][A-Za-z]*+ (?:[-_][A-Z]++)*+ | [a-z]++ (?=[-_]) ) [-_]?+ [0-9]++
            (?: [-._][0-9]++ )*+ [a-z]?+ )
    (?! [A-Za-z0-9] | [-._/'’][A-Za-z0-9] )
    (?: \] (?:\([^()\s]*+\))?+ )?+
    (?(opening) (?P<closing> [:：.]?+ [*_`~]{{1,4}}+ )?+ )
    (?: \s*+[:：、·|—–] | [.)](?=\s|$) | \s++-++(?=\s) )?+""",
    re.VERBOSE,
)


class Entry(NamedTuple):
    line: int
    #: Empty if the list item does not start with one.
    id: str
    title: str


class Skipped(NamedTuple):
    line: int
    text: str
    reason: str


@dataclass(frozen=True)
class Imported:
    file: str
    added: list[str]
    #: The ids that the backlog had already. Their rows are left as they were.
    known: list[str]
    skipped: list[Skipped]

    def __repr__(self) -> str:
        notes = [
            f"{self.file}:{line}: skipped, {reason}: {text[:60]}{'…' * (len(text) > 60)}"
            for line, text, reason in self.skipped
        ]
        counts = len(self.added), len(self.known), len(self.skipped)
        return "\n".join([*notes, "{} added, {} already there, {} skipped.".format(*counts)])


def import_checklist(
    file: str | Path, *, pin: str | None = None, site: Site | None = None
) -> Imported:
    """Add an open row for each item that the backlog lacks, whether it is ticked or not."""
    site, path = site or Site.find(), Path(file)
    pin = chosen_pin(site, pin)
    if path.is_file() and path.stat().st_size > limits.DOCUMENT_BYTES:
        raise InputError(f"{file} is over {limits.DOCUMENT_BYTES >> 20} MiB. Split it.")
    listed = list(entries(read_text(path)))
    if not listed:
        raise InputError(f"{file} has no list items. Write each as `- [ ] A1 The question`.")
    first: dict[str, Entry] = {}
    skipped = []
    for entry in listed:
        if not entry.id:
            skipped.append(Skipped(entry.line, entry.title, "no id"))
        elif (earlier := first.setdefault(cells.folded(entry.id), entry)) is not entry:
            reason = f"{earlier.id} is on line {earlier.line} too"
            skipped.append(Skipped(entry.line, entry.title, reason))
    with site.lock("import"):
        have = {cells.folded(row.id) for row in table.read(site)} if site.backlog.exists() else ()
        fresh = [entry for key, entry in first.items() if key not in have]
        rows = ({"id": e.id, "title": e.title, "pin": pin, "status": "open"} for e in fresh)
        table.append(site, rows)
    known = [entry.id for key, entry in first.items() if key in have]
    return Imported(str(file), [entry.id for entry in fresh], known, skipped)


def entries(text: str) -> Iterator[Entry]:
    """Every list item outside code, comments and front matter, with any id that starts it."""
    for line, parts in _list_items(text):
        yield Entry(line, *_id_and_title(cells.one_line(" ".join(parts))))


def _id_and_title(text: str) -> tuple[str, str]:
    if not (start := _ENTRY.match(text)):
        return "", text
    try:
        cells.check_id(start["id"])
    except InputError:
        return "", text
    title = text[start.end() :]
    if start["opening"] and start["closing"] is None:
        # The emphasis takes in some of the title too, as in **A1 The question**.
        title = title.replace(start["opening"][::-1], "", 1)
    return start["id"], cells.one_line(title)


def _list_items(text: str) -> list[tuple[int, list[str]]]:
    """The line that each starts on, and the lines of its first paragraph."""
    items: list[tuple[int, list[str]]] = []
    running = commented = False
    for block in islice(blocks(text), front_matter(lines(text)), None):
        line = block.text if isinstance(block, Line) else ""
        commented = commented or line.lstrip().startswith("<!--")
        if not isinstance(block, Line) or commented or _BREAK.match(line):
            running, commented = False, commented and "-->" not in line
        elif bullet := _BULLET.match(line):
            items.append((block.number, [line[bullet.end() :]]))
            running = True
        elif running:
            items[-1][1].append(line.lstrip("> \t"))
    return items
