"""A blob as text, and the reasons for which a blob may have none."""

from array import array
from bisect import bisect_right
from enum import StrEnum
from functools import cached_property
from itertools import accumulate

_CONTROLS = bytes([*range(9), *range(14, 27), *range(28, 32), 127])


class Odd(StrEnum):
    """What sets a blob apart from plain text. Only NUL has any text."""

    NUL = "holds a NUL byte"
    BINARY = "is binary"
    LARGE = "is past the size limit"
    MISSING = "is missing from the repository"


def classify(content: bytes | int | None) -> tuple[bytes, Odd | None]:
    """Valid UTF-8 to search, for what `Repo.blobs` gave."""
    if not isinstance(content, bytes):
        return b"", Odd.MISSING if content is None else Odd.LARGE
    odd = None
    if b"\0" in content:
        head = content[:8000]
        controls = len(head) - len(head.translate(None, _CONTROLS))
        if controls > 4 + len(head) // 20:
            return b"", Odd.BINARY
        odd = Odd.NUL
    text = content.decode(errors="replace")
    return text.encode() if "\ufffd" in text else content, odd


class Text:
    """A blob's text. As in git, only a line feed ends a line."""

    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def _starts(self) -> "array[int]":
        lines = self.text.removesuffix("\n").split("\n")
        return array("L", accumulate((len(line) + 1 for line in lines), initial=0))

    @property
    def line_count(self) -> int:
        return len(self._starts) - 1 if self.text else 0

    def line_at(self, offset: int) -> int:
        return min(bisect_right(self._starts, offset), len(self._starts) - 1)

    def offsets(self, start: int, end: int) -> tuple[int, int]:
        """Where these lines are, without the last one's line end."""
        lo, hi = self._starts[start - 1], self._starts[end] - 1
        return lo, hi - self.text.endswith("\r", lo, hi)
