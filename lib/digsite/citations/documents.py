"""A document, parsed: its blocks, its mentions, and the fence that each mention is given for."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from itertools import accumulate, count
from typing import Literal

from digsite.citations import diagrams, markdown, tables
from digsite.citations.markdown import Fence, Line
from digsite.citations.mentions import Block, Bond, Mention, Quote
from digsite.citations.scanning import Scanner

_START = re.compile(
    r"[ \t>]*+(?:(?P<heading>#{1,6}[ \t]|<h[1-6]\b)|(?P<row>\|)|(?P<item>[-*+] |\d{1,9}[.)] )"
    r"|(?P<underline>(?:={3,}+|-{3,}+)[ \t]*+$)|(?P<container>:::|!!!|\?\?\?|===)|(?P<blank>$))?"
)
_COMMENT = re.compile(r"(?:^|\s)(?://+|#|/\*+|--|<!--|←)|^\s*\*")
_CAPTION = re.compile(
    r"\s*+(?://+|#|/\*+|--|<!--|;|\*)[\s─=-]*+(?:[^\s:：]{1,10}[:：]|[Ff]rom)?\s*+"
)
_TRACE = re.compile(
    r"[ \t>]*+(?:at (?=\S)(?:\S++ ){0,4}\S*:\d++\)?\s*+$|File \"[^\"]*+\", line \d)"
)
_OUTPUT = {"console", "log", "output", "shell-session", "diff"}
# What is left of a caption once its citation is taken out.
_BARE = re.compile(
    r"(?i)[\W_]*+(?:(?:sources?|from|see|in|file|excerpt|sub|small"
    r"|源码|源碼|来源|來源|出处|位置|摘自|节选|见|文件)[\W_]*+){0,4}"
)


@dataclass
class Document:
    #: The text with no byte-order mark and with LF line ends. Every offset is into this.
    text: str
    mentions: list[Mention]
    diagrams: list[diagrams.Diagram]
    #: The offset of each line.
    starts: list[int]

    def line_at(self, offset: int) -> int:
        return bisect_right(self.starts, offset)


def parse(saved: str) -> Document:
    text = saved.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    parts = list(markdown.blocks(text))
    reader = _Reader(text)
    for part in parts:
        reader.fence(part) if isinstance(part, Fence) else reader.line(part)
    starts = [0, *accumulate(len(line) + 1 for line in text.split("\n")[:-1])]
    return Document(text, reader.finish(), diagrams.among(parts), starts)


class _Reader:
    def __init__(self, text: str) -> None:
        self._text = text
        self._scanner = Scanner(text)
        self._blocks: list[Block] = []
        self._heading: Block | None = None
        self._passages = count()
        #: The paragraph that the next line may go on with.
        self._open: Block | None = None
        #: Each fence, with the indexes of its first block and of the block after it.
        self._fences: list[tuple[Fence, int, int]] = []

    def line(self, line: Line) -> None:
        if not line.text:
            self._open = None
            return
        start = _START.match(line.text)
        kind, end = start and start.lastgroup, line.offset + len(line.text)
        paragraph, self._open = self._open, None
        if kind == "underline" and paragraph:
            paragraph.kind, paragraph.heading, self._heading = "heading", None, paragraph
        elif kind in ("blank", "underline") or _TRACE.match(line.text):
            pass
        elif kind == "heading":
            self._heading = None
            self._heading = self._add("heading", line)
        elif kind == "row" or self._goes_on_with_table(line, paragraph):
            self._add("row", line)
        elif kind is None and paragraph:
            paragraph.hi, self._open = end, paragraph
        elif kind != "container":
            self._open = self._add("text", line)
        elif re.search(r"[/.]\w", line.text):
            self._add("text", line)

    def _goes_on_with_table(self, line: Line, paragraph: Block | None) -> bool:
        """Whether this is a row of a table that is written without its outer bars."""
        if "|" not in line.text or not self._blocks or self._blocks[-1].hi + 1 != line.offset:
            return False
        if paragraph and tables.RULE.fullmatch(line.text):
            paragraph.kind = "row"
        return self._blocks[-1].kind == "row"

    def fence(self, fence: Fence) -> None:
        self._open = None
        first = len(self._blocks)
        passage = self._blocks[-1].passage if self._blocks else next(self._passages)
        for line in (fence.info, *fence.body):
            self._add("code", line._replace(text="") if _TRACE.match(line.text) else line, passage)
        self._fences.append((fence, first, len(self._blocks)))

    def _add(
        self,
        kind: Literal["heading", "row", "code", "text"],
        line: Line,
        passage: int | None = None,
    ) -> Block:
        passage = next(self._passages) if passage is None else passage
        block = Block(kind, line.offset, line.offset + len(line.text), self._heading, passage)
        self._blocks.append(block)
        return block

    def finish(self) -> list[Mention]:
        for block in self._blocks:
            self._scanner.scan(block)
        self._scanner.finish()
        for fence, first, after in self._fences:
            if not self._captions_within(fence, self._blocks[first:after]):
                quote = tuple(line.text for line in fence.body)
                self._introduce(first - 1, quote, fence.language)
                self._attribute(after, quote, fence.language)
        tables.read(self._text, self._blocks)
        # The label of a reference-style link is checked as part of that link.
        return [
            mention
            for block in self._blocks
            for mention in block.mentions
            if mention.form == "link" or not mention.link
        ]

    def _captions_within(self, fence: Fence, blocks: list[Block]) -> bool:
        """Give each caption in a fence the lines under it; say whether it opens with one."""
        text = self._text
        captions: list[tuple[int, Mention]] = []
        for index, block in enumerate(blocks):
            if not block.mentions:
                continue
            first = block.mentions[0]
            is_caption = bool(
                not index or _CAPTION.fullmatch(text, block.lo, max(block.lo, first.lo))
            )
            comment = _COMMENT.search(text[block.lo : block.hi])
            said = block.lo + comment.end() if comment else block.hi
            block.mentions = [
                each
                for each in block.mentions
                if each.link
                or (each is first and is_caption and "." in each.path)
                or (each.ranges and (each.lo >= said or self._is_bare(each, fence)))
            ]
            if is_caption and first in block.mentions:
                captions.append((index, first))
        ends = [index for index, _ in captions[1:]] + [len(blocks)]
        for (index, caption), end in zip(captions, ends, strict=False):
            lines = tuple(text[block.lo : block.hi] for block in blocks[index + 1 : end])
            alone = sum(bool(each.ranges) for each in caption.block.mentions) < 2
            caption.quotes = (Quote(lines, "caption" if alone else "nearby", fence.language),)
        return any(index < 2 and caption.ranges for index, caption in captions)

    def _is_bare(self, mention: Mention, fence: Fence) -> bool:
        """Whether lines outside any comment are cited, and not a string or a tool's output."""
        if fence.language in _OUTPUT or re.search(r"\d:\d", mention.text):
            return False
        if not mention.path:
            return fence.language in ("", "text", "txt", "mermaid") and mention.form == "colon"
        return True

    def _introduce(self, index: int, quote: tuple[str, ...], language: str) -> None:
        """Give a fence to the citations in the last sentence before it."""
        if index < 0 or (block := self._blocks[index]).kind in ("code", "row"):
            return
        cited = [mention for mention in block.mentions if mention.ranges]
        if not cited:
            return
        after = self._text[cited[-1].hi : block.hi]
        bare = self._is_caption(block, cited)
        if bare and index and self._blocks[index - 1].kind == "code":
            bare = after.rstrip().endswith((":", "："))
        if bare or not re.search(r"[。！？]|[.!?](?:\s|$)", after):
            leads_in = len(cited) == 1 and len(after) < 40 and "`" not in after
            bond: Bond = "caption" if bare else "introduction" if leads_in else "nearby"
            for mention in cited[-10:]:
                mention.quotes += (Quote(quote, bond, language),)

    def _attribute(self, index: int, quote: tuple[str, ...], language: str) -> None:
        """Give a fence to a citation that stands alone after it."""
        if index == len(self._blocks) or (block := self._blocks[index]).kind != "text":
            return
        cited = [mention for mention in block.mentions if mention.ranges]
        leads_on = self._text[block.lo : block.hi].rstrip().endswith((":", "："))
        if self._is_caption(block, cited) and not leads_on:
            cited[0].quotes += (Quote(quote, "caption", language),)

    def _is_caption(self, block: Block, cited: list[Mention]) -> bool:
        return (
            len(cited) == 1
            and bool(_BARE.fullmatch(self._text, block.lo, cited[0].lo))
            and bool(_BARE.fullmatch(self._text, cited[0].hi, block.hi))
        )
