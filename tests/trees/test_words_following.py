"""The words that see through a variable or a helper."""

import pytest


@pytest.mark.parametrize(
    ("path", "code", "origin"),
    [
        ("a.ts", "const x: T = make() as T; use(x)", "make()"),
        ("a.ts", "const a = 'one', x = a; function f() { use(x) }", "one"),
        ("a.ts", "const x = 1; function f() { const x = 2; use(x) }", "2"),
        ("a.ts", "const x = 1; o.x = 2; use(x)", "1"),
        ("a.ts", "const x = 1; function f(y = x) { use(x) }", "1"),
        ("a.ts", "const x = 1; each(({ y: x }) => use(x))", "x"),
        ("a.ts", "use(a.b + 1)", "a.b + 1"),
        ("a.ts", "const x = 1; use(o.x)", "o.x"),
        ("a.ts", "function g() { const x = 1 } function f() { use(x) }", "x"),
        ("a.ts", "let x = 1; if (c) x += 1; use(x)", "x"),
        ("a.ts", "let x; x = 1; use(x)", "x"),
        ("a.ts", "const { x } = o; use(x)", "x"),
        ("a.ts", "const x = 1; function f(x) { use(x) }", "x"),
        ("a.ts", "const x = 1; each(x => use(x))", "x"),
        ("a.ts", "const x = 1; each(({ x }) => use(x))", "x"),
        ("a.ts", "const x = 1; try {} catch (x) { use(x) }", "x"),
        ("a.ts", "const x = 1; for (const x of all) use(x)", "x"),
        ("a.ts", "const x = y, y = x; use(x)", "x"),
        ("a.py", "def f():\n    x = make()\n    use(x)", "make()"),
        ("a.py", "x = 1\ndef f(c):\n    if c:\n        x = 2\n    use(x)", "x"),
        ("a.py", "x = 1\nwith o() as x:\n    use(x)", "x"),
        ("a.py", "x, y = pair()\nuse(x)", "x"),
        ("a.go", "package p\nfunc f() { x := build(); use(x) }", "build()"),
        ("a.go", "package p\nfunc f() { x, err := build(); use(x) }", "x"),
        ("a.rs", "fn f() { let x = make(); used(x); }", "make()"),
        ("a.rs", "fn f() { let x = 1; if let Some(x) = o { used(x); } }", "x"),
    ],
)
def test_origins(tree_of, path, code, origin):
    assert tree_of({path: code}).calls("use", "used").arguments(0).origins().names == [origin]


@pytest.mark.parametrize(
    ("code", "fact"),
    [
        ("const ok = a.b; if (ok) run()", "a.b"),
        ("const ok = a.b; if (!ok) run()", "!a.b"),
        ("const no = !a.b; if (no) return; run()", "a.b"),
        ("const no = a === 1; if (no) return; run()", "a !== 1"),
        ("if (unknown) return; run()", "!unknown"),
    ],
)
def test_a_guard_keeps_its_sense(tree_of, code, fact):
    tree = tree_of({"a.ts": f"function f() {{ {code} }}"})
    assert tree.calls("run").guards().origins().names == [fact]


@pytest.mark.parametrize(
    ("path", "code"),
    [
        (
            "a.ts",
            """class A { start() { this.step(); other.idle() } step() { help() } idle() {} }
               class B { step() {} }
               const help = () => { help(); imported() }""",
        ),
        (
            "a.py",
            "class A:\n  def start(self): self.step(); other.idle()\n  def step(self): help()\n"
            "  def idle(self): pass\ndef help(): help()",
        ),
        (
            "a.go",
            "package p\nfunc (a *A) start() { a.step(); b.idle() }\nfunc (a *A) step() { help() }\n"
            "func (a *A) idle() {}\nfunc help() { help() }",
        ),
        (
            "a.rs",
            "impl A { fn start(&self) { self.step(); b.idle(); } fn step(&self) { help(); }\n"
            "fn idle(&self) {} }\nfn help() { help(); }",
        ),
    ],
)
def test_reach(tree_of, path, code):
    assert tree_of({path: code}).symbol("A.start").reach().names == ["A.start", "A.step", "help"]
