"""The commands that work on Markdown documents: audit and drift."""

import gc
from dataclasses import replace

import click

import digsite
from digsite.cli.common import emit, json_option

paths_argument = click.argument("paths", nargs=-1, metavar="[PATH]...")
pin_option = click.option(
    "--pin", metavar="NAME", help="What plain citations are of: a pin, NAME@REV, or a clone."
)
all_option = click.option(
    "--all", "everything", is_flag=True, help="List the citations that are well, too."
)


@click.command()
@paths_argument
@pin_option
@all_option
@json_option
def audit(paths: tuple[str, ...], pin: str | None, everything: bool, as_json: bool) -> None:
    """Check the citations in Markdown documents.

    A PATH is a file or a folder. With none, it reads the `documents` of digsite.toml.
    """
    # A large course makes many objects and no garbage. Looking for some, also as Python exits,
    # would take a fifth of the time.
    gc.disable()
    result = digsite.audit(*paths, pin=pin)
    gc.freeze()
    emit(replace(result, everything=everything), as_json, result.exit_status)


@click.command()
@paths_argument
@click.option("--to", metavar="REV", required=True, help="The revision to follow them to.")
@pin_option
@click.option("--fix", is_flag=True, help="Rewrite those whose text is the same or has moved.")
@all_option
@json_option
def drift(
    paths: tuple[str, ...], to: str, pin: str | None, fix: bool, everything: bool, as_json: bool
) -> None:
    """Follow the citations in documents to another revision.

    A PATH is a file or a folder. With none, it reads the `documents` of digsite.toml.
    """
    result = digsite.drift(*paths, to=to, pin=pin, fix=fix)
    emit(replace(result, everything=everything), as_json, result.exit_status)
