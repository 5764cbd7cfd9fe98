"""Where the cache is, and keeping it within its bound.

`sources/` holds clones and imported releases, which take the network to make again. Every other
folder holds derived data, and any of its entries may be removed at any time.
"""

import os
import shutil
import time
from contextlib import suppress
from pathlib import Path

from digsite.config import limits
from digsite.errors import InputError

SOURCES = "sources"
# Eviction spares what was used this recently, since another process may be reading it.
IN_USE_SECONDS = 60
# DIGSITE_CACHE may name a folder that holds other things, so only these are ever removed.
DERIVED = ("text", "probes", "runs")


def cache_dir(*parts: str) -> Path:
    """A folder in the cache, made if need be."""
    chosen = os.environ.get("DIGSITE_CACHE")
    if not chosen:
        from platformdirs import user_cache_dir

        chosen = user_cache_dir("digsite")
    folder = Path(chosen).expanduser().absolute().joinpath(*parts)
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def size_of(path: Path) -> int:
    """The bytes in a file, or under a folder."""
    total = 0
    for each in path.rglob("*") if path.is_dir() else [path]:
        with suppress(FileNotFoundError):
            total += each.lstat().st_size
    return total


def bound() -> int:
    """The most bytes that packed text may take, and likewise probe installs."""
    megabytes = os.environ.get("DIGSITE_CACHE_MB", str(limits.CACHE_BYTES >> 20))
    if not megabytes.isdecimal():
        raise InputError(f"DIGSITE_CACHE_MB is {megabytes!r}. Set it to a number of megabytes.")
    return int(megabytes) << 20


def trim(kind: str) -> None:
    """Evict the least recently used entries of `text` or `probes` until they fit the bound.

    An entry is a folder two levels down, `KIND/SOURCE/ENTRY`, and whoever uses one touches it.
    """
    entries = []
    for entry in cache_dir(kind).glob("*/*/"):
        with suppress(FileNotFoundError):
            entries.append((entry.stat().st_mtime, size_of(entry), entry))
    excess = sum(size for _, size, _ in entries) - bound()
    for used, size, entry in sorted(entries):
        if excess <= 0 or used > time.time() - IN_USE_SECONDS:
            break
        shutil.rmtree(entry, ignore_errors=True)
        excess -= size


def clear(*, sources: bool = False) -> int:
    """Remove derived data, and on request the sources too. Returns the bytes freed."""
    folders = [cache_dir(name) for name in (*DERIVED, *([SOURCES] if sources else []))]
    freed = sum(map(size_of, folders))
    for folder in folders:
        shutil.rmtree(folder)
    return freed
