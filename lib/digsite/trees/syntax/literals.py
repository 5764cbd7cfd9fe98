"""The values of literals, and of expressions made of nothing else."""

import operator
import re
from collections.abc import Callable, Iterator
from typing import Any

from ast_grep_py import SgNode

from digsite.trees.syntax.source import Found, Source, child, extent, parts

_QUOTED = re.compile(r"""([a-zA-Z]*)(#*)("{3}|'{3}|["'`])(.*)\3\2""", re.DOTALL)
_ESCAPE = re.compile(
    r"\\(?:u\{([\da-fA-F]{1,5})\}|u([\da-fA-F]{4})|U(000[\da-fA-F]{5})|x([\da-fA-F]{2})"
    r"|([0-7]{1,3})|(.))",
    re.DOTALL,
)
_ESCAPED = dict(zip("abfnrtv\\'\"`$/", "\a\b\f\n\r\t\v\\'\"`$/", strict=True)) | {"\n": ""}
_CONSTANTS = {"true": True, "false": False, "null": None, "none": None, "nil": None}
_ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "**": operator.pow,
    "<<": operator.lshift,
    "|": operator.or_,
}
_LARGEST_EXPONENT = 1024


class NotConstant(ValueError):
    """The expression's value depends on more than its own text."""


def string(source: Source, node: SgNode) -> str | None:
    """The value of a string literal; None for any other node, and for one with substitutions."""
    language = source.language
    if node.kind() not in language.strings:
        return None
    if any(each.kind() in language.substitutions for each in node.children()):
        return None
    quoted = _QUOTED.fullmatch(source.of(node).replace("\r\n", "\n"))
    if not quoted:
        return None
    prefix, _, quote, body = quoted.groups()
    if "r" in prefix.lower() or (quote == "`" and "raw" in node.kind()):
        return body
    # An escaped pair of surrogates is one character.
    return (
        _ESCAPE.sub(_unescape, body).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    )


def _unescape(escape: re.Match[str]) -> str:
    *hexadecimal, octal, other = escape.groups()
    if other:
        return _ESCAPED.get(other, escape[0])
    return chr(int(octal, 8) if octal else int(next(filter(None, hexadecimal)), 16))


def number(text: str) -> int | float:
    digits = text.replace("_", "").lower()
    suffix = r"(n|[iu](\d+|size))$" if digits.startswith("0x") else r"(n|l|[iuf](\d+|size))$"
    digits = re.sub(suffix, "", digits)
    try:
        return int(digits, 8 if re.fullmatch(r"0[0-7]+", digits) else 0)
    except ValueError:
        try:
            return float(digits)
        except ValueError:
            raise NotConstant from None


def evaluate(source: Source, node: SgNode) -> Any:
    """The Python value of a literal, a collection of literals, or arithmetic on them."""
    language = source.language
    node = source.unwrapped(node)
    kind, inner = node.kind(), parts(node)
    if (text := string(source, node)) is not None:
        return text
    if kind in language.numbers:
        return number(node.text())
    if kind in language.constants:
        return _CONSTANTS[node.text().lower()]
    if kind == "concatenated_string":
        return "".join(evaluate(source, each) for each in inner)
    if kind in language.mappings and all(each.kind() in language.keys for each in inner):
        return dict(_entry(source, each) for each in inner)
    if kind in language.sequences | language.mappings:
        return [evaluate(source, each) for each in items(source, node)]
    if kind.startswith(("unary_", "binary_", "negative_")):
        return _calculate(source, node)
    raise NotConstant


def _entry(source: Source, entry: SgNode) -> tuple[Any, Any]:
    key = child(entry, source.language.keys[entry.kind()])
    value = child(entry, source.language.values.get(entry.kind()))
    if key is None or value is None:
        raise NotConstant
    key = source.unwrapped(key)
    named = key.kind() in source.language.names
    return source.of(key) if named else evaluate(source, key), evaluate(source, value)


def _calculate(source: Source, node: SgNode) -> Any:
    sign = next(each.kind() for each in node.children() if not each.is_named())
    operands = [evaluate(source, each) for each in parts(node)]
    if sign == "+" and len(operands) == 2 and all(isinstance(x, str) for x in operands):
        return "".join(operands)
    if sign not in _ARITHMETIC or not all(isinstance(x, int | float) for x in operands):
        raise NotConstant
    left, right = [0, *operands][-2:]
    if sign in ("**", "<<") and max(abs(left), abs(right)) > _LARGEST_EXPONENT:
        raise NotConstant
    try:
        return _ARITHMETIC[sign](left, right)
    except (ArithmeticError, TypeError, ValueError):
        raise NotConstant from None


def items(source: Source, node: SgNode) -> Iterator[SgNode]:
    """The elements of a sequence, or the alternatives of a union."""
    pending = parts(node)[::-1]
    while pending:
        each = pending.pop()
        if each.kind() == node.kind() == "union_type":
            pending += parts(each)[::-1]
        else:
            yield each


def shown(value: object) -> str:
    """A value as the name of a span."""
    if isinstance(value, bool) or value in (None, ...):
        return {True: "true", False: "false", None: "null", ...: "…"}[value]
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e21:
        return str(int(value))
    return str(value)


def literals(source: Source, wanted: tuple[object, ...] = ()) -> Iterator[Found]:
    """The strings, templates, numbers and constants; if any are `wanted`, those so valued."""
    language = source.language
    sought = {(isinstance(each, bool), each) for each in wanted}
    for node in source.all(language.strings | language.numbers | language.constants):
        parent = node.parent() if node.kind() in language.numbers else None
        if parent and len(parent.children()) == 2 and parent.text().startswith("-"):
            node = parent
        try:
            value = evaluate(source, node)
        except NotConstant:
            template = _QUOTED.fullmatch(source.of(node))
            if template and not wanted:
                yield Found(*extent(node), template[4])
            continue
        if not wanted or (isinstance(value, bool), value) in sought:
            yield Found(*extent(node), shown(value))
