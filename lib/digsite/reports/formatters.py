"""Has IPython show digsite's objects as HTML, and store their views for `publish`."""

from typing import Any

from digsite.reports import parts
from digsite.reports.views import DRAWN_BY, text_of, view_of


def register() -> None:
    """Quick, and harmless to repeat. A terminal keeps to each object's own plain text."""
    from IPython.core.getipython import get_ipython

    shell = get_ipython()
    formatter = shell.display_formatter if shell else None
    if formatter and "text/html" in formatter.active_types:
        for name in DRAWN_BY:
            module, _, kind = name.rpartition(".")
            bundle = _whole if module.startswith("digsite.") else _view_alone
            formatter.mimebundle_formatter.for_type_by_name(module, kind, bundle)


def _whole(thing: object) -> dict[str, Any]:
    """An error here would fail the notebook, and a picture is not worth a verdict."""
    from digsite.reports import html

    text = text_of(thing)
    try:
        view = view_of(thing)
        markup = html.output(view)
    except Exception as error:
        fault = parts.notice("warn", "Shown as text.", f"{type(error).__name__}: {error}")
        view = parts.stack(parts.printed(fault), parts.output(text))
        markup = html.output(view)
    return {"text/plain": text, "text/html": markup, parts.MIME: view}


def _view_alone(thing: object) -> dict[str, Any]:
    """Another library's object keeps its own look in the notebook, and its text if need be."""
    try:
        return {parts.MIME: view_of(thing)}
    except Exception:
        return {}
