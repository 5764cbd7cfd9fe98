"""Views as HTML, for a notebook's outputs and for the published site alike."""

import re
from contextvars import ContextVar
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from digsite.reports import parts
from digsite.reports.highlight import colour, language_named
from digsite.reports.language import language
from digsite.reports.parts import Inline, View

if TYPE_CHECKING:
    from digsite.config.site import Site
    from digsite.reports.pages.page import Page

_page = ContextVar("the page being rendered, which links are relative to", default="")
_language = ContextVar("the language of the templates' own words", default="en")


def show(view: Inline) -> Markup:
    """Text, a view, or several of either."""
    if isinstance(view, str):
        return escape(view)
    if isinstance(view, dict):
        kind = view["kind"]
        return show(view["text"]) if kind == "quoted" else Markup(_macros()[kind](view))
    return Markup("".join(map(show, view)))


def output(view: View) -> str:
    """A cell's output. It brings its own styles, and keeps MathJax off the `$` of a pattern."""
    return f'<div class="ds tex2jax_ignore mathjax_ignore">{_style()}{show(view)}</div>'


def page(page: "Page", sections: list[View], site: "Site") -> str:
    _page.set(page.name)
    _language.set(site.language)
    template = _environment().get_template("page.html")
    return template.render(
        page=page, sections=sections, site=site, root="../" * page.name.count("/")
    )


def static(name: str) -> str:
    return files("digsite.reports").joinpath("static", name).read_text(encoding="utf-8")


@cache
def _style() -> str:
    rules = re.sub(r"/\*.*?\*/", "", static("views.css"), flags=re.DOTALL)
    return f"<style>{' '.join(rules.split())}</style>"


@cache
def _macros() -> dict[str, Any]:
    return vars(_environment().get_template("parts.html").module)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("digsite.reports"),
        autoescape=True,
        trim_blocks=True,
        undefined=StrictUndefined,
        auto_reload=False,
    )
    environment.filters.update(
        show=show,
        colour=lambda text, name: colour(text, language_named(name)),
        plain=parts.plain,
        address=lambda ref: parts.address(ref, _page.get(), ".html"),
    )
    environment.globals["say"] = lambda text: language(_language.get()).say(text)
    environment.tests.update(web=parts.is_web, embedded_image=parts.is_embedded_image)
    return environment
