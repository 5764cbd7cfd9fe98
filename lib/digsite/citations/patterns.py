"""Paths with braces or stars in them."""

import re
from posixpath import dirname

from digsite.citations.layout import Layout
from digsite.config.globs import matcher
from digsite.errors import InputError

_MOST_CHOICES = 200


def is_pattern(path: str) -> bool:
    return "*" in path or "{" in path


def stem(pattern: str) -> str:
    """The folder that everything it matches is under."""
    return dirname(re.split(r"[*{]", pattern)[0])


def members(layout: Layout, pattern: str) -> list[str] | str:
    """The files that it stands for; or else the choice in its braces that stands for none."""
    found: set[str] = set()
    for choice in _choices(pattern):
        files = [choice] if choice in layout.files else layout.under(choice)
        if "*" in choice:
            try:
                itself, within = matcher(choice), matcher(f"{choice}/**")
            except InputError:
                return choice
            files = [path for path in layout.under(stem(choice)) if itself(path) or within(path)]
        if not files:
            return choice
        found.update(files)
    return sorted(found)


def _choices(pattern: str) -> list[str]:
    found = [""]
    for index, part in enumerate(re.split(r"\{([^{}]*)\}", pattern)):
        parts = part.split(",") if index % 2 else [part]
        found = [a + b for a in found for b in parts][:_MOST_CHOICES]
    return [each.rstrip("/") for each in found]
