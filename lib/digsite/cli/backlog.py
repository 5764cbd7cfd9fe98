"""The commands that work on the record: run, status and verify."""

import click

import digsite
from digsite.cli.common import emit, json_option


def _one_pin(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> str | None:
    """Of a repeated option click keeps the last, and the others would seem to be tried."""
    if len(given) > 1:
        raise click.BadParameter("A run tries one pin at another revision. Give it once.")
    return given[0] if given else None


@click.command()
@click.argument("items", nargs=-1, metavar="[ID]...")
@click.option("--force", is_flag=True, help="Run what is up to date too.")
@click.option(
    "--jobs", "-j", type=int, metavar="N", help="Notebooks at a time. Default: one a core."
)
@click.option(
    "--at",
    metavar="NAME@REV",
    multiple=True,
    callback=_one_pin,
    help="Try another revision of a pin; record nothing.",
)
@json_option
def run(
    items: tuple[str, ...], force: bool, jobs: int | None, at: str | None, as_json: bool
) -> None:
    """Run what is out of date, and update the backlog.

    An ID may be a glob, such as 'A15-*'. With none, it takes every item.
    """
    result = digsite.run(*items, force=force, jobs=jobs, at=at)
    emit(result, as_json, result.exit_status)


@click.command()
@json_option
def status(as_json: bool) -> None:
    """Show the backlog and the review gate."""
    backlog = digsite.status()
    emit(backlog, as_json, backlog.exit_status)


@click.command()
@json_option
def verify(as_json: bool) -> None:
    """Check the record without running a notebook."""
    result = digsite.verify()
    emit(result, as_json, result.exit_status)
