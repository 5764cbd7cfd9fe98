"""Source as runs of text, each with a colour's name. Only what is shown is ever lexed."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby, pairwise
from pathlib import PurePosixPath

from pygments import token
from pygments.lexer import Lexer
from pygments.lexers import get_all_lexers, get_lexer_by_name

#: Some text, its colour's name (or nothing), and whether it is part of a match.
Run = tuple[str, str, bool]
Range = tuple[int, int]

#: The characters of one line that are shown. A minified file is one line.
WIDTH = 600

_COLOURS = (
    (token.Comment, "comment"),
    (token.String.Doc, "comment"),
    (token.String, "string"),
    (token.Number, "number"),
    (token.Keyword.Constant, "number"),
    (token.Keyword.Type, "name"),
    (token.Keyword, "keyword"),
    (token.Operator.Word, "keyword"),
    (token.Name.Function, "name"),
    (token.Name.Class, "name"),
    (token.Name.Decorator, "name"),
    (token.Name.Tag, "name"),
)
# Documents read best plain; the rest are suffixes that Pygments lacks or gives to several.
_LANGUAGES = {
    **dict.fromkeys(["md", "markdown", "rst", "txt"], "text"),
    **dict.fromkeys(["mts", "cts"], "typescript"),
    "h": "c",
}
_TITLED = {".md": "markdown", ".rst": "restructuredtext"}
_COMMENT_START = re.compile(r"^[ \t]*/\*", re.MULTILINE)


def language_of(path: str) -> str:
    """The name that Pygments, and a Markdown fence, know a file's language by."""
    return language_named(PurePosixPath(path).suffix[1:])


def language_named(name: str) -> str:
    """The language with this name or suffix; plain text if there is none."""
    return _languages().get(name.lower(), "text")


@cache
def language_title(suffix: str) -> str:
    """What people call the language of files that end so, such as `TypeScript`."""
    name = _TITLED.get(suffix) or language_named(suffix[1:])
    titles = {names[0]: title for title, names, _, _ in get_all_lexers(plugins=False) if names}
    return titles[name] if name != "text" else suffix or "no suffix"


def highlight(
    text: str, language: str, shown: Range | None = None, marks: Sequence[Range] = ()
) -> list[list[Run]]:
    """The runs of each line in `shown`, without the last line end. `marks` are ranges of `text`."""
    lo, hi = shown or (0, len(text))
    lines = list(_clipped(text, lo, hi, marks))
    opener, closer = _open_at(text, lo, language)[0], _open_at(text, hi, language)[1]
    excerpt = "\n".join(text[start:end] for start, end, _, _ in lines)
    colours = _colours(f"{opener}{excerpt}\n{closer}\n", language)[len(opener) :]
    result, at = [], 0
    for start, end, cut_before, cut_after in lines:
        runs = _runs(text, start, colours[at : at + end - start], marks)
        result.append([_CUT] * cut_before + runs + [_CUT] * cut_after)
        at += end - start + 1
    return result


_CUT: Run = ("…", "comment", False)


def colour(text: str, language: str) -> list[Run]:
    """The runs of a whole text, with nothing cut."""
    if language == "text":
        return [(text, "", False)]
    tokens = lexer(language).get_tokens_unprocessed(f"{text}\n")
    runs = groupby(tokens, lambda each: _colour(each[1]))
    return [("".join(value for _, _, value in run), name, False) for name, run in runs]


def _clipped(
    text: str, lo: int, hi: int, marks: Sequence[Range]
) -> Iterator[tuple[int, int, bool, bool]]:
    """Each line's range, narrowed to its first match if too wide, and which ends were cut."""
    for line in text[lo:hi].split("\n"):
        start, end = lo, lo + len(line.removesuffix("\r"))
        if end - lo > WIDTH:
            first = min((at for at, _ in marks if lo <= at < end), default=lo)
            start = max(lo, min(first - WIDTH // 4, end - WIDTH))
        yield start, min(end, start + WIDTH), start > lo, end > start + WIDTH
        lo += len(line) + 1


def _open_at(text: str, offset: int, language: str) -> tuple[str, str]:
    """The delimiters of the block comment or docstring that `offset` lies in, if it does.

    Lexing from the top of the file would know for sure, at a hundred times the cost.
    """
    if language == "python":
        return ('"""', '"""') if text.count('"""', 0, offset) % 2 else ("", "")
    opened = _COMMENT_START.search(text, max(text.rfind("*/", 0, offset), 0), offset)
    return ("/*", "*/") if opened else ("", "")


def _colours(source: str, language: str) -> list[str]:
    """The colour of each character."""
    colours = [""] * len(source)
    for at, kind, value in lexer(language).get_tokens_unprocessed(source):
        if name := _colour(kind):
            colours[at : at + len(value)] = [name] * len(value)
    return colours


def _runs(text: str, start: int, colours: list[str], marks: Sequence[Range]) -> list[Run]:
    end = start + len(colours)
    inside = [(lo, hi) for lo, hi in marks if lo < end and hi > start]
    edges = {start, end, *(edge for mark in inside for edge in mark if start < edge < end)}
    edges.update(at for at, (a, b) in enumerate(pairwise(colours), start + 1) if a != b)
    return [
        (text[lo:hi], colours[lo - start], any(a <= lo < b for a, b in inside))
        for lo, hi in pairwise(sorted(edges))
    ]


@cache
def lexer(language: str) -> Lexer:
    return get_lexer_by_name(language)


@cache
def _colour(kind: token._TokenType) -> str:
    return next((name for family, name in _COLOURS if family in kind.split()), "")


@cache
def _languages() -> dict[str, str]:
    lexers = [(names, patterns) for _, names, patterns, _ in get_all_lexers(plugins=False) if names]
    suffixes = {each.removeprefix("*."): names[0] for names, found in lexers for each in found}
    languages = suffixes | {name: names[0] for names, _ in lexers for name in names}
    return languages | _LANGUAGES
