"""Finding the Markdown documents on disk."""

import os
from collections.abc import Iterator
from pathlib import Path

from digsite.config.site import FILE
from digsite.errors import InputError, suggest

SUFFIXES = (".md", ".markdown", ".mdx")
# A folder that holds one of these is an environment or a cache.
_MARKERS = ("pyvenv.cfg", "CACHEDIR.TAG")


def is_markdown(name: str) -> bool:
    return name.lower().endswith(SUFFIXES)


def markdown_files(*paths: str | os.PathLike[str]) -> list[Path]:
    """Each file named, and the Markdown under each folder named, once and in order.

    A walk leaves out hidden folders, installed packages and a site's own outputs.
    """
    found: dict[Path, Path] = {}
    for path in map(Path, paths):
        if not path.exists():
            near = map(str, path.parent.iterdir()) if path.parent.is_dir() else ()
            raise InputError(f"{path} does not exist. Check the path.{suggest(str(path), near)}")
        for file in sorted(_walk(path)) if path.is_dir() else [path]:
            found.setdefault(file.resolve(), file)
    return list(found.values())


def _walk(root: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise InputError(f"Cannot list {error.filename}: {error.strerror}. Check its permissions.")

    for parent, folders, files in os.walk(root, onerror=refuse):
        skipped = {"node_modules", "outputs"} if FILE in files else {"node_modules"}
        folders[:] = [
            name
            for name in folders
            if not name.startswith(".")
            and name not in skipped
            and not any(Path(parent, name, marker).exists() for marker in _MARKERS)
        ]
        # macOS leaves a `._NAME` of metadata beside each file that it copies to another disk.
        yield from (Path(parent, n) for n in files if is_markdown(n) and not n.startswith("._"))
