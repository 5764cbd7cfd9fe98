"""Rust."""

import re
from collections.abc import Iterator
from itertools import groupby

from ast_grep_py import SgNode

from digsite.trees.syntax.rules import (
    Binding,
    Call,
    Condition,
    Definition,
    Import,
    Language,
    Place,
    each,
    kinds,
)
from digsite.trees.syntax.source import Source, extent, is_aside, parts, per_source

_NAMES = kinds("identifier self super crate primitive_type metavariable")


def _imports(source: Source) -> Iterator[Import]:
    for node in source.all(["use_declaration", "extern_crate_declaration"]):
        leaves = list(_leaves(node.field("argument") or node, []))
        for leaf, path, local in leaves:
            yield Import(
                node if len(leaves) == 1 else leaf, "::".join(path), (Binding(leaf, local),)
            )


def _leaves(node: SgNode, prefix: list[str]) -> Iterator[tuple[SgNode, list[str], str]]:
    """Each path that a `use` tree names, and the name that it has in the file."""
    if node.kind() == "use_list":
        for inner in parts(node):
            yield from _leaves(inner, prefix)
        return
    alias, listed = node.field("alias"), node.field("list")
    written = node.field("path") if alias or listed else node
    if node.kind() == "extern_crate_declaration":
        written = node.field("name")
    path = prefix + re.findall(r"[\w#$]+", written.text() if written else "")
    if listed:
        yield from _leaves(listed, path)
    elif path := path[:-1] if prefix and path[-1] == "self" else path:
        wildcard = node.kind() == "use_wildcard"
        yield node, path, "*" if wildcard else alias.text() if alias else path[-1]


def _resolve(found: Import, place: Place) -> str:
    """A path from `self` or `super`, as one from `crate`."""
    steps = found.module.split("::")
    if steps[0] not in ("self", "super"):
        return found.module
    within = re.sub(r"^(.*/)?src/|((^|(?<=/))(lib|main|mod))?\.rs$", "", place.path)
    inline = [a.field("name") for a in found.node.ancestors() if a.kind() == "mod_item"]
    path = [*filter(None, within.split("/")), *(name.text() for name in inline[::-1] if name)]
    for step in steps:
        path = path[:-1] if step == "super" else path if step == "self" else [*path, step]
    return "::".join(["crate", *path])


@per_source
def _token_calls(source: Source) -> list[Call]:
    """Macros, and the calls in their arguments and bodies, which are only tokens to the grammar."""
    calls = []
    for node in source.all(["macro_invocation"]):
        macro, group = node.field("macro"), parts(node)[-1]
        name = re.sub(r"\s", "", macro.text()) if macro else ""
        calls.append(Call(*extent(node), f"{name}!", _arguments(group)))
    for group in source.all(["token_tree", "token_repetition"]):
        if any(ancestor.kind() == "attribute" for ancestor in group.ancestors()):
            continue
        tokens = [token for token in group.children() if not is_aside(token)]
        calls += _calls_among(source, tokens)
    return calls


def _calls_among(source: Source, tokens: list[SgNode]) -> Iterator[Call]:
    path, start, generics = "", 0, 0
    for before, token in zip([None, *tokens], tokens, strict=False):
        kind, text = token.kind(), token.text()
        if generics or (text == "<" and path.endswith("::")):
            generics += text.count("<") - text.count(">") if not token.is_named() else 0
            path = path.removesuffix("::")
        elif kind in _NAMES or (text.isalpha() and path.endswith((".", "::"))):
            if not path.endswith((".", "::")):
                path, start = "", extent(token)[0]
            path = "" if before and before.text() in ("fn", "struct") else path + text
        elif text in (".", "::") and (path or text == "."):
            path, start = (path + text, start) if path else ("(…).", extent(token)[0])
        elif text == "!" and path[-1:].isalnum():
            path += text
        elif kind == "token_tree" and path:
            if text[0] == "(" or path.endswith("!"):
                yield Call(start, extent(token)[1], path, _arguments(token))
            path = {"(": f"{path}()", "[": f"{path}[]"}.get(text[0], "")
        elif text != "?":
            path = ""


