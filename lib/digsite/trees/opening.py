"""From what a user calls a tree to the tree."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from digsite.config import inputs
from digsite.config.pins import NAME, Pin
from digsite.config.site import Site
from digsite.errors import InputError
from digsite.sources import open_source, urls
from digsite.sources.working import WorkingFiles
from digsite.trees.snapshot import Snapshot
from digsite.trees.tree import Tree

#: The environment variable that moves one pin for a run, as `NAME@REV`.
AT = "DIGSITE_AT"

_standing_in: ContextVar[Mapping[str, Tree] | None] = ContextVar("standing_in", default=None)


@contextmanager
def standing_in(trees: Iterable[Tree]) -> Iterator[None]:
    """Have these trees answer to their pins' names, as they must while a claim is evaluated."""
    token = _standing_in.set({tree.pin: tree for tree in trees})
    try:
        yield
    finally:
        _standing_in.reset(token)


def open_tree(
    source: str | os.PathLike[str], rev: str | None = None, *, site: Site | None = None
) -> Tree:
    """A pin (`NAME` or `NAME@REV`), the site's own files (`.`), or any repository or release."""
    spec = os.fspath(source)
    if not rev and spec in (trees := _standing_in.get() or {}):
        return trees[spec]
    if spec == "." and not rev:
        return Tree(Snapshot.of(".", WorkingFiles(site or Site.find()).revision()))
    name, at, written = spec.partition("@")
    if isinstance(source, str) and NAME.fullmatch(name) and not urls.is_url(spec):
        site = site or Site.enclosing()
        if (site and name in site.pins) or not Path(spec).is_dir():
            if at and (rev or not written):
                raise InputError(f"{spec} needs one revision. Write it as {name}@REV.")
            return _pinned(site or Site.find(), name, written or rev)
    return _unpinned(spec, rev)


def _pinned(site: Site, name: str, rev: str | None) -> Tree:
    pin = site.pin(name)
    inputs.note("pin", name)
    source = open_source(pin, site.root)
    moved, _, at = os.environ.get(AT, "").partition("@")
    revision = source.revision(rev or (at if moved == name else pin.rev))
    if rev:
        inputs.note("revision", f"{name}@{rev}", revision.commit)
    return Tree(Snapshot.of(name, revision, floating=not rev))


def _unpinned(spec: str, rev: str | None) -> Tree:
    where = spec if urls.is_url(spec) else str(Path(spec).expanduser().resolve())
    origin = urls.without_credentials(where)
    name = origin.rstrip("/").removesuffix("/.git").rpartition("/")[2]
    # The empty name keeps DIGSITE_SOURCE_<NAME> from applying.
    revision = open_source(Pin("", where, ""), Path.cwd()).revision(rev or "HEAD")
    inputs.note("revision", f"{origin}@{rev or 'HEAD'}", revision.commit)
    return Tree(Snapshot.of(name.removesuffix(".git"), revision, origin=origin))
