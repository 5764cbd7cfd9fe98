"""JavaScript, and what TypeScript shares with it."""

import posixpath
import re
from collections.abc import Iterator

from ast_grep_py import SgNode

from digsite.trees.syntax import literals
from digsite.trees.syntax.rules import (
    HOLE,
    Binding,
    Condition,
    Definition,
    Import,
    Language,
    Place,
    each,
    kinds,
)
from digsite.trees.syntax.source import Source, child, has_token, parts

# TypeScript's grammar cannot read `import("m")` in a type, and is given `impor_<"m">` instead.
TYPE_IMPORT = "impor_"
_LOADERS = ("import", "require", "module.require", "process.getBuiltinModule")
_FUNCTIONS = "arrow_function function_expression generator_function"
_HOLDS_FUNCTION = {"any": [{"kind": kind} for kind in _FUNCTIONS.split()]}


def _imports(source: Source) -> Iterator[Import]:
    loads = re.search(r"equire\b|import\s*[(/]|getBuiltinModule", source.text)
    for node in source.all(
        ["import_statement", "export_statement", *["call_expression"] * bool(loads)]
    ):
        if node.kind() == "call_expression":
            yield from _loaded(source, node)
            continue
        required = next((p for p in parts(node) if p.kind() == "import_require_clause"), node)
        if module := _module(source, required.field("source")):
            bindings = tuple(_bindings(source, node))
            marked = re.match(
                r"(?:import|export)\s+type\b\s*(?!from\s*['\"]|[,=\s])", source.of(node)
            )
            all_types = bool(bindings) and all(has_token(b.node, "type") for b in bindings)
            yield Import(node, module, bindings, bool(marked) or all_types)
    for node in source.root.find_all(regex=f"^{TYPE_IMPORT}$") if "import(" in source.text else []:
        typed = node.parent()
        if typed and (module := _module(source, typed.find(kind="string"))):
            yield Import(typed, module, types_only=True)


def _module(source: Source, specifier: SgNode | None) -> str:
    return ((specifier and literals.string(source, specifier)) or "").removeprefix("node:")


def _bindings(source: Source, statement: SgNode) -> Iterator[Binding]:
    for node in parts(statement):
        name, alias = node.field("name"), node.field("alias")
        if name and node.kind().endswith("_specifier"):
            yield Binding(node, source.of(alias or name), source.of(name))
        elif node.kind() == "identifier":
            default = statement.kind() == "import_clause"
            yield Binding(node, source.of(node), "default" if default else "")
        elif node.kind() not in ("string", "import_attribute"):
            yield from _bindings(source, node)


def _loaded(source: Source, call: SgNode) -> Iterator[Import]:
    """`require("m")` or `import("m")`, with the names that its result is given."""
    callee, arguments = call.field("function"), call.field("arguments")
    if not (callee and arguments):
        return
    name = callee.text()
    if name not in _LOADERS and not re.fullmatch(r"(?:\w+\.)?createRequire\([^()]*\)", name):
        return
    if not (module := _module(source, child(arguments, 0))):
        return
    holder = next(a for a in call.ancestors() if a.kind() not in _AROUND_A_LOAD)
    target = holder.field("name") if holder.kind() == "variable_declarator" else None
    bindings = []
    if target and target.kind() == "identifier":
        bindings.append(Binding(target, source.of(target)))
    for entry in parts(target) if target and target.kind() == "object_pattern" else []:
        key, local = entry.field("key") or entry, entry.field("value") or entry
        bindings.append(Binding(entry, source.of(local), source.of(key)))
    yield Import(call, module, tuple(bindings))


_AROUND_A_LOAD = kinds("await_expression parenthesized_expression as_expression")


def _resolve(found: Import, place: Place) -> str:
    if not re.match(r"\.\.?(/|$)", found.module):
        return found.module
    return posixpath.normpath(posixpath.join(posixpath.dirname(place.path), found.module))


