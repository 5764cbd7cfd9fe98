"""Go."""

import re
from collections.abc import Iterator

from ast_grep_py import SgNode

from digsite.trees.syntax import literals
from digsite.trees.syntax.rules import Binding, Condition, Definition, Import, Language, each, kinds
from digsite.trees.syntax.source import Source


def _imports(source: Source) -> Iterator[Import]:
    for node in source.all(["import_spec"]):
        path, alias = node.field("path"), node.field("name")
        if module := path and literals.string(source, path):
            local = alias.text() if alias else re.sub(r"[/.]v\d+$", "", module).rpartition("/")[2]
            yield Import(node, module, (Binding(node, "*" if local == "." else local),))


def _respell(node: SgNode, text: str) -> Iterator[str]:
    if text == ";" and (node.parent() or node).kind() == "statement_list":
        yield "\n"


GO = Language(
    name="Go",
    grammar="go",
    # Outside a function, the grammar takes `a.B(c)` for a conversion.
    contexts=(
        ("func _() { _ = …\n}", kinds("")),
        ("func _() { …\n}", kinds("")),
        ("…\n", kinds("")),
        ("var _ = _{…}", kinds("keyed_element")),
    ),
    respell=_respell,
    comments=kinds("comment"),
    strings=kinds("interpreted_string_literal raw_string_literal rune_literal"),
    numbers=kinds("int_literal float_literal"),
    constants=kinds("true false nil"),
    names=kinds("identifier field_identifier type_identifier package_identifier"),
    wrappers={
        **each("parenthesized_expression parenthesized_type literal_element expression_list", 0),
        **each("generic_type type_instantiation_expression", "type"),
        "type_assertion_expression": "operand",
        "composite_literal": "body",
    },
    selectors={"selector_expression": ("operand", "field"), "qualified_type": ("package", "name")},
    subscripts={"index_expression": ("operand", "index")},
    mappings=kinds("literal_value"),
    keys={
        "keyed_element": 0,
        **each("parameter_declaration variadic_parameter_declaration", "name"),
    },
    values={
        **each("const_spec var_spec", "value"),
        **each("assignment_statement short_var_declaration", "right"),
        "keyed_element": 1,
        "return_statement": 0,
    },
    calls={
        "call_expression": ("function", "arguments"),
        "type_conversion_expression": ("type", "operand"),
    },
    generics_in_brackets=True,
    writes={
        **each("assignment_statement short_var_declaration range_clause", "left"),
        **each("inc_statement dec_statement", 0),
        **each("const_spec var_spec", "name"),
    },
    patterns={"expression_list": None, "unary_expression": "operand"},
    definitions={
        "function_declaration": Definition("function"),
        "method_declaration": Definition("method", owner="receiver"),
        "method_elem": Definition("method"),
        "field_declaration": Definition("field"),
        **each("type_spec type_alias", Definition("type")),
        **each("const_spec var_spec", Definition("variable")),
        "short_var_declaration": Definition("variable", "left"),
    },
    headers=kinds("type_declaration const_declaration var_declaration"),
    blocks=kinds("source_file block statement_list field_declaration_list"),
    conditions={
        "if_statement": Condition("condition", "alternative"),
        "for_statement": Condition(0),
        "expression_case": Condition("value", label="case "),
        "type_case": Condition("type", label="case "),
    },
    clauses=kinds("for_clause range_clause block"),
    roles={
        "function": kinds("function_declaration method_declaration method_elem func_literal"),
        "if": kinds("if_statement"),
        "loop": kinds("for_statement"),
        "finally": kinds("defer_statement"),
        "return": kinds("return_statement"),
        "jump": kinds("break_statement continue_statement goto_statement"),
    },
    imports=_imports,
)
