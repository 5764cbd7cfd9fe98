"""What digsite needs to know about a language: one table of tree-sitter's node kinds."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from ast_grep_py import SgNode

    from digsite.trees.syntax.source import Source

# A child of a node: the name of its field, or its place among the named children.
Child = str | int
# Stands for `$` while a pattern is checked: a letter, so that it can start a name in any grammar.
HOLE = "ѫ"


def kinds(names: str) -> frozenset[str]:
    return frozenset(names.split())


def each(names: str, value: Any) -> dict[str, Any]:
    return dict.fromkeys(names.split(), value)


class Definition(NamedTuple):
    """How a kind of node defines a symbol."""

    kind: str
    name: Child | None = "name"  # None: the node is its own name
    when: Mapping[str, Any] = {}  # an ast-grep rule that the node must also meet
    owner: Child | None = None  # holds the type that the symbol belongs to
    hoisted: bool = False  # belongs to the class around the method that declares it


class Condition(NamedTuple):
    """How a kind of node makes its other children conditional."""

    test: Child
    otherwise: Child | None = None  # what runs when the test fails
    label: str = ""


class Binding(NamedTuple):
    """A name that an import brings into a file."""

    node: SgNode
    local: str
    member: str = ""  # empty: the module itself


class Import(NamedTuple):
    node: SgNode
    module: str
    bindings: tuple[Binding, ...] = ()
    types_only: bool = False


class Call(NamedTuple):
    """A call that the grammar leaves as bare tokens."""

    lo: int
    hi: int
    name: str
    arguments: list[tuple[int, int]]


class Place(NamedTuple):
    """Where a file is, for resolving its relative imports."""

    path: str
    exists: Callable[[str], bool]


@dataclass(frozen=True, kw_only=True, eq=False)
class Language:
    """A grammar alone gives `match`. The rest of the table gives every other word."""

    name: str
    grammar: str
    # Valid code that the grammar misreads, and text of the same length to parse instead.
    repairs: tuple[tuple[str, str | Callable[[Any], str]], ...] = ()
    # Surroundings, around "…", in which a pattern is read, and the kinds that it may be there.
    # The first that fits any kind is the usual reading; those that name kinds add to it.
    contexts: tuple[tuple[str, frozenset[str]], ...] = (("…", kinds("")), ("…;", kinds("")))
    # Other ways in which a formatter may write a node, given the node and its text.
    respell: Callable[[SgNode, str], Iterable[str]] = lambda node, text: ()

    comments: frozenset[str] = frozenset()
    strings: frozenset[str] = frozenset()
    substitutions: frozenset[str] = frozenset()  # code inside a string
    numbers: frozenset[str] = frozenset()
    constants: frozenset[str] = frozenset()
    names: frozenset[str] = frozenset()
    wrappers: Mapping[str, Child] = field(default_factory=dict)  # change no meaning
    selectors: Mapping[str, tuple[Child, Child]] = field(default_factory=dict)  # a.b
    subscripts: Mapping[str, tuple[Child, Child]] = field(default_factory=dict)  # a[b]
    mappings: frozenset[str] = frozenset()
    sequences: frozenset[str] = frozenset()
    keys: Mapping[str, Child] = field(default_factory=dict)  # of entries, arguments, parameters
    values: Mapping[str, Child] = field(default_factory=dict)

    calls: Mapping[str, tuple[Child, Child]] = field(default_factory=dict)  # callee, arguments
    generics_in_brackets: bool = False  # `f[T](x)` calls `f`
    prefixes: frozenset[str] = frozenset()  # operators that the grammar takes into a callee
    tokens: frozenset[str] = frozenset()  # code that the grammar leaves unparsed
    as_code: Callable[[str], str] = str  # text of the same length in which it is parsed
    token_calls: Callable[[Source], Iterable[Call]] = lambda source: ()
    writes: Mapping[str, Child] = field(default_factory=dict)
    patterns: Mapping[str, Child | None] = field(default_factory=dict)  # None: every child
    mutators: frozenset[str] = frozenset()

    definitions: Mapping[str, Definition] = field(default_factory=dict)
    headers: frozenset[str] = frozenset()  # parents that are part of a definition
    decorators: frozenset[str] = frozenset()  # earlier siblings that are
    bases: frozenset[str] = frozenset()  # children that list what a class extends
    blocks: frozenset[str] = frozenset()  # hold statements or members
    docstrings: bool = False
    blocks_have_values: bool = False  # a function returns its last expression
    conditions: Mapping[str, Condition] = field(default_factory=dict)
    clauses: frozenset[str] = frozenset()  # a loop's header, which may hold its condition
    cases_fall_through: bool = False
    negation: str = "!"
    # function, if, loop, with, try, catch, finally, await, return, throw, jump
    roles: Mapping[str, frozenset[str]] = field(default_factory=dict)

    imports: Callable[[Source], Iterable[Import]] | None = None
    submodules: str = ""  # the separator, where importing `a.b` imports `a`
    resolve: Callable[[Import, Place], str] = lambda found, place: found.module

    def role(self, name: str) -> frozenset[str]:
        return self.roles.get(name, frozenset())
