"""The review gate, and the report that states it."""

import json
import re

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from digsite.backlog import report
from digsite.backlog.review import diagram_verdicts
from digsite.config.files import digest
from digsite.config.site import Site
from investigation import SETTLES, Investigation, claim, conclude


def chapter(*diagrams):
    return "# Chapter\n" + "".join(f"\n```mermaid\n{each}\n```\n" for each in diagrams)


COURSE = {
    "course/failing.md": chapter("A --> B", "B --> C", "C --> D", "D --> E"),
    "course/passing.md": chapter(),
    "course/pictured.md": chapter("E --> F"),
    "course/unread.md": chapter(),
}
HOSTILE = "<script>x</script> | {{ y }} $a$ [l](u) *b* `c` 中文"


def review(site, item, target, text, disposition, **row):
    conclusion = conclude(disposition, options=f", reviewed='{digest(text)}'")
    site.add(item, claim(), conclusion, target=target, **row)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    site = Investigation(tmp_path_factory.mktemp("review"), "documents = ['course']")
    site.write(COURSE)
    review(site, "D1", "course/failing.md#1", "A --> B\n", "confirmed", blocking="yes")
    review(site, "D2", "course/failing.md#2", "B --> C\n", "refuted", severity="low")
    review(site, "D3", "course/failing.md#3", "C --> D\n", "refuted", severity="High", blocking="x")
    review(site, "D4", "course/passing.md", chapter(), "by-design", blocking="yes")
    review(site, "D5", "course/pictured.md#1", "E --> F\n", "confirmed")
    loose = claim("loose", "digsite.absent(tree.grep('sleep'))")
    site.add("loose", loose, conclude("unverifiable", HOSTILE), title=HOSTILE, severity="medium")
    site.add("blind", claim("blind", "digsite.present(tree.file('gone.py'))"))
    site.add("imported", notebook="")
    site.add(
        "read", conclude(options=f", reviewed='{digest(chapter())}'"), target="course/passing.md"
    )
    site.result = site.run()
    return site


def test_only_status_answers_for_the_gate(site):
    done = site.command("status", "--json")
    gate = json.loads(done.stdout)["gate"]
    assert (site.result.exit_status, done.returncode, gate["verdict"]) == (0, 1, "FAIL")
    assert gate["blockers"] == [{"id": "D3", "reason": "settled as refuted"}]


def test_findings_come_worst_first(site):
    findings = site.status().gate.as_json()["findings"]
    assert list(findings.items()) == [("High", ["D3"]), ("medium", ["loose"]), ("low", ["D2"])]


def test_each_document_and_diagram_has_a_verdict(site):
    documents = site.status().gate.documents
    assert [(d.path, d.verdict, [(e.line, e.verdict) for e in d.diagrams]) for d in documents] == [
        (
            "course/failing.md",
            "fail",
            [(3, "pass"), (7, "advisory"), (11, "fail"), (15, "unreviewed")],
        ),
        ("course/passing.md", "pass", []),
        ("course/pictured.md", "unreviewed", [(3, "pass")]),
        ("course/unread.md", "unreviewed", []),
    ]
    verdicts = diagram_verdicts(Site.load(site.root))
    assert (verdicts["course/failing.md", 3], len(verdicts)) == ("fail", 4)


def test_what_was_not_checked_comes_from_the_receipts(site):
    backlog = site.status()
    assert [(gap.kind, gap.subject) for gap in backlog.unchecked] == [
        ("never-run", "imported"),
        ("open", "blind"),
        ("unknown", "blind"),
        ("uncontrolled", "loose"),
        ("unclaimed", "read"),
        ("unverifiable", "loose"),
        ("unreviewed", "course/failing.md"),
        ("unreviewed", "course/failing.md#4"),
        ("unreviewed", "course/pictured.md"),
        ("unreviewed", "course/unread.md"),
    ]
    assert "; 1 uncontrolled." in repr(backlog)


def test_a_site_chooses_which_dispositions_pass(site, tmp_path):
    clone = site.clone(tmp_path)
    clone.settings = "passing = ['confirmed', 'by-design', 'refuted']"
    clone.pin(site.commit)
    assert (clone.status().gate.verdict, clone.status().exit_status) == ("PASS", 0)


