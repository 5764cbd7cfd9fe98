"""Python."""

import re
from collections.abc import Iterator

from ast_grep_py import SgNode

from digsite.trees.syntax import literals
from digsite.trees.syntax.rules import (
    Binding,
    Condition,
    Definition,
    Import,
    Language,
    Place,
    each,
    kinds,
)
from digsite.trees.syntax.source import Source, child, climb, parts

_STATEMENTS = "import_statement import_from_statement future_import_statement"
_LOADERS = ("__import__", "import_module", "importlib.import_module")
# Where a formatter puts a long expression in parentheses.
_WRAPS = kinds("return_statement if_statement while_statement assignment")
_DEFAULTS = "default_parameter typed_default_parameter keyword_argument"


def _imports(source: Source) -> Iterator[Import]:
    def text(node: SgNode | None) -> str:
        return re.sub(r"[\s\\]", "", source.of(node)) if node else ""

    for node in source.all([*_STATEMENTS.split(), "call"]):
        if node.kind() == "call":
            callee, arguments = node.field("function"), node.field("arguments")
            first = callee and callee.text() in _LOADERS and arguments and child(arguments, 0)
            if first and (module := literals.string(source, first)):
                yield Import(node, module)
            continue
        types_only = _is_for_type_checkers(node)
        listed = [(n, text(n.field("name") or n), text(n.field("alias"))) for n in _listed(node)]
        if node.kind() == "import_statement":
            for entry, module, alias in listed:
                bound = (Binding(entry, alias or module),)
                yield Import(node if len(listed) == 1 else entry, module, bound, types_only)
        else:
            bound_names = tuple(
                Binding(entry, alias or name, name) for entry, name, alias in listed
            )
            module = text(node.field("module_name")) or "__future__"
            yield Import(node, module, bound_names, types_only)


def _listed(statement: SgNode) -> list[SgNode]:
    return statement.field_children("name") or parts(statement)[-1:]


def _is_for_type_checkers(node: SgNode) -> bool:
    return any(
        inner == ancestor.field("consequence")
        and (test := ancestor.field("condition"))
        and re.fullmatch(r"(\w+\.)?TYPE_CHECKING", test.text())
        for ancestor, inner in climb(node)
    )


def _resolve(found: Import, place: Place) -> str:
    """A relative import's full name: from the outermost package that the file is in."""
    rest = found.module.lstrip(".")
    level = len(found.module) - len(rest)
    folders = place.path.split("/")[:-1]
    if not 0 < level <= len(folders):
        return found.module
    package = folders[: len(folders) - level + 1]
    marked = (
        n for n in range(len(package)) if place.exists("/".join([*package[: n + 1], "__init__.py"]))
    )
    return ".".join(filter(None, [*package[next(marked, len(package) - 1) :], rest]))


def _respell(node: SgNode, text: str) -> Iterator[str]:
    kind, parent = node.kind(), node.parent() or node
    if kind == "string" and (plain := re.fullmatch(r"""(\w*)["']([^"'\\]*)["']""", text)):
        yield from (plain[1] + quote + plain[2] + quote for quote in "'\"")
    elif kind == "," and (after := node.next()) and after.kind() in (")", "]", "}"):
        yield ""
    elif kind.endswith(("_operator", "conditional_expression")) and parent.kind() in _WRAPS:
        yield f"({text})"


PYTHON = Language(
    name="Python",
    grammar="python",
    # The grammar takes `type(x).y = 1` for a type alias.
    repairs=((r"type\b(?![ \t]+\w+[ \t]*[=\[])", "typ_"),),
    contexts=(
        ("…", kinds("")),
        ("{…}", kinds("pair")),
        ("try: pass\n…", kinds("except_clause finally_clause")),
        ("…\ndef _(): pass", kinds("decorator")),
    ),
    respell=_respell,
    comments=kinds("comment"),
    strings=kinds("string format_specifier"),
    substitutions=kinds("interpolation format_expression"),
    numbers=kinds("integer float"),
    constants=kinds("true false none"),
    names=kinds("identifier"),
    wrappers={"parenthesized_expression": 0, "type": 0},
    selectors={"attribute": ("object", "attribute")},
    subscripts={"subscript": ("value", "subscript")},
    mappings=kinds("dictionary"),
    sequences=kinds("list tuple set expression_list"),
    keys={
        **each(_DEFAULTS, "name"),
        **each("typed_parameter list_splat_pattern dictionary_splat_pattern", 0),
        "pair": "key",
    },
    values={
        **each(f"{_DEFAULTS} pair named_expression", "value"),
        **each("assignment augmented_assignment type_alias_statement", "right"),
        **each("return_statement raise_statement", 0),
    },
    calls={"call": ("function", "arguments")},
    generics_in_brackets=True,
    prefixes=kinds("list_splat"),
    writes={
        **each("assignment augmented_assignment for_statement", "left"),
        **each("delete_statement as_pattern_target", 0),
        "named_expression": "name",
    },
    patterns=each(
        "pattern_list tuple_pattern list_pattern list_splat_pattern expression_list tuple list",
        None,
    ),
    mutators=kinds(
        "append extend insert pop popitem remove discard add clear update setdefault sort reverse"
    ),
    definitions={
        "function_definition": Definition("function"),
        "class_definition": Definition("class"),
        "type_alias_statement": Definition("type", "left"),
        "assignment": Definition(
            "variable", "left", {"not": {"has": {"field": "left", "regex": r"[.\]]"}}}
        ),
    },
    headers=kinds("decorated_definition expression_statement"),
    decorators=kinds("decorator"),
    bases=kinds("argument_list"),
    blocks=kinds("module block"),
    docstrings=True,
    conditions={
        **each("if_statement while_statement", Condition("condition", "alternative")),
        "elif_clause": Condition("condition"),
        "conditional_expression": Condition(1, 2),
        "case_clause": Condition(0, label="case "),
    },
    negation="not ",
    roles={
        "function": kinds("function_definition lambda"),
        "if": kinds("if_statement"),
        "loop": kinds("for_statement while_statement"),
        "with": kinds("with_statement"),
        "try": kinds("try_statement"),
        "catch": kinds("except_clause"),
        "finally": kinds("finally_clause"),
        "await": kinds("await"),
        "return": kinds("return_statement"),
        "throw": kinds("raise_statement"),
        "jump": kinds("break_statement continue_statement"),
    },
    imports=_imports,
    submodules=".",
    resolve=_resolve,
)
