"""The words that search code, on TypeScript and JavaScript."""

import pytest

from digsite.errors import CouldNotLook, InputError


@pytest.fixture
def ts(tree_of):
    return lambda text, path="a.ts": tree_of({path: text})


@pytest.mark.parametrize(
    ("code", "at_run_time", "at_all"),
    [
        ("import { spawn } from 'child_process'", 1, 1),
        ('import {\n  spawn as run,\n} from "node:child_process";', 1, 1),
        ("import * as cp from 'child_process'", 1, 1),
        ("import 'child_process'", 1, 1),
        ("import {} from 'child_process'", 1, 1),
        ("import type from 'child_process'", 1, 1),
        ("import cp = require('child_process')", 1, 1),
        ("import { type A, spawn } from 'child_process'", 1, 1),
        ("import cp, { type A } from 'child_process'", 1, 1),
        ("export { spawn } from 'child_process'", 1, 1),
        ("export * as cp from 'child_process'", 1, 1),
        ("const cp = require(/* why */ 'child_process')", 1, 1),
        ("const { spawn } = await import(`node:child_process`)", 1, 1),
        ("import('child_process').then(use)", 1, 1),
        ("createRequire(import.meta.url)('child_process')", 1, 1),
        ("import type { A } from 'child_process'", 0, 1),
        ("import type A from 'child_process'", 0, 1),
        ("import { type A, type B } from 'child_process'", 0, 1),
        ("export type { A } from 'child_process'", 0, 1),
        ("export type * from 'child_process'", 0, 1),
        ("let a: import('child_process').Child<B>[]", 0, 1),
        ("await original<typeof import('child_process')>()", 0, 1),
        ("// import 'child_process'\nconst a = \"require('child_process')\"", 0, 0),
        ("import 'child_process/more'; import 'my_child_process'; mock('child_process')", 0, 0),
    ],
)
def test_imports(ts, code, at_run_time, at_all):
    tree = ts(code)
    assert tree.imports("child_process").names == ["child_process"] * at_run_time
    assert len(tree.imports("node:child_process", types=True)) == at_all


@pytest.mark.parametrize(
    ("head", "found"),
    [
        ("import 'm'", 1),
        ("function f() {\n require('m')\n}", 1),
        ("/* a/\nimport 'm'\n*/", 0),
        ("`\nimport 'm'\n`", 0),
    ],
)
def test_the_first_lines_of_a_long_file_are_not_read_out_of_context(ts, head, found):
    assert len(ts(head + "\nmore()" * 50).imports("m")) == found


def test_a_file_is_imported_under_any_relative_spelling(tree_of):
    tree = tree_of(
        {
            "src/util/index.ts": "",
            "src/util/text.ts": "import '.'",
            "src/a.ts": "import './util'; import './util/text.js'",
            "src/deep/b.ts": "import '../util/index.ts'; import './util'; import 'util'",
        }
    )
    assert tree.imports("src/util/index.ts").names == ["./util", "../util/index.ts", "."]
    assert tree.imports("src/util/text.ts").paths == ["src/a.ts"]
    assert tree.imports("./util").paths == ["src/a.ts", "src/deep/b.ts"]
    assert tree.imports("*text*").names == ["./util/text.js"]


@pytest.mark.parametrize(
    "code",
    [
        "ctx.commands.register(a)",
        "ctx\n  .commands\n  .register(a)",
        "ctx. // why\n commands /* and */ .register(\n a,\n)",
        "ctx?.commands!.register?.(a)",
        "ctx.commands.register<A<B>>(a)",
        "x = y && await ctx.commands.register<A>(a)",
        "!ctx.commands.register<A>(a)",
        "(ctx as any).commands['register'](a)",
        "(<any>ctx).commands.register(a)",
        "`${ctx.commands.register(a)}`",
        "'é😀\0'; ctx.commands.register(a)",
        "\ufeff//\r\nctx.commands.register(a)\r\n",
    ],
)
def test_a_call_is_found_however_it_is_written(ts, code):
    call = ts(code).calls("ctx.commands.register").one()
    assert call.name == "ctx.commands.register"
    assert call.text.lstrip("(<any>").startswith("ctx")
    assert call.arguments().names == ["a"]