@pytest.mark.parametrize(
    "change",
    [
        lambda site: site.write({"course/passing.md": "Reworded."}),
        lambda site: site.edit("blind", blocking="yes"),
        lambda site: site.edit(
            "imported", blocking="yes", status="settled", disposition="confirmed"
        ),
        lambda site: site.edit("D3", blocking="yes", disposition="confirmed"),
    ],
    ids=["out of date", "open", "typed in", "typed over"],
)
def test_nothing_but_a_current_passing_receipt_passes(site, tmp_path, change):
    clone = site.clone(tmp_path)
    clone.edit("D3", blocking="no")
    assert clone.status().gate.passed
    change(clone)
    assert not clone.status().gate.passed


def test_saving_a_target_on_windows_or_editing_round_a_diagram_reopens_nothing(site, tmp_path):
    clone = site.clone(tmp_path)
    clone.write({name: "\ufeff" + text.replace("\n", "\r\n") for name, text in COURSE.items()})
    clone.write({"course/pictured.md": "New words.\n\n" + chapter("E --> F")})
    assert not any(item.outdated for item in clone.status())


def test_changed_wording_alone_never_clears_a_finding(site, tmp_path):
    clone = site.clone(tmp_path)
    clone.write({"course/failing.md": chapter("A --> B", "B --> C", "D --> C")})
    edited = clone.run("D3")["D3"]
    assert (edited.status, edited.disposition) == ("reopened", "refuted")
    assert diagram_verdicts(Site.load(clone.root))["course/failing.md", 3] == "reopened"

    review(clone, "D3", "course/failing.md#3", "C --> D\n", "confirmed")
    assert clone.run("D3")["D3"].disposition == "refuted"
    assert not clone.status().gate.passed

    [argument] = re.findall(r'reviewed="\w+"', edited.reasons[0])
    clone.add("D3", claim(), conclude(options=f", {argument}")).run("D3")
    assert clone.status().gate.passed


def test_a_target_must_exist_and_be_reviewed(site, tmp_path):
    clone = site.clone(tmp_path)
    clone.add("unread", *SETTLES, target="course/unread.md")
    clone.write({"course/pictured.md": chapter()})
    result = clone.run("unread", "D5")
    assert f'reviewed="{digest(chapter())}"' in result["unread"].reasons[0]
    assert "course/pictured.md#1 does not exist" in result["D5"].reasons[0]
    assert result.counts == {"reopened": 2}


def test_the_report_has_the_gate_and_permalinks_and_ends_with_its_boundary(site):
    text = (site.root / "outputs/report.md").read_text()
    assert f"[app.py:2](https://example.com/o/r/blob/{site.commit}/app.py#L2)" in text
    headings = re.findall(r"^## (.*)", text, re.MULTILINE)
    assert (headings[0], headings[-1]) == ("Review gate: FAIL", "What was not checked")
    assert not any(markup in text for markup in ("<script>", "{{", " $a", "[l](", "*b*"))


def test_the_report_marks_what_another_items_run_left_out_of_date(site, tmp_path):
    clone = site.clone(tmp_path)
    clone.write({"course/passing.md": "Reworded."})
    clone.run("imported")
    assert (
        "| D4 | About D4 | settled (out of date) |" in clone.tracked()["outputs/report.md"].decode()
    )


@given(st.text("\\`*_[]()<>|$~{}#!&-+=.:1a \n中", min_size=1))
@example(HOSTILE)
@example("1. one")
@example("1)")
@example("`a|b` ``c` `d*` \\`e` `f``g`")
@example("&amp; a_b __c__")
@pytest.mark.parametrize("frame", ["{}", "- {}", "## {}", "| a |\n|---|\n| {} |"])
def test_text_stays_text(frame, raw):
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    tokens = parser.parse(frame.format(report.text(raw)))
    if raw.strip():
        assert [t.type for t in tokens] == [t.type for t in parser.parse(frame.format("a"))]
        shown = [token for token in tokens if token.type == "inline"][-1].children
        forms = {"text": "{}", "code_inline": "`{}`"}
        assert "".join(forms[t.type].format(t.content) for t in shown) == " ".join(raw.split())
