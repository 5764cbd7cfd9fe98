"""Importing this compiles the templates and the usual lexers, for every kernel forked after."""

from digsite.reports import formatters, html, parts
from digsite.reports.highlight import language_named
from digsite.reports.views import claims

__all__ = ["claims", "formatters"]

for suffix in ("ts", "js", "py", "json", "yaml", "txt"):
    html.output(parts.listing("a", language_named(suffix)))