@pytest.mark.parametrize(
    ("name", "found"),
    [
        ("spawn", ["spawn"]),
        ("cp.spawn", ["cp.spawn"]),
        ("*.spawn", ["cp.spawn", "this.cp.spawn", "make().spawn"]),
        ("*.cp.spawn", ["this.cp.spawn"]),
        ("make().spawn", ["make().spawn"]),
        ("spawn*", ["spawn", "spawnSync"]),
        ("cp.*", ["cp.spawn"]),
        ("Pool", ["Pool"]),
        ("$", ["$"]),
    ],
)
def test_a_call_is_asked_for_by_its_whole_callee(ts, name, found):
    code = """spawn(); cp.spawn(); this.cp.spawn(); make(1).spawn(); spawnSync(); respawn()
              new Pool; $(spawn); /* spawn() */ 'spawn()'"""
    assert ts(code).calls(name).names == found


def test_resolve_follows_a_file_s_imports(ts):
    tree = ts(
        """import { spawn as run } from 'node:child_process'
           import * as cp from 'child_process'
           const { spawn: start } = require('child_process')
           run(); cp.spawn(); start(); other.spawn()"""
    )
    assert tree.calls("child_process.spawn", resolve=True).names == ["run", "cp.spawn", "start"]
    assert not tree.calls("child_process.spawn")


@pytest.mark.parametrize("name", ["", "f(x)", ".spawn", "a b", "spawn()", None])
def test_what_is_no_dotted_name_is_refused(ts, name):
    with pytest.raises(InputError, match="name"):
        ts("f(x)").calls(name)


DEFINITIONS = """\
/** Not part of it. */
@sealed
export abstract class Fiber<out T> {
  #state = 0
  onExit = () => {}
  constructor(private readonly ctx: Context, plain: number) {}
  get size() { return 1 }
  set size(value) {}
  run(a: string): void
  // another
  run(a: number): void
  run(a: any) {
    const inner = 1
  }
  @Remote()
  async _unload() {}
  accessor(name: string) {}
}
export const limit = 5, other = 6
export const run = async () => {}
export interface Config { 'a/b'(): void; abstract: boolean }
export const Config = make()
export type Kind = 'a' | 'b'
enum Colour { Red, Green = 2 }
namespace Outer { export function inside() {} }
const { left, right: renamed } = pair
const api = { open() {}, close: () => {} }
Legacy.prototype.old = function () {}
export default () => {}
"""


@pytest.mark.parametrize(
    ("name", "qualified", "start", "end"),
    [
        ("Fiber", "Fiber", 2, 18),
        ("#state", "Fiber.#state", 4, 4),
        ("onExit", "Fiber.onExit", 5, 5),
        ("Fiber.ctx", "Fiber.ctx", 6, 6),
        ("size", "Fiber.size", 7, 8),
        ("Fiber.run", "Fiber.run", 9, 14),
        ("inner", "Fiber.run.inner", 13, 13),
        ("_unload", "Fiber._unload", 15, 16),
        ("accessor", "Fiber.accessor", 17, 17),
        ("other", "other", 19, 19),
        ("run", "run", 20, 20),
        ("a/b", "Config.a/b", 21, 21),
        ("abstract", "Config.abstract", 21, 21),
        ("Kind", "Kind", 23, 23),
        ("Colour.Red", "Colour.Red", 24, 24),
        ("inside", "Outer.inside", 25, 25),
        ("renamed", "renamed", 26, 26),
        ("api.close", "api.close", 27, 27),
        ("Legacy.old", "Legacy.old", 28, 28),
        ("default", "default", 29, 29),
    ],
)
def test_symbol(ts, name, qualified, start, end):
    span = ts(DEFINITIONS).symbol(name)
    assert (span.name, span.start, span.end) == (qualified, start, end)


