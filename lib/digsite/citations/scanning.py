"""Finding the mentions in one block of a document."""

import re
from collections import defaultdict
from collections.abc import Iterator
from urllib.parse import unquote

from digsite.citations import notation
from digsite.citations.mentions import Block, Fact, Mention

_LETTERED = re.compile(r"[^\W\d_]")
# What may stand between a path and its lines, and between lines and their path.
_THEN_LINES = re.compile(r"\**\s?(?:[（(,，:：]|的|中的?|里的?|at|on)?\s?`?")
_THEN_PATH = re.compile(r"\s(?:of|in)\s")
_THEN_MORE = re.compile(r" ?(?:[、,，/]|和|与|and) ?")
_ANNOTATED = re.compile(rf" ?[（(][^（）()`:]{{1,80}}+[)）][,，、] ?({notation.LINES})(?= ?[（(])")
# `L12` or `12-14`, but not a footnote's `1`.
_BARE_LABEL = re.compile(rf"`?#?(?=L|\d++[-–])({notation.LINES})`?")
_CITES = re.compile(r"[./:第]|ine").search
_DIGIT = re.compile(r"\d")
_PORT = re.compile(r"(?i)\bports?\b|listen|端口|监听(?!器|者)|埠")
_LOCAL_TARGET = re.compile(rf"(?:file://)?(?P<path>[^#?:]++)(?:\?[^#]*+)?#(?=L)({notation.LINES})")


