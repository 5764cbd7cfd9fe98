"""What a run makes of each kind of notebook."""

import json

import pytest

from digsite.cli import main
from digsite.errors import InputError
from investigation import DIG, SETTLES, Investigation, claim, conclude
from support import notebook

FALSE = claim("four", "digsite.present(tree.grep('return 4'))")
UNKNOWN = claim("gone", "digsite.present(tree.file('gone.py'))")
ITEMS = {
    "settled": (SETTLES, "settled"),
    "rests-on-false": (
        (claim(), FALSE, conclude("refuted", options=", refuted=[four]")),
        "settled",
    ),
    "open": ((claim(), FALSE), "open"),
    "refuted": ((claim(), FALSE, conclude()), "reopened"),
    "unknown": ((claim(), UNKNOWN, conclude()), "reopened"),
    "not-false": ((claim(), conclude("refuted", options=", refuted=[three]")), "reopened"),
    "late-claim": ((claim(), conclude(), FALSE), "reopened"),
    "redefined": ((FALSE, claim("four"), conclude()), "settled"),
    "magics": (("%time 1", f"%env A=1\n{claim()}", conclude()), "settled"),
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    site = Investigation(tmp_path_factory.mktemp("run"))
    for item, (cells, _) in ITEMS.items():
        site.add(item, *cells)
    echo = conclude(summary="").replace("''", "f'{item} {pin} {word!r}'")
    site.add("V-1", claim(), echo, defaults="word = 'default'", parameters="word=0123456")
    site.add("V-2", notebook="notebooks/V-1.ipynb", parameters="word=1234e56")
    site.add("imported", notebook="")
    site.first = site.command("run", "--json")
    return site


@pytest.mark.parametrize("item", ITEMS)
def test_status_follows_from_the_verdicts_and_the_conclusion(site, item):
    answer = next(each for each in json.loads(site.first.stdout)["items"] if each["id"] == item)
    statuses = answer["status"], site.table()[item]["status"], site.status()[item].status
    assert statuses == (ITEMS[item][1],) * 3
    assert answer["cached"] is False


def test_a_reopened_item_is_a_finding_and_an_open_one_is_not(site):
    assert site.first.returncode == 1
    assert site.run("open", "imported", "settled").exit_status == 0
    assert site.table()["imported"]["status"] == "open"


def test_results_go_to_standard_output_and_progress_to_standard_error(site):
    settled = json.loads(site.first.stdout)["items"][0]
    [found] = settled["claims"]
    assert (settled["disposition"], found["name"], found["verdict"]) == (
        "confirmed",
        "three",
        "holds",
    )
    assert {"path": "app.py", "start": 2, "end": 2}.items() <= found["evidence"][0].items()
    assert "[11/11]" in site.first.stderr


def test_the_row_gets_its_generated_cells(site):
    assert list(site.table()["settled"].values())[-6:] == [
        *("settled", "confirmed", "It is so.", "1 holds", "app.py:2", site.commit)
    ]


def test_a_reopened_item_says_which_claim_differs(site):
    [reason] = site.status()["refuted"].reasons
    assert reason.startswith("The claim four is refuted")


def test_rows_share_a_notebook_and_their_parameters_stay_text(site):
    summaries = [site.table()[item]["summary"] for item in ("V-1", "V-2")]
    assert summaries == ["V-1 up '0123456'", "V-2 up '1234e56'"]


def test_the_executed_notebook_is_kept_while_it_goes_with_the_receipt(site, tmp_path):
    assert "return 3" in site.status()["settled"].executed.read_text()
    clone = site.clone(tmp_path)
    clone.write({"outputs/notebooks/settled.ipynb": site.status()["open"].executed.read_bytes()})
    assert clone.status()["settled"].executed is None


def test_tracked_files_hold_no_source_and_no_local_path(site):
    for name, content in site.tracked().items():
        if name.startswith("outputs/") or name == "backlog.csv":
            assert str(site.root.parent).encode() not in content
            assert b"def retries" not in content


def test_a_forced_run_changes_no_tracked_file(site):
    before = site.tracked()
    assert not any(item.cached for item in site.run("settled", "refuted", "V-*", force=True))
    assert site.tracked() == before


def test_any_order_of_subsets_elsewhere_under_either_engine_gives_the_same_files(site, tmp_path):
    clone = site.clone(tmp_path)
    clone.write({name: None for name in clone.tracked() if name.startswith("outputs/")})
    clone.command("run", "V-2", "unknown", DIGSITE_ENGINE="stock", PYTHONHASHSEED="1")
    clone.command("run", DIGSITE_CACHE=str(tmp_path / "cache"))
    assert clone.tracked() == site.tracked()


@pytest.mark.parametrize(
    ("arguments", "said"),
    [(["setled"], "Did you mean settled?"), (["Z*"], "no item 'Z*'"), (["-j", "0"], "1 or more")],
)
def test_bad_usage_changes_nothing(site, arguments, said):
    before = site.tracked()
    done = site.command("run", *arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert said in done.stderr
    assert site.tracked() == before


def test_the_backlog_goes_to_pandas_whole(site):
    frame = site.status().frame().set_index("id")
    assert len(frame) == 12
    assert frame.loc["refuted", ["status", "claims"]].tolist() == ["reopened", 2]
    with pytest.raises(InputError, match="Did you mean V-1"):
        site.status()["V1"]


def test_a_revision_left_in_the_shell_does_not_reach_the_record(tmp_path):
    site = Investigation(tmp_path).add("Q1", *SETTLES)
    site.upstream.commit({"app.py": "nothing\n"})
    assert site.command("run", DIGSITE_AT="up@main").returncode == 0


FAILURES = {
    "raises": ("1 / 0", "Cell 3 of notebooks/raises.ipynb raised ZeroDivisionError."),
    "dies": ("import os; os._exit(1)", "Cell 3 of notebooks/dies.ipynb lost its kernel"),
    "exits": ("import sys; sys.exit(0)", "Cell 3 of notebooks/exits.ipynb exited"),
    "blind": ("dig.tree.file('gone.py')", "Cell 3 of notebooks/blind.ipynb raised CouldNotLook."),
    "in-claim": (claim("bad", "1 / 0"), "Cell 3 of notebooks/in-claim.ipynb raised Zero"),
    "skipped": (
        "%env A=1\nif False:\n    " + claim("hidden").replace("\n", "\n    "),
        "Cell 3 of notebooks/skipped.ipynb has the claim hidden, which was never reached",
    ),
    "captured": (f"%%capture\n{claim('hidden')}", "Cell 3 of notebooks/captured.ipynb has the"),
    "copied": ("dig = digsite.dig('Q9', pin)", "notebooks/copied.ipynb digs for Q9."),
}


@pytest.fixture(scope="module")
def failing(tmp_path_factory):
    site = Investigation(tmp_path_factory.mktemp("failing"))
    for item in [*FAILURES, "sound"]:
        site.add(item, claim(), conclude("gap", "The earlier answer."))
    site.run()
    site.settled = site.tracked()
    for item, (cell, _) in FAILURES.items():
        site.add(item, cell, claim(), conclude())
    site.result = site.run(force=True)
    return site


@pytest.mark.parametrize("item", FAILURES)
def test_a_failed_notebook_names_its_cell_and_keeps_the_earlier_disposition(failing, item):
    row = failing.table()[item]
    assert (row["status"], row["disposition"]) == ("error", "gap")
    assert row["claims"].startswith(FAILURES[item][1])
    assert failing.result[item].claims == []


def test_one_failure_does_not_stop_the_rest(failing):
    assert failing.result["sound"].status == "settled"
    assert failing.result.exit_status == failing.status().exit_status == 3


def test_what_an_error_said_is_shown_but_not_tracked(failing):
    assert "division by zero" in repr(failing.status())
    assert not any(b"division by zero" in content for content in failing.tracked().values())


def test_a_failed_item_is_tried_again(failing):
    assert failing.ran("raises", "sound") == {"raises"}


def test_recovering_from_a_failure_leaves_no_trace(failing, tmp_path):
    clone = failing.clone(tmp_path)
    clone.write({name: data for name, data in failing.settled.items() if name.endswith("ipynb")})
    clone.run()
    assert clone.tracked() == failing.settled


def test_a_notebook_has_a_time_limit(tmp_path):
    site = Investigation(tmp_path, "timeout = 2").add("Q1", "import time; time.sleep(600)")
    site.edit("Q1", disposition="bug")
    assert "timed out" in site.run()["Q1"].reasons[0]
    assert [site.table()["Q1"][column] for column in ("status", "disposition")] == ["error", "bug"]


@pytest.mark.parametrize(
    ("text", "row", "said"),
    [
        (notebook(DIG, parameters=None), {}, "no cell tagged `parameters`"),
        (notebook(parameters="word = 1"), {"parameters": "wrod=2"}, "Did you mean word?"),
        ("<<<<<<< HEAD", {}, "is not a notebook"),
        ("{}", {"notebook": "notebooks/typo.ipynb"}, "notebooks/typo.ipynb does not exist"),
        (notebook(), {"pin": "upp"}, "no pin 'upp'"),
    ],
)
def test_a_fault_in_a_row_or_its_notebook_is_bad_input(tmp_path, text, row, said):
    site = Investigation(tmp_path).add("Q1", **row)
    site.write({"notebooks/Q1.ipynb": text})
    result = site.run()
    assert result.exit_status == 2
    assert said in repr(result)


def test_an_item_that_lacks_a_pin_or_prerequisite_is_not_run_and_left_alone(tmp_path):
    site = Investigation(tmp_path).add("Q1", *SETTLES).add("Q2", *SETTLES)
    site.run()
    lack = "class NoNode(digsite.errors.Unavailable): pass\nraise NoNode('Install Node 22.')"
    site.add("Q2", lack, *SETTLES)
    before = site.table(), site.receipt("Q1"), site.receipt("Q2")
    lacking = site.run("Q2")
    assert (lacking["Q2"].status, lacking["Q2"].reasons) == ("not-run", ["Install Node 22."])
    site.upstream.path.rename(tmp_path / "moved")
    lost = site.run("Q1", force=True)
    assert (lost["Q1"].status, lost.exit_status, lacking.exit_status) == ("not-run", 3, 3)
    assert (site.table(), site.receipt("Q1"), site.receipt("Q2")) == before
    assert site.status()["Q1"].executed


def test_a_remote_pin_is_cloned_once_before_any_kernel_and_in_plain_view(tmp_path, cache):
    site = Investigation(tmp_path).add("Q1", *SETTLES).add("Q2", *SETTLES)
    source = f"source = '{site.upstream.path.as_uri()}'\ncommit = '{site.commit}'"
    site.write({"digsite.toml": f"[pins.up]\n{source}\n"})
    done = site.command("run")
    assert (done.returncode, done.stderr.count("Cloning file:")) == (0, 1)


def test_a_crash_of_digsite_itself_is_not_a_finding(monkeypatch, capsys):
    monkeypatch.setattr("digsite.backlog.status.status", lambda: 1 / 0)
    monkeypatch.setattr("sys.argv", ["digsite", "status"])
    with pytest.raises(SystemExit, match="3"):
        main()
    assert "ZeroDivisionError" in capsys.readouterr().err
