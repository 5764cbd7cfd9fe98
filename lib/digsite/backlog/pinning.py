"""Adding a pin, moving one, and choosing one for a new item."""

import os
import re
from pathlib import Path

from digsite.config.pins import Pin, check_name, is_release
from digsite.config.site import Site
from digsite.errors import InputError, Unavailable
from digsite.sources import open_source, urls
from digsite.sources.repo import Repo

#: A release with its version, as pip or npm would be given it.
_VERSIONED = re.compile(r"(\w+:.*?[^:,\s])(?:==|@)([^/,]+)")
_HOST_AND_PATH = re.compile(r"\w[\w.-]*\.[a-z]{2,}/.+/.+")


def pin(
    name: str,
    source: str | Path,
    rev: str | None = None,
    *,
    url: str = "",
    site: Site | None = None,
) -> Pin:
    """Record in digsite.toml the commit or release that `rev` means now.

    `source` is a git URL or path, `npm:PKG[,PKG…]`, `pypi:PKG`, or the name of a pin whose
    source it shares. `url` makes the permalinks where the source is a path or a mirror.
    `pin(name, rev)` moves a pin within its source.
    """
    site = site or Site.find()
    check_name(name)
    if url and not urls.web_address(url):
        raise InputError("--url is not a repository's address. Give one such as https://HOST/PATH.")
    source = str(source)
    if rev is None and is_release(source) and (versioned := _VERSIONED.fullmatch(source)):
        source, rev = versioned.groups()
    if rev is None:
        if name not in site.pins or is_release(source) or urls.is_url(source):
            raise InputError(
                f"Pinning {name} takes a source and a revision: `digsite pin {name} SOURCE REV`. "
                "To move a pin that the site has, the revision is enough."
            )
        like, rev = site.pins[name], source
    elif source in site.pins and not Path(source).exists():
        like = site.pins[source]
    else:
        like = Pin(name, _as_recorded(source, site), "")
        if name in site.pins and site.pins[name].source == like.source:
            like = site.pins[name]
    wanted = Pin(name, like.source, "", url=urls.without_credentials(url or like.url))
    opened = open_source(wanted, site.root)
    pinned = opened.pinned(name, opened.revision(rev, fresh=True))
    site.save_pin(pinned)
    return pinned


def chosen_pin(site: Site, name: str | None) -> str:
    """The pin that was asked for, or else the site's only one, or else nothing."""
    if name:
        return name if name == "." else site.pin(name).name
    return next(iter(site.pins)) if len(site.pins) == 1 else ""


def _as_recorded(source: str, site: Site) -> str:
    """A relative path is typed from the current folder, and read from the site's root."""
    if is_release(source) or urls.is_url(source):
        return source
    folder = Path(source).expanduser()
    if not source or not folder.is_dir():
        guess = f" Did you mean https://{source}?" if _HOST_AND_PATH.fullmatch(source) else ""
        raise InputError(
            f"There is no folder {source!r}. Give a git URL or path, npm:PKG or pypi:PKG.{guess}"
        )
    try:
        Repo.at(folder)
    except Unavailable as error:
        raise InputError(str(error)) from None
    if folder.is_absolute():
        return source
    return Path(os.path.relpath(folder.resolve(), site.root)).as_posix()
