"""The commands for readers and investigators: publish and lab."""

from enum import StrEnum
from typing import Annotated

import typer

from digsite.cli.common import Json, emit

app = typer.Typer()


class Format(StrEnum):
    html = "html"
    markdown = "markdown"


@app.command()
def publish(
    format: Annotated[
        Format, typer.Option(help="A static site, or pages for MkDocs or VitePress.")
    ] = Format.html,
    json: Json = False,
) -> None:
    """Write the report to outputs/site/."""
    from digsite.reports.publish import publish

    emit(publish(format.value), json)


@app.command(context_settings={"ignore_unknown_options": True})
def lab(
    arguments: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[ID] [JUPYTER OPTIONS]",
            help="An item to open, and then any options for JupyterLab, such as --no-browser.",
        ),
    ] = None,
) -> None:
    """Open JupyterLab on the site."""
    from digsite.reports.lab import lab

    options = arguments or []
    item = options.pop(0) if options and not options[0].startswith("-") else None
    lab(item, options)
