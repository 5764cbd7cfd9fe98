"""The sections of Markdown and reStructuredText, and phrases in any text."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from itertools import pairwise
from typing import NamedTuple

from digsite.trees.syntax.languages import MARKDOWN
from digsite.trees.syntax.source import Found

_FRONT_MATTER = re.compile(r"\A---\r?\n(?:.*\n)*?---\r?$", re.MULTILINE)
_RULED = re.compile(
    r"(?m)^(?P<over>[=~^#*+\"'`-]{2,}\r?\n *)?(?P<title>\S.*)\n"
    r"(?P<rule>(?P<mark>[=~^#*+\"'`-])(?P=mark)+)[ \r]*$"
)
_WRAP = r"[ \t]*\r?\n[ \t>]*(?:(?://[/!]?|#+|\*)[ \t]*)?"


class _Heading(NamedTuple):
    lo: int
    level: int
    title: str


def sections(text: str, suffix: str, heading: str | None = None) -> Iterator[Found]:
    """Each heading with all that is under it. `Usage > Options` names one within another."""
    headings = list(HEADINGS[suffix](text))
    trail: list[_Heading] = []
    for number, each in enumerate(headings):
        trail = [*(above for above in trail if above.level < each.level), each]
        if heading is None or _is_called(trail, heading):
            later = (h.lo for h in headings[number + 1 :] if h.level <= each.level)
            body = text[each.lo : next(later, len(text))]
            yield Found(each.lo, each.lo + len(body.rstrip()), each.title)


def _markdown(text: str) -> Iterator[_Heading]:
    from markdown_it import MarkdownIt

    starts = [0, *(found.end() for found in re.finditer(r"\r\n?|\n", text))]
    body = _FRONT_MATTER.sub(lambda found: "\n" * found[0].count("\n"), text.removeprefix("\ufeff"))
    tokens = MarkdownIt("commonmark").parse(body)
    for token, inline in pairwise(tokens):
        if token.type == "heading_open" and token.map:
            words = (
                t.content or " " * ("break" in t.type)
                for t in inline.children or []
                if t.type != "html_inline"
            )
            yield _Heading(
                starts[token.map[0]], int(token.tag[1]), " ".join("".join(words).split())
            )


def _restructured(text: str) -> Iterator[_Heading]:
    """A heading's level is the order in which its style of rule first appears."""
    styles: dict[tuple[bool, str], int] = {}
    for found in _RULED.finditer(text):
        title = found["title"].strip().removeprefix("\ufeff")
        if len(found["rule"]) >= min(len(title), 4) and re.search(r"\w", title):
            level = styles.setdefault((bool(found["over"]), found["mark"]), len(styles))
            yield _Heading(
                found.start(), level, " ".join(re.sub(r"[`*]|\\(?=_)", "", title).split())
            )


HEADINGS = {**dict.fromkeys(MARKDOWN, _markdown), "rst": _restructured}


def phrases(text: str, words: str) -> Iterator[Found]:
    """Case, emphasis, line breaks and the markers that start a comment's lines do not count."""
    name = " ".join(words.split())
    pieces = [r"\b" * bool(re.match(r"(?a)\w", name))]
    for piece in re.findall(r"(?a)\w+|[^`*]", name):
        wrappable = f"(?:{_WRAP})?" * (not piece.isascii())
        pieces.append(rf"(?:{_WRAP}|[ \t]+)" if piece == " " else re.escape(piece) + wrappable)
    regex = "[`*]*".join(pieces) + r"\b" * bool(re.match(r"(?a)\w", name[-1]))
    for found in re.finditer(regex, text, re.IGNORECASE | re.ASCII):
        yield Found(found.start(), found.start() + len(found[0].rstrip()), name)


def _is_called(trail: list[_Heading], heading: str) -> bool:
    def fits(title: str, wanted: str) -> bool:
        wanted = " ".join(wanted.lstrip("# ").replace("`", "").split())
        return fnmatchcase(title.casefold(), wanted.casefold().replace("[", "[[]"))

    *outer, last = heading.split(" > ")
    above = iter(trail[:-1])
    within = all(any(fits(each.title, wanted) for each in above) for wanted in outer)
    return fits(trail[-1].title, heading) or (fits(trail[-1].title, last) and within)
