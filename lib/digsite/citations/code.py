"""A source file as citations see it: lines, words, and blocks by indentation, in any language."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import accumulate

WORD = re.compile(r"[A-Za-z0-9_$]+|[\u3400-\u9fff]")
_ASIDE = re.compile(r"\s*+(?://|/\*|\*|#(?![A-Za-z_$])|#\[|@\w|--|<!--)")
_CLOSER = re.compile(r"\s*+[)\]}>]")
_MODIFIERS = (
    r"(?:(?:export|default|declare|abstract|public|private|protected|static|readonly|override"
    r"|async|get|set|pub(?:\(\w+\))?|final|unsafe|extern|inline|void|int|bool)\s++)*+"
)
_DECLARATION = re.compile(
    rf"\s*+{_MODIFIERS}(?:class|interface|type|enum|function\s?\*?|def|fn|struct|trait|namespace"
    r"|func(?: \([^()]*+\))?|(?:const|let|var|val)(?: enum)?)\s++(?P<name>[\w$]++)"
    rf"|\s*+{_MODIFIERS}[*#\s]*+(?!(?:if|for|while|switch|catch|return|super)\b)(?P<method>[\w$]++)"
    r"\??(?:<.*>)?\((?:\s*+$|[^()]*+\)\s*+[:{]|.*\)(?::[^=]*+)?\s*+\{\s*+$)"
    r"|(?P<constant>[A-Za-z_]\w*+)\s*+(?::[^=]++)?=(?!=)"
)
_LOCAL = re.compile(r"\s++(?:const|let|var|val)\s")
# Longer than this, a line is generated or minified, and declares nothing worth citing.
_LONGEST = 400


def words(text: str) -> list[str]:
    return WORD.findall(text)


@lru_cache(4096)
def _naming(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![A-Za-z0-9_$]){re.escape(name)}(?![A-Za-z0-9_$])")


class Code:
    def __init__(self, text: str) -> None:
        self.text = text
        self.count = text.count("\n") + (bool(text) and not text.endswith("\n"))

    @cached_property
    def lines(self) -> list[str]:
        """Without their line ends."""
        return self.text.replace("\r\n", "\n").split("\n")[: self.count]

    def between(self, start: int, end: int) -> str:
        return "\n".join(self.lines[max(start, 1) - 1 : end])

    def names(self, name: str, start: int = 1, end: int | None = None) -> bool:
        """Whether the name is a whole word of these lines, or of the file."""
        text = self.text if end is None else self.between(start, end)
        return name in text and bool(_naming(name).search(text))

    def uses(self, name: str) -> list[int]:
        return [start for start, _ in self.find([name])]

    def declarations(self, name: str) -> list[int]:
        """The lines that declare a name, other than as a function's local variable."""
        return [
            number
            for number in self.uses(name)
            if self.declared_on(number) == name and not _LOCAL.match(self.lines[number - 1])
        ]

    def declared_on(self, number: int) -> str:
        line = self.lines[number - 1]
        found = _DECLARATION.match(line) if len(line) < _LONGEST else None
        return found[found.lastgroup] if found and found.lastgroup else ""

    @cached_property
    def _stream(self) -> tuple[str, list[int]]:
        """Every word, with a space on each side, and where each line's words start."""
        lines = ["".join(f"{word} " for word in words(line)) for line in self.lines]
        return " " + "".join(lines), list(accumulate(map(len, lines), initial=1))

    def find(self, phrase: list[str], most: int = 200) -> list[tuple[int, int]]:
        """The first and last line of each run of these words, however it is broken into lines."""
        stream, starts = self._stream
        wanted = f" {' '.join(phrase)} "
        found: list[tuple[int, int]] = []
        at = stream.find(wanted)
        while at >= 0 and len(found) < most:
            found.append((bisect_right(starts, at + 1), bisect_right(starts, at + len(wanted) - 2)))
            at = stream.find(wanted, at + 1)
        return found

    def is_aside(self, number: int) -> bool:
        """Whether a line is a comment or a decorator, which belongs to the statement under it."""
        return 1 <= number <= self.count and bool(_ASIDE.match(self.lines[number - 1]))

    def statement(self, number: int) -> int:
        """The line that a comment or a blank line leads up to; any other line leads to itself."""
        number += number < self.count and not self.lines[number - 1].strip()
        while number < self.count and self.is_aside(number):
            number += 1
        return number

    def reach(self, start: int, end: int) -> tuple[int, int]:
        """These lines, with the comment above them and all of a block that the last one opens."""
        while self.is_aside(start - 1):
            start -= 1
        end = self.statement(end)
        if not self.lines[end - 1].strip():
            return start, end
        depth = _depth(self.lines[end - 1])
        for number in range(end + 1, self.count + 1):
            line = self.lines[number - 1]
            if not line.strip():
                continue
            if _depth(line) < depth or (_depth(line) == depth and not _CLOSER.match(line)):
                break
            end = number
        return start, end

    def around(self, number: int) -> Iterator[int]:
        """The lines that open the blocks in which a line lies, innermost first."""
        number = self.statement(number)
        line = self.lines[number - 1]
        depth = _depth(line) + bool(_CLOSER.match(line))
        for above in range(number - 1, 0, -1):
            line = self.lines[above - 1]
            if not depth:
                return
            if line.strip() and _depth(line) < depth and not _CLOSER.match(line):
                depth = _depth(line)
                yield above

    def is_at(self, name: str, start: int, end: int) -> bool:
        """Whether the lines hold the name, lead up to it, or lie within what it names."""
        return self.names(name, *self.reach(start, end)) or any(
            self.names(name, number, number) for number in self.around(start)
        )


def _depth(line: str) -> int:
    return len(line) - len(line.lstrip())
