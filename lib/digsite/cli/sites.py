"""Setting up: init, pin, new, import, doctor and cache."""

import os
import shlex
from pathlib import Path

import click

import digsite
from digsite.cli.common import emit, json_option, say
from digsite.config import cache as caches
from digsite.config.site import Site

pin_option = click.option("--pin", metavar="NAME", help="Needed if the site has several pins.")


@click.command()
@click.argument("folder", metavar="DIR")
@click.option("--example", is_flag=True, help="Fill it with an example that needs no network.")
def init(folder: str, example: bool) -> None:
    """Make a site, in a new folder or one in use."""
    site = digsite.init(folder, example=example)
    steps = ["digsite run"] if example else ["digsite pin NAME SOURCE REV", "digsite new ID TITLE"]
    if site.root != Path.cwd():
        steps.insert(0, f"cd {shlex.quote(folder)}")
    print(f"Made a site in {site.root}. Next:", *steps, sep="\n  ")


@click.command()
@click.argument("name")
@click.argument("source", metavar="[SOURCE]")
@click.argument("rev", metavar="REV", required=False)
@click.option("--url", default="", help="The address for permalinks, if SOURCE is a local path.")
def pin(name: str, source: str, rev: str | None, url: str) -> None:
    """Add a pin, or move one.

    SOURCE is a git URL or path, npm:PKG[,PKG…], pypi:PKG, or the name of a pin that has the same
    source; leave it out to move a pin. REV is a commit, tag, branch or version.
    """
    site = Site.find()
    pinned, old = digsite.pin(name, source, rev, url=url, site=site), site.pins.get(name)
    print(f"Pinned {name} to {pinned.rev} of {pinned.source}.")
    if old and old.rev != pinned.rev:
        print(f"It was at {old.rev}. `digsite run` checks its items again.")


@click.command()
@click.argument("item", metavar="ID")
@click.argument("title", default="")
@pin_option
def new(item: str, title: str, pin: str | None) -> None:
    """Add a row to the backlog, and a notebook for it.

    ID is such as Q1 or A10-8. TITLE is the question, which an imported row has already.
    """
    path = digsite.new(item, title, pin=pin)
    print(f"Added {item} with {os.path.relpath(path)}. Open it with `digsite lab {item}`.")


@click.command("import")
@click.argument("file")
@pin_option
def import_(file: str, pin: str | None) -> None:
    """Add rows from a Markdown checklist.

    Each list item of FILE that starts with an id becomes a row.
    """
    imported = digsite.import_checklist(file, pin=pin)
    say(imported)
    if imported.added:
        choice = "" if pin or len(Site.find().pins) == 1 else " --pin NAME"
        print(f"Give a row its notebook with `digsite new {imported.added[0]}{choice}`.")


@click.command()
@json_option
def doctor(as_json: bool) -> None:
    """Check the set-up, and give the fix for each fault.

    It checks git, the kernel, Node, the cache and each pin.
    """
    checkup = digsite.doctor()
    emit(checkup, as_json, checkup.exit_status)


@click.command()
@click.option("--clear", is_flag=True, help="Remove what can be made again without the network.")
@click.option("--sources", is_flag=True, help="With --clear, remove clones and releases too.")
def cache(clear: bool, sources: bool) -> None:
    """Show where the cache is and what it holds, or clear it."""
    from rich.filesize import decimal

    if sources and not clear:
        raise click.BadParameter("it goes with --clear.", param_hint="--sources")
    if clear:
        print(f"Freed {decimal(caches.clear(sources=sources))}.")
    print(caches.cache_dir())
    for part in (caches.SOURCES, *caches.DERIVED):
        print(f"  {part:<8}{decimal(caches.size_of(caches.cache_dir(part))):>10}")
