"""The commands that work on Markdown documents: audit and drift."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from digsite.cli.common import Json, emit

app = typer.Typer()

Paths = Annotated[
    list[Path] | None,
    typer.Argument(
        metavar="[PATH]...",
        help="Markdown files, or folders of them. By default, `documents` in digsite.toml.",
    ),
]
Pin = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="What plain citations are of: a pin, NAME@REV, or a clone."),
]
Everything = Annotated[bool, typer.Option("--all", help="List the citations that are well, too.")]


@app.command()
def audit(
    paths: Paths = None, pin: Pin = None, everything: Everything = False, json: Json = False
) -> None:
    """Check the citations in Markdown documents."""
    from digsite.backlog import auditing

    result = auditing.audit(*paths or (), pin=pin)
    emit(replace(result, everything=everything), json, result.exit_status)


@app.command()
def drift(
    to: Annotated[str, typer.Option(metavar="REV", help="The revision to follow them to.")],
    paths: Paths = None,
    pin: Pin = None,
    fix: Annotated[
        bool, typer.Option("--fix", help="Rewrite those whose text is the same or has moved.")
    ] = False,
    everything: Everything = False,
    json: Json = False,
) -> None:
    """Follow the citations in Markdown documents to another revision."""
    from digsite.citations import drifting

    result = drifting.drift(*paths or (), to=to, pin=pin, fix=fix)
    emit(replace(result, everything=everything), json, result.exit_status)
