"""The parts of one piece of code: its members, parameters, arguments, value and exits.

A function gives None where the code is not the kind of thing that has such parts.
"""

import re

from ast_grep_py import SgNode

from digsite.trees.syntax import literals, regions, spelling, symbols
from digsite.trees.syntax.imports import imports_of
from digsite.trees.syntax.source import Found, Source, child, climb, extent, parts, per_source

_TYPES = ("class", "interface", "type", "enum", "namespace", "impl")


def subject(source: Source, lo: int, hi: int) -> SgNode:
    """The node that a range stands for: a definition, given that or its name."""
    symbol = symbols.at(source, lo, hi)
    return symbol.node if symbol else source.node(lo, hi)


def _value(source: Source, node: SgNode) -> SgNode | None:
    values = source.language.values
    parent = node.parent()
    if node.kind() in source.language.headers and len(parts(node)) == 1:
        return _value(source, parts(node)[0])
    if node.kind() not in values and parent and parent.kind() in source.language.keys:
        is_key = child(parent, source.language.keys[parent.kind()]) == node
        node = parent if is_key else node
    return child(node, values.get(node.kind()))


def content(source: Source, lo: int, hi: int) -> SgNode:
    """The value that a range holds, if it is a declaration or the like; else its own node."""
    node = subject(source, lo, hi)
    return source.unwrapped(_value(source, node) or node)


def assigned(source: Source, lo: int, hi: int) -> list[Found]:
    node = subject(source, lo, hi)
    value = node if node.kind().startswith("shorthand_") else _value(source, node)
    if value and value.kind() == "type_annotation":
        value = child(value, 0)
    return [spelling.named(source, value)] if value else []


def members(source: Source, lo: int, hi: int) -> list[Found] | None:
    language = source.language
    for found in imports_of(source):
        if source.trimmed(*extent(found.node)) == (lo, hi):
            return [Found(*extent(b.node), b.member or b.local) for b in found.bindings]
    node = content(source, lo, hi)
    if node.kind() in language.mappings:
        return [_keyed(source, entry) for entry in parts(node)]
    if node.kind() in language.sequences:
        return [spelling.named(source, each) for each in literals.items(source, node)]
    symbol = symbols.at(source, lo, hi)
    if symbol and (symbol.kind in _TYPES or node.kind() in language.blocks):
        return _outermost(source, symbol.lo, symbol.hi, symbol)
    return _outermost(source, lo, hi, None) if node.kind() in language.blocks else None


def top_level(source: Source) -> list[Found]:
    outer = [s for s in symbols.symbols(source) if not (s.parent or s.local or s.kind == "impl")]
    return [Found(s.lo, s.hi, s.name) for s in outer]


def _outermost(source: Source, lo: int, hi: int, owner: symbols.Symbol | None) -> list[Found]:
    inside = [s for s in symbols.symbols(source) if lo <= s.lo and s.hi <= hi and s is not owner]
    nested = set(inside)
    outer = [s for s in inside if s.parent not in nested and s.kind != "impl"]
    # What a callback declares is no member, unless everything here is inside a function.
    return [Found(s.lo, s.hi, s.name) for s in [s for s in outer if not s.local] or outer]


def _keyed(source: Source, node: SgNode) -> Found:
    """An entry, argument or parameter, named by its key if it has one."""
    key = node
    while inner := child(key, source.language.keys.get(key.kind())):
        key = inner
    return Found(*extent(node), spelling.name(source, source.unwrapped(key)))


def _function(source: Source, lo: int, hi: int) -> SgNode | None:
    for node in (subject(source, lo, hi), content(source, lo, hi)):
        if node.kind() in source.language.role("function"):
            return node
    return None


def parameters(source: Source, lo: int, hi: int) -> list[Found] | None:
    if not (function := _function(source, lo, hi)):
        return None
    if only := function.field("parameter"):
        return [spelling.named(source, only)]
    listed = function.field("parameters")
    found = []
    for node in parts(listed) if listed else []:
        # Go declares several at once: `a, b int`.
        if len(names := [n for n in node.field_children("name") if n.is_named()]) > 1:
            found += [spelling.named(source, name) for name in names]
        elif not node.kind().endswith(("_separator", "attribute_item")):
            found.append(_keyed(source, node))
    return found


def bases(source: Source, lo: int, hi: int) -> list[Found] | None:
    """What a class or interface extends or implements."""
    symbol = symbols.at(source, lo, hi)
    if not (symbol and symbol.kind in _TYPES):
        return None
    lists = source.language.bases
    pending = [each for each in parts(content(source, lo, hi)) if each.kind() in lists]
    found = []
    while pending:
        node = pending.pop()
        if node.kind() in lists:
            pending += parts(node)
        elif node.kind() not in ("type_arguments", "keyword_argument"):
            generic = node.field("name") if node.kind() == "generic_type" else None
            name = spelling.dotted(source, generic or node)
            found.append(Found(*extent(node), name.removesuffix("[]")))
    return found


