"""A page, before it is written in either format."""

from dataclasses import dataclass

from digsite.reports.parts import Inline, View


@dataclass(frozen=True)
class Page:
    #: Its path in the site, without a suffix.
    name: str
    title: Inline
    blocks: list[View]
    #: A line above the title.
    kicker: Inline = ""
    previous: View | None = None
    next: View | None = None
