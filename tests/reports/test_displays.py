"""How objects show themselves in a notebook."""

import json
import re
from html import unescape
from importlib import import_module

import pytest
from hypothesis import given
from hypothesis import strategies as st
from IPython.core.formatters import DisplayFormatter

import digsite
from digsite.claims.checks import Check
from digsite.reports import formatters, html, markdown, marks, parts
from digsite.reports.views import DRAWN_BY, view_of
from support import notebook

QUEUE = "export function close(queue) {\n  log('closing')\n  return queue.drain()\n}\n"


@pytest.fixture
def shown(monkeypatch):
    """Gives the words of an object's HTML, as IPython's own formatter makes it."""
    shell = type("Shell", (), {"display_formatter": DisplayFormatter()})
    monkeypatch.setattr("IPython.core.getipython.get_ipython", lambda: shell)
    formatters.register()
    formatters.register()

    def show(thing):
        data, _ = shell.display_formatter.format(thing)
        assert data["text/plain"] == repr(thing)
        assert markdown.render([json.loads(json.dumps(data[parts.MIME]))]).strip()
        markup = re.sub(r"<style>.*</style>", "", data["text/html"])
        markup = re.sub(r"<mark>(.*?)</mark>", r"[\1]", markup).replace("][", "")
        markup = re.sub(r"</(td|th|dt|dd|div|summary)>|<br>", " ", markup)
        return " ".join(unescape(re.sub(r"<[^>]*>", "", markup)).split())

    return show


@pytest.fixture
def tree(upstream):
    upstream.commit({"src/queue.ts": QUEUE.replace("drain", "drop"), "README.md": "Hi\n"}, "Start")
    upstream.commit({"src/queue.ts": QUEUE, "logo.png": b"\0" * 99, "empty.ts": ""}, "Drain it")
    return digsite.tree(upstream.path, "HEAD")


@pytest.mark.parametrize(
    ("make", "said"),
    [
        (lambda t: t, ["4 files", "TypeScript 2", "Markdown 1", "src/ 1"]),
        (lambda t: t.grep("drain"), ["1 match", "src/queue.ts:3", "3 return queue.[drain]()"]),
        (lambda t: t.grep("drain").context(1), ["2 log('closing') 3 return queue.[drain]() 4 }"]),
        (lambda t: t.grep("nothing"), ["No match"]),
        (lambda t: t.calls("queue.drain"), ["return [queue.drain()]"]),
        (lambda t: t.symbol("close"), ["1 export function", "Citation src/queue.ts:1-4"]),
        (lambda t: t.files(), ["README.md", "logo.png"]),
        (lambda t: t.file("logo.png"), ["logo.png binary"]),
        (lambda t: t.file("empty.ts"), ["empty.ts empty"]),
        (lambda t: t.at("HEAD~").diff(t), ["3 − return queue.drop() 3 + return queue.drain()"]),
        (lambda t: t.diff(t), ["no change"]),
        (lambda t: t.compare(t.at("HEAD~")), ["1 equal README.md", "1 differing src/queue.ts"]),
        (lambda t: t.symbol("close").blame(), ["Drain it 3 return queue.drain()"]),
        (lambda t: digsite.equals(2, 3), ["✗ refuted", "Value 2 Expected 3"]),
        (lambda t: digsite.equals(True, False), ["Value true Expected false"]),
        (lambda t: digsite.equals(["a", "b"], {"b", "c"}), ['Unexpected ["a"] Missing ["c"]']),
        (lambda t: digsite.equals(["b", "a"], ["a", "b"]), ['Value ["b", "a"] Expected']),
        (lambda t: t.diff(t.with_file("README.md", "Hi")), ["1 −Hi 1 +Hi (no newline)"]),
        (lambda t: digsite.equals(1, 1, evidence={"an": "exhibit"}), ["{'an': 'exhibit'}"]),
    ],
)
def test_an_object_shows_itself(shown, tree, make, said):
    text = shown(make(tree))
    assert [each for each in said if each not in text] == [], text


def test_claims_show_their_controls_timelines_and_conclusion(shown, tree, monkeypatch):
    monkeypatch.setattr("digsite.claims.records.show", lambda *_: None)
    dig = digsite.dig("Q1", tree)

    @dig.claim("Nothing is dropped", control=lambda t: t.grep("drain").replaced("drain", "drop"))
    def kept(tree):
        return digsite.absent(tree.symbol("close").grep("drop"))

    @dig.claim("Nothing is flushed")
    def unflushed(tree):
        return digsite.absent(tree.grep("flush"))

    @dig.claim("Opening logs")
    def opening(tree):
        return digsite.present(tree.symbol("open").grep("log"))

    assert "✓ holds Nothing is dropped" in shown(kept)
    assert "With src/queue.ts edited, the claim is refuted." in shown(kept)
    assert "3 + return queue.drop()" in shown(kept)
    assert "! uncontrolled" in shown(unflushed)
    assert "? unknown" in shown(opening)
    assert "uncontrolled" not in shown(opening) + shown(kept.at("HEAD~"))
    assert re.search(
        "1 change in 2 .*✗ refuted Start.*✓ holds Drain it", shown(kept.trace("HEAD~"))
    )
    dig.conclude("confirmed", "It drains.")
    assert "Reopened. opening is unknown" in shown(dig.conclusion)


