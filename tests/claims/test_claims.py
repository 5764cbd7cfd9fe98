"""Checks, verdicts, controls and conclusions."""

import json

import pytest

import digsite
from digsite import absent, equals, every, ordered, present
from digsite.errors import InputError

SOURCE = """\
function save(x) {
  validate(x)
  if (x.dirty) { write(x) }
  // flush(x) is private business
}
"""


@pytest.fixture
def dig(site_of, upstream):
    upstream.commit({"a.ts": "function save(x) { flush(x) }"})
    upstream.git("tag", "old")
    site_of({"a.ts": SOURCE, "b.md": "save"})
    return digsite.dig("Q1", "up")


def judge(dig, function, **options):
    return dig.claim("Something is so", **options)(function)


def never_flushes(tree):
    return absent(tree.symbol("save").calls("flush"))


@pytest.mark.parametrize(
    ("function", "verdict", "lines"),
    [
        (lambda t: present(t.grep("validate")), "holds", [2]),
        (lambda t: absent(t.grep("validate")), "refuted", [2]),
        (never_flushes, "holds", [1]),
        (lambda t: equals(["b", "a", "a"], {"a", "b"}, evidence=t.grep("write")), "holds", [3]),
        (lambda t: equals(("b", "a"), ["a", "b"]), "refuted", []),
        (
            lambda t: ordered(t.grep("validate"), t.grep("dirty"), t.grep("write")),
            "holds",
            [2, 3, 3],
        ),
        (lambda t: ordered(t.grep("write"), t.grep("validate|flush")), "refuted", [3, 2, 4]),
        (lambda t: every(t.grep(r"\w\(x\)"), t.grep("save|validate")), "refuted", [3, 4]),
        (lambda t: every(t.grep("validate"), lambda span: present(span.grep("x"))), "holds", [2]),
        (lambda t: present(t.grep("write")) & absent(t.grep("validate")), "refuted", [2]),
        (lambda t: absent(t.symbol("gone").grep("x")), "unknown", []),
        (lambda t: absent(t.select("typo/**").grep("x")), "unknown", []),
        (lambda t: every(t.grep("typo"), bool), "unknown", []),
        (lambda t: ordered(t.grep("typo"), t.grep("write")), "unknown", []),
        (lambda t: ordered(t.grep("^save"), t.grep("write")), "unknown", []),
    ],
)
def test_verdicts(dig, function, verdict, lines):
    claim = judge(dig, function)
    assert (claim.verdict, [span.start for span in claim.check.evidence]) == (verdict, lines)


@pytest.mark.parametrize(
    ("function", "error"),
    [
        (lambda t: present(t.grep("(")), InputError),
        (lambda t: True, InputError),
        (lambda t: present(t), InputError),
        (lambda t: equals(t.grep("x"), 3), InputError),
        (lambda t: present(t.grep("x")) and absent(t.grep("x")), InputError),
        (lambda t: {}["key"], KeyError),
    ],
)
def test_a_fault_in_a_claim_is_an_error(dig, function, error):
    with pytest.raises(error):
        judge(dig, function)


@pytest.mark.parametrize(
    "function",
    [
        lambda t: present(t.symbol("save").grep("dirty", only="code")),
        lambda t: absent(t.calls("write")),
        lambda t: present(t.files("*.md")),
        lambda t: equals(len(found := t.grep("save")), 2, evidence=found),
    ],
)
def test_removing_the_evidence_is_the_default_control(dig, function):
    claim = judge(dig, function)
    assert (claim.control.kind, claim.control.flipped, claim.uncontrolled) == (
        "default",
        True,
        False,
    )


@pytest.mark.parametrize(
    ("control", "verdict"),
    [
        (lambda t: t.grep("validate").appended("flush(x)"), "holds"),
        ("old", "holds"),
        ("up@old", "holds"),
        (lambda t: t.grep("validate").appended("// flush(x)"), "unknown"),
        (lambda t: t.without("a.ts"), "unknown"),
        (lambda t: 1 / 0, "unknown"),
        (lambda t: "no tree", "unknown"),
        ("no-such-tag", "unknown"),
    ],
)
def test_a_named_control_must_flip_the_verdict(dig, control, verdict):
    claim = judge(dig, never_flushes, control=control)
    assert (claim.verdict, claim.control.flipped) == (verdict, verdict == "holds")


def test_a_control_can_be_keywords(dig):
    claim = judge(dig, lambda t, name="flush": absent(t.calls(name)), control={"name": "write"})
    assert (claim.verdict, claim.control.text) == ("holds", "with name='write'")


@pytest.mark.parametrize(
    "function", [never_flushes, lambda t: equals(1, 1, evidence=t.symbol("save"))]
)
def test_a_claim_that_nothing_flips_is_uncontrolled(dig, function, capsys):
    assert judge(dig, function).uncontrolled
    assert "Uncontrolled" in capsys.readouterr().out


def test_a_claim_about_several_trees(dig):
    def same(old, new, site):
        return equals(old.oid("a.ts") == new.oid("a.ts"), "a.ts" in site)

    def control(old, new, site):
        return site.with_file("a.ts", "")

    assert judge(dig, same, pins=["up@old", "up", "."], control=control).verdict == "holds"


