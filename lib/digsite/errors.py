"""The ways in which digsite refuses. Every message names the cause and the fix."""

from collections.abc import Iterable


class DigsiteError(Exception):
    """The base of digsite's errors; a command prints it and exits with `exit_status`."""

    exit_status = 2

    def _render_traceback_(self) -> list[str]:
        """Have IPython show the message alone: digsite's own frames help nobody."""
        return [f"{type(self).__name__}: {self}"]


class InputError(DigsiteError):
    """Bad usage or input, such as an invalid pattern. Inside a claim it is an error."""


class CouldNotLook(DigsiteError, LookupError):
    """The tree cannot answer the question as asked. Inside a claim it gives `unknown`."""


class Hindered(CouldNotLook):
    """Something that may pass was in the way, such as a missing blob. The next run tries again."""

    exit_status = 3


class Unavailable(DigsiteError):
    """A pin or a prerequisite cannot be had. The item that needs it is `not-run`."""

    exit_status = 3


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence naming the nearest known names, to append to a message; or nothing."""
    from rapidfuzz import fuzz, process, utils

    near = process.extract(
        name,
        sorted(set(known)),
        scorer=fuzz.ratio,
        processor=utils.default_process,
        score_cutoff=60,
        limit=3,
    )
    close = [found for found, score, _ in near if score >= near[0][1] - 5]
    return f" Did you mean {' or '.join(close)}?" if close else ""


def some(names: Iterable[str], most: int = 3) -> str:
    """The first few names, and how many more there are."""
    listed = list(names)
    more = f" and {len(listed) - most:,} more" if len(listed) > most else ""
    return ", ".join(listed[:most]) + more


def count(number: int, noun: str, plural: str = "") -> str:
    """Such as `1 file` or `2,000 files`."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
