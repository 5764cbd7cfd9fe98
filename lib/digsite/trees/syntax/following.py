"""From a name to what it stands for in the same file: a variable's value, or a helper's body."""

import re
from collections.abc import Iterator

from ast_grep_py import SgNode

from digsite.trees.syntax import spelling, surroundings, symbols, uses
from digsite.trees.syntax.source import Found, Source, child, extent
from digsite.trees.syntax.symbols import Symbol


def origin(source: Source, found: Found) -> Found | None:
    """The value of the variable that this names, through any others that only pass it on."""
    start = node = source.unwrapped(source.node(found.lo, found.hi))
    seen = [start]
    while (value := _value(source, node)) and value not in seen:
        seen.append(node := value)
    if node == start:
        return None
    if found.name == source.language.negation + source.of(start):
        return surroundings.denial(source, node)
    return spelling.named(source, node)


def _value(source: Source, name: SgNode) -> SgNode | None:
    """What a variable was declared with, if nothing else in its scope binds or writes the name."""
    if name.kind() not in ("identifier", "shorthand_property_identifier"):
        return None
    text = source.of(name)
    symbol = _visible(source, text, extent(name)[0])
    if not symbol or symbol.kind != "variable":
        return None
    scope = _scope(source, symbol)
    lo, hi = extent(scope)
    writes = [w for w in uses.writes(source, text) if w.name == text and lo <= w.lo < hi]
    mentions = [n for n in source.all(source.language.names, scope) if source.of(n) == text]
    rebound = any(_binds(n) and extent(n) not in symbol.names for n in mentions)
    if rebound or len(writes) > 1 or not _is_whole(source, symbol):
        return None
    value = child(symbol.node, source.language.values.get(symbol.node.kind()))
    return value and source.unwrapped(value)


def _is_whole(source: Source, symbol: Symbol) -> bool:
    """Whether a variable gets all of its declaration's value, which destructuring does not give."""
    target = child(symbol.node, source.language.writes.get(symbol.node.kind()))
    return target is not None and extent(source.unwrapped(target)) in symbol.names


def _binds(name: SgNode) -> bool:
    """Whether a parameter or a pattern may give the name another meaning here."""
    parent = name.parent() or name
    if name in (parent.field("value"), parent.field("right")) and parent.kind() != "pair_pattern":
        return False  # It is a default value.
    places = (parent.field("parameter"), parent.field("pattern"))
    return name in places or bool(re.search("pattern|parameter", parent.kind()))


def _scope(source: Source, symbol: Symbol) -> SgNode:
    blocks = (each for each in symbol.node.ancestors() if each.kind() in source.language.blocks)
    return next(blocks, source.root)


def _visible(source: Source, name: str, at: int) -> Symbol | None:
    """The variable or function that a bare name means at this place: the innermost."""
    scopes = {
        symbol: extent(_scope(source, symbol))
        for symbol in symbols.symbols(source)
        if symbol.name == name and symbol.kind in ("variable", "function")
    }
    around = [symbol for symbol, (lo, hi) in scopes.items() if lo <= at < hi]
    return max(around, key=lambda symbol: scopes[symbol][0], default=None)


def reach(source: Source, start: Found) -> list[Found]:
    """This code, and the functions of its file that it calls, directly or through one another."""
    calls = list(uses.calls(source, ()))
    reached = [start]
    for code in reached:
        for call in (each for each in calls if code.lo <= each.lo and each.hi <= code.hi):
            for helper in _callees(source, call):
                if not any(each.lo <= helper.lo and helper.hi <= each.hi for each in reached):
                    reached.append(helper.found)
    return reached


def _callees(source: Source, call: Found) -> Iterator[Symbol]:
    """The function that a call names, or the method of the caller's own type."""
    receiver, _, name = call.name.replace("::", ".").rpartition(".")
    if not receiver:
        if (symbol := _visible(source, name, call.lo)) and symbol.kind == "function":
            yield symbol
        return
    caller = next((s for s in symbols.around(source, call.lo, call.hi) if s.kind == "method"), None)
    if caller and receiver in _own_names(source, caller):
        sibling = caller.qualified.removesuffix(caller.name) + name
        yield from (s for s in symbols.symbols(source) if s.qualified == sibling)


def _own_names(source: Source, method: Symbol) -> list[str]:
    """What a method calls its own object. In Go, that is for the method to say."""
    receiver = method.node.field("receiver")
    named = receiver and receiver.find(kind="identifier")
    return [source.of(named)] if named else ["this", "self", "Self", "cls"]
