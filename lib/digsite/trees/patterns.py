"""A regular expression in ripgrep's syntax: which lines match, and where in a line."""

import re
import tempfile
from functools import lru_cache
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING

from digsite.errors import InputError

if TYPE_CHECKING:
    import regex

Marks = list[tuple[int, int]]

_ESCAPE = re.compile(r"\\(?:[xu]\{(\w+)\}|b\{(?:start|end)\}|.)")
# What ripgrep spells one way and the `regex` module another.
_RESPELLED = {r"\<": r"\m", r"\>": r"\M", r"\b{start}": r"\m", r"\b{end}": r"\M", r"\z": r"\Z"}


def literal(text: str) -> str:
    """A pattern that matches exactly this text."""
    return re.sub(r"[\\.+*?()|\[\]{}^$]", r"\\\g<0>", text)


def matching_lines(pattern: str, file: Path) -> list[int]:
    import pyripgrep

    found = pyripgrep.Grep().search(pattern, path=str(file), output_mode="content", n=True)
    skip = len(str(file)) + 1
    return [int(line[skip : line.index(":", skip)]) for line in found]


def count_lines(pattern: str, file: Path) -> int:
    import pyripgrep

    return sum(pyripgrep.Grep().search(pattern, path=str(file), output_mode="count").values())


@lru_cache(1024)
def check(pattern: str) -> None:
    """Refuse what ripgrep would refuse, and what it would silently never match."""
    if not pattern:
        raise InputError("The pattern is empty. Give a regular expression.")
    plain = re.sub(r"\\[^n]|\[\^(?:\\.|[^]])*]", "", pattern)
    if "\n" in pattern or r"\n" in plain:
        raise InputError(
            f"The pattern {pattern!r} holds a line break, and grep reads one line at a time. "
            "Use match() for code that spans lines."
        )
    with tempfile.NamedTemporaryFile() as empty:
        try:
            matching_lines(pattern, Path(empty.name))
        except ValueError as error:
            raise _invalid(pattern, str(error).strip().rpartition("error: ")[2]) from None
    # ripgrep wraps the pattern in a group, and so takes `a)(b` for `ab`.
    brackets = re.findall(r"\\.|\[\^?]?(?:\\.|\[:\w+:]|[^]])*]|([()])", pattern)
    if min(accumulate({"(": 1, ")": -1, "": 0}[each] for each in brackets), default=0) < 0:
        raise _invalid(pattern, "unopened group")


def _invalid(pattern: str, cause: str) -> InputError:
    return InputError(
        f"The pattern {pattern!r} is invalid: {cause}. "
        "Escape special characters with \\, or pass fixed=True."
    )


def marks(pattern: str, line: str) -> Marks:
    """Where in a line the pattern matches; nothing if that cannot be told."""
    compiled = _compiled(pattern)
    try:
        return [found.span() for found in compiled.finditer(line, timeout=1)] if compiled else []
    except TimeoutError:
        return []


@lru_cache(1024)
def _compiled(pattern: str) -> "regex.Pattern[str] | None":
    """ripgrep's bindings give no columns, so a second engine finds them in the matching lines."""
    import regex

    def respell(escape: re.Match[str]) -> str:
        return rf"\U{escape[1]:0>8}" if escape[1] else _RESPELLED.get(escape[0], escape[0])

    try:
        return regex.compile(_ESCAPE.sub(respell, pattern), regex.V1)
    except regex.error:
        return None
