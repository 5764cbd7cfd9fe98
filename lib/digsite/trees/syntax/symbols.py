"""The definitions in a source, with their qualified names."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ast_grep_py import SgNode

from digsite.trees.syntax import literals, regions, spelling
from digsite.trees.syntax.rules import Definition
from digsite.trees.syntax.source import (
    Extent,
    Found,
    Source,
    child,
    extent,
    is_aside,
    parts,
    per_source,
)

_SYNONYMS = {"struct": "type", "trait": "interface", "module": "namespace", "const": "variable"}
KINDS = (
    *("function", "method", "class", "interface", "type", "enum"),
    *("namespace", "impl", "variable", "field", *_SYNONYMS),
)
_CALLABLE = ("function", "method")


@dataclass(eq=False)
class Symbol:
    name: str
    qualified: str
    kind: str
    lo: int
    hi: int
    node: SgNode  # of overloads, the last
    names: list[Extent]  # where the name is written
    parent: Symbol | None
    local: bool  # inside a function

    @property
    def found(self) -> Found:
        return Found(self.lo, self.hi, self.qualified)

    @property
    def is_minor(self) -> bool:
        """Whether it is a detail of a function, which an outline leaves out."""
        return self.local and self.kind in ("variable", "field")

    def spellings(self, source: Source) -> list[str]:
        """Its qualified name; and in a trait's `impl`, the same with the trait before the name."""
        trait = self.parent and self.parent.node.field("trait")
        if not (self.parent and trait):
            return [self.qualified]
        through = spelling.dotted(source, trait).rpartition(":")[2]
        return [self.qualified, f"{self.parent.qualified}.{through}.{self.name}"]


@per_source
def symbols(source: Source) -> list[Symbol]:
    """Every definition, in order. Overloads, or a getter beside its setter, are one."""
    definitions = source.language.definitions
    rules: list[Any] = [{"kind": kind, **each.when} for kind, each in definitions.items()]
    found: list[Symbol] = []
    around: list[Symbol] = []
    latest: dict[str, Symbol] = {}
    for node in source.root.find_all(any=rules):
        start = extent(node)[0]
        while around and around[-1].hi <= start:
            around.pop()
        for symbol in _defined(source, node, definitions[node.kind()], around):
            earlier = latest.get(symbol.qualified)
            if earlier and _overloads(source, earlier, symbol):
                earlier.hi, earlier.node = symbol.hi, node
                earlier.names += symbol.names
                symbol = earlier
            else:
                found.append(symbol)
            latest[symbol.qualified] = symbol
            if symbol.hi >= extent(node)[1] and symbol.lo <= start:
                around.append(symbol)
    return found


def _defined(
    source: Source, node: SgNode, definition: Definition, around: list[Symbol]
) -> list[Symbol]:
    parent = around[-1] if around else None
    local = any(each.kind() in source.language.role("function") for each in node.ancestors())
    if parent and definition.hoisted:
        local, parent = parent.local, parent.parent
    qualifier = f"{parent.qualified}." if parent else ""
    if (owner := child(node, definition.owner)) and (type_ := owner.find(kind="type_identifier")):
        qualifier += f"{source.of(type_)}."
    names = list(_names(source, node, definition))
    defined = []
    for written in names:
        name = _spelled(source, written)
        lo, hi = _whole(source, node) if len(names) == 1 else extent(written)
        kind = _kind(source, node, definition.kind, parent)
        if kind == "impl":
            name = name.rpartition(":")[2]
        defined.append(
            Symbol(name, qualifier + name, kind, lo, hi, node, [extent(written)], parent, local)
        )
    return defined


def _names(source: Source, node: SgNode, definition: Definition) -> Iterator[SgNode]:
    if definition.name is None:
        yield node
    elif isinstance(definition.name, str):
        for written in node.field_children(definition.name):
            if written.is_named() or written.kind() == "default":
                yield from targets(source, written)
    else:
        yield node.children()[definition.name]


def targets(source: Source, node: SgNode) -> Iterator[SgNode]:
    """What a destructuring pattern binds; any other node binds itself."""
    if node.kind() not in source.language.patterns:
        yield node
        return
    where = source.language.patterns[node.kind()]
    for inner in parts(node) if where is None else filter(None, [child(node, where)]):
        yield from targets(source, inner)


def _spelled(source: Source, written: SgNode) -> str:
    if (quoted := literals.string(source, written)) is not None:
        return quoted
    path = spelling.dotted(source, written)
    if "(…)" in path:
        return spelling.code(source, written)
    return re.sub(r"^(?:this|(?:module\.)?exports)\.|\.prototype(?=\.)", "", path)


def _kind(source: Source, node: SgNode, kind: str, parent: Symbol | None) -> str:
    value = child(node, source.language.values.get(node.kind()))
    if kind in ("variable", "field") and value:
        held = source.unwrapped(value).kind()
        if held in source.language.role("function"):
            kind = "function"
        elif held == "class":
            kind = "class"
    if parent and parent.kind in ("class", "interface", "impl"):
        return {"function": "method", "variable": "field"}.get(kind, kind)
    return kind


def _whole(source: Source, node: SgNode) -> Extent:
    """A definition with its keywords and decorators."""
    language = source.language
    while (parent := node.parent()) and parent.kind() in language.headers:
        if sum(each.kind() == node.kind() for each in parts(parent)) > 1:
            break
        node = parent
    lo, hi = extent(node)
    earlier = node.prev()
    while earlier and (earlier.kind() in language.decorators or is_aside(earlier)):
        if not is_aside(earlier):
            lo = extent(earlier)[0]
        earlier = earlier.prev()
    return source.trimmed(lo, hi)


def _overloads(source: Source, earlier: Symbol, later: Symbol) -> bool:
    """Whether only comments and punctuation lie between two functions of one name."""
    if not (earlier.kind in _CALLABLE and later.kind in _CALLABLE and earlier.hi <= later.lo):
        return False
    between = re.compile(r"[^\s;,]").finditer(source.text, earlier.hi, later.lo)
    return all(regions.regions(source).at(each.start()) == regions.COMMENTS for each in between)


def called(
    source: Source, name: str | None, kind: str | None = None, path: str = ""
) -> Iterator[Symbol]:
    """The symbols whose name, led by their file's path, ends with `name`; or the outline."""
    like = spelling.is_like(name, anchored=False) if name else None
    module = re.sub(r"(/(__init__|index|mod|lib))?\.\w+$|/[^/]*\.go$", "", path).replace("/", ".")
    prefixes = ["", f"{module}."] if name and "*" not in name else [""]
    for symbol in symbols(source):
        if symbol.kind != _SYNONYMS.get(kind or "", kind) if kind else symbol.kind == "impl":
            continue
        spellings = (prefix + each for prefix in prefixes for each in symbol.spellings(source))
        if any(map(like.search, spellings)) if like else not symbol.is_minor:
            yield symbol


def at(source: Source, lo: int, hi: int) -> Symbol | None:
    """The symbol that is this range, or whose name is."""
    return _by_extent(source).get((lo, hi))


@per_source
def _by_extent(source: Source) -> dict[Extent, Symbol]:
    every = symbols(source)[::-1]
    return {name: s for s in every for name in s.names} | {(s.lo, s.hi): s for s in every}


def around(source: Source, lo: int, hi: int) -> list[Symbol]:
    """The symbols that hold this range and more, innermost first."""
    holding = [s for s in symbols(source) if s.lo <= lo and hi <= s.hi and (s.lo, s.hi) != (lo, hi)]
    return holding[::-1]
