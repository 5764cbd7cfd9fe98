"""Commands about how a source changes: diff and trace."""

from typing import Annotated

import typer

import digsite
from digsite.cli.common import Json, emit

app = typer.Typer()


@app.command()
def diff(
    name: Annotated[str, typer.Argument(help="The pin.")],
    rev: Annotated[str, typer.Argument(help="A commit, tag, branch or version.")],
    json: Json = False,
) -> None:
    """Show what changed since a pin, and whose evidence it touches."""
    emit(digsite.diff(name, rev), json)


@app.command()
def trace(
    item: Annotated[str, typer.Argument(metavar="ID", help="The item.")],
    first: Annotated[str, typer.Option("--from", metavar="REV", help="Where to start.")],
    last: Annotated[
        str | None, typer.Option("--to", metavar="REV", help="Where to end; by default, the pin.")
    ] = None,
    pin: Annotated[
        str | None, typer.Option(metavar="NAME", help="The pin to trace; by default, the item's.")
    ] = None,
    json: Json = False,
) -> None:
    """List every commit where a claim's verdict or value changed."""
    emit(digsite.trace(item, first, last, pin=pin), json)
