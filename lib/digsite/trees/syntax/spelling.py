"""Names for nodes that reformatting does not change."""

import re
from collections.abc import Iterator
from contextlib import suppress

from ast_grep_py import SgNode

from digsite.trees.syntax import literals
from digsite.trees.syntax.source import Found, Source, child, extent, is_aside, parts

_INFIX = re.compile(r"[-+*/%&|^<>=!?:]+")
_TIGHT = ("type_arguments", "type_parameters", "keyword_argument", "slice", "jsx_")
_SPACED = ("ternary_expression", "conditional_type")


def named(source: Source, node: SgNode) -> Found:
    return Found(*extent(node), name(source, node))


def name(source: Source, node: SgNode) -> str:
    """A string's value, or else the node's code in one standard layout."""
    while node.kind() in ("parenthesized_expression", "literal_type") and len(parts(node)) == 1:
        node = parts(node)[0]
    if node.kind() in source.language.constants:
        return literals.shown(literals.evaluate(source, node))
    value = literals.string(source, node)
    return code(source, node) if value is None else value


def code(source: Source, node: SgNode) -> str:
    """The code on one line, with single quotes and without comments or optional punctuation."""
    pieces: list[str] = []
    for token, before, after in _tokens(source, node):
        if token in (")", "]", "}"):
            while pieces and pieces[-1] in (" ", ",", ";"):
                pieces.pop()
            before = token == "}" and pieces[-1:] != ["{"]
        touching = pieces and (pieces[-1] == "}" or _is_word(pieces[-1][-1])) and _is_word(token[0])
        if token in (",", ";", ":", ".") and not before and pieces[-1:] == [" "]:
            pieces.pop()
        if (before or touching) and pieces and pieces[-1] not in (" ", "(", "["):
            pieces.append(" ")
        pieces += [token, " "] if after else [token]
    return "".join(pieces).rstrip(" ;")


def _is_word(character: str) -> bool:
    return character.isalnum() or character in "_$'`\""


def _tokens(source: Source, root: SgNode) -> Iterator[tuple[str, bool, bool]]:
    """Each token, and whether a space belongs before it and after it."""
    language = source.language
    pending = [(root, "", False)]
    while pending:
        node, parent, between = pending.pop()
        kind, children = node.kind(), node.children()
        if is_aside(node) or (kind == ";" and parent.endswith(("statement", "declaration"))):
            continue
        if kind in language.strings:
            value = literals.string(source, node)
            yield (source.of(node) if value is None else repr(value)), False, False
        elif kind in language.numbers:
            yield _number(node.text()), False, False
        elif children:
            children = _without_optional(node, children)
            last = len(children) - 1
            pending += [(c, kind, 0 < at < last) for at, c in enumerate(children)][::-1]
        elif text := source.of(node):
            keyword = text.isalpha() and not node.is_named() and parent not in _LIKE_NAMES
            infix = between and bool(_INFIX.fullmatch(text)) and not parent.startswith(_TIGHT)
            if text in (":", "::", "?", "!") and parent not in _SPACED:
                infix = False
            opens = text == "{"
            closes = text in (",", ";") or (text == ":" and parent != "slice")
            yield text, infix or opens or (keyword and between), infix or keyword or opens or closes


# Kinds whose keyword is used as a name is.
_LIKE_NAMES = ("predefined_type", "import", "meta_property")


def _without_optional(node: SgNode, children: list[SgNode]) -> list[SgNode]:
    """Drop the brackets that formatters add and remove: `(x) => x`, and a leading `|`."""
    if node.kind() == "union_type" and children[0].kind() == "|":
        return children[1:]
    if node.kind() == "formal_parameters" and re.fullmatch(r"\(\s*[\w$]+[\s,]*\)", node.text()):
        parent = node.parent()
        if parent and parent.kind() == "arrow_function":
            return parts(node)
    return children


def _number(text: str) -> str:
    with suppress(literals.NotConstant):
        return literals.shown(literals.number(text))
    return text


def dotted(source: Source, node: SgNode) -> str:
    """The path that an expression names: `a?.b!['c']` is `a.b.c`, and `f(x).g` is `f().g`."""
    language = source.language
    steps: list[str] = []
    at: SgNode | None = node
    while at is not None:
        at = source.unwrapped(at)
        kind = at.kind()
        if kind in language.selectors:
            base, last = (child(at, where) for where in language.selectors[kind])
            steps.append(("::" if "scoped" in kind else ".") + (source.of(last) if last else ""))
        elif kind in language.subscripts:
            base, index = (child(at, where) for where in language.subscripts[kind])
            key = index and literals.string(source, index)
            steps.append(f".{key}" if key and key.isidentifier() else "[]")
        elif kind in language.calls:
            base = child(at, language.calls[kind][0])
            steps.append("()")
        elif kind in language.prefixes | language.role("await") and at.text()[:1] != "(":
            base = child(at, -1)
        else:
            simple = kind in language.names or re.fullmatch(r"[\w.]+", at.text())
            steps.append(source.of(at) if simple else "(…)")
            break
        at = base
    return "".join(reversed(steps)).lstrip(":.")


def is_like(pattern: str, *, anchored: bool = True) -> re.Pattern[str]:
    """A regex to search dotted names with. `*` stays in one part, but a leading `*.` is any."""
    pattern = pattern.replace("::", ".").replace("?.", ".")
    start = "^" if anchored else "(?:^|[.:])"
    if pattern.startswith("*."):
        start, pattern = ".[.:]", pattern[2:]
    spelled = {".": r"(?:\.|::)", "*": "[^.:]*"}
    return re.compile(start + "".join(spelled.get(c, re.escape(c)) for c in pattern) + "$")
