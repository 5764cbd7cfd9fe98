"""What lies around a piece of code, and what must be true for it to run."""

from collections.abc import Iterator
from typing import NamedTuple

from ast_grep_py import SgNode

from digsite.trees.syntax import anatomy, spelling, symbols, uses
from digsite.trees.syntax.rules import Child
from digsite.trees.syntax.source import (
    Found,
    Source,
    child,
    climb,
    extent,
    is_aside,
    parts,
    per_source,
)

KINDS = (
    *("symbol", "function", "class", "condition", "if", "loop", "with"),
    *("try", "catch", "finally", "handler", "call", "object", "statement"),
)
_OPPOSITES = {"===": "!==", "==": "!=", "is": "is not", "in": "not in"}
_OPPOSITES |= {opposite: operator for operator, opposite in _OPPOSITES.items()}
_SHORT_CIRCUITS = {"&&": True, "and": True, "||": False, "or": False}
_PROMISE_METHODS = ("then", "catch", "finally")


def enclosing(source: Source, lo: int, hi: int, kind: str) -> Found | None:
    """The nearest thing of this kind that holds the range."""
    if kind in ("symbol", "class"):
        wanted = ("class", "interface", "impl") if kind == "class" else symbols.KINDS
        around = symbols.around(source, lo, hi)
        return next((s.found for s in around if s.kind in wanted and not s.is_minor), None)
    node = source.node(lo, hi)
    if kind == "condition":
        tests = _tests(source, node, early_exits=False)
        return next((_outcome(source, test) for test in tests), None)
    if kind == "handler":
        return _handler(source, node)
    language = source.language
    kinds = {"call": language.calls, "object": language.mappings}.get(kind, language.role(kind))
    # A node is around a range that is only part of it, such as a match of `grep`.
    outward = [(node, node), *climb(node)] if extent(node) != (lo, hi) else climb(node)
    for ancestor, inner in outward:
        if kind == "statement" and ancestor.kind() in language.blocks and inner != ancestor:
            return spelling.named(source, inner)
        if ancestor.kind() in kinds and (kind != "try" or inner == ancestor.field("body")):
            if kind == "function" and _owner(source, ancestor)[:2] == (lo, hi):
                continue
            return _labelled(source, ancestor, kind)
    return None


def _labelled(source: Source, node: SgNode, kind: str) -> Found:
    if kind == "function":
        return _owner(source, node)
    if kind == "call" and (target := uses.callee(source, node)):
        return Found(*extent(node), uses.called(source, target))
    if kind == "object":
        return spelling.named(source, node)
    test = child(node, 0 if kind == "with" else "condition")
    return Found(*source.trimmed(*extent(node)), spelling.name(source, test) if test else kind)


def _owner(source: Source, function: SgNode) -> Found:
    """A function as the symbol that names it, if one does."""
    return _owners(source).get(function) or Found(*extent(function))


@per_source
def _owners(source: Source) -> dict[SgNode, Found]:
    owners = {}
    for symbol in symbols.symbols(source):
        value = child(symbol.node, source.language.values.get(symbol.node.kind()))
        owners[source.unwrapped(value) if value else symbol.node] = symbol.found
    return owners


def _handler(source: Source, node: SgNode) -> Found | None:
    """The `catch` clauses that an error thrown here reaches first, within its function."""
    language = source.language
    for ancestor, inner in climb(node):
        if ancestor.kind() in language.role("function"):
            break
        if ancestor.kind() in language.role("try") and inner == ancestor.field("body"):
            clauses = [extent(c) for c in parts(ancestor) if c.kind() in language.role("catch")]
            if clauses:
                return Found(*source.trimmed(clauses[0][0], clauses[-1][1]), "catch")
    return None


class _Test(NamedTuple):
    """A test on the way to some code, and whether it must pass."""

    node: SgNode
    passes: bool
    label: str = ""


def guards(source: Source, lo: int, hi: int) -> Iterator[Found]:
    """Each thing that must be true to get here: `a && b` is two, and so is `a || b` failing."""
    pending = list(_tests(source, source.node(lo, hi), early_exits=True))
    while pending:
        test = _plain(source, pending.pop())
        sign = test.node.field("operator")
        if sign and not test.label and _SHORT_CIRCUITS.get(sign.kind()) == test.passes:
            pending += [_Test(operand, test.passes) for operand in parts(test.node)]
        else:
            yield _outcome(source, test)


