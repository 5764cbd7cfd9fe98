"""One file of one tree."""

from collections.abc import Mapping
from functools import cache
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from digsite.config import limits
from digsite.errors import CouldNotLook, Hindered
from digsite.trees.blobs import Odd, Text

if TYPE_CHECKING:
    from digsite.trees.spans import Span
    from digsite.trees.tree import Tree

_FIXES = {
    Odd.LARGE: f" of {limits.FILE_BYTES >> 20} MB. Leave it out with select(exclude=...).",
    Odd.MISSING: ". Fetch the whole repository, or leave the file out with select(exclude=...).",
}


class File:
    __slots__ = ("oid", "path", "tree")

    def __init__(self, tree: "Tree", path: str, oid: str) -> None:
        self.tree = tree
        self.path = path
        self.oid = oid

    @property
    def blob(self) -> Text:
        """Its text and lines. Those of a binary file are empty."""
        self.tree.snapshot.refuse_floating()
        store = self.tree.snapshot.store
        blob = store.text(self.oid)
        if self.oid in store.odd:
            self.refuse_unread()
        return blob

    @property
    def text(self) -> str:
        text = self.blob.text
        if skipped := self.skipped:
            target = f" to {text}" if self.path in self.tree.snapshot.links else ""
            raise CouldNotLook(f"{self.path} is {skipped}{target}, and has no text to read.")
        return text

    @property
    def skipped(self) -> str:
        """Why a file that has been loaded is not searched, if it is not."""
        snapshot = self.tree.snapshot
        if self.path in snapshot.links:
            return "a link"
        odd = snapshot.store.odd.get(self.oid)
        if odd is Odd.BINARY or (odd is Odd.NUL and not _named_like_text(self.path)):
            return "binary"
        return ""

    def refuse_unread(self) -> None:
        if (odd := self.tree.snapshot.store.odd.get(self.oid)) in _FIXES:
            raise unread(self.path, odd)

    def line_at(self, offset: int) -> int:
        return self.blob.line_at(offset)

    def span(
        self, lo: int, hi: int, name: str = "", captures: "Mapping[str, Span] | None" = None
    ) -> "Span":
        from digsite.trees.spans import Span

        blob = self.blob
        start, end = blob.line_at(lo), blob.line_at(max(lo, hi - 1))
        return Span(self, start, end, offsets=(lo, hi), name=name, captures=captures)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, File) and self.key == other.key

    def __hash__(self) -> int:
        return hash(self.key)

    @property
    def key(self) -> tuple[str, str, str, str]:
        snapshot = self.tree.snapshot
        return snapshot.pin, snapshot.revision.commit, self.path, self.oid


def unread(path: str, odd: Odd) -> CouldNotLook:
    return (Hindered if odd is Odd.MISSING else CouldNotLook)(f"{path} {odd}{_FIXES[odd]}")


def _named_like_text(path: str) -> bool:
    suffix = PurePosixPath(path).suffix.lower()
    return not suffix or suffix in _source_suffixes()


@cache
def _source_suffixes() -> set[str]:
    from pygments.lexers import get_all_lexers

    known = {glob[1:] for _, _, globs, _ in get_all_lexers(plugins=False) for glob in globs}
    return known | {".mts", ".cts", ".jsonc", ".mdx", ".svelte", ".snap", ".csv", ".tsv", ".log"}