def decorators(source: Source, lo: int, hi: int) -> list[Found] | None:
    """A definition's decorators or attributes, each named by its path."""
    if not (symbol := symbols.at(source, lo, hi)):
        return None
    found = []
    for node in source.all(source.language.decorators, source.node(symbol.lo, symbol.hi)):
        start, end = extent(node)
        if symbol.lo <= start and symbols.around(source, start, end)[:1] == [symbol]:
            name = re.sub(r"^[@#\[\s]+|\s*[(=\]].*", "", spelling.code(source, node))
            found.append(Found(*source.trimmed(start, end), name))
    return found


def call_at(source: Source, lo: int, hi: int) -> SgNode | None:
    """The call that this range is, holds as its value, or is the callee of."""
    calls = source.language.calls
    node = content(source, lo, hi)
    if node.kind() in source.language.role("await") | source.language.decorators:
        node = source.unwrapped(parts(node)[0])
    if node.kind() in calls:
        return node
    for ancestor, inner in climb(source.node(lo, hi)):
        if ancestor.kind() in calls:
            return ancestor if child(ancestor, calls[ancestor.kind()][0]) == inner else None
        if ancestor.kind() not in {*source.language.selectors, *source.language.wrappers}:
            break
    return None


def arguments(source: Source, lo: int, hi: int) -> list[Found] | None:
    for tokens in source.language.token_calls(source):
        if (tokens.lo, tokens.hi) == (lo, hi):
            return [_tokens(source, *each) for each in tokens.arguments]
    if not (call := call_at(source, lo, hi)):
        return None
    listed = child(call, source.language.calls[call.kind()][1])
    if listed is None:
        return []
    given = parts(listed) if listed.kind() in ("arguments", "argument_list") else [listed]
    return [
        _keyed(source, each) if each.kind() == "keyword_argument" else spelling.named(source, each)
        for each in given
    ]


def options(source: Source, lo: int, hi: int) -> dict[str, str]:
    """A call's keyword arguments, and the entries of the objects that it is passed, by name."""
    found = {}
    for argument in arguments(source, lo, hi) or []:
        node = source.unwrapped(source.node(argument.lo, argument.hi))
        for entry in parts(node) if node.kind() in source.language.mappings else [node]:
            if entry != node or entry.kind() in source.language.keys:
                value = child(entry, source.language.values.get(entry.kind())) or entry
                found[_keyed(source, entry).name] = spelling.name(source, value)
    return found


def _tokens(source: Source, lo: int, hi: int) -> Found:
    node = source.node(lo, hi)
    if extent(node) == (lo, hi):
        return spelling.named(source, node)
    return Found(lo, hi, " ".join(source.text[lo:hi].split()))


def exits(source: Source, lo: int, hi: int, role: str) -> list[Found]:
    """The `return` or `throw` statements here, leaving out those of nested functions."""
    language = source.language
    function = _function(source, lo, hi)
    start = function or source.node(lo, hi)
    found = []
    for node in source.all(language.role(role), start):
        owner = next((a for a in node.ancestors() if a.kind() in language.role("function")), None)
        if owner is None or owner == start or extent(owner)[0] < lo:
            value = child(node, 0)
            found.append(Found(*extent(node), spelling.name(source, value) if value else ""))
    if role == "return" and function and (body := function.field("body")):
        if body.kind() not in language.blocks:
            found.append(spelling.named(source, body))
        elif (tail := child(body, -1)) and language.blocks_have_values and _is_tail(tail):
            found.append(spelling.named(source, tail))
    return [each for each in found if function or (lo <= each.lo and each.hi <= hi)]


def _is_tail(last: SgNode) -> bool:
    """Whether the last thing in a block is its value."""
    return not (last.text().endswith(";") or last.kind().endswith(("_item", "return_expression")))


@per_source
def _comments(source: Source) -> list[Found]:
    return list(regions.comments(source.text, regions.regions(source)))


def doc(source: Source, lo: int, hi: int) -> list[Found]:
    """The docstring, or else the comments directly above."""
    symbol = symbols.at(source, lo, hi)
    body = subject(source, lo, hi).field("body")
    first = body and child(body, 0)
    if first and source.language.docstrings and first.kind() == "expression_statement":
        text = literals.string(source, parts(first)[0])
        if text is not None:
            return [Found(*extent(first), " ".join(text.split()))]
    top = start = symbol.lo if symbol else source.trimmed(lo, hi)[0]
    above: list[Found] = []
    for comment in reversed([c for c in _comments(source) if c.hi <= start]):
        indent = source.text[source.text.rfind("\n", 0, comment.lo) + 1 : comment.lo]
        if indent.strip() or not re.fullmatch(
            r"[^\S\n]*\n?[^\S\n]*", source.text[comment.hi : top]
        ):
            break
        above.insert(0, comment)
        top = comment.lo
    return [Found(top, above[-1].hi, " ".join(c.name for c in above))] if above else []
