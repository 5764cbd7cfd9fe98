"""A tree's paths, indexed by the short ways in which documents write them."""

import re
from bisect import bisect_left
from collections import defaultdict
from functools import cached_property
from posixpath import basename, dirname

from digsite.citations.code import Code
from digsite.errors import CouldNotLook
from digsite.trees import Tree

#: Folders that writers leave out of a path without saying so.
UNDERSTOOD = ("src", "lib")
_LONGEST = 1024
_ELLIPSIS = re.compile(r"\.{3,}|…+")


class Layout:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.paths = tree.paths
        self.files = set(self.paths)
        self._codes: dict[str, Code] = {}
        self._endings: dict[str, list[str]] = {}

    @cached_property
    def folders(self) -> set[str]:
        found = {""}
        for folder in {path.rpartition("/")[0] for path in self.paths}:
            while folder not in found:
                found.add(folder)
                folder = dirname(folder)
        return found

    @cached_property
    def by_name(self) -> dict[str, list[str]]:
        """The files and the folders that have each name."""
        found = defaultdict(list)
        for path in [*self.paths, *sorted(self.folders)]:
            found[path.rpartition("/")[2]].append(path)
        return dict(found)

    @cached_property
    def suffixes(self) -> set[str]:
        return {name.rpartition(".")[2] for name in self.by_name if "." in name}

    def __contains__(self, path: str) -> bool:
        return path in self.files or path in self.folders

    def under(self, folder: str) -> list[str]:
        if not folder:
            return self.paths
        # "0" is the character after "/".
        lo, hi = (bisect_left(self.paths, folder + mark) for mark in "/0")
        return self.paths[lo:hi]

    def ending(self, written: str) -> list[str]:
        """The files and folders whose path is this, or ends with it."""
        if written not in self._endings:
            named = self.by_name.get(basename(written), [])
            self._endings[written] = [p for p in named if f"/{p}".endswith(f"/{written}")]
        return self._endings[written]

    def shortened(self, written: str) -> list[str]:
        """The files whose path is this with folders left out: an ellipsis, or an understood one."""
        parts = _ELLIPSIS.sub("…", written).split("/")
        named = self.by_name.get(parts[-1])
        if not named or len(parts) > 20 or parts.count("…") > 2:
            return []
        understood = f"(?:(?:{'|'.join(UNDERSTOOD)})/)?"
        folders = (
            "(?:[^/]+/)*" if p == "…" else f"{re.escape(p)}/{understood}" for p in parts[:-1]
        )
        pattern = re.compile(f"(?:^|/){''.join(folders)}[^/]+$")
        return list(filter(pattern.search, named))

    def loosely(self, written: str) -> list[str]:
        """The files whose path has these folders in order, or ones that end `-folder`."""
        *folders, name = written.split("/")

        def has(path: str) -> bool:
            parts = iter(path.split("/")[:-1])
            return all(any(f"-{part}".endswith(f"-{f}") for part in parts) for f in folders)

        return [path for path in self.by_name.get(name, []) if has(path)]

    def abbreviated(self, written: str) -> list[str]:
        """The files whose name is this with a part left out: `a...z.md`, a date, all but `06`."""
        folder, _, name = written.rpartition("/")
        head, *tails = _ELLIPSIS.split(name, 1)
        if tails:
            names = [n for n in self.by_name if n.startswith(head) and n.endswith(tails[0])]
            paths = (
                [path for each in names for path in self.by_name[each]] if head + tails[0] else []
            )
        elif "." in name:
            paths = self._unnumbered.get(name, [])
        else:
            paths = [
                p
                for p in self.under(folder)
                if folder and p.startswith((f"{written}-", f"{written}."))
            ]
        return [path for path in paths if not folder or f"/{dirname(path)}".endswith(f"/{folder}")]

    @cached_property
    def _unnumbered(self) -> dict[str, list[str]]:
        found: defaultdict[str, list[str]] = defaultdict(list)
        for name, paths in self.by_name.items():
            if name[:1].isdigit():
                found[name.lstrip("0123456789-_")] += paths
        return dict(found)

    def beyond_sight(self, path: str) -> str:
        """The link or submodule that a path passes through, if there is one."""
        path = path[:_LONGEST]
        while path and path not in self.tree.snapshot.links:
            path = path.rpartition("/")[0]
        return path

    def code(self, path: str) -> Code:
        """A file's text; CouldNotLook if it has none."""
        if path not in self._codes:
            self._codes[path] = Code(self.tree.text(path))
        return self._codes[path]

    def readable(self, path: str) -> Code | None:
        try:
            return self.code(path) if path in self.files else None
        except CouldNotLook:
            return None
