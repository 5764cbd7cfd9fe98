"""The words on Python, Go and Rust, and what happens where a file cannot be parsed."""

import pytest

from digsite.errors import CouldNotLook

PYTHON = '''\
import os.path, subprocess as sp
from typing import TYPE_CHECKING, overload
from . import sibling
from ..core.db import connect as dial
if TYPE_CHECKING:
    import pandas
else:
    import numpy

class Store(Base):
    """Keeps things."""
    limit: int = 10_000

    @property
    def size(self): return 1
    @size.setter
    def size(self, value): pass

    @overload
    def get(self, key: int): ...
    async def get(self, key, /, *rest, default=None, **more):
        if key is None: raise KeyError(key)
        type(self).limit, self.last = 1, key
        try:
            if not rest: await sp.run(f"run {dial()}", check=True)  # run
            elif more: first()
            else: second(*self.items())
        except OSError: importlib.import_module("lazy")
'''


@pytest.fixture(scope="module")
def python(tree_of):
    return tree_of({"src/app/__init__.py": "", "src/app/web/store.py": PYTHON})


@pytest.mark.parametrize(
    ("module", "lines"),
    [
        *[(module, [1]) for module in ("os", "os.path", "subprocess")],
        *[(module, [3]) for module in ("app.web.sibling", "app.web", ".sibling")],
        *[(module, [4]) for module in ("app.core.db", "app.core", "..core.db")],
        ("app", [3, 4]),
        ("typing.overload", [2]),
        ("numpy", [8]),
        ("lazy", [28]),
        *[(module, []) for module in ("pandas", "sp", "path", "core", "web", "os.pat")],
    ],
)
def test_python_imports(python, module, lines):
    assert [span.start for span in python.imports(module)] == lines


def test_python(python):
    assert python.imports("pandas", types=True).one().start == 6
    assert python.symbol("Store").members().names == ["limit", "size", "get"]
    assert python.symbol("Store").doc().names == ["Keeps things."]
    assert python.symbol("Store.limit").parsed == 10_000
    assert python.symbol("Store.size").citation.endswith(":14-17")
    get = python.symbol("Store.get")
    assert get.parameters().names == ["self", "key", "rest", "default", "more"]
    assert get.parameters("default").parsed == [None]
    assert get.writes("limit").names == ["type().limit"]
    assert get.throws().names == ["KeyError(key)"]
    run = get.calls("subprocess.run", resolve=True)
    assert run.awaited().arguments("check").parsed == [True]
    assert run.given(check=True)
    assert run.literals().names == ["run {dial()}", "true"]
    assert run.guards().names == ["key is not None", "not rest"]
    assert run.enclosing("handler").one().start == 28
    assert get.calls("second").guards().names == ["key is not None", "rest", "not more"]
    assert get.calls("self.items").one().text == "self.items()"
    assert len(get.grep("run|dial", only="code").one().marks) == 2
    assert get.match("importlib.import_module('lazy')")
    assert get.match("except OSError: $$$")
    assert get.match("type($X)")


GO = """\
package store

import (
	"os/exec"
	lg "example.com/log/v2"
)

const Limit, Other = 1 << 4, 2
const Name = `a\\n`

type Store[T any] struct {
	items, spare []T
}
type Getter interface{ Get(key string) error }

// Get finds it.
func (s *Store[T]) Get(a, b string, rest ...int) error {
	if err := exec.Command("ls").Run(); err != nil {
		return err
	}
	s.items = append(s.items, parse[int](a)) // exec
	lg.Print(Options{Depth: 2}, "exec")
	return nil
}
"""


def test_go(tree_of):
    tree = tree_of({"store.go": GO, "go.mod": "module example.com/store\n"})
    assert tree.imports("os/exec").one().start == 4
    assert tree.imports().names == ["os/exec", "example.com/log/v2"]
    assert not tree.imports("os")
    assert tree.symbol("Store").members().names == ["items", "spare"]
    assert tree.symbol("Name").parsed == "a\\n"
    assert tree.symbols("Get").names == ["Getter.Get", "Store.Get"]
    get = tree.symbol("Store.Get")
    assert get.parameters().names == ["a", "b", "rest"]
    assert get.doc().names == ["Get finds it."]
    assert get.calls().names == [
        "exec.Command().Run",
        "exec.Command",
        "append",
        "parse",
        "lg.Print",
    ]
    assert get.calls("lg.Print").arguments(0).parsed == [{"Depth": 2}]
    assert get.calls("example.com/log/v2.Print", resolve=True).names == ["lg.Print"]
    assert get.writes("items").guards().names == ["err == nil"]
    assert get.returns().names == ["err", "nil"]
    assert [span.start for span in get.grep("exec", only="code")] == [18]
    assert get.match("exec.Command($A)").captured("A").names == ["ls"]
    assert tree.match("func ($R) Get($$$) error { $$$ }")
    assert get.package().name == "example.com/store"


