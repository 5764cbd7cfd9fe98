"""The words that go from a span to its parts, or outward."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from digsite.errors import CouldNotLook, InputError


@pytest.fixture(scope="module")
def ts(tree_of):
    return lambda text: tree_of({"a.ts": text})


@pytest.mark.parametrize(
    ("code", "members"),
    [
        (
            "class A { a = 1; constructor(public b) { let c } d() {} }",
            ["a", "constructor", "b", "d"],
        ),
        ("interface A { a?: { inner: 1 }; 'b/c'(x: { y: 1 }): void }", ["a", "b/c"]),
        ("type A = { a: 1 } & { b: 2 }", ["a", "b"]),
        ("type A =\n  | 'a'\n  | \"b\"\n  | C", ["a", "b", "C"]),
        ("enum A { a, b = 2 }", ["a", "b"]),
        ("const A = { a, 'b': 1, c() {}, ...d } as const", ["a", "b", "c", "...d"]),
        ("export const A = ['a', b]", ["a", "b"]),
        ("class A {}", []),
    ],
)
def test_members(ts, code, members):
    assert ts(code).symbol("A").members().names == members


def test_members_of_files_imports_and_other_members(ts):
    tree = ts(
        """import { a as x, b } from 'm'
           type U = { kind: 'one'; o: { deep: 1 } } | { kind: 'two' }
           describe(() => { const local = 1 })"""
    )
    assert tree.file("a.ts").members().names == ["U"]
    assert tree.imports("m").members().names == ["a", "b"]
    assert tree.symbol("U").members().members("kind").parsed == ["one", "two"]
    assert tree.symbol("U").members().member("o").members().names == ["deep"]
    with pytest.raises(CouldNotLook, match="Did you mean kind"):
        tree.symbol("U").members().member("kinds")


@pytest.mark.parametrize(
    ("code", "parameters"),
    [
        ("function f(a: A, b = 1, c?, ...d) {}", ["a", "b", "c", "d"]),
        ("export const f = async a => a", ["a"]),
        ("class A { @d() f(/* x */ a,\n b,) {} }", ["a", "b"]),
        ("function f(a): void\nfunction f(a, b) {}", ["a", "b"]),
        ("interface A { f: (a: B) => void }", ["a"]),
    ],
)
def test_parameters(ts, code, parameters):
    assert ts(code).symbol("f").parameters().names == parameters


def test_arguments_by_place(ts):
    tree = ts("f('a', b.c, { d: 1 }); f(\"e\")")
    assert tree.calls("f").arguments(0).names == ["a", "e"]
    assert tree.calls("f").arguments(-1).names == ["{ d: 1 }", "e"]
    assert tree.grep(r"\bf\b").arguments(1).names == ["b.c"]


def test_calls_are_told_apart_by_what_they_are_given(ts):
    calls = ts("on('a', stop)\non(\"b\", 1_000, { once: true, signal })\non()").calls("on")
    for first, options, lines in [
        (["a"], {}, [1]),
        ([..., "stop"], {}, [1]),
        ([...], {}, [1, 2]),
        (["b", 1000], {"once": True, "signal": ...}, [2]),
        ([], {"once": False}, []),
    ]:
        assert [call.start for call in calls.given(*first, **options)] == lines


@pytest.mark.parametrize("word", ["members", "parameters", "arguments"])
def test_what_has_no_such_parts_is_not_an_empty_answer(ts, word):
    with pytest.raises(CouldNotLook, match=r"a\.ts:1 is not a"):
        getattr(ts("const a = 1").symbol("a"), word)()


@pytest.mark.parametrize(
    ("code", "value"),
    [
        ("16 * 1024 * 1024", 2**24),
        ("-(1 << 4)", -16),
        ("100_000", 100_000),
        ("'a' + \"\\u00e9\\ud83d\\ude00\"", "aé😀"),
        ("{ a: [1, null], 'b': true } as const", {"a": [1, None], "b": True}),
        ("{}", {}),
    ],
)
def test_parsed(ts, code, value):
    assert ts(f"export const A = {code}").symbol("A").parsed == value


@pytest.mark.parametrize("code", ["f()", "B * 2", "{ b }", "{ [b]: 1 }", "`${b}`", "9 ** 9 ** 9"])
def test_what_is_not_constant_has_no_value(ts, code):
    with pytest.raises(CouldNotLook, match="literals alone"):
        _ = ts(f"const A = {code}").symbol("A").parsed


def test_assigned_returns_throws_and_doc(ts):
    tree = ts(
        """// Unrelated.

           /**
            * Runs it,
            * once.
            */
           export function f(a = 'x') {
             this.n = a ?? 1
             if (a) throw new Error("no")
             each(() => { return 0 })
             return a
           }
           const g = () => 2"""
    )
    f = tree.symbol("f")
    assert f.parameters("a").assigned().names == ["x"]
    assert f.writes("n").assigned().names == ["a ?? 1"]
    assert (f.returns().names, f.throws().names) == (["a"], ["new Error('no')"])
    assert tree.symbol("g").returns().names == ["2"]
    assert (f.doc().names, tree.symbol("g").doc().names) == (["Runs it, once."], [])
    assert tree.comments().names == ["Unrelated.", "Runs it, once."]


NESTED = """\
class A {
  async run() {
    for (const x of xs) {
      try {
        if (ready) { const y = wrap({ key: risky() }) } else otherwise()
        later(() => deferred())
      } catch (error) {
        report()
      } finally {
        close()
      }
    }
  }
}
"""


@pytest.mark.parametrize(
    ("call", "kind", "found"),
    [
        ("risky", "symbol", ("A.run", 2)),
        ("risky", "class", ("A", 1)),
        ("risky", "function", ("A.run", 2)),
        ("deferred", "function", ("", 6)),
        ("risky", "condition", ("ready", 5)),
        ("otherwise", "condition", ("!ready", 5)),
        ("risky", "if", ("ready", 5)),
        ("risky", "loop", ("loop", 3)),
        ("risky", "call", ("wrap", 5)),
        ("risky", "object", ("{ key: risky() }", 5)),
        ("risky", "statement", ("const y = wrap({ key: risky() })", 5)),
        ("risky", "try", ("try", 4)),
        ("risky", "handler", ("catch", 7)),
        ("report", "catch", ("catch", 7)),
        ("close", "finally", ("finally", 9)),
        ("risky", "catch", None),
        ("report", "try", None),
        ("deferred", "handler", None),
        ("report", "condition", None),
    ],
)
def test_enclosing(ts, call, kind, found):
    around = ts(NESTED).calls(call).enclosing(kind)
    assert [(span.name, span.start) for span in around] == ([found] if found else [])


def test_enclosing_starts_from_a_match_of_grep_and_never_gives_the_span_itself(ts):
    tree = ts(NESTED)
    assert tree.grep("otherwise").enclosing("condition").names == ["!ready"]
    assert tree.symbol("run").enclosing().names == ["A"]
    assert not tree.symbol("run").enclosing("function")
    with pytest.raises(InputError, match="condition"):
        tree.symbol("run").enclosing("block")


@pytest.mark.parametrize(
    "code",
    [
        "if (ready && mode !== 0) run()",
        "if (ready) { if (!(mode === 0)) { run() } }",
        "if (!ready || mode === 0) return\nrun()",
        "if (!ready) { log(); throw error }\nif (mode === 0) skip(); else run()",
        "if (other) log()\nready && (mode === 0 ? skip() : run())",
    ],
)
def test_guards_are_the_same_however_the_tests_are_arranged(ts, code):
    assert ts(f"function f() {{ {code} }}").calls("run").guards().names == ["ready", "mode !== 0"]


@pytest.mark.parametrize(
    ("code", "awaited"),
    [
        ("await f()", True),
        ("x = await (f() as P)", True),
        ("await f<T>(x)", True),
        ("await f().catch(log)", True),
        ("a && await f<T>().catch(log)", True),
        ("f()", False),
        ("void f()", False),
        ("await g(f())", False),
        ("await f().other()", False),
        ("await f<T>().other()", False),
        ("await g(() => f())", False),
        ("f(await g())", False),
        ("(await f)()", False),
    ],
)
def test_awaited(ts, code, awaited):
    assert bool(ts(code).calls("f").one().awaited()) == awaited


TOKENS = "f ( { a : 'b' , c : [ 1 , - 2 ] } , x => ! x . y ( ) && z ? 1 : new A < B > ( ) )".split()  # noqa: SIM905
GAPS = st.lists(st.sampled_from([" ", "  ", "\t", " /* c */ "]), min_size=50, max_size=50)


@given(GAPS, st.sampled_from("'\""), st.booleans())
def test_a_name_survives_reformatting(ts, gaps, quote, trailing):
    tokens = [f",\n{t}" if trailing and t in "]}" else t.replace("'", quote) for t in TOKENS]
    code = "".join(token + gap for token, gap in zip(tokens, gaps, strict=False))
    name = "f({ a: 'b', c: [1, -2] }, x => !x.y() && z ? 1 : new A<B>())"
    assert ts(f"const v = {code}").symbol("v").assigned().names == [name]


def test_cases_that_fall_through_are_one_guard(ts):
    tree = ts("switch (k) { case 'a': case 'b': f(); break; case 'c': g() }")
    assert tree.calls().guards().names == ["case 'a', 'b'", "case 'c'"]


def test_bases_and_decorators(ts):
    tree = ts("@a export class A extends B<T> implements c.D<T>, E { @Remote('x') m() {} }")
    assert tree.symbol("A").bases().names == ["B", "c.D", "E"]
    assert tree.symbol("A").decorators().names == ["a"]
    assert tree.symbol("m").decorators().given("x").names == ["Remote"]


def test_a_shorthand_entry_is_assigned_its_name(ts):
    assert ts("f({ a })").calls("f").argument(0).member("a").assigned().names == ["a"]
    with pytest.raises(InputError, match="in quotes"):
        ts("const A = []").symbol("A").member(float)
