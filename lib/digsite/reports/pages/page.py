"""A page, before it is written in either format."""

from dataclasses import dataclass

from digsite.backlog.items import Item
from digsite.reports import parts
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


def name_of(item: Item) -> str:
    return f"items/{item.id}"


def to_item(item: Item, text: Inline = "") -> View:
    """A link to an item's page; by default, its id."""
    return parts.ref(text or parts.unbroken(item.id), name_of(item))