def _respell(node: SgNode, text: str) -> Iterator[str]:
    kind, parent = node.kind(), node.parent()
    if kind == "string" and not re.search(r"""["'\\]""", text[1:-1]):
        yield from (quote + text[1:-1] + quote for quote in "'\"")
    elif kind == "," and (after := node.next()) and after.kind() in (")", "]", "}"):
        yield ""
    elif kind.endswith(("_statement", "_declaration")) and text.endswith(";"):
        yield text[:-1] + "\n"
    if not parent:
        return
    if node == parent.field("parameter") and parent.kind() == "arrow_function":
        yield f"({text})"
    elif kind == "formal_parameters" and parent.kind() == "arrow_function":
        yield from re.findall(r"^\((\w+)\)$", text)
    elif node == parent.field("consequence") and parent.kind() == "if_statement":
        if kind != "statement_block":
            yield f"{{ {text} }}"
        elif len(parts(node)) == 1 and not re.fullmatch(rf"\{{\s*{HOLE * 3}\w*\s*\}}", text):
            yield text[1:-1].strip()
    elif parent.kind() == "return_statement" and kind in (
        "binary_expression",
        "ternary_expression",
    ):
        yield f"({text})"


JAVASCRIPT = Language(
    name="JavaScript",
    grammar="javascript",
    contexts=(
        ("…", kinds("")),
        ("(…)", kinds("object")),
        ("({…})", kinds("pair spread_element")),
        ("class _ {…}", kinds("method_definition")),
        ("try {} …", kinds("catch_clause finally_clause")),
        ("switch (_) {…}", kinds("switch_case switch_default")),
        ("… class _ {}", kinds("decorator")),
    ),
    respell=_respell,
    comments=kinds("comment html_comment hash_bang_line"),
    strings=kinds("string template_string regex jsx_text"),
    substitutions=kinds("template_substitution"),
    numbers=kinds("number"),
    constants=kinds("true false null"),
    names=kinds(
        "identifier property_identifier private_property_identifier this super"
        " shorthand_property_identifier shorthand_property_identifier_pattern"
    ),
    wrappers={"parenthesized_expression": 0},
    selectors={"member_expression": ("object", "property")},
    subscripts={"subscript_expression": ("object", "index")},
    mappings=kinds("object"),
    sequences=kinds("array"),
    keys={
        "pair": "key",
        "method_definition": "name",
        "assignment_pattern": "left",
        "rest_pattern": 0,
    },
    values={
        **each("variable_declarator pair field_definition export_statement", "value"),
        **each("assignment_expression augmented_assignment_expression", "right"),
        **each("return_statement throw_statement", 0),
        "assignment_pattern": "right",
    },
    calls={
        "call_expression": ("function", "arguments"),
        "new_expression": ("constructor", "arguments"),
    },
    prefixes=kinds("await_expression unary_expression binary_expression"),
    writes={
        **each("assignment_expression augmented_assignment_expression for_in_statement", "left"),
        **each("update_expression unary_expression", "argument"),
        "variable_declarator": "name",
        "field_definition": "property",
    },
    patterns={
        **each("object_pattern array_pattern rest_pattern", None),
        **each("object_assignment_pattern assignment_pattern", "left"),
        "pair_pattern": "value",
    },
    mutators=kinds("push pop shift unshift splice sort reverse fill set add delete clear"),
    definitions={
        **each("function_declaration generator_function_declaration", Definition("function")),
        "class_declaration": Definition("class"),
        "method_definition": Definition("method"),
        "field_definition": Definition("field", "property"),
        "variable_declarator": Definition("variable"),
        "pair": Definition("method", "key", {"has": {"field": "value", **_HOLDS_FUNCTION}}),
        "assignment_expression": Definition(
            "function", "left", {"has": {"field": "right", **_HOLDS_FUNCTION}}
        ),
        "export_statement": Definition(
            "variable", 1, {"has": {"field": "value", "regex": "."}, "regex": r"^export\s+default"}
        ),
    },
    headers=kinds("export_statement lexical_declaration variable_declaration expression_statement"),
    decorators=kinds("decorator"),
    bases=kinds("class_heritage"),
    blocks=kinds("program statement_block class_body switch_case switch_default"),
    conditions={
        **each("if_statement ternary_expression", Condition("condition", "alternative")),
        **each("while_statement for_statement", Condition("condition")),
        "switch_case": Condition("value", label="case "),
    },
    cases_fall_through=True,
    roles={
        "function": kinds(
            f"{_FUNCTIONS} function_declaration generator_function_declaration method_definition"
        ),
        "if": kinds("if_statement"),
        "loop": kinds("for_statement for_in_statement while_statement do_statement"),
        "try": kinds("try_statement"),
        "catch": kinds("catch_clause"),
        "finally": kinds("finally_clause"),
        "await": kinds("await_expression"),
        "return": kinds("return_statement"),
        "throw": kinds("throw_statement"),
        "jump": kinds("break_statement continue_statement"),
    },
    imports=_imports,
    resolve=_resolve,
)
