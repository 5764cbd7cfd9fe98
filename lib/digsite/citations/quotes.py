"""Finding a quoted snippet in a file.

Writers reflow, elide, strip types and translate comments. So a snippet is compared by its words:
each of its lines that the file has, in any layout, is an anchor, and the anchors say where it is.
"""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from digsite.citations.clues import is_coined
from digsite.citations.code import Code, words
from digsite.citations.mentions import Quote

Lines = tuple[int, int]

_COMMENT = re.compile(r"\s*+(?://+|/\*+|\*+/?|#(?=\s|$)|--\s|<!--)")
_TRAILING = re.compile(r"\s(?://|#\s|←|/\*)")
_ELISION = re.compile(r"\.\.\.(?![\w$(\[{])|…")
_STRING = re.compile(r"""'[^']*+'|"[^"]*+"|`[^`]*+`""")
# Past this, more lines say nothing new about where a snippet is.
_MOST_LINES = 300
_KEYWORDS = set(
    words("""as async await class const def else export false fn for from func function if import in
    interface let new null number of return self string this true type undefined var void""")
)
_LANGUAGES = (
    {"ts", "tsx", "mts", "cts", "typescript", "js", "jsx", "mjs", "cjs", "javascript"},
    {"py", "pyi", "python"},
    {"yml", "yaml"},
    {"json", "jsonc", "json5"},
    {"rs", "rust"},
    {"c", "h", "cc", "cpp", "hpp", "c++"},
    {"sh", "bash", "shell", "zsh"},
    {"md", "markdown"},
    {"go", "golang"},
    {"rb", "ruby"},
    {"cs", "csharp", "c#"},
    {"kt", "kotlin"},
)


class Piece(NamedTuple):
    words: list[str]
    comment: bool
    #: Everywhere that the file has it.
    places: list[Lines]


@dataclass
class Match:
    """A snippet, laid against one file."""

    code: Code
    pieces: list[Piece]

    @cached_property
    def _own(self) -> list[Piece]:
        """Without the comments that the file lacks, which are taken to be the writer's."""
        return [piece for piece in self.pieces if piece.places or not piece.comment]

    @cached_property
    def anchors(self) -> list[Piece]:
        return [piece for piece in self.pieces if piece.places and len(piece.words) > 1]

    @property
    def size(self) -> int:
        return sum(len(piece.words) for piece in self._own)

    @cached_property
    def is_verbatim(self) -> bool:
        """Whether enough of it is word for word to say exactly where it is."""
        found = sum(len(piece.words) for piece in self.anchors)
        if found == self.size > 1 and any(len(piece.places) == 1 for piece in self.anchors):
            return True
        return found >= 4 and 2 * found >= self.size

    def weight(self, start: int, end: int) -> int:
        """How many of its words are anchored in these lines."""
        return sum(
            len(piece.words)
            for piece in self.anchors
            if any(first <= end and start <= last for first, last in piece.places)
        )

    def place(self, near: int) -> Lines:
        """Where the file has it: of equally good places, the nearest to this line."""
        slack = 3 * len(self.pieces) + 10
        rarest = sorted(self.anchors, key=lambda piece: (len(piece.places), -len(piece.words)))[:5]
        centres = {first for piece in rarest for first, _ in piece.places[:20]}
        centre = max(centres, key=lambda c: (self.weight(c - slack, c + slack), -abs(c - near), -c))
        seed = next(
            i for i, p in enumerate(self.pieces) if p in rarest and centre in dict(p.places)
        )
        first, last = centre, dict(self.pieces[seed].places)[centre]
        for piece in self.pieces[seed + 1 :]:
            reach = slack if len(piece.words) > 2 else 2
            last = next((b for a, b in piece.places if last <= a <= last + reach), last)
        for piece in reversed(self.pieces[:seed]):
            reach = slack if len(piece.words) > 2 else 2
            first = next((a for a, b in piece.places[::-1] if first - reach <= b <= first), first)
        return first, last

    def lacking(self) -> list[str]:
        """The names in its code that the file lacks, if they are too many to be a paraphrase."""
        used = dict.fromkeys(w for piece in self.pieces if not piece.comment for w in piece.words)
        coined = list(filter(is_coined, used))
        lacking = [name for name in coined if not self.code.names(name)]
        return lacking if 3 * len(lacking) >= len(coined) else []

    def share(self, start: int, end: int) -> float:
        """The share of its code's words that these lines have, in any order."""
        used = {word for piece in self._own for word in piece.words} - _KEYWORDS
        had = used.intersection(words(self.code.between(start, end)))
        return len(had) / len(used) if used else 1

    def invented(self) -> list[str]:
        """Words put into the source's mouth: the rest of a sentence that is quoted verbatim."""
        for before, piece in zip(self.pieces, self.pieces[1:], strict=False):
            if before.comment and piece.comment and before.places and not piece.places:
                first, last = before.places[0]
                near = {word.lower() for word in words(self.code.between(first - 10, last + 20))}
                lacking = [word for word in piece.words if word.lower() not in near]
                runs_on = piece.words[0].islower() and all(map(str.isascii, piece.words))
                if len(before.words) >= 6 and runs_on and any(len(word) > 5 for word in lacking):
                    return piece.words
        return []


def match(quote: Quote, code: Code) -> Match:
    pieces = []
    for line in quote.lines[:_MOST_LINES]:
        comment = bool(_COMMENT.match(line))
        for part in _ELISION.split(line if comment else _without_comment(line))[:10]:
            if said := words(part):
                pieces.append(Piece(said, comment, code.find(said)))
    return Match(code, pieces)


def _without_comment(line: str) -> str:
    masked = _STRING.sub(lambda string: "_" * len(string[0]), line[:500])
    return line[: cut.start()] if (cut := _TRAILING.search(masked)) else line[:500]


def in_its_language(quote: Quote, path: str) -> bool:
    """Whether a fence says that it is the kind of code that a file holds."""
    pair = {quote.language, path.rpartition(".")[2].lower()}
    return len(pair) == 1 or any(pair <= family for family in _LANGUAGES)
