"""Lineage, and what `verify` catches."""

import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from digsite.backlog import generated, lineage, receipts
from digsite.backlog.receipts import Receipt
from digsite.backlog.verify import verify
from digsite.config.site import Site
from digsite.errors import InputError
from investigation import SETTLES, Investigation, claim, conclude

OWN = claim("own", "digsite.present(tree.file('notes.md'))", ", pins=['.']")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    site = Investigation(tmp_path_factory.mktemp("verify"))
    site.write({"notes.md": "Notes.\n"})
    site.add("Q2", OWN, *SETTLES).add("broken", "1 / 0").add("imported", notebook="")
    for disposition in "bug", "gap", "bug":
        site.add("Q1", claim(), conclude(disposition, "=1+1")).run()
    return site


@pytest.fixture
def clone(site, tmp_path):
    return site.clone(tmp_path)


def test_a_sound_record_verifies_in_a_fresh_clone_without_a_kernel(clone):
    done = clone.command("verify", PYTHONPROFILEIMPORTTIME="1")
    assert (done.returncode, done.stdout) == (0, "Verified 3 receipts and 3 pieces of evidence.\n")
    assert "papermill" not in done.stderr


def test_the_lineage_holds_changes_of_result_and_nothing_else(site):
    assert [each["disposition"] for each in site.receipt("Q1")["lineage"]] == ["bug", "gap", "bug"]
    assert (len(site.receipt("Q2")["lineage"]), site.receipt("broken")["lineage"]) == (1, [])


def evidence(receipt):
    return receipt["claims"][0]["evidence"][0]


EDITS = {
    "disposition": (lambda r: r.update(disposition="confirmed"), "it was concluded 'bug'"),
    "verdict": (lambda r: r["claims"][0].update(verdict="refuted"), "make it reopened"),
    "entry": (lambda r: r["lineage"][1].update(disposition="bug"), "Entry 2 of its lineage"),
    "first entry": (lambda r: r["lineage"].pop(0), "broken before entry 1"),
    "middle entry": (lambda r: r["lineage"].pop(1), "broken before entry 2"),
    "last entry": (lambda r: r["lineage"].pop(), "not the one that its lineage ends with"),
    "back to the same": (lambda r: r.update(lineage=r["lineage"][:1]), "changed after"),
    "whole lineage": (lambda r: r.update(lineage=[]), "not the one that its lineage ends with"),
    "hash": (lambda r: evidence(r).update(hash="0" * 16), "does not match the source"),
    "lines": (lambda r: evidence(r).update(start=1), "does not match the source"),
    "range": (lambda r: evidence(r).update(end=99), "lines that are not there"),
    "path": (lambda r: evidence(r).update(path="gone.py"), "a file that is not there"),
    "revision": (lambda r: evidence(r).update(revision="f" * 40), "has no revision"),
    "inputs": (lambda r: r["inputs"].update(code="0"), "changed after it was written"),
    "shape": (lambda r: r.update(claims=[7]), "lacks a part"),
    "key": (lambda r: r.pop("id"), "cannot be read"),
}


@pytest.mark.parametrize("edit", EDITS)
def test_an_edited_receipt_is_caught_and_is_never_current(clone, edit):
    change, said = EDITS[edit]
    change(receipt := clone.receipt("Q1"))
    clone.write({"outputs/receipts/Q1.json": json.dumps(receipt)})
    result = verify(clone.root)
    assert ({problem.subject for problem in result.problems}, result.exit_status) == ({"Q1"}, 1)
    assert said in repr(result)
    assert not clone.status()["Q1"].current


@pytest.mark.parametrize("change", [{"start": 1}, {"permalink": "https://example.com/"}])
def test_evidence_is_checked_against_the_pin_even_if_every_hash_was_made_again(clone, change):
    site = Site.load(clone.root)
    receipt = receipts.load(site, "Q1")
    receipt.claims[0]["evidence"][0].update(change)
    lineage.extended(replace(receipt), []).save(site)
    generated.update(site, clone.status())
    [problem] = verify(site).problems
    assert problem.text.startswith("The evidence of three")


