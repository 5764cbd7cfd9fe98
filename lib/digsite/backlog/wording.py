"""The phrases that the table, the terminal and the report share."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

from digsite.claims.records import Record
from digsite.config.pins import COMMIT


def counts(words: Iterable[str]) -> str:
    """How often each word occurs, as in `3 settled, 1 open`."""
    return ", ".join(f"{times:,} {word}" for word, times in Counter(words).most_common())


def tally(claims: Sequence[Record]) -> str:
    found = Counter(claim["verdict"] for claim in claims)
    words = {"holds": "holds" if found["holds"] == 1 else "hold"}
    verdicts = (each for each in ("holds", "refuted", "unknown") if found[each])
    return ", ".join(f"{found[each]:,} {words.get(each, each)}" for each in verdicts)


def short(revision: str) -> str:
    return revision[:10] if COMMIT.fullmatch(revision) else revision


def place(evidence: Record) -> str:
    """Where a piece of evidence is, as `path:start-end`."""
    start, end = evidence["start"], evidence["end"]
    return f"{evidence['path']}:{start}" + (f"-{end}" if end > start else "")


def columns(rows: Sequence[Sequence[str]]) -> list[str]:
    """Rows of cells as aligned lines."""
    cells = [[" ".join(cell.split()) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    return [
        "  ".join(
            cell + " " * (width - _width(cell))
            for cell, width in zip(row, widths, strict=True)
            if width
        ).rstrip()
        for row in cells
    ]


def _width(text: str) -> int:
    return len(text) + sum(unicodedata.east_asian_width(each) in "WF" for each in text)
