"""Keeping this machine's paths, and the credentials in a pin's URL, off published pages."""

import os
import re
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from digsite.config.cache import cache_dir
from digsite.config.pins import is_release, source_variable
from digsite.config.site import Site
from digsite.sources.urls import is_url, without_credentials

_CREDENTIALS = re.compile(r"(?<=://)[^\s/@]+@")
# What every machine has at its root, so that a path there says nothing about this one.
_SYSTEM = re.compile(r"bin|boot|dev|etc|lib\w*|proc|run|sbin|sys|usr|var|Library|System|Windows")
# Text without one of these holds no path and no secret.
_TELLING = re.compile(r"[/\\@]")
_BELOW = r"(?![\w-]|\.\w)(?:[/\\][^\s/\\'\"`<>:,()]+)*"


class Redactor:
    """Rewrites views so that they say nothing of where they were made.

    The site's own folders and secrets are removed everywhere, and so is any path that exists here
    and is not the system's. Any other path under /tmp, and any other URL's password, is removed
    only from what a program printed: in a claim or in quoted source it is part of the subject.
    """

    def __init__(self, site: Site) -> None:
        sources = [pin.source for pin in site.pins.values() if not is_release(pin.source)]
        sources += filter(None, (os.environ.get(source_variable(name)) for name in site.pins))
        addresses = [*filter(is_url, sources), *(pin.url for pin in site.pins.values())]
        self._safe = {url: safe for url in addresses if (safe := without_credentials(url)) != url}
        for secret in _CREDENTIALS.findall(" ".join(self._safe)):
            # A token can be a bare user name, which is no secret outside a URL.
            self._safe |= {secret: ""} if ":" in secret else {f"://{secret}": "://"}
        local = [source.removeprefix("file://") for source in sources]
        clones = [site.root / os.path.expanduser(each) for each in local if not is_url(each)]
        folders = [site.root, cache_dir(), Path.home(), *clones]
        own = [folder for folder in folders if len(folder.parts) > 2]
        shared = [Path(tempfile.gettempdir()), *folders]
        python = [Path(sys.prefix), Path(sys.base_prefix), Path(__file__).parents[2]]
        self._root = site.root
        self._own = self._pattern(own)
        tops = (top for top in Path(site.root.anchor).glob("*") if not _SYSTEM.fullmatch(top.name))
        self._shared = self._pattern([*shared, *tops])
        self._printed = self._pattern([*shared, *python])

    def view(self, view: Any, printed: bool = False) -> Any:
        if isinstance(view, str):
            return self._text(view, printed) if _TELLING.search(view) else view
        if isinstance(view, list | tuple):
            return [self.view(each, printed) for each in view]
        if not isinstance(view, dict) or view.get("kind") == "image":
            return view
        if view.get("kind") == "line":
            return view | {"runs": self._line(view["runs"], printed)}
        printed = printed or view.get("printed", False)
        return {key: self.view(value, printed) for key, value in view.items()}

    def _line(self, runs: list[Any], printed: bool) -> list[Any]:
        """Colours split a line anywhere, so it is searched whole, and loses them if it changes."""
        text = "".join(run[0] for run in runs)
        safe = self.view(text, printed)
        return runs if safe == text else [(safe, "", False)]

    def _text(self, text: str, printed: bool) -> str:
        if printed:
            text = _CREDENTIALS.sub("", self._printed.sub(self._replacement, text))
        return self._shared.sub(self._if_it_exists, self._own.sub(self._replacement, text))

    def _if_it_exists(self, found: re.Match[str]) -> str:
        here = found[0] != found["folder"] and os.path.exists(found[0])
        return self._replacement(found) if here else found[0]

    def _replacement(self, found: re.Match[str]) -> str:
        if found[0] in self._safe:
            return self._safe[found[0]]
        path = Path(found[0].removeprefix("file://"))
        if path.is_relative_to(self._root):
            return path.relative_to(self._root).as_posix()
        return "…" if found[0].endswith(found["folder"]) else f"…/{path.name}"

    def _pattern(self, folders: Iterable[Path]) -> re.Pattern[str]:
        spellings = {str(form) for each in folders for form in (each, each.resolve()) if form.name}
        return re.compile(
            rf"{_any(self._safe)}|(?:file://|(?<![\w./-]))(?P<folder>{_any(spellings)}){_BELOW}"
        )


def _any(texts: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(texts, key=len, reverse=True))) or "(?!)"
