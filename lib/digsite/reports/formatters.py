"""Has IPython show digsite's objects as HTML, and store their views for `publish`."""

from typing import Any

from digsite.reports import parts
from digsite.reports.views import DRAWN_BY, view_of


def register() -> None:
    """Quick, and harmless to repeat. A terminal keeps to each object's own plain text."""
    from IPython.core.getipython import get_ipython

    shell = get_ipython()
    formatter = shell.display_formatter if shell else None
    if formatter and "text/html" in formatter.active_types:
        for name in DRAWN_BY:
            module, _, kind = name.rpartition(".")
            bundle = _with_html if module.startswith("digsite.") else _view_alone
            formatter.mimebundle_formatter.for_type_by_name(module, kind, bundle)


def _with_html(thing: object) -> dict[str, Any]:
    from digsite.reports import html

    view = _drawn(thing)
    return {"text/html": html.output(view), parts.MIME: view}


def _view_alone(thing: object) -> dict[str, Any]:
    """Another library's object keeps its own look in the notebook."""
    return {parts.MIME: _drawn(thing)}


def _drawn(thing: object) -> parts.View:
    """An error here would fail the notebook, and a picture is not worth a verdict."""
    try:
        return view_of(thing)
    except Exception as error:
        fault = parts.notice("warn", "Shown as text.", f"{type(error).__name__}: {error}")
        return parts.stack(parts.printed(fault), parts.output(repr(thing)))