RUST = """\
use std::{fs::{self, File as F}, io};
use super::config::*;
extern crate libc;

/// Keeps things.
#[derive(Debug, Clone)]
pub struct Store<'a> { items: Vec<&'a str> }
enum Mode { Fast, Slow { by: u8 } }
const LIMIT: usize = 4 * 1_024usize;

impl<'a> fmt::Display for Store<'a> { fn fmt(&self) {} }
impl<'a> fmt::Debug for Store<'a> { fn fmt(&self) {} }
impl Store<'_> {
    #[inline]
    pub async fn get(&mut self, mut key: u8) -> u8 {
        if key == 0 { return 0; }
        self.items = Vec::<&str>::new();
        let file = F::open(r#"open"#).await?; // open
        assert!(self.items.is_empty(), "{}", fs::read::<u8>(key).len());
        key
    }
}
mod tests { use super::Mode; }
"""


def test_rust(tree_of):
    tree = tree_of({"src/db/store.rs": RUST, "Cargo.toml": "[package]\nname = 'store'\n"})
    assert tree.imports("std::fs").names == ["std::fs", "std::fs::File"]
    assert tree.imports("crate::db").names == ["super::config", "super::Mode"]
    assert tree.imports("crate::db::store::Mode", "libc").names == ["libc", "super::Mode"]
    assert tree.symbol("Store").citation.endswith(":6-7")
    assert tree.symbol("Store").doc().names == ["Keeps things."]
    assert tree.symbol("Mode").members().names == ["Fast", "Slow"]
    assert tree.symbol("LIMIT").parsed == 4096
    assert tree.symbol("Store::Debug::fmt").start == 12
    get = tree.symbol("Store::get")
    assert (get.start, get.parameters().names) == (14, ["self", "key"])
    assert tree.calls().names == [
        *("Vec::new", "F::open", "assert!"),
        *("self.items.is_empty", "fs::read().len", "fs::read"),
    ]
    assert get.calls("std::fs::File::open", resolve=True).awaited().arguments().names == ["open"]
    assert get.calls("fs::read").arguments().names == ["key"]
    assert get.calls("assert!").arguments(1).names == ["{}"]
    assert get.writes("items").guards().names == ["key != 0"]
    assert get.returns().names == ["0", "key"]
    assert get.references("self.items").names == ["self.items"] * 2
    assert len(get.grep("open", only="code").one().marks) == 1
    assert get.match("let $A = $B").captured("A").names == ["file"]
    assert get.package().name == "store"


def test_a_write_among_a_macro_s_tokens_is_not_silently_missed(tree_of):
    with pytest.raises(CouldNotLook, match="line 1"):
        tree_of({"a.rs": "fn f() { select! { x => self.n += 1 } }"}).writes("n")


QUERIES = {
    "imports": lambda scope: scope.imports("spawn"),
    "calls": lambda scope: scope.calls("spawn"),
    "symbols": lambda scope: scope.symbols("spawn"),
    "references": lambda scope: scope.references("spawn"),
    "writes": lambda scope: scope.writes("spawn"),
    "match": lambda scope: scope.match("spawn($$$)"),
    "grep": lambda scope: scope.grep("spawn", only="code"),
}


@pytest.mark.parametrize("query", QUERIES.values(), ids=QUERIES)
def test_an_unknown_language_blocks_only_where_it_holds_the_text(tree_of, query):
    files = {"a.ts": "go()", "b.zig": "other()", "c.md": "spawn()", "d.json": '["spawn"]'}
    assert not query(tree_of(files | {"LICENSE": "spawn", ".gitignore": "spawn"}))
    tree = tree_of(files | {"e.zig": "spawn()"})
    with pytest.raises(CouldNotLook, match=r"e\.zig.*exclude='\*\*/\*\.zig'"):
        query(tree)
    assert not query(tree.select(exclude="**/*.zig"))