def test_a_failed_lookup_says_what_to_ask(ts):
    tree = ts(DEFINITIONS)
    with pytest.raises(CouldNotLook, match=r"Did you mean Fiber\._unload\?"):
        tree.symbol("Fiber.unload")
    with pytest.raises(CouldNotLook, match=r"ambiguous.*a\.ts:21.*a\.ts:22.*kind="):
        tree.symbol("Config")
    with pytest.raises(InputError, match="interface"):
        tree.symbol("Config", kind="record")
    assert tree.symbol("Config", kind="interface").start == 21
    assert not tree.symbols("gone")


def test_symbols_outline_a_scope(ts):
    tree = ts(DEFINITIONS)
    methods = ["onExit", "constructor", "size", "run", "_unload", "accessor"]
    assert tree.symbols("Fiber.*", kind="method").names == [f"Fiber.{m}" for m in methods]
    assert "Fiber.run.inner" not in tree.symbols().names
    assert tree.symbol("Fiber").symbol("run").name == "Fiber.run"


@pytest.mark.parametrize("path", ["a.js", "a.mjs", "a.jsx", "a.tsx"])
def test_javascript_and_jsx(ts, path):
    tree = ts("class A { x = 1; m() { return <p>go() {go(this.x)}</p> } }", path)
    assert tree.symbols().names == ["A", "A.x", "A.m"]
    assert tree.calls("go").one().text == "go(this.x)"
    assert len(tree.grep("go", only="strings").one().marks) == 1
    assert tree.writes("x").one().text == "x = 1"


def test_references_leave_out_definitions_comments_and_strings(ts):
    tree = ts(
        """class A { hooks = []; m() { this.hooks; other['hooks']; return { hooks } } }
           // hooks
           use('hooks', my_hooks, hooks.length)"""
    )
    assert tree.references("hooks").names == ["this.hooks", "other.hooks", "hooks", "hooks"]
    assert tree.references("this.hooks").names == ["this.hooks"]


@pytest.mark.parametrize(
    ("code", "shallow", "deep"),
    [
        ("this.x = 1", 1, 1),
        ("this.x ??= 1", 1, 1),
        ("this.x!++", 1, 1),
        ("delete this.x", 1, 1),
        ("[a, this.x] = b", 1, 1),
        ("({ k: this.x = 1 } = b)", 1, 1),
        ("for (this.x of b) {}", 1, 1),
        ("let x = 1", 1, 1),
        ("this.x[k] = 1", 0, 1),
        ("this.x.y = 1", 0, 1),
        ("this.x?.clear()", 0, 1),
        ("let x; y = this.x; !this.x; this.x === 1; this.x.has(1); a[x] = 1; ({ x: 1 })", 0, 0),
    ],
)
def test_writes(ts, code, shallow, deep):
    tree = ts(code)
    assert (len(tree.writes("x")), len(tree.writes("x", deep=True))) == (shallow, deep)


def test_literals_are_named_by_their_values(ts):
    tree = ts(
        """type A = "a" | 'b\\n' | -1\nconst B = [100_000, 0x10, 1e3, 2n, true, `c`, `${d}`]"""
    )
    assert tree.symbol("A").literals().names == ["a", "b\n", "-1"]
    assert tree.symbol("B").literals().names == ["100000", "16", "1000", "2", "true", "c", "${d}"]
    assert [span.text for span in tree.literals(100000, "a", 1)] == ['"a"', "100_000"]


@pytest.mark.parametrize(
    ("only", "lines"), [("code", [1, 5]), ("comments", [2, 6]), ("strings", [3, 4, 7])]
)
def test_grep_only(ts, only, lines):
    tree = ts("go()\n// go\n'go'\n`go ${\ngo\n/* go */}`\nx = /go/")
    assert [span.start for span in tree.grep("go", only=only)] == lines


