"""Markdown as lines and fences, with the offset of each in the text as it was saved.

A rendering parser will not do here: it gives no offsets to rewrite, and it drops the rest of a
table row at a `|` inside code, where real courses keep links.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, count
from typing import NamedTuple

_LINE = re.compile(r"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]++")
# Quote marks, list markers and any indentation: MkDocs indents what an admonition or a tab holds.
_OPENING = re.compile(r"((?:[ \t>]|[-*+][ \t]|\d{1,9}[.)][ \t])*+)(`{3,}+(?![^`]*+`)|~{3,}+)(.*)")
_LANGUAGE = re.compile(r"[\s{.]*+([\w+#-]*+)")
_FRONT_MATTER = {"---": ("---", "..."), "+++": ("+++",)}


class Line(NamedTuple):
    number: int
    offset: int
    text: str


@dataclass(frozen=True)
class Fence:
    #: The opening line, from the end of its backticks.
    info: Line
    #: What it holds, without the quote marks and indentation of its container.
    body: list[Line]

    @property
    def language(self) -> str:
        named = _LANGUAGE.match(self.info.text)
        return named[1].lower() if named else ""


def lines(text: str) -> list[Line]:
    start = int(text.startswith("\ufeff"))
    if "\r" in text:
        ended = _LINE.findall(text, start)
        bare, lengths = [line.rstrip("\r\n") for line in ended], [len(line) for line in ended]
    else:
        bare = text[start:].removesuffix("\n").split("\n")
        lengths = [len(line) + 1 for line in bare]
    return list(map(Line, count(1), accumulate(lengths, initial=start), bare))


def blocks(text: str) -> Iterator[Line | Fence]:
    """Each fence, and each line outside the fences, in order."""
    every = lines(text)
    at = front_matter(every)
    yield from every[:at]
    commented = False
    while at < len(every):
        line = every[at]
        commented = commented or line.text.lstrip().startswith("<!--")
        if not commented and (opening := _OPENING.match(line.text)):
            fence, at = _fence(every, at, opening)
            yield fence
        else:
            commented = commented and "-->" not in line.text
            yield line
            at += 1


def front_matter(every: list[Line]) -> int:
    """How many lines the front matter takes."""
    if len(every) < 2 or not re.match(r"[\w\"'#-]+ ?[:=]", every[1].text):
        return 0
    closers = _FRONT_MATTER.get(every[0].text.rstrip(), ())
    return next((line.number for line in every[1:] if line.text.rstrip() in closers), 0)


def _fence(every: list[Line], at: int, opening: re.Match[str]) -> tuple[Fence, int]:
    """The fence that opens at this index, and the index after it."""
    margin, marks, info = opening.groups()
    quotes, indent = margin.count(">"), len(margin.rpartition(">")[2])
    body: list[Line] = []
    fence = Fence(Line(every[at].number, every[at].offset + opening.start(3), info), body)
    for index in range(at + 1, len(every)):
        line = every[index]
        *outside, inside = line.text.split(">", quotes)
        if len(outside) < quotes or any(part.strip() for part in outside):
            return fence, index
        spaces, bare = len(inside) - len(inside.lstrip()), inside.strip()
        if bare.startswith(marks) and not bare.strip(marks[0]) and spaces < indent + 4:
            return fence, index + 1
        inside = inside[min(spaces, indent) :]
        body.append(Line(line.number, line.offset + len(line.text) - len(inside), inside))
    return fence, len(every)
