"""Python's answers, beside those of the `ast` module, on parts of the standard library.

Set DIGSITE_PYTHON_CORPUS to a folder to compare all the Python under it instead.
"""

import ast
import io
import os
import sysconfig
import tokenize
import warnings
from collections import Counter
from pathlib import Path

import pytest

SAMPLE = [
    "asyncio/tasks.py",
    "dataclasses.py",
    "importlib/__init__.py",
    "json/decoder.py",
    "pty.py",
]
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def corpus():
    if folder := os.environ.get("DIGSITE_PYTHON_CORPUS"):
        return sorted(Path(folder).rglob("*.py"))
    return [Path(sysconfig.get_path("stdlib"), path) for path in SAMPLE]


@pytest.fixture(scope="module", params=corpus(), ids=str)
def both(request, tree_of):
    try:
        text = request.param.read_text(encoding="utf-8-sig")
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(text)
    except (SyntaxError, ValueError):
        pytest.skip("not valid in this version of Python")
    return tree_of({"a.py": text}).file("a.py"), module


def dotted(node):
    if isinstance(node, ast.Attribute) and (base := dotted(node.value)):
        return f"{base}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else None


def test_calls(both):
    file, module = both
    calls = [node for node in ast.walk(module) if isinstance(node, ast.Call)]
    ours = file.calls()
    assert Counter(span.end for span in ours) == Counter(call.end_lineno for call in calls)
    named = Counter((dotted(call.func), call.end_lineno) for call in calls if dotted(call.func))
    assert not named - Counter((span.name, span.end) for span in ours)
    for name, times in Counter(name for name, _ in named.elements()).most_common(5):
        assert len(file.calls(name)) == times


def test_imports(both):
    file, module = both
    expected = Counter()
    for node in ast.walk(module):
        if isinstance(node, ast.Import):
            expected.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            expected["." * node.level + (node.module or "")] += 1
    statements = file.imports(types=True).where(lambda span: "(" not in span.text.split()[0])
    assert Counter(statements.names) == expected
    assert all(file.imports(name, types=True) for name in expected)


def definitions(node, prefix=""):
    for inner in ast.iter_child_nodes(node):
        if isinstance(inner, DEFINITIONS):
            yield prefix + inner.name, inner
            yield from definitions(inner, f"{prefix}{inner.name}.")
        else:
            yield from definitions(inner, prefix)


def test_symbols(both):
    file, module = both
    ours = {}
    for kind in ("function", "method", "class"):
        for span in file.symbols(kind=kind):
            ours.setdefault(span.name, []).append(span)
    for name, node in definitions(module):
        start = min(each.lineno for each in [node, *node.decorator_list])
        span = next(s for s in ours[name] if s.start <= start and node.end_lineno <= s.end)
        if span.end == node.end_lineno and not isinstance(node, ast.ClassDef):
            a = node.args
            parameters = [*a.posonlyargs, *a.args, a.vararg, *a.kwonlyargs, a.kwarg]
            assert span.parameters().names == [each.arg for each in parameters if each]


def test_comments(both):
    file, _ = both
    tokens = tokenize.generate_tokens(io.StringIO(file.text).readline)
    lines = [token.start[0] for token in tokens if token.type == tokenize.COMMENT]
    assert [span.start for span in file.grep("#", only="comments")] == lines
