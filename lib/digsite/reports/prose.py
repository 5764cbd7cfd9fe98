"""A notebook's Markdown as views. HTML in it stays text, and no image is fetched from outside."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode as Node

from digsite.reports import parts
from digsite.reports.highlight import language_named
from digsite.reports.parts import Inline, View

# Chinese and Japanese put no space between words, so none stands for a wrapped line.
_WIDE = re.compile(r"[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]{2}")
_COMMENT = re.compile(r"\A<!--(?:(?!-->).)*-->\Z", re.DOTALL)


@dataclass(frozen=True)
class Prose:
    """How to read one cell's Markdown."""

    #: Gives a link's text and relative address their place in the site, if they have one.
    local_link: Callable[[Inline, str], Inline]
    #: Gives the image at an address that is not on the web, if there is one.
    local_image: Callable[[str, str], View | None]

    def read(self, markdown: str) -> list[View]:
        return [*map(parts.verbatim, self._blocks(Node(_parser().parse(markdown))))]

    def _blocks(self, parent: Node) -> list[View]:
        return [block for node in parent.children if (block := self._block(node))]

    def _block(self, node: Node) -> View | None:
        match node.type:
            case "heading":
                return parts.heading(self._inside(node), int(node.tag[1]))
            case "paragraph" if not _COMMENT.match(node.children[0].content):
                return parts.paragraph(self._inside(node))
            case "blockquote":
                return parts.quote(*self._blocks(node))
            case "bullet_list":
                return parts.bullets(self._blocks(node))
            case "ordered_list":
                return parts.bullets(self._blocks(node), int(node.attrs.get("start", 1)))
            case "list_item":
                return parts.stack(*self._blocks(node))
            case "fence" | "code_block":
                return parts.listing(node.content, language_named(node.info.partition(" ")[0]))
            case "table":
                rows = [
                    [*map(self._inside, row.children)]
                    for part in node.children
                    for row in part.children
                ]
                return parts.table(rows[0], rows[1:])
            case "hr":
                return parts.RULE
        return None

    def _inside(self, parent: Node) -> Inline:
        inlines = [self._inline(node) for node in parent.children]
        for at, node in enumerate(parent.children[1:-1], 1):
            if node.type == "softbreak":
                around = parts.plain(inlines[at - 1])[-1:] + parts.plain(inlines[at + 1])[:1]
                inlines[at] = "" if _WIDE.match(around) else " "
        return inlines

    def _inline(self, node: Node) -> Inline:
        match node.type:
            case "text" | "text_special":
                return node.content
            case "code_inline":
                return parts.code(node.content)
            case "hardbreak":
                return parts.BREAK
            case "strong" | "em" | "s":
                return parts.styled(node.type, self._inside(node))
            case "link":
                address = str(node.attrs["href"])
                make = parts.link if parts.is_web(address) else self.local_link
                return make(self._inside(node), address)
            case "image":
                address, text = str(node.attrs["src"]), parts.plain(self._inside(node))
                return self.local_image(address, text) or parts.link(text or "image", address)
        return self._inside(node)


@cache
def _parser() -> MarkdownIt:
    return MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
