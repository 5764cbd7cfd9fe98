"""TypeScript and TSX: JavaScript's table, with types."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from digsite.trees.syntax.languages.javascript import JAVASCRIPT, TYPE_IMPORT
from digsite.trees.syntax.rules import Definition, each, kinds

_SPECIFIER = r"""(\s*(?:'[^'\n]*'|"[^"\n]*")\s*(?:,[^()]*)?)"""


def _without(lacking: str, table: Mapping[str, Any]) -> dict[str, Any]:
    """A table for a grammar that lacks one of its kinds."""
    return {kind: rule for kind, rule in table.items() if kind != lacking}


_js = JAVASCRIPT
_PARAMETERS = "required_parameter optional_parameter"
_SIGNATURES = "method_signature abstract_method_signature"
_IS_PROPERTY = {"regex": r"^(@\S+\s+)*(public|private|protected|readonly|override)\s"}

TYPESCRIPT = replace(
    _js,
    name="TypeScript",
    grammar="typescript",
    repairs=(
        (
            rf"import\({_SPECIFIER}\)(\s*)\.(?!\s*(?:then|catch|finally)\b)",
            rf"{TYPE_IMPORT}<\1>\2|",
        ),
        (rf"(typeof\s+)import\({_SPECIFIER}\)", rf"\1{TYPE_IMPORT}<\2>"),
        (r"export type \*", "export      *"),
        # Variance, as in `<in out T>`. Starting with a literal makes a regex many times quicker.
        (r"out (?<=[<,\s]out )(?=[A-Z])", "    "),
        (r"in (?:(?<=<in )|(?<=, in ))(?= *[A-Z])", "   "),
        # Modifiers that are used as names.
        (r"a(ccessor|bstract)\b(?![ \t]+[\w#\[*])", r"_\1"),
        # A generic call signature, which would continue the type on the line above.
        (r"\n (?= *<\w+ extends )(?:(?<=[\w\]]\n )|(?<=[\w\]]\r\n ))", "\n;"),
    ),
    contexts=(*_js.contexts, ("interface _ {…}", kinds("property_signature"))),
    strings=_js.strings - {"jsx_text"} | {"template_literal_type"},
    substitutions=_js.substitutions | {"template_type"},
    names=_js.names | {"type_identifier"},
    wrappers={
        **_js.wrappers,
        **each("non_null_expression as_expression satisfies_expression type_annotation", 0),
        **each("instantiation_expression parenthesized_type literal_type", 0),
        "type_assertion": -1,
    },
    selectors={
        **_js.selectors,
        "nested_identifier": ("object", "property"),
        "nested_type_identifier": ("module", "name"),
    },
    sequences=kinds("array union_type tuple_type"),
    keys={**_js.keys, **each(_PARAMETERS, "pattern")},
    values={
        **_without("field_definition", _js.values),
        **each(f"public_field_definition enum_assignment {_PARAMETERS}", "value"),
        "type_alias_declaration": "value",
        "property_signature": "type",
    },
    writes={**_without("field_definition", _js.writes), "public_field_definition": "name"},
    definitions={
        **_without("field_definition", _js.definitions),
        **each(_SIGNATURES, Definition("method")),
        **each("public_field_definition property_signature enum_assignment", Definition("field")),
        **each("internal_module module", Definition("namespace")),
        **each(_PARAMETERS, Definition("field", "pattern", _IS_PROPERTY, hoisted=True)),
        "function_signature": Definition("function"),
        "abstract_class_declaration": Definition("class"),
        "interface_declaration": Definition("interface"),
        "type_alias_declaration": Definition("type"),
        "enum_declaration": Definition("enum"),
        "property_identifier": Definition("field", None, {"inside": {"kind": "enum_body"}}),
    },
    headers=_js.headers | {"ambient_declaration"},
    bases=_js.bases | kinds("extends_clause implements_clause extends_type_clause"),
    blocks=_js.blocks | kinds("interface_body object_type enum_body"),
    roles={
        **_js.roles,
        "function": _js.role("function") | kinds(f"function_signature function_type {_SIGNATURES}"),
    },
)
TSX = replace(
    TYPESCRIPT,
    grammar="tsx",
    strings=TYPESCRIPT.strings | {"jsx_text"},
    wrappers=_without("type_assertion", TYPESCRIPT.wrappers),
)
