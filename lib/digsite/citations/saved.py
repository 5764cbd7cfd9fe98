"""The documents to check, whether they are on disk or in a tree."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

from digsite.citations.documents import Document, parse
from digsite.citations.folders import is_markdown, markdown_files
from digsite.config import inputs, limits
from digsite.config.files import read_text
from digsite.config.site import FILE
from digsite.errors import CouldNotLook, InputError, some
from digsite.trees import Span, Spans, Tree

Documents = str | os.PathLike[str] | Tree | Span | Spans


@dataclass
class Saved:
    """One document, exactly as it was saved."""

    #: Relative to the current folder, or to the root of its tree.
    name: str
    text: str
    #: Where it is: on disk, or in a tree.
    home: Path | Tree
    #: The lines to check, where only some were asked for.
    only: list[tuple[int, int]] | None = None

    @cached_property
    def document(self) -> Document:
        return parse(self.text)

    @cached_property
    def folders(self) -> list[Path] | list[PurePosixPath]:
        """Its folder and those above it, up to the root of its site or its repository."""
        if isinstance(self.home, Tree):
            return list(PurePosixPath(self.name).parents)
        above = list(self.home.parents)
        roots = (f for f in above if (f / FILE).is_file() or (f / ".git").exists())
        return above[: above.index(next(roots, above[0])) + 1]

    def is_own(self, path: str) -> bool:
        """Whether a path leads from the document to a file that is kept with it."""
        if isinstance(self.home, Tree):
            return any(os.path.normpath(folder / path) in self.home for folder in self.folders)
        return not path.startswith("/") and any(os.path.lexists(f / path) for f in self.folders)

    def wants(self, line: int) -> bool:
        return self.only is None or any(start <= line <= end for start, end in self.only)


def gather(given: Iterable[Documents]) -> list[Saved]:
    """Every document, once. To read none is an error, since no citation in none can fail."""
    given = list(given)
    paths = [each for each in given if isinstance(each, str | os.PathLike)]
    for path in paths:
        inputs.note("file", os.path.abspath(path))
    found = [_from_disk(path) for path in markdown_files(*paths)]
    for each in given:
        if isinstance(each, Tree | Span | Spans):
            found += _from_tree(each)
    if not found:
        where = some(map(str, paths)) or "the files given"
        refusal = InputError if paths or not given else CouldNotLook
        raise refusal(f"There is no Markdown document in {where}. Give .md files, or their folder.")
    return found


def _from_disk(path: Path) -> Saved:
    if not path.is_file():
        raise InputError(f"{path} is not a file that can be read. Remove it, or mend the link.")
    _refuse_large(str(path), path.stat().st_size)
    text = read_text(path)
    if "\0" in text:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.")
    return Saved(Path(os.path.relpath(path)).as_posix(), text, path.resolve())


def _from_tree(given: Tree | Span | Spans) -> Iterator[Saved]:
    spans = list(
        given.files() if isinstance(given, Tree) else [given] if isinstance(given, Span) else given
    )
    parts: dict[tuple[Tree, str], list[Span]] = {}
    for span in spans:
        if is_markdown(span.path):
            parts.setdefault((span.tree, span.path), []).append(span)
    for tree in {tree for tree, _ in parts}:
        tree.load(path for _, path in parts)
    for (tree, path), some_of in parts.items():
        if path not in tree.snapshot.links:
            text = tree.text(path)
            _refuse_large(path, len(text))
            yield Saved(path, text, tree.whole, [(span.start, span.end) for span in some_of])


def _refuse_large(name: str, size: int) -> None:
    if size > limits.DOCUMENT_BYTES:
        raise InputError(
            f"{name} is past the limit of {limits.DOCUMENT_BYTES >> 20} MB for a document. "
            "Split it, or leave it out."
        )
