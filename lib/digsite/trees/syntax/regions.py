"""Which text is code, comment or string, and where the parser gave up."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator

from ast_grep_py import SgNode

from digsite.trees.syntax.source import Extent, Found, Source, extent, per_source

CODE, COMMENTS, STRINGS = "code", "comments", "strings"
# The comments and strings of TOML and its like, for which ast-grep has no grammar.
SETTINGS = (
    r"(?P<comments>#[^\n]*)|(?P<strings>"
    r'"{3}(?:[^\\]|\\[\s\S])*?"{3,5}|"(?:[^"\\\n]|\\.)*"'
    r"|'{3}[\s\S]*?'{3,5}|'[^'\n]*')"
)
_DELIMITER = re.compile(r"""["'`]|/\*""")


class Regions:
    """Text divided among code, comments and strings."""

    def __init__(self, nested: Iterable[tuple[int, int, str]], rest: str = CODE) -> None:
        """Take ranges in order, outer before inner; the innermost decides."""
        self._starts, self._kinds = [0], [rest]
        around: list[tuple[int, str]] = []

        def close(upto: float) -> None:
            while around and around[-1][0] <= upto:
                self._begin(around.pop()[0], around[-1][1] if around else rest)

        for lo, hi, kind in nested:
            close(lo)
            around.append((hi, kind))
            self._begin(lo, kind)
        close(float("inf"))

    def _begin(self, offset: int, kind: str) -> None:
        self._starts.append(offset)
        self._kinds.append(kind)

    def at(self, offset: int) -> str:
        return self._kinds[bisect_right(self._starts, offset) - 1]

    def of(self, kind: str, end: int) -> Iterator[Extent]:
        """The stretches of one kind."""
        for lo, hi, each in zip(self._starts, [*self._starts[1:], end], self._kinds, strict=True):
            if each == kind and lo < hi:
                yield lo, hi

    def holds(self, text: str, mark: Extent, kind: str) -> bool:
        """Whether a match is in that kind of text: where it starts, white space aside.

        So `on\\('exit'` is a match in code, though it runs on into a string.
        """
        matched = text[slice(*mark)]
        indent = len(matched) - len(matched.lstrip()) if matched.strip() else 0
        start = mark[0] + indent
        if self.at(start) == kind:
            return True
        # A match that starts with a string and goes on into code, such as `'exit', handler`.
        if kind != CODE or self.at(start) != STRINGS:
            return False
        return any(self.at(at) == CODE and not text[at].isspace() for at in range(start, mark[1]))


@per_source
def regions(source: Source) -> Regions:
    language = source.language
    kinds = (
        dict.fromkeys(language.comments, COMMENTS)
        | dict.fromkeys(language.strings, STRINGS)
        | dict.fromkeys(language.substitutions, CODE)
    )
    return Regions((*extent(node), kinds[node.kind()]) for node in source.all(kinds))


def of_settings(text: str) -> Regions:
    return Regions(
        (*found.span(), found.lastgroup or CODE) for found in re.finditer(SETTINGS, text)
    )


def comments(text: str, kinds: Regions) -> Iterator[Found]:
    for lo, hi in kinds.of(COMMENTS, len(text)):
        comment = text[lo:hi].rstrip()
        yield Found(lo, lo + len(comment), prose(comment))


def prose(comment: str) -> str:
    """The words of a comment, without its markers and line breaks."""
    bare = re.sub(r"(?m)\*+/\s*\Z|^\s*(?:/\*[*!]?|//[/!]?|#+|\*+(?!/))", "", comment)
    return " ".join(bare.split())


def errors(root: SgNode) -> list[SgNode]:
    """What the parser skipped, and the tokens that it had to imagine."""
    suspects = root.find_all(any=[{"kind": "ERROR"}, {"regex": r"\A\z"}])
    return [node for node in suspects if node.kind() == "ERROR" or _is_imagined(node)]


def _is_imagined(empty: SgNode) -> bool:
    return not empty.is_named() or empty.kind().endswith("identifier")


_errors = per_source(lambda source: errors(source.root))


@per_source
def damaged(source: Source) -> list[Extent]:
    """The lines of each statement or member that has a syntax error."""
    found = set()
    for error in _errors(source):
        statement = error
        for ancestor in error.ancestors():
            if ancestor.kind() in source.language.blocks:
                break
            statement = ancestor
        lo, hi = extent(statement)
        end = source.text.find("\n", hi)
        found.add((source.text.rfind("\n", 0, lo) + 1, len(source.text) if end < 0 else end))
    return sorted(found)


@per_source
def mislexed(source: Source) -> list[Extent]:
    """Where a string or a comment is left open, so that code cannot be told from it."""
    return [
        (lo, len(source.text) if stray[0] in ("`", "/*") else hi)
        for lo, hi in damaged(source)
        for stray in _DELIMITER.finditer(source.text, lo, hi)
        if regions(source).at(stray.start()) == CODE
    ]


@per_source
def unbalanced(source: Source) -> list[Extent]:
    """The errors that involve a brace, so that what holds them may end in the wrong place."""
    return [
        extent(error)
        for error in _errors(source)
        if error.kind() == "}" or error.text().count("{") != error.text().count("}")
    ]
