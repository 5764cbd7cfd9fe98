"""The commands about how a source changes: diff and trace."""

import click

import digsite
from digsite.cli.common import emit, json_option


@click.command()
@click.argument("name")
@click.argument("rev")
@json_option
def diff(name: str, rev: str, as_json: bool) -> None:
    """Show what changed since a pin, and whose evidence it touches.

    NAME is the pin. REV is a commit, tag, branch or version.
    """
    emit(digsite.diff(name, rev), as_json)


@click.command()
@click.argument("item", metavar="ID")
@click.option(
    "--from", "first", metavar="REV", help="Where to start. Default: where it was last settled."
)
@click.option("--to", "last", metavar="REV", help="Where to end. Default: the pin.")
@click.option("--pin", metavar="NAME", help="The pin to trace. Default: the item's.")
@json_option
def trace(item: str, first: str, last: str | None, pin: str | None, as_json: bool) -> None:
    """List every commit where a claim's verdict or value changed."""
    emit(digsite.trace(item, first, last, pin=pin), as_json)
