"""The document or diagram that a row puts under review."""

import re
from typing import NamedTuple

from digsite.citations.diagrams import Diagram, diagrams
from digsite.config.files import read_text
from digsite.config.site import Site
from digsite.errors import InputError


class Target(NamedTuple):
    path: str
    #: Which of the document's diagrams, from 1; or 0 for the document itself.
    number: int = 0

    @classmethod
    def parse(cls, cell: str) -> "Target":
        numbered = re.fullmatch(r"(.+?) *# *([1-9][0-9]{0,5})", cell)
        return cls(numbered[1], int(numbered[2])) if numbered else cls(cell)

    def __str__(self) -> str:
        return f"{self.path}#{self.number}" if self.number else self.path


def diagrams_in(site: Site, path: str) -> list[Diagram]:
    """The diagrams of a document; none if it is missing or is not text."""
    try:
        return diagrams(read_text(site.root / path))
    except InputError:
        return []