@pytest.mark.parametrize("query", QUERIES.values(), ids=QUERIES)
def test_a_syntax_error_matters_only_where_it_could_hide_a_match(tree_of, query):
    assert not query(tree_of({"a.ts": "let a = = 1\n\n// spawn\nfunction f() { go() }"}))
    with pytest.raises(CouldNotLook, match=r"a\.ts around line 2.*exclude='a\.ts'"):
        query(tree_of({"a.ts": "go()\nlet a = `open + 'spawn' + 'spawn()' ("}))


def test_an_error_elsewhere_in_a_file_does_not_block_a_narrower_scope(tree_of):
    tree = tree_of({"a.ts": "function f() { go() }\nfunction g() { go(] }"})
    assert len(tree.symbol("f").calls("go")) == 1
    with pytest.raises(CouldNotLook, match="line 2"):
        tree.calls("go")


def test_a_symbol_whose_end_is_in_doubt_is_refused(tree_of):
    tree = tree_of({"a.ts": "const f = () => { if (a) { b() }\nfunction g() {}"})
    with pytest.raises(CouldNotLook, match="Cannot parse"):
        tree.symbol("f")


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("a.c", "int f() { return go(1); }"),
        ("a.cpp", "int f() { go(1); }"),
        ("A.java", "class A { int f() { return go(1); } }"),
        ("a.rb", "go(1)"),
        ("a.cs", "class A { void F() { go(1); } }"),
        ("a.kt", "fun f() { go(1) }"),
        ("a.lua", "go(1)"),
        ("a.php", "<?php go(1);"),
        ("a.swift", "go(1)"),
        ("bin/tool", "#!/usr/bin/env python3\ngo(1)"),
    ],
)
def test_match_works_wherever_there_is_a_grammar(tree_of, path, code):
    assert tree_of({path: code}).match("go($A)").captured("A").names == ["1"]


def test_a_pattern_need_suit_only_one_language_of_a_scope(tree_of):
    tree = tree_of({"a.py": "def go(): pass", "a.ts": "const def = go"})
    assert tree.match("def go(): $$$").paths == ["a.py"]
    assert not tree.without("a.py").with_file("b.py", "").match("def go(): $$$")


def test_a_symbol_may_be_qualified_as_documents_write_it(python, tree_of):
    assert python.symbol("app.web.store.Store.get").name == "Store.get"
    assert not python.symbols("app.core.Store.get")
    assert tree_of({"db/store.go": GO}).symbol("db.(*Store).Get").name == "Store.Get"
    assert tree_of({"src/store.rs": RUST}).symbol("store::Store", kind="struct").start == 6


def test_python_s_classes_and_functions_have_parts(tree_of):
    tree = tree_of(
        {
            "a.py": "@a.b(1)\nclass A(B, c.D[T], metaclass=M):\n @e\n def f(x, y: x = x):\n"
            "  with lock: return x"
        }
    )
    assert tree.symbol("A").bases().names == ["B", "c.D"]
    assert tree.symbol("A").decorators().names == ["a.b"]
    assert tree.symbol("A").decorators().argument(0).parsed == 1
    assert tree.symbol("f").parameter("y").assigned().names == ["x"]
    assert [span.start for span in tree.references("x")] == [4, 4, 5]
    assert tree.references("x").enclosing("with").names == ["lock"]


def test_go_s_loops_and_statement_patterns(tree_of):
    loop = "for p := c; p != nil; p = p.up {\nif p.ok {\np.run()\nbreak\n}\n}"
    tree = tree_of({"a.go": f"package a\nfunc f() {{\n{loop}\n}}\n"})
    assert tree.calls("p.run").guards().names == ["p != nil", "p.ok"]
    assert tree.match("break").one().start == 6
    assert tree.match("if $P.ok { $P.run(); break }")
    assert tree_of({"a.go": GO}).calls("log.Print", resolve=True).names == ["lg.Print"]


def test_a_pattern_matches_within_a_macro_s_arguments(tree_of):
    tree = tree_of({"a.rs": "#[derive(Debug)] fn f() { a.unwrap(); assert!(b.unwrap(), 1); }"})
    assert tree.match("$A.unwrap()").captured("A").names == ["a", "b"]
    assert not tree.match("assert($$$)")
    assert tree.symbol("f").decorators().names == ["derive"]


def test_another_language_does_not_block_what_it_cannot_change(tree_of):
    tree = tree_of({"a.ts": "function go() { stop() }", "a.sh": "go", "a.c": "/* stop */"})
    assert tree.symbol("go").path == "a.ts"
    assert tree.calls("stop").paths == ["a.ts"]
    with pytest.raises(CouldNotLook, match=r"a\.sh"):
        tree.symbols("go")