def test_a_match_in_code_may_run_into_or_out_of_a_string(ts):
    tree = ts("on('exit', stop)\n// on('exit', stop)\n\"on('exit', stop)\"")
    for pattern in (r"on\('exit'", "'exit', stop", r"^\s*on"):
        assert [span.start for span in tree.grep(pattern, only="code")] == [1]


@pytest.mark.parametrize(
    ("pattern", "code"),
    [
        ("on('exit', $F)", 'on(\n  "exit", // why\n  stop,\n);'),
        ('f("a", "b",)', "f('a', \"b\")"),
        ("if (!a) return", "if (!a) {\n  // why\n  return;\n}"),
        ("if (!a) { return 1; }", "if (!a) return 1"),
        ("map(x => $B)", "map((x) => x + 1)"),
        ("map((x) => $B)", "map(x => x + 1)"),
        ("return a && b", "return (\n  a &&\n  b\n)"),
        ("record: false", "register({ name, record: false })"),
        ("{ $$$, record: false, $$$ }", "register({ name, record: false, more })"),
        ("record?: boolean", "interface A { record?: boolean }"),
        ("catch ($E) { $$$ }", "try { a } catch (error) { b }"),
        ("case 'a': $$$", 'switch (x) { case "a": go() }'),
        ("async stop($$$) { $$$ }", "class A { async stop(a) { b } }"),
        ("@Remote($$$)", "class A { @Remote('x') m() {} }"),
        ("import { $$$ } from $M", "import { a, b } from 'm'"),
        ("switch ($A) { $$$ }", "switch (x) { case 1: }"),
        ("const $A = $B", "const a = 1;"),
        ("$A.accessor", "x.accessor"),
        ("$el.on($A)", "$el.on(1)"),
        ("if (a) { b(); c(); }", "if (a) {\n  b()\n  c()\n}"),
        ("break", "for (;;) { break; }"),
    ],
)
def test_match_survives_formatting(ts, pattern, code):
    assert len(ts(code).match(pattern)) == 1


@pytest.mark.parametrize(
    ("pattern", "code"),
    [
        ("a === b", "a !== b"),
        ("f('a')", "f('b'); 'a'"),
        ("f(a)", "function f(a) {}; // f(a)"),
        ("record: false", "x = { record: true }; false"),
        ("if (a) return", "if (a) { b(); return }"),
    ],
)
def test_match_is_exact_in_meaning(ts, pattern, code):
    assert not ts(code).match(pattern)


def test_captures(ts):
    found = ts("on('a', x,\n y)\non(\"b\", z)").match("on($EVENT, $$$REST)")
    assert found.captured("EVENT").names == ["a", "b"]
    assert found.captured("$$$REST").names == ["x, y", "z"]
    assert found[1].captures["EVENT"].text == '"b"'
    with pytest.raises(InputError, match="EVENT, REST"):
        found.captured("NAME")


@pytest.mark.parametrize(
    "pattern", ["foo(((", "absent(((", "a; b", "", "$$$", "foo(a", "if (", ")"]
)
def test_an_invalid_pattern_is_refused(tree_of, pattern):
    tree = tree_of({"a.ts": "foo(a); b", "a.yml": "foo: a", "a.sh": "foo a"})
    with pytest.raises(InputError, match="pattern"):
        tree.match(pattern)


def test_the_importers_of_a_real_tree(dsh):
    shipped = dsh.select("packages/*/*/src/**", "apps/*/src/**", "native/**/src/**")
    assert len(shipped.imports("child_process").paths) == 9
    assert len(shipped.imports("child_process").packages()) == 8
    assert dsh.symbol("Fiber._unload").citation == "vendor/cordis/src/fiber.ts:675-696"