def _tests(source: Source, node: SgNode, *, early_exits: bool) -> Iterator[_Test]:
    """The tests on the way to a node, nearest first."""
    language = source.language
    for ancestor, inner in climb(node):
        if inner.kind() in ("elif_clause", "else_clause"):
            for earlier in inner.prev_all():
                if earlier.kind() == "elif_clause" and (test := earlier.field("condition")):
                    yield _Test(test, False)
        if condition := language.conditions.get(ancestor.kind()):
            test = child(ancestor, condition.test)
            if test and test.kind() in language.clauses:
                test = test.field("condition") if inner != test else None
            if (
                test
                and test.kind() != "empty_statement"
                and inner != test
                and inner != ancestor.field("initializer")
            ):
                where = condition.otherwise
                fails = ancestor.field_children(where) if isinstance(where, str) else []
                label = condition.label and condition.label + _falling_through(
                    source, ancestor, condition.test
                )
                yield _Test(test, inner not in [*fails, child(ancestor, where)], label)
        sign, left = ancestor.field("operator"), ancestor.field("left")
        if sign and left and inner != left and sign.kind() in _SHORT_CIRCUITS:
            yield _Test(left, _SHORT_CIRCUITS[sign.kind()])
        if early_exits and ancestor.kind() in language.blocks:
            for test in reversed(_exit_tests(source).get(ancestor, [])):
                if extent(test)[1] <= extent(inner)[0]:
                    yield _Test(test, False)


def _falling_through(source: Source, case: SgNode, test: Child) -> str:
    """The values of the empty cases directly above this one."""
    values = ""
    for earlier in (each for each in case.prev_all() if not is_aside(each)):
        value = child(earlier, test)
        if not (value and source.language.cases_fall_through and len(parts(earlier)) == 1):
            break
        values = f"{spelling.code(source, value)}, {values}"
    return values


@per_source
def _exit_tests(source: Source) -> dict[SgNode, list[SgNode]]:
    """For each block, the tests of its `if` statements that end by leaving it."""
    tests: dict[SgNode, list[SgNode]] = {}
    for statement in source.all(source.language.role("if")):
        if test := _exit_test(source, statement):
            block = next(a for a in statement.ancestors() if a.kind() != "expression_statement")
            tests.setdefault(block, []).append(test)
    return tests


def _exit_test(source: Source, statement: SgNode) -> SgNode | None:
    language = source.language
    last = statement.field("consequence")
    while last and last.kind() in {*language.blocks, "expression_statement"}:
        last = child(last, -1)
    leaving = language.role("return") | language.role("throw") | language.role("jump")
    return statement.field("condition") if last and last.kind() in leaving else None


def _plain(source: Source, test: _Test) -> _Test:
    """The same test, without parentheses and negations around it."""
    node, passes = test.node, test.passes
    while len(operands := parts(node)) == 1:
        if node.children()[0].kind() == source.language.negation.strip():
            passes = not passes
        elif node.kind() != "parenthesized_expression":
            break
        node = operands[0]
    return _Test(node, passes, test.label)


def _outcome(source: Source, test: _Test) -> Found:
    """A test, named by the statement that is true where the code runs."""
    node, passes, label = _plain(source, test)
    name = label + spelling.code(source, node) if passes else _denied(source, node)
    return Found(*extent(node), name)


def denial(source: Source, test: SgNode) -> Found:
    """An expression, named by what is true where it fails."""
    return _outcome(source, _Test(test, False))


def _denied(source: Source, test: SgNode) -> str:
    language = source.language
    sign = " ".join(" ".join(c.text() for c in test.children() if not c.is_named()).split())
    if sign in _OPPOSITES and len(parts(test)) == 2 and (sign != "in" or language.negation != "!"):
        left, right = (spelling.code(source, each) for each in parts(test))
        return f"{left} {_OPPOSITES[sign]} {right}"
    code = spelling.code(source, test)
    simple = {*language.names, *language.selectors, *language.subscripts, *language.calls}
    return language.negation + (code if test.kind() in simple else f"({code})")


def is_awaited(source: Source, lo: int, hi: int) -> bool:
    """Whether `await` applies to this expression, perhaps through `.then`, `.catch`, `.finally`."""
    language = source.language
    node = anatomy.call_at(source, lo, hi) or source.node(lo, hi)
    for ancestor, inner in climb(node):
        kind = ancestor.kind()
        if kind in language.selectors:
            method = child(ancestor, language.selectors[kind][1])
            if not (method and method.text() in _PROMISE_METHODS):
                return False
        elif kind in language.calls:
            if inner.kind() not in language.selectors:
                return False
        elif kind not in language.wrappers:
            break
        node = ancestor
    parent = node.parent() or node
    if {node.kind(), parent.kind()} & language.role("await"):
        return True
    # The grammar reads `await f<T>()` as `(await f)<T>()`.
    while node.kind() in {*language.calls, *language.selectors, *language.prefixes}:
        if node.kind() in language.role("await"):
            return True
        node = parts(node)[-1 if node.kind() in language.prefixes else 0]
    return False
