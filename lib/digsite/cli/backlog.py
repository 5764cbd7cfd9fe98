"""The commands that work on the record: run, status and verify."""

from typing import Annotated

import typer

from digsite.cli.common import Json, emit

app = typer.Typer()


@app.command()
def run(
    items: Annotated[
        list[str] | None,
        typer.Argument(metavar="[ID]...", help="Ids or globs. By default, every item."),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Run what is up to date too.")] = False,
    jobs: Annotated[
        int | None,
        typer.Option("--jobs", "-j", metavar="N", help="Notebooks at a time. Default: one a core."),
    ] = None,
    at: Annotated[
        str | None,
        typer.Option(metavar="NAME@REV", help="Try another revision of a pin; record nothing."),
    ] = None,
    json: Json = False,
) -> None:
    """Run what is out of date, and update the backlog."""
    from digsite.backlog import runner

    result = runner.run(*items or (), force=force, jobs=jobs, at=at)
    emit(result, json, result.exit_status)


@app.command()
def status(json: Json = False) -> None:
    """Show the backlog and the review gate."""
    from digsite.backlog.status import status

    backlog = status()
    emit(backlog, json, backlog.exit_status)


@app.command()
def verify(json: Json = False) -> None:
    """Check the record without running a notebook."""
    from digsite.backlog.verify import verify

    result = verify()
    emit(result, json, result.exit_status)