def test_at_moves_every_read_of_the_pin_and_runs_no_control(dig, monkeypatch):
    monkeypatch.setenv("DIGSITE_AT", "up@old")
    claim = judge(digsite.dig("Q1", "up"), never_flushes, control=lambda tree: tree)
    assert (claim.verdict, claim.control) == ("refuted", None)
    assert digsite.tree("up").paths == ["a.ts"]


@pytest.mark.parametrize("other", ["flush", "validate"])
def test_a_record_quotes_no_source_that_was_expected(dig, other):
    claim = judge(dig, lambda tree: equals(tree.grep(other)[0].text, tree.grep("flush")[0].text))
    assert claim.check.expected.endswith("private business")
    assert "private business" not in json.dumps(claim.record())


@pytest.mark.parametrize(
    "check",
    [
        lambda t: present(t.calls("write").guards().named("x.dirty")),
        lambda t: equals((g := t.calls("write").guards()).names, ["x.dirty"], evidence=g),
    ],
)
def test_the_default_control_can_remove_an_expression(dig, check):
    assert judge(dig, check).control.flipped


def test_what_is_unknown_of_one_span_is_no_counterexample(dig):
    inner = judge(dig, lambda tree: present(tree.symbol("gone")))
    outer = judge(dig, lambda tree: every(tree.grep("save"), lambda _: inner.check))
    assert outer.verdict == "unknown"


def test_a_record_quotes_no_source(dig):
    def claim(tree):
        comment = tree.grep("flush")
        return equals([comment[0].text, "save", "my words"], ["my words"], evidence=comment)

    record = judge(dig, claim).record()
    assert "private" not in json.dumps(record)
    assert record["value"][1:] == ["save", "my words"]


def test_a_conclusion_rests_on_the_verdicts_it_names(dig):
    @dig.claim("It flushes")
    def flushes(tree):
        return present(tree.calls("flush"))

    dig.conclude("confirmed", "It does.")
    assert dig.conclusion.status == "reopened"
    dig.conclude("refuted", "It does not.", refuted=[flushes])
    assert (dig.conclusion.status, dig.conclusion.rests) == ("settled", {"flushes": "refuted"})

    @dig.claim("It flushes")
    def flushes(tree):
        return present(tree.symbol("gone"))

    dig.conclude("refuted", "It does not.", refuted=[flushes])
    assert (dig.conclusion.status, len(dig.claims)) == ("reopened", 1)


def test_a_conclusion_that_cannot_stand_is_refused(dig):
    with pytest.raises(InputError, match="there is none"):
        dig.conclude("confirmed", "Trust me.")
    judge(dig, never_flushes)
    with pytest.raises(InputError, match="Did you mean confirmed"):
        dig.conclude("confirmd", "So.")
    with pytest.raises(InputError, match="Did you mean never_flushes"):
        dig.conclude("refuted", "So.", refuted=["never_flush"])


NAMES = [f"handler_{number}" for number in range(9)]


@pytest.mark.parametrize(
    ("function", "reason"),
    [
        (lambda t: equals(["a"], "a"), "The value is ['a'], not 'a'."),
        (lambda t: equals(NAMES[1:], NAMES[:-1]), "also has 'handler_8', and lacks 'handler_0'."),
        (lambda t: equals(NAMES[::-1], NAMES), "The value is not as expected."),
        (lambda t: equals(t.grep("flush")[0].text, ""), "The value is '(text "),
        (lambda t: ordered(t.grep("function|write"), t.grep("validate")), "Line 3 (/function|"),
        (lambda t: ordered(t.grep("function|write"), t.grep("validate")), "before line 2 ("),
        (lambda t: every(t.calls(), t.symbol("save")), "pass spans.within(others)"),
        (lambda t: present(t.match("if ($A) {\n  flush(x)\n}")), "`if ($A) { flush(x) }`"),
    ],
)
def test_a_refutation_says_what_differs(dig, function, reason):
    claim = judge(dig, function)
    assert claim.verdict == "refuted"
    assert reason in claim.record()["reason"]


def test_a_span_inside_one_of_the_others_is_not_among_them(tree_of):
    calls = tree_of({"a.ts": "await f(g())"}).calls()
    check = every(calls, calls.awaited())
    assert [span.name for span in check.evidence] == ["g"]
    assert "within" not in check.reason


def test_a_control_that_flips_nothing_does_not_hide_what_was_found(dig):
    claim = judge(dig, lambda t: present(t.calls("flush")), control=lambda t: t.without("b.md"))
    assert claim.verdict == "unknown"
    assert claim.check.reason.startswith(
        "No match for calls of flush in the tree. So it is refuted"
    )


def test_a_value_without_evidence_is_told_to_give_some(dig, capsys):
    judge(dig, lambda t: equals(len(t.calls()), 2))
    assert "Add evidence= or control=." in capsys.readouterr().out


def test_a_claim_can_be_tried_on_another_source(dig, tree_of):
    other = tree_of({"b.py": "def save(x):\n    flush(x)\n"})
    assert judge(dig, never_flushes).on(other).verdict == "refuted"