class Scanner:
    def __init__(self, text: str) -> None:
        self._text = text
        self._defined: dict[str, Mention] = {}
        self._uses: defaultdict[str, list[Mention]] = defaultdict(list)

    def scan(self, block: Block) -> None:
        """Fill in a block's mentions, joining each path to the lines or the size that follow."""
        text, found = self._text, block.mentions
        for mention in self._mentions(block, block.lo, block.hi):
            last = found[-1] if found else None
            if mention.form == "number":
                if last and last.ranges and _THEN_MORE.fullmatch(text, last.hi, mention.lo):
                    found.append(mention)
            elif last and self._belong_together(last, mention):
                named, lines = (last, mention) if last.path else (mention, last)
                named.ranges = lines.ranges
                self._stretch(named, last.lo, mention.hi)
                found[-1] = named
            else:
                if mention.path and not mention.ranges:
                    self._read_on(mention)
                found.append(mention)
                found += self._annotated(mention) if mention.ranges and not mention.link else ()

    def _annotated(self, first: Mention) -> Iterator[Mention]:
        """The rest of a list whose items have notes: `x.ts:3 (start), 9-12 (stop)`."""
        text, block, at = self._text, first.block, first.hi
        while more := _ANNOTATED.match(text, at, block.hi):
            lo, at = more.span(1)
            yield Mention(
                "number", block, lo, at, more[1], lo, ranges=notation.ranges(text, lo, at)
            )

    def finish(self) -> None:
        """Give each reference-style link the labels that were written where it is used."""
        for key, mention in self._defined.items():
            _label(mention, self._uses[key])
            for label in self._uses[key]:
                label.link = mention.link

    def _belong_together(self, last: Mention, mention: Mention) -> bool:
        if mention.continues:
            between = _THEN_LINES if last.path and not last.ranges and not last.facts else None
            # `a.ts`, line 3 of `b.ts`
            if mention.form == "prose" and _THEN_PATH.match(self._text, mention.hi):
                return False
        else:
            between = _THEN_PATH if last.form == "prose" and not mention.ranges else None
        return bool(between and between.fullmatch(self._text, last.hi, mention.lo))

    def _read_on(self, mention: Mention) -> None:
        text, end = self._text, mention.block.hi
        if not _DIGIT.search(text, mention.hi, min(end, mention.hi + 20)):
            return
        gap = _THEN_LINES.match(text, mention.hi, end)
        if gap and (terse := notation.TERSE.match(text, gap.end(), end)):
            mention.ranges = notation.ranges(text, *terse.span())
            self._stretch(mention, mention.lo, terse.end())
        elif size := notation.SIZE.match(text, mention.hi, end):
            rough = bool(size["roughly"] or size["more"])
            mention.facts = (Fact("lines" if size["lines"] else "files", size["amount"], rough),)
            self._stretch(mention, mention.lo, size.end())

    def _stretch(self, mention: Mention, lo: int, hi: int) -> None:
        text = self._text
        opened = text.count("(", lo, hi) + text.count("（", lo, hi)
        if opened > text.count(")", lo, hi) + text.count("）", lo, hi):
            hi += text.startswith((")", "）"), hi)
        mention.lo, mention.hi = lo, hi
        if not mention.link:
            mention.text = text[lo:hi].replace("`", "")

    def _mentions(self, block: Block, lo: int, hi: int) -> Iterator[Mention]:
        text = self._text
        for token in notation.TOKEN.finditer(text, lo, hi):
            if not (kind := token.lastgroup):
                continue
            start, end = token.span(kind)
            match kind:
                case "code":
                    yield from self._code(block, start, end)
                case "link" if token["target"] is None:
                    yield from self._reference(block, token)
                case "link":
                    yield from self._link(block, token, "target", "label")
                case "anchor":
                    yield from self._link(block, token, "href", "inner")
                case "url":
                    end = start + len(token[kind].rstrip(".,;:!?*_"))
                    if mention := self._address(block, start, end):
                        yield mention
                case "plain":
                    yield from self._plain(block, token)
                case "prose" if block.kind != "code" or text[start] == "第":
                    lines = notation.ranges(text, start, end)
                    yield Mention("prose", block, start, end, token[kind], start, ranges=lines)
                case "colon" if not _PORT.search(text, max(block.lo, start - 16), start):
                    lines = notation.ranges(text, start, end)
                    yield Mention("colon", block, start, end, token[kind], start, ranges=lines)

    def _code(self, block: Block, start: int, end: int) -> list[Mention]:
        text = self._text
        ticks = 2 if text[start + 1] == "`" else 1
        lo, hi = start + ticks, end - ticks
        if notation.NUMBERS.fullmatch(text, lo, hi):
            lines = notation.ranges(text, lo, hi)
            return [Mention("number", block, start, end, text[lo:hi], lo, ranges=lines)]
        whole = notation.SPAN.fullmatch(text, lo, hi)
        if whole and whole["repository"] and (link := self._address(block, lo, hi)):
            whole, found = None, [link]
        else:
            found = list(self._plain(block, whole) if whole else self._mentions(block, lo, hi))
        if whole and found:
            found[0].hi, found[0].symbol = hi, whole["symbol"] or ""
        for mention in found:
            if mention.lo == lo:
                mention.lo = start
            if mention.hi == hi:
                mention.hi = end
        # Within a command or an expression, only a link or a path with lines is a citation.
        return [
            mention
            for mention in found
            if (mention.lo, mention.hi) == (start, end)
            or mention.link
            or (mention.ranges and (mention.path or found[0].path or mention.lo == start))
        ]

    def _plain(self, block: Block, token: re.Match[str]) -> Iterator[Mention]:
        written, (lo, hi) = token["path"], token.span("plain")
        if not token["lines"]:
            written = written.rstrip(".") if not written.endswith("...") else written
        start = token.start("path")
        # Emphasis, where the marks are not a glob's.
        if written[:1] == "*" and written.lstrip("*")[:1] not in "./":
            start += len(written) - len(written.lstrip("*"))
            lo, written = start, written.strip("*")
        path = written.replace("\\_", "_").replace("\\", "/")
        if not _could_be_path(path, bool(token["lines"]), token.re is notation.SPAN):
            return
        place = (start, start + len(written))
        lines = notation.ranges(self._text, *token.span("lines")) if token["lines"] else ()
        hi = hi if lines else place[1]
        text, repository = self._text[lo:hi], token["repository"] or ""
        yield Mention("path", block, lo, hi, text, lo, path, place, lines, None, repository)

    def _address(self, block: Block, lo: int, hi: int) -> Mention | None:
        if not (cited := notation.address(self._text, lo, hi)):
            return None
        link, path, place, lines = cited
        return Mention("link", block, lo, hi, self._text[lo:hi], lo, path, place, lines, link)

    def _link(self, block: Block, token: re.Match[str], target: str, label: str) -> list[Mention]:
        (lo, hi), whole = token.span(target), token.span(token.lastgroup or 0)
        labels = list(self._mentions(block, *token.span(label))) if _CITES(token[label]) else []
        mention = self._address(block, lo, hi)
        if not mention and (local := _LOCAL_TARGET.fullmatch(self._text, lo, hi)):
            lines = notation.ranges(self._text, *local.span(2))
            path, place = unquote(local["path"]), local.span("path")
            mention = Mention("path", block, lo, hi, token[target], lo, path, place, lines)
        if not mention:
            # It leads to a page of the author's, or of the web. Its label may still cite lines.
            labels = [each for each in labels if each.ranges or each.link]
            if len(labels) == 1:
                labels[0].lo, labels[0].hi = whole
            return labels
        mention.lo, mention.hi = whole
        mention.label = token[label]
        if mention.ranges and (bare := _BARE_LABEL.fullmatch(self._text, *token.span(label))):
            lines = notation.ranges(self._text, *bare.span(1))
            labels = [Mention("number", block, *bare.span(), bare[1], bare.start(1), ranges=lines)]
        _label(mention, labels)
        return [mention]

    def _reference(self, block: Block, token: re.Match[str]) -> list[Mention]:
        key = " ".join((token["key"] or token["label"]).lower().split())
        labels = list(self._mentions(block, *token.span("label")))
        if token["key"]:
            labels += self._mentions(block, *token.span("key"))
        self._uses[key] += labels
        if token["defined"] and (mention := self._address(block, *token.span("defined"))):
            self._defined.setdefault(key, mention)
            return [mention]
        return labels


def _label(link: Mention, labels: list[Mention]) -> None:
    """Give a link its labels. Lines that they cite beyond the link's own are cited too."""
    link.labels = tuple(labels)
    for label in labels[:20]:
        led = link.ranges[:1]
        if not led or any(said.holds(led[0]) for said in label.ranges):
            link.ranges += tuple(said for said in label.ranges if not (led and led[0].holds(said)))


def _could_be_path(path: str, lined: bool, in_code: bool) -> bool:
    """False for what only looks like one: `ctx.tools`, `read/write`, `</td>`, `12:30`."""
    if notation.FILE_NAME.search(path):
        return True
    if "/" not in path:
        return lined and bool(re.search(r"\w\.[a-z]\w{0,9}$|^\.[a-z]", path))
    return (lined or in_code or path.count("/") > 1) and bool(_LETTERED.search(path))
