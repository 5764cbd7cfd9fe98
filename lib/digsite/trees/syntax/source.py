"""A parsed blob, cached by its id, and the few ways of getting about in it."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import wraps
from threading import Lock
from typing import Any, NamedTuple, TypeVar, cast

from ast_grep_py import SgNode, SgRoot
from cachetools import LRUCache, cached

from digsite.trees.syntax.rules import Child, Language

# A syntax tree takes some forty times the memory of its text.
CACHED_CHARACTERS = 8_000_000
# A node with more children than this has them listed only once.
_WIDE = 64

Extent = tuple[int, int]
T = TypeVar("T")


class Found(NamedTuple):
    """An answer within one blob. Offsets count characters."""

    lo: int
    hi: int
    name: str = ""
    captures: Mapping[str, Found] = {}


class Source:
    def __init__(self, text: str, language: Language, parsed: str | None = None) -> None:
        """`parsed` is what the grammar is given in place of the text, and has the same length."""
        self.text = text
        self.language = language
        self.parsed = repaired(text, language) if parsed is None else parsed
        self.root = SgRoot(self.parsed, language.grammar).root()
        self.derived: dict[object, Any] = {}
        self._wide: dict[SgNode, list[SgNode]] = {}
        self._repaired = self.parsed != text

    def of(self, node: SgNode) -> str:
        """A node's text, as the file has it."""
        return self.text[slice(*extent(node))] if self._repaired else node.text()

    def all(self, kinds: Iterable[str], within: SgNode | None = None) -> list[SgNode]:
        """The nodes of these kinds, outer before inner and otherwise in order."""
        rules: list[Any] = [{"kind": kind} for kind in kinds]
        return (within or self.root).find_all(any=rules) if rules else []

    def descent(self, lo: int, hi: int) -> list[SgNode]:
        """The nodes that cover this range, from the root down to the smallest."""
        nodes = [self.root]
        while children := self._wide.get(nodes[-1]) or nodes[-1].children():
            if len(children) > _WIDE:
                self._wide[nodes[-1]] = children
            at = bisect_right(children, lo, key=lambda child: child.range().start.index) - 1
            if at < 0 or extent(children[at])[1] < max(hi, lo + 1):
                break
            nodes.append(children[at])
        return nodes

    def trimmed(self, lo: int, hi: int) -> Extent:
        text = self.text[lo:hi]
        start = lo + len(text) - len(text.lstrip())
        return start, start + len(text.strip())

    def node(self, lo: int, hi: int) -> SgNode:
        """The smallest named node that covers this range."""
        return next(n for n in reversed(self.descent(*self.trimmed(lo, hi))) if n.is_named())

    def unwrapped(self, node: SgNode) -> SgNode:
        """The expression inside any parentheses, casts and the like."""
        while (where := self.language.wrappers.get(node.kind())) is not None:
            inner = child(node, where)
            if inner is None or (node.kind() == "expression_list" and len(parts(node)) > 1):
                break
            node = inner
        return node


@cached(
    LRUCache(CACHED_CHARACTERS, getsizeof=lambda source: len(source.text) + 200),
    key=lambda oid, text, language: (oid, language),
    lock=Lock(),
)
def parse(oid: str, text: str, language: Language) -> Source:
    return Source(text, language)


def per_source(derive: Callable[[Source], T]) -> Callable[[Source], T]:
    """Keep what a function derives from a source for as long as the source is cached."""

    @wraps(derive)
    def remembered(source: Source) -> T:
        if derive not in source.derived:
            source.derived[derive] = derive(source)
        return cast(T, source.derived[derive])

    return remembered


def repaired(text: str, language: Language) -> str:
    # Tree-sitter takes a NUL for the end of the file.
    text = text.replace("\0", "\1")
    for misread, instead in language.repairs:
        text = re.sub(misread, instead, text)
    return text


def extent(node: SgNode) -> Extent:
    where = node.range()
    return where.start.index, where.end.index


def is_aside(node: SgNode) -> bool:
    return node.kind().endswith(("comment", "line_continuation"))


def parts(node: SgNode) -> list[SgNode]:
    """The named children, without comments."""
    return [each for each in node.named_children() if not is_aside(each)]


def child(node: SgNode, where: Child | None) -> SgNode | None:
    if where is None:
        return None
    if isinstance(where, str):
        return node.field(where)
    named = parts(node)
    return named[where] if -len(named) <= where < len(named) else None


def has_token(node: SgNode, token: str) -> bool:
    return any(each.kind() == token and not each.is_named() for each in node.children())


def climb(node: SgNode) -> Iterator[tuple[SgNode, SgNode]]:
    """Each ancestor, nearest first, with its child that leads to the node."""
    ancestors = node.ancestors()
    return zip(ancestors, [node, *ancestors], strict=False)
