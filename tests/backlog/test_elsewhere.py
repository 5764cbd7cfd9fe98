"""Trying another revision, and moving a pin to it."""

import json
import re

import pytest

from digsite.backlog.execution import execute_item
from digsite.backlog.verify import verify
from digsite.config.site import Site
from digsite.errors import InputError
from investigation import SETTLES, SOURCE, Investigation, claim, conclude
from support import ROOT, pin_toml

COUNT = "digsite.equals(int(tree.read('other.py', 1).text[8:]), 10, evidence=tree.file('other.py'))"
LIST = "digsite.equals([*range(40), *tree.paths], [*range(40), 'app.py', 'other.py'])"
NO_SLEEP = "digsite.absent(tree.grep('sleep'))"
LATER = {
    "app.py": "import os\n" * 30 + SOURCE["app.py"].replace("greet", "wave"),
    "other.py": "LIMIT = 25\n",
    "new.py": "# padding\n" * 50 + "sleep(1)\n",
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    site = Investigation(tmp_path_factory.mktemp("elsewhere"))
    site.second = pin_toml("second", site.upstream, site.commit)
    site.pin(site.commit, site.second)
    site.later = site.upstream.commit(LATER)
    site.add("moved", *SETTLES)
    site.add("value", claim("ten", COUNT), conclude("by-design"))
    site.add("twice", claim("ten", COUNT), claim("again", COUNT), claim("all", LIST), conclude())
    site.add("appeared", claim("never", NO_SLEEP), conclude())
    site.add("symbol", claim("greets", "digsite.present(tree.symbol('greet'))"), conclude())
    site.add("outside-claim", "dig.tree.symbol('greet')", *SETTLES)
    site.add("other-pin", claim("ten", COUNT), conclude(), pin="second")
    site.add("both-pins", claim("ten", COUNT, ", pins=['up']"), conclude(), pin="second")
    assert site.run().counts == {"settled": 8}
    site.before = site.tracked()
    site.there = site.run(at="up@main")
    return site


def test_every_item_that_reads_the_pin_is_tried_and_no_other(site):
    assert {item.id: item.status for item in site.there} == {
        "moved": "settled",
        "twice": "reopened",
        **dict.fromkeys(["value", "appeared", "symbol", "outside-claim", "both-pins"], "reopened"),
    }
    assert (site.there.exit_status, site.there.at) == (1, f"up@{site.later}")


def test_nothing_is_recorded(site):
    assert site.tracked() == site.before
    assert site.ran() == set()
    assert all(item.executed for item in site.status())


def test_a_changed_value_is_shown_old_and_new_with_its_diff(site):
    [change] = site.there.changes["value"]
    assert (change.old["value"], change.new["value"]) == (10, 25)
    assert change.diff.endswith("-LIMIT = 10\n+LIMIT = 25")
    assert "was: holds, value 10" in repr(site.there)
    assert site.there["value"].disposition == "by-design"


def test_an_absence_is_told_in_words_and_the_revision_as_it_was_typed(site):
    assert "was: holds. No match for /sleep/" in repr(site.there)
    assert f"At up@main ({site.later[:10]})" in repr(site.there)


def test_the_report_says_what_was_seen_where_there_are_no_lines_to_cite(site):
    assert "| Saw \\[0, 1, 2, " in (site.root / "outputs/report.md").read_text()


def test_an_item_shows_each_change_once_and_a_long_value_by_what_differs(site):
    shown = repr(site.run("twice", at="up@main"))
    assert shown.count("+LIMIT = 25") == 1
    assert "was: holds, 42 values\n      now: refuted, 43 values, with 'new.py'" in shown
    assert ["+LIMIT" in change.diff for change in site.there.changes["twice"]] == [1, 1, 0]


def test_the_diff_of_a_counterexample_comes_first_and_is_cut_to_its_lines(site):
    [change] = site.there.changes["appeared"]
    assert "+sleep(1)" in change.diff.splitlines()[:15]


@pytest.mark.parametrize("item", ["symbol", "outside-claim"])
def test_a_symbol_that_has_gone_is_named(site, item):
    assert "greet" in site.there[item].reasons[0]
    assert site.there[item].disposition == "confirmed"


def test_it_needs_no_earlier_run(site, tmp_path):
    clone = site.clone(tmp_path)
    clone.write({name: None for name in clone.tracked() if name.startswith("outputs/")})
    before = clone.tracked()
    done = clone.command("run", "both-pins", "other-pin", "--at", "up@main", "--json")
    [item] = json.loads(done.stdout)["items"]
    [change] = item["changes"]
    assert (done.returncode, item["id"]) == (1, "both-pins")
    assert (change["old"]["value"], change["new"]["value"]) == (10, 25)
    assert clone.tracked() == before


@pytest.mark.parametrize(
    ("items", "at", "said"),
    [
        ([], "main", "NAME@REV, such as up@main"),
        ([], "", "NAME@REV"),
        ([], "upp@main", "no pin 'upp'"),
        ([], "up@mian", "no revision 'mian'"),
        (["moved"], "second@main", "No notebook of moved reads the pin second"),
    ],
)
def test_bad_usage(site, items, at, said):
    with pytest.raises(InputError, match=said):
        site.run(*items, at=at)


def test_one_item_can_be_executed_for_its_records(site):
    execution = execute_item(Site.load(site.root), "value", {"DIGSITE_AT": "up@main"})
    assert [(each["kind"], each.get("value")) for each in execution.records] == [
        ("claim", 25),
        ("conclusion", None),
    ]
    assert execution.error is None
    assert site.tracked() == site.before


def test_a_row_that_names_a_revision_records_that_one(site, tmp_path):
    clone = site.clone(tmp_path)
    clone.edit("moved", pin="up@main")
    clone.run("moved")
    assert clone.table()["moved"]["revision"] == site.later


def test_moving_a_pin_keeps_what_holds_and_reopens_the_rest(site, tmp_path):
    clone = site.clone(tmp_path)
    clone.pin(site.later, site.second)
    clone.run("moved", "value")
    moved, value = clone.table()["moved"], clone.table()["value"]
    assert [moved[c] for c in ("status", "evidence", "revision")] == [
        *("settled", "app.py:32", site.later)
    ]
    assert (value["status"], value["disposition"]) == ("reopened", "by-design")
    assert verify(clone.root).problems == []

    # Another disposition on the same false footing does not displace the one that stood.
    clone.add("value", claim("ten", COUNT), conclude("bug"))
    assert clone.run("value")["value"].disposition == "by-design"
    clone.add("value", claim("ten", COUNT), conclude("bug", options=", refuted=[ten]"))
    history = clone.run("value")["value"].receipt.lineage
    assert [(each["status"], each["disposition"]) for each in history] == [
        ("settled", "by-design"),
        *[("reopened", "by-design")] * 2,
        ("settled", "bug"),
    ]


def test_the_scheduled_check_of_the_docs_fails_once_upstream_breaks_a_claim(tmp_path):
    site = Investigation(tmp_path).add("Q1", *SETTLES)
    source = f"source = '{site.upstream.path.as_uri()}'\ncommit = '{site.commit}'"
    site.write({"digsite.toml": f"[pins.NAME]\n{source}\n"})
    site.edit("Q1", pin="NAME")
    site.run()
    steps = re.findall(r"- run: digsite (.*)", (ROOT / "docs/upstream.md").read_text())

    def job(night):
        clone, cache = site.clone(tmp_path / night), str(tmp_path / night / "cache")
        return [clone.command(*step.split(), DIGSITE_CACHE=cache).returncode for step in steps]

    site.upstream.commit(LATER)
    assert job("first") == [0, 0]
    site.upstream.commit({"app.py": "def retries():\n    return 4\n"})
    assert job("second") == [0, 1]
