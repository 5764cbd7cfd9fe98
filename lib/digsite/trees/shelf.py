"""One repository's packs in the cache. Any of them may be evicted or damaged at any time."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from digsite.trees.packs import Pack, Packed


class Shelf:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._packs: dict[str, Pack] = {}
        self.where: dict[str, Pack] = {}
        self._refresh()

    def mostly_within(self, wanted: set[str]) -> list[Pack]:
        """The packs of which at least half is wanted, the most useful first."""
        self._refresh()
        shares = ((len(pack.oids & wanted), pack) for pack in self._packs.values())
        useful = [(share, pack) for share, pack in shares if 2 * share >= len(pack.oids)]
        return [pack for _, pack in sorted(useful, key=lambda each: -each[0])]

    @contextmanager
    def using(self, pack: Pack) -> Iterator[None]:
        """Discard the pack if it turns out damaged. The caller then finds its work undone."""
        with suppress(OSError):
            os.utime(pack.folder)
        try:
            yield
        except (OSError, ValueError):
            self._discard(pack.folder)

    def add(self, blobs: Iterable[Packed]) -> Pack:
        self._folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(".draft", dir=self._folder) as draft:
            place = self._folder / Pack.write(Path(draft), blobs)
            # Another process may have been quicker, with the same blobs.
            with suppress(OSError):
                os.rename(draft, place)
        return self._open(place)

    def _refresh(self) -> None:
        for folder in self._folder.glob("*"):
            if folder.name not in self._packs and not folder.suffix:
                try:
                    self._open(folder)
                except (OSError, ValueError):
                    self._discard(folder)

    def _open(self, folder: Path) -> Pack:
        pack = self._packs[folder.name] = Pack(folder)
        self.where.update(dict.fromkeys(pack.oids, pack))
        return pack

    def _discard(self, folder: Path) -> None:
        shutil.rmtree(folder, ignore_errors=True)
        if pack := self._packs.pop(folder.name, None):
            self.where = {oid: other for oid, other in self.where.items() if other is not pack}
