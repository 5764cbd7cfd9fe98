"""Has IPython show digsite's objects as HTML, and store their views for `publish`."""

from typing import Any

from digsite.reports import parts
from digsite.reports.views import DRAWN_BY, view_of


def register() -> None:
    """Quick, and harmless to repeat. A terminal keeps to each object's own plain text."""
    from IPython.core.getipython import get_ipython

    shell = get_ipython()  # type: ignore[no-untyped-call]
    if shell and "text/html" in shell.display_formatter.active_types:
        for name in DRAWN_BY:
            module, _, kind = name.rpartition(".")
            bundle = _with_html if module.startswith("digsite.") else _view_alone
            shell.display_formatter.mimebundle_formatter.for_type_by_name(module, kind, bundle)


def _with_html(thing: object) -> dict[str, Any]:
    from digsite.reports import html

    view = view_of(thing)
    return {"text/html": html.output(view), parts.MIME: view}


def _view_alone(thing: object) -> dict[str, Any]:
    """Another library's object keeps its own look in the notebook."""
    return {parts.MIME: view_of(thing)}
