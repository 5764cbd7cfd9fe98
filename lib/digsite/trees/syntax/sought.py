"""The text that any answer to a query must hold.

It spares parsing the files that lack it, and tells whether a syntax error could hide an answer.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from digsite.trees.patterns import literal
from digsite.trees.ranges import Ranges
from digsite.trees.syntax import regions
from digsite.trees.syntax.source import Extent, Found, Source, extent

_STEP = re.compile(r"\.|::")
# Between two parts of a dotted name: punctuation, or the start of something longer.
_PUNCTUATION = r"""[\s.?!:'"`\[\]()\\]+"""
_INTERRUPTION = r"[\s?!).:]*(?:/[/*]|#|as\b|satisfies\b|[<\[(\\])"
_CALLED = r"""\s*(?:[(<?!)\[`/#\\]|['"]\s*\]|::|as\b|satisfies\b)"""


@dataclass(frozen=True)
class Sought:
    #: A regex in ripgrep's syntax that some line must match; or None, for any file.
    line: str | None = None
    #: Where in a file an answer might be.
    mention: str = r"\w+"
    #: Further regexes that the file must match, for each of the alternatives.
    needs: Sequence[Sequence[str]] = ((),)
    #: Whether the mention may be in a string, as the name of a module is.
    quoted: bool = False
    #: A stricter regex that a file must match, if it is in a language whose syntax is known.
    shape: str = ""

    def may_be_in(self, *texts: str) -> bool:
        return any(
            all(any(re.search(each, text) for text in texts) for each in needs)
            for needs in self.needs
        )

    def mentions(self, text: str, lo: int = 0, hi: int | None = None) -> Iterator[Extent]:
        found = re.compile(self.mention).finditer(text, lo, len(text) if hi is None else hi)
        return (each.span() for each in found)

    def hidden(self, source: Source, answers: Sequence[Found]) -> Iterator[Extent]:
        """The mentions that are in no answer, where the parser lost its way."""
        explained = Ranges((answer.lo, answer.hi) for answer in answers)
        if all(explained.hold(*mention) for mention in self.mentions(source.text)):
            return
        for lo, hi in regions.damaged(source):
            kinds = regions.regions(source)
            ignored = (regions.COMMENTS,) if self.quoted else (regions.COMMENTS, regions.STRINGS)
            for mention in self.mentions(source.text, lo, hi):
                if not explained.hold(*mention) and kinds.at(mention[0]) not in ignored:
                    yield mention
        # After a string or a comment that is left open, nothing is what it seems.
        for lo, hi in regions.mislexed(source):
            yield from (m for m in self.mentions(source.text, lo, hi) if not explained.hold(*m))


def word(text: str) -> str:
    """A regex for a whole word. It starts with the word itself, which `re` finds quickly."""
    before = rf"(?<![\w$]{re.escape(text)})" if re.match(r"\w", text) else ""
    return re.escape(text) + before + (r"(?![\w$])" if re.search(r"\w$", text) else "")


def bounded(regex: str) -> str:
    """The same for ripgrep, which is slow to find the edges of words outside ASCII."""
    before, after = (r"(?-u:\b)" * bool(re.match(r"(?a)\w", c)) for c in (regex[:1], regex[-1:]))
    return before + regex + after


def names(patterns: Sequence[str], *, together: bool = True) -> Sought:
    """For dotted names with wildcards. The parts of a symbol's name are not written together."""
    lines, mentions, needs = [], [], []
    for pattern in patterns:
        steps = [step.rstrip("()[]!?") for step in _STEP.split(pattern)]
        texts = [max(step.split("*"), key=len) for step in steps]
        regexes = [word(t) if t == s else re.escape(t) for s, t in zip(steps, texts, strict=True)]
        if not any(texts):
            return Sought()
        longest = max(texts, key=len) if together else next(filter(None, reversed(texts)))
        lines.append(bounded(literal(longest)) if longest in steps else literal(longest))
        mentions.append(next(filter(None, reversed(regexes))))
        adjacent = [
            rf"{word(first)}(?:{_PUNCTUATION}{re.escape(second)}|{_INTERRUPTION})"
            for first, second in pairwise(steps)
            if together and first and "*" not in first + second
        ]
        needs.append([*filter(None, regexes), *adjacent])
    return Sought("|".join(lines), "|".join(mentions), needs) if patterns else Sought()


def callees(patterns: Sequence[str]) -> Sought:
    """For dotted names that are called."""
    shapes = []
    for pattern in patterns:
        last = _STEP.split(pattern)[-1].rstrip("!")
        if not re.fullmatch(r"[\w$]+", last):
            return names(patterns)
        no_receiver = rf"(?<![\w)\]]\.{re.escape(last)})" if last == pattern else ""
        shapes += [word(last) + no_receiver + _CALLED, rf"new\s[\w$.\s]*?{word(last)}"]
    return replace(names(patterns), shape="|".join(shapes))


def every(required: Sequence[str]) -> Sought:
    """For text that must hold all of these dotted names."""
    if not required:
        return Sought()
    longest = max((step for name in required for step in name.split(".")), key=len)
    needs = [need for name in required for need in names([name]).needs[0]]
    return Sought(bounded(literal(longest)), word(longest), [needs], quoted=True)


def in_tokens(source: Source, regex: str) -> Iterator[Extent]:
    """The matches in code that the grammar leaves unparsed, such as a macro's arguments."""
    unparsed = Ranges(extent(node) for node in source.all(source.language.tokens))
    for found in re.finditer(regex, source.text) if source.language.tokens else ():
        if (
            unparsed.hold(*found.span())
            and regions.regions(source).at(found.start()) == regions.CODE
        ):
            yield found.span()
