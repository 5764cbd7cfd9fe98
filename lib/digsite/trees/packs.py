"""Many blobs' text in one file, which ripgrep searches in one call.

Walking a checkout, ripgrep would obey ignore files, guess encodings and give up on invalid
UTF-8. A pack leaves it none of those choices, and is several times as fast.
"""

import marshal
import os
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

from digsite.config import limits
from digsite.config.files import digest
from digsite.trees.blobs import Odd
from digsite.trees.patterns import count_lines, matching_lines

# The first line keeps a blob's byte-order mark from being taken for the pack's.
_HEADER = b"digsite pack 1\n"

Packed = tuple[str, bytes, Odd | None]
Hits = dict[str, "array[int]"]


class Pack:
    def __init__(self, folder: Path) -> None:
        """Open a pack. One that is damaged raises OSError or ValueError."""
        self.folder = folder
        self._text = folder / "text"
        seal, _, index = (folder / "index").read_bytes().partition(b"\n")
        if seal != digest(_HEADER + index).encode():
            raise ValueError(f"{folder} is damaged")
        self._stamp, self._oids, self._firsts, self._places, odd = marshal.loads(index)
        self.oids: frozenset[str] = frozenset(self._oids)
        self.odd = {oid: Odd[name] for oid, name in odd.items()}
        self._check()

    @classmethod
    def write(cls, folder: Path, blobs: Iterable[Packed]) -> str:
        """Write a pack, and return a name that stands for its blobs."""
        oids, firsts, places, odds, line = [], [], [], {}, 2
        with (folder / "text").open("wb", buffering=2**17) as file:
            offset = file.write(_HEADER)
            for oid, text, odd in blobs:
                oids.append(oid)
                if odd:
                    odds[oid] = odd.name
                firsts.append(line)
                places.append((offset, len(text)))
                offset += file.write(text)
                line += text.count(b"\n")
                if text and not text.endswith(b"\n"):
                    offset += file.write(b"\n")
                    line += 1
        index = marshal.dumps((_stamp(folder / "text"), oids, [*firsts, line], places, odds))
        (folder / "index").write_bytes(digest(_HEADER + index).encode() + b"\n" + index)
        return digest(" ".join(oids))

    def search(self, pattern: str, most: int) -> Hits | None:
        """The numbers of the matching lines, for each blob that has any; None if far too many."""
        try:
            # ripgrep's bindings hold every match in memory, whatever their `head_limit`.
            if self._firsts[-1] > 2 * limits.MATCHES and count_lines(pattern, self._text) > most:
                return None
            lines = matching_lines(pattern, self._text)
        finally:
            self._check()
        hits: Hits = {}
        at = bisect_left(lines, 2)
        while at < len(lines):
            blob = bisect_right(self._firsts, lines[at]) - 1
            before, stop = self._firsts[blob] - 1, bisect_left(lines, self._firsts[blob + 1], at)
            hits[self._oids[blob]] = array("I", [line - before for line in lines[at:stop]])
            at = stop
        return hits

    def read(self, oids: Sequence[str]) -> list[Packed]:
        blobs = []
        with self._text.open("rb") as file:
            for oid in oids:
                offset, size = self._place[oid]
                file.seek(offset)
                blobs.append((oid, file.read(size), self.odd.get(oid)))
        self._check()
        return blobs

    @cached_property
    def _place(self) -> dict[str, tuple[int, int]]:
        return dict(zip(self._oids, self._places, strict=True))

    def _check(self) -> None:
        if _stamp(self._text) != self._stamp:
            raise ValueError(f"{self.folder} is damaged")


def _stamp(file: Path) -> tuple[int, int]:
    about = os.stat(file)
    return about.st_size, about.st_mtime_ns