@pytest.mark.parametrize("column", ["status", "disposition", "summary", "evidence", "revision"])
def test_an_edited_cell_is_caught(clone, column):
    clone.edit("Q1", **{column: "confirmed"})
    done = clone.command("verify")
    assert done.returncode == 1
    assert f"Q1: Its {column} is 'confirmed' in backlog.csv" in done.stdout


def test_a_run_puts_an_edited_cell_right_and_says_what_it_held(site, clone, capsys):
    clone.edit("Q1", disposition="confirmed")
    clone.run("imported")
    assert clone.tracked() == site.tracked()
    assert "Q1: backlog.csv had the disposition 'confirmed'" in capsys.readouterr().err


def test_a_row_and_its_receipt_need_each_other(clone):
    lines = (clone.root / "backlog.csv").read_text().splitlines(keepends=True)
    kept = "".join(line for line in lines if not line.startswith("Q1,"))
    clone.write({"backlog.csv": kept, "outputs/receipts/Q2.json": None})
    assert [problem.subject for problem in verify(clone.root).problems] == ["Q2", "Q1"]


def test_a_run_does_not_launder_an_edited_lineage(clone):
    receipt = clone.receipt("Q1")
    del receipt["lineage"][1]
    clone.write({"outputs/receipts/Q1.json": json.dumps(receipt)})
    clone.run("Q1")
    assert "broken before entry 2" in repr(verify(clone.root))


def test_a_receipt_in_conflict_is_kept_until_the_author_chooses_a_side(clone):
    clone.write({"outputs/receipts/Q1.json": "<<<<<<< a\n{}\n=======\n{}\n>>>>>>> b\n"})
    before = clone.tracked()["outputs/receipts/Q1.json"]
    result = clone.run("Q1")
    assert (result["Q1"].status, result.exit_status) == ("not-run", 2)
    assert "merge-conflict markers" in repr(result)
    assert clone.tracked()["outputs/receipts/Q1.json"] == before


@pytest.mark.parametrize("text", ["", "[]", '{"format":1,"id":"Q1","seal":"","lineage":[7]}'])
def test_a_receipt_that_cannot_be_read_is_made_again(clone, text):
    clone.write({"outputs/receipts/Q1.json": text})
    assert clone.run("Q1")["Q1"].status == "settled"
    assert verify(clone.root).problems == []


def test_a_receipt_from_a_later_digsite_is_left_alone(clone):
    clone.write({"outputs/receipts/Q1.json": '{"format": 2}'})
    with pytest.raises(InputError, match="Upgrade digsite"):
        clone.run()


def test_line_ends_that_git_converted_are_no_edit(clone):
    outputs = {name: data for name, data in clone.tracked().items() if name.startswith("outputs/")}
    clone.write({name: data.replace(b"\n", b"\r\n") for name, data in outputs.items()})
    result = verify(clone.root)
    assert (result.problems, result.notes) == ([], [])


def test_a_pin_that_cannot_be_had_is_neither_a_problem_nor_a_pass(clone):
    done = clone.command("verify", "--json", DIGSITE_SOURCE_UP=str(clone.root / "nowhere"))
    answer = json.loads(done.stdout)
    assert (done.returncode, answer["ok"], answer["problems"]) == (3, False, [])


def test_an_edit_to_the_sites_own_file_is_out_of_date_and_no_forgery(clone):
    clone.write({"notes.md": "Other notes.\n"})
    result = verify(clone.root)
    assert (result.problems, result.evidence) == ([], 2)
    assert "Q2: Out of date." in repr(result)


@given(st.lists(st.sampled_from(["bug", "gap", "confirmed"]), min_size=1), st.data())
def test_removing_any_one_entry_breaks_a_chain(dispositions, data):
    receipt = Receipt("Q1")
    for disposition in dispositions:
        receipt = lineage.extended(Receipt("Q1", "settled", disposition), receipt.lineage)
    assert list(lineage.faults(receipt)) == []
    del receipt.lineage[data.draw(st.integers(0, len(receipt.lineage) - 1))]
    assert list(lineage.faults(receipt))