def _arguments(group: SgNode) -> list[tuple[int, int]]:
    tokens = [token for token in group.children()[1:-1] if not is_aside(token)]
    runs = [list(run) for comma, run in groupby(tokens, lambda t: t.text() == ",") if not comma]
    return [(extent(run[0])[0], extent(run[-1])[1]) for run in runs]


RUST = Language(
    name="Rust",
    grammar="rust",
    contexts=(
        ("…", kinds("")),
        ("…;", kinds("")),
        ("const _: _ = _ {…};", kinds("field_initializer")),
        ("const _: _ = match _ {…};", kinds("match_arm")),
    ),
    comments=kinds("line_comment block_comment"),
    strings=kinds("string_literal raw_string_literal char_literal"),
    numbers=kinds("integer_literal float_literal"),
    constants=kinds("boolean_literal"),
    names=kinds("identifier field_identifier type_identifier shorthand_field_identifier self"),
    wrappers={
        **each("parenthesized_expression try_expression", 0),
        **each("reference_expression", "value"),
        **each("generic_type generic_type_with_turbofish reference_type", "type"),
        "generic_function": "function",
        "struct_expression": "body",
    },
    selectors={
        "field_expression": ("value", "field"),
        **each("scoped_identifier scoped_type_identifier", ("path", "name")),
    },
    subscripts={"index_expression": (0, 1)},
    mappings=kinds("field_initializer_list"),
    sequences=kinds("array_expression tuple_expression"),
    keys={"field_initializer": "field", "parameter": "pattern", "self_parameter": -1},
    values={
        **each("const_item static_item let_declaration field_initializer enum_variant", "value"),
        **each("assignment_expression compound_assignment_expr", "right"),
        "return_expression": 0,
    },
    calls={"call_expression": ("function", "arguments")},
    tokens=kinds("token_tree"),
    as_code=lambda text: re.sub(r"(?<=\w)!(?=\s*[(\[{])", " ", text),
    token_calls=_token_calls,
    writes={
        **each("assignment_expression compound_assignment_expr", "left"),
        **each("const_item static_item", "name"),
        "let_declaration": "pattern",
    },
    patterns={
        **each("tuple_pattern slice_pattern tuple_expression", None),
        **each("unary_expression mut_pattern ref_pattern reference_pattern", -1),
    },
    mutators=kinds("push push_str pop insert remove clear extend truncate retain drain take sort"),
    definitions={
        **each("function_item function_signature_item macro_definition", Definition("function")),
        **each("struct_item union_item type_item associated_type", Definition("type")),
        **each("const_item static_item", Definition("variable")),
        **each("field_declaration enum_variant", Definition("field")),
        "let_declaration": Definition(
            "variable", "pattern", {"has": {"field": "pattern", "regex": r"^[\w\s,()]+$"}}
        ),
        "enum_item": Definition("enum"),
        "trait_item": Definition("interface"),
        "mod_item": Definition("namespace"),
        "impl_item": Definition("impl", "type"),
    },
    decorators=kinds("attribute_item"),
    bases=kinds("trait_bounds"),
    blocks=kinds("source_file block declaration_list field_declaration_list match_block"),
    blocks_have_values=True,
    conditions={
        "if_expression": Condition("condition", "alternative"),
        "while_expression": Condition("condition"),
        "match_arm": Condition("pattern", label="case "),
    },
    roles={
        "function": kinds("function_item function_signature_item closure_expression"),
        "if": kinds("if_expression"),
        "loop": kinds("for_expression while_expression loop_expression"),
        "await": kinds("await_expression"),
        "return": kinds("return_expression"),
        "jump": kinds("break_expression continue_expression"),
    },
    imports=_imports,
    submodules="::",
    resolve=_resolve,
)
