"""Settle questions about someone else's code, and keep the answers true."""

from digsite import api

__all__ = list(api.NAMES)
__getattr__ = api.public


def __dir__() -> list[str]:
    return __all__
