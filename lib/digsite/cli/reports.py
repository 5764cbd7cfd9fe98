"""The commands for readers and investigators: publish and lab."""

import click

import digsite
from digsite.cli.common import emit, json_option


@click.command()
@click.option(
    "--format",
    type=click.Choice(["html", "markdown"]),
    default="html",
    help="A static site (the default), or pages for MkDocs or VitePress.",
)
@json_option
def publish(format: str, as_json: bool) -> None:
    """Write the report to outputs/site/."""
    emit(digsite.publish(format), as_json)


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("arguments", nargs=-1, metavar="[ID] [JUPYTER OPTIONS]")
def lab(arguments: tuple[str, ...]) -> None:
    """Open JupyterLab on the site.

    ID is an item to open. Other options, such as --no-browser, go to JupyterLab.
    """
    options = list(arguments)
    item = options.pop(0) if options and not options[0].startswith("-") else None
    digsite.lab(item, options)
