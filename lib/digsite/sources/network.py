"""Keeping to what this machine already has."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from digsite.errors import Unavailable

_refusal = ContextVar("what to say in place of fetching", default="")


@contextmanager
def offline(refusal: str) -> Iterator[None]:
    """Whatever would be fetched is unavailable instead, for this reason."""
    token = _refusal.set(refusal)
    try:
        yield
    finally:
        _refusal.reset(token)


def require() -> None:
    """Call this before anything that asks a remote repository or a registry."""
    if refusal := _refusal.get():
        raise Unavailable(refusal)
