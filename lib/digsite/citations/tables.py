"""What a table's columns say of the path in each row: sizes, lines, a package's name, a version."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Literal

from digsite.citations import notation
from digsite.citations.mentions import Block, Fact, Mention, Place

RULE = re.compile(r"[ \t>|:]*+-[ \t|:-]*+")
_BAR = re.compile(r"\\.|`[^`]{1,300}+`|(\|)")

Column = Literal["lines", "files", "name", "version", "place"]
_HEADINGS: dict[Column, re.Pattern[str]] = {
    "place": re.compile(r"line|line (?:numbers?|ranges?|no\.?)|行[号號]|行范围|起止行|所在行"),
    "lines": re.compile(r"(?:\w+ )?(?:lines|line count|s?loc)(?: of code)?|\w{0,4}行[数數]|行"),
    "files": re.compile(r"(?:\w+ )?(?:files|file count)|\w{0,6} ?(?:文件|檔案)[数數]量?"),
    "name": re.compile(r"(?:npm |package |crate )?(?:name|package)|(?:npm ?)?(?:包名?|名称|套件)"),
    "version": re.compile(r"(?:package )?version|版本号?"),
}
_VALUES = {
    "name": re.compile(r"(?:@[\w.-]++/)?[A-Za-z][\w.-]*+", re.ASCII),
    "version": re.compile(r"v?\d++\.\d[\w.+-]*+", re.ASCII),
}


def read(text: str, blocks: list[Block]) -> None:
    """Add to the mention that each row is about what the row's other cells state."""
    for heading, rows in _tables(text, blocks):
        titles = [_content(text, cell) for cell in _cells(text, heading)]
        kinds = {
            number: kind
            for number, title in enumerate(titles)
            if len(title) < 40 and (kind := _kind(text[title.start : title.stop].lower()))
        }
        if not kinds:
            continue
        cut = [(row, [_content(text, cell) for cell in _cells(text, row)]) for row in rows]
        for number, kind in kinds.items():
            column = [(row, cells[number]) for row, cells in cut if number < len(cells)]
            # "Lines" heads sizes, or else places, as it does if any cell under it is a range.
            if kind == "lines" and any(_is_range(text, cell) for _, cell in column):
                kind = "place"
            title = text[titles[number].start : titles[number].stop]
            for row, cell in column:
                if subject := _subject(row, cell, kind):
                    _state(text, subject, cell, kind, (heading.lo, title))


def _tables(text: str, blocks: list[Block]) -> Iterator[tuple[Block, list[Block]]]:
    run: list[Block] = []
    for block in [*blocks, None]:
        if run and (not block or block.kind != "row" or block.lo != run[-1].hi + 1):
            if len(run) > 2 and RULE.fullmatch(text, run[1].lo, run[1].hi):
                yield run[0], run[2:]
            run = []
        if block and block.kind == "row":
            run.append(block)


def _kind(title: str) -> Column | None:
    return next((kind for kind, heading in _HEADINGS.items() if heading.fullmatch(title)), None)


def _cells(text: str, row: Block) -> list[Place]:
    """The first fifty cells. A bar inside code does not end one, though GitHub ends it there."""
    bars = [bar.start() for bar in _BAR.finditer(text, row.lo, row.hi) if bar[1]]
    if not bars or text[row.lo : bars[0]].strip(" \t>"):
        bars.insert(0, row.lo - 1)
    return [(left + 1, right) for left, right in pairwise([*bars, row.hi])][:50]


def _content(text: str, cell: Place) -> range:
    """A cell's offsets, without its padding, emphasis or backticks."""
    written = text[cell[0] : cell[1]]
    lo = cell[1] - len(written.lstrip(" \t*`"))
    return range(lo, lo + len(written.strip(" \t*`")))


def _is_range(text: str, cell: range) -> bool:
    return bool(notation.NUMBERS.fullmatch(text, cell.start, cell.stop)) and not (
        notation.AMOUNT.fullmatch(text, cell.start, cell.stop)
    )


def _subject(row: Block, cell: range, kind: Column) -> Mention | None:
    """The row's first path, unless another in the same breath leaves it unclear which is meant."""
    paths = [each for each in row.mentions if each.path and each.at not in cell]
    paths = [each for each in paths if not each.path.startswith("@")]
    if not paths or paths[0].ranges or (len(paths) > 1 and paths[1].lo - paths[0].hi < 3):
        return None
    return paths[0]


def _state(text: str, subject: Mention, cell: range, kind: Column, column: tuple[int, str]) -> None:
    written = text[cell.start : cell.stop]
    if kind == "place":
        if notation.NUMBERS.fullmatch(written):
            subject.ranges = notation.ranges(text, cell.start, cell.stop)
            subject.block.mentions = [m for m in subject.block.mentions if m.at not in cell]
    elif kind in _VALUES:
        if _VALUES[kind].fullmatch(written):
            subject.facts += (Fact(kind, written, column=column),)
    elif amount := notation.AMOUNT.fullmatch(written.removesuffix("行").strip()):
        rough = bool(amount["roughly"] or amount["more"])
        subject.facts += (Fact(kind, amount["amount"], rough, column),)