def test_the_backlog_an_audit_and_a_drift(shown, specimen, monkeypatch):
    monkeypatch.chdir(specimen)
    backlog = digsite.status()
    assert "Earlier answer: It drains. ↻ out of date was confirmed" in shown(backlog)
    assert "✗ FAIL Review gate" in shown(backlog.gate)
    assert "Out of date." in shown(backlog["Q4"])
    assert "course/one.md:1 ✗ broken src/queue.js:90" in shown(digsite.audit("course"))
    assert "✓ same 1" in shown(digsite.drift("course", to="HEAD"))


@pytest.mark.parametrize(
    ("make", "said"),
    [
        (lambda t: t.grep("x"), "99,940 more matches not shown"),
        (lambda t: t.file("big.ts"), "99,800 more lines not shown"),
        (lambda t: digsite.present(t.grep("x")), "99,910 more places not shown"),
    ],
)
def test_a_huge_result_shows_a_little_and_says_how_much_is_left_out(shown, tree_of, make, said):
    text = shown(make(tree_of({"big.ts": "let x = 1\n" * 100_000})))
    assert said in text
    assert len(text) < 5000


@pytest.mark.parametrize("fault", [lambda _: 1 / 0, lambda _: {"kind": "card"}])
def test_a_fault_in_a_view_or_its_html_is_shown(shown, tree, monkeypatch, fault):
    monkeypatch.setattr("digsite.reports.views.spans.results", fault)
    assert "Shown as text." in shown(tree.grep("drain"))


def test_evidence_that_cannot_be_shown_fails_no_item(site_of):
    claim = """
import digsite
dig = digsite.dig(item, pin)

class Shy:
    def __repr__(self):
        raise ValueError("no")

@dig.claim("There is one")
def one(tree):
    return digsite.equals(len(tree.grep("x")), 1, evidence=[Shy(), tree.grep("x")])

dig.conclude("confirmed", "One.")
"""
    rows = "id,title,pin,notebook\nQ1,T,up,q.ipynb\n"
    site_of({"a.js": "x\ny\n"}, {"backlog.csv": rows, "q.ipynb": notebook(claim)})
    item = digsite.run()["Q1"]
    assert item.status == "settled"
    assert "Shy that cannot be shown: ValueError: no" in item.executed.read_text()


@pytest.mark.parametrize(
    ("check", "found"),
    [
        (lambda: digsite.equals("a. b", "c. d"), None),
        (lambda: digsite.equals("two words".upper(), "c"), None),
        (lambda: digsite.equals(1, 1) & digsite.equals(2, 2), None),
        (lambda: digsite.equals(1, 1) & digsite.equals(2, 3), "The value is 2, not 3."),
        (
            lambda: Check("unknown", "The value of X is not constant."),
            "The value of X is not constant.",
        ),
    ],
)
def test_a_reason_is_left_out_only_where_the_values_say_the_same(check, found):
    assert dict(view_of(check())["blocks"][0]["pairs"]).get("Found") == found


@given(*[st.text("a\n\r\0", max_size=12)] * 2)
def test_any_edit_can_be_drawn(tree_of, old, new):
    before = tree_of({"a.ts": old})
    assert html.output(view_of(before.diff(before.with_file("a.ts", new))))


def test_a_data_frame_keeps_its_long_cells_and_its_index():
    import pandas

    frame = pandas.DataFrame({"name": ["a" * 80, "NA"], "n": [1, 2]}).set_index("name")
    [table] = view_of(frame)["blocks"]
    assert (table["header"], table["rows"]) == (["name", "n"], [["a" * 80, "1"], ["NA", "2"]])


@pytest.mark.parametrize("name", [name for name in DRAWN_BY if name.startswith("digsite.")])
def test_each_class_with_a_view_lives_where_it_is_said_to(name):
    module, _, kind = name.rpartition(".")
    assert getattr(import_module(module), kind).__module__ == module


def test_verdicts_differ_in_sign_as_well_as_colour():
    assert len({marks.mark(name)["sign"] for name in ("holds", "refuted", "unknown")}) == 3
