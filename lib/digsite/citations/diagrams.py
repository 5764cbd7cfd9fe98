"""The Mermaid diagrams of a document."""

from collections.abc import Iterable
from typing import NamedTuple

from digsite.citations.markdown import Fence, Line, blocks


class Diagram(NamedTuple):
    #: Its place among the document's diagrams, from 1: the N of a `PATH#N` target.
    number: int
    #: The line of its opening fence.
    line: int
    #: What it draws, the same whatever the file's line ends and the fence's indentation.
    source: str


def diagrams(text: str) -> list[Diagram]:
    return among(blocks(text))


def among(parts: Iterable[Line | Fence]) -> list[Diagram]:
    fences = (part for part in parts if isinstance(part, Fence) and part.language == "mermaid")
    return [
        Diagram(number, fence.info.number, "".join(f"{line.text}\n" for line in fence.body))
        for number, fence in enumerate(fences, 1)
    ]
