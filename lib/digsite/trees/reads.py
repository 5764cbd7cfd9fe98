"""What a claim read, so that `trace` evaluates it again only where some of that has changed."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from digsite.config.globs import Selection


@dataclass
class Reads:
    #: The pin that is being traced.
    pin: str = ""
    #: Paths whose existence mattered.
    names: set[str] = field(default_factory=set)
    #: Paths whose existence and content mattered.
    files: set[str] = field(default_factory=set)
    #: Scopes whose list of paths mattered.
    listings: set[Selection] = field(default_factory=set)
    #: Scopes of which anything may have mattered.
    contents: set[Selection] = field(default_factory=set)
    #: Scopes of which the files that match a pattern mattered.
    searches: set[tuple[Selection, str]] = field(default_factory=set)
    #: Whether the revision itself mattered, as it does to a probe or a blame.
    revision: bool = False


current: ContextVar[Reads | None] = ContextVar("reads", default=None)


@contextmanager
def recording(pin: str) -> Iterator[Reads]:
    reads = Reads(pin)
    token = current.set(reads)
    try:
        yield reads
    finally:
        current.reset(token)
