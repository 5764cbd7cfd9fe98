"""Setting up: init, pin, new, import, doctor and cache."""

import os
import shlex
from pathlib import Path
from typing import Annotated

import typer

from digsite.cli.common import Json, emit, say

app = typer.Typer()

PinOption = Annotated[
    str | None, typer.Option("--pin", metavar="NAME", help="Needed if the site has several pins.")
]


@app.command()
def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new folder, or one in use.")],
    example: Annotated[
        bool, typer.Option("--example", help="Fill it with an example that needs no network.")
    ] = False,
) -> None:
    """Make a site."""
    from digsite.backlog import scaffold

    site = scaffold.init(folder, example=example)
    steps = ["digsite run"] if example else ["digsite pin NAME SOURCE REV", "digsite new ID TITLE"]
    if site.root != Path.cwd():
        steps.insert(0, f"cd {shlex.quote(str(folder))}")
    print(f"Made a site in {site.root}. Next:", *steps, sep="\n  ")


@app.command()
def pin(
    name: Annotated[str, typer.Argument(help="What notebooks and the backlog call it.")],
    source: Annotated[
        str, typer.Argument(help="A git URL or path, npm:PKG[,PKG…], pypi:PKG, or a pin's name.")
    ],
    rev: Annotated[str, typer.Argument(help="A commit, tag, branch or version.")],
    url: Annotated[
        str, typer.Option(help="The address for permalinks, if SOURCE is a path or a mirror.")
    ] = "",
) -> None:
    """Add a pin, or move one."""
    from digsite.backlog import pinning
    from digsite.config.site import Site

    site = Site.find()
    pinned, old = pinning.pin(name, source, rev, url=url, site=site), site.pins.get(name)
    print(f"Pinned {name} to {pinned.rev} of {pinned.source}.")
    if old and old.rev != pinned.rev:
        print(f"It was at {old.rev}. `digsite run` checks its items again.")


@app.command()
def new(
    item: Annotated[str, typer.Argument(metavar="ID", help="Such as Q1 or A10-8.")],
    title: Annotated[str, typer.Argument(help="The question. An imported row has one.")] = "",
    pin: PinOption = None,
) -> None:
    """Add a row to the backlog, and a notebook for it."""
    from digsite.backlog import scaffold

    path = scaffold.new(item, title, pin=pin)
    print(f"Added {item} with {os.path.relpath(path)}. Open it with `digsite lab {item}`.")


@app.command("import")
def import_(
    file: Annotated[Path, typer.Argument(help="Markdown whose list items start with an id.")],
    pin: PinOption = None,
) -> None:
    """Add rows from a Markdown checklist."""
    from digsite.backlog.checklist import import_checklist

    imported = import_checklist(file, pin=pin)
    say(imported)
    if imported.added:
        print(f"Give a row its notebook with `digsite new {imported.added[0]}`.")


@app.command()
def doctor(as_json: Json = False) -> None:
    """Check git, the kernel, Node, the cache and each pin, and give the fix for each fault."""
    from digsite.backlog.doctor import doctor

    checkup = doctor()
    emit(checkup, as_json, checkup.exit_status)


@app.command()
def cache(
    clear: Annotated[
        bool, typer.Option("--clear", help="Remove what can be made again without the network.")
    ] = False,
    sources: Annotated[
        bool, typer.Option("--sources", help="With --clear, remove clones and releases too.")
    ] = False,
) -> None:
    """Show where the cache is and what it holds, or clear it."""
    from rich.filesize import decimal

    from digsite.config import cache

    if sources and not clear:
        raise typer.BadParameter("it goes with --clear.", param_hint="--sources")
    if clear:
        print(f"Freed {decimal(cache.clear(sources=sources))}.")
    print(cache.cache_dir())
    for part in (cache.SOURCES, *cache.DERIVED):
        print(f"  {part:<8}{decimal(cache.size_of(cache.cache_dir(part))):>10}")
