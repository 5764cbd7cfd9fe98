"""A timeline is what evaluating the claim afresh at every commit would give."""

import json
from itertools import groupby

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import digsite
from digsite import absent, equals, present
from digsite.errors import CouldNotLook, InputError, Unavailable
from registries import serving
from support import DSH_LATER, Upstream, command, notebook

CLAIMS = [
    lambda t: absent(t.grep("needle")),
    lambda t: equals(t.select("src/**").grep("needle", only="code").paths, []),
    lambda t: equals(t.select("*.ts", exclude="lib").paths, []),
    lambda t: equals(t.symbol("f").text, ""),
    lambda t: equals(t.file("src/a.ts").line_count, 1),
    lambda t: present(t.files("lib/*")),
    lambda t: equals(t.imports("fs").paths, []),
    lambda t: present(t.grep("needle") if "c.md" in t else t.select("lib").grep("hay")),
    lambda t: equals(len(digsite.tree(t.pin).grep("hay")), 1),
]
PATHS = st.sampled_from(["src/a.ts", "src/b.ts", "lib/a.ts", "c.md"])
CONTENTS = st.sampled_from(
    [
        "needle()\n",
        "// needle\n",
        "hay\n\n",
        "function f() { hay }\n",
        "import 'fs'\n",
        "\0\1\2\3\4\5",
    ]
)
STEPS = st.one_of(
    st.tuples(st.sampled_from(["write", "merge"]), PATHS, CONTENTS),
    st.tuples(st.sampled_from(["rename", "delete", "revert"]), PATHS, PATHS),
)


def grow(upstream, kind, path, other):
    file = upstream.path / path
    if kind == "write":
        upstream.commit({path: other})
    elif kind == "merge":
        upstream.git("checkout", "-B", "side")
        upstream.commit({path: "needle, on the side only"})
        upstream.commit({path: other})
        upstream.git("checkout", "main")
        upstream.git("merge", "--no-ff", "side", "-m", "Merge")
    elif kind == "revert":
        upstream.git("revert", "--no-edit", "-m1", "HEAD", check=False)
    elif file.exists():
        upstream.commit(({other: file.read_text()} if kind == "rename" else {}) | {path: None})


@settings(max_examples=20)
@given(st.lists(STEPS, min_size=3, max_size=10))
def test_trace_equals_evaluating_every_commit(tmp_path_factory, steps):
    upstream = Upstream(tmp_path_factory.mktemp("history"))
    first = upstream.commit({})
    for step in steps:
        grow(upstream, *step)
    commits = upstream.git("rev-list", "--first-parent", "--reverse", "main").split()
    dig = digsite.dig("Q", digsite.tree(upstream.path))
    trees = [dig.tree.at(commit) for commit in commits]
    for function in CLAIMS:
        claim = dig.claim("So")(function)
        afresh = [
            (c, (each := claim.on(t)).verdict, each.value)
            for c, t in zip(commits, trees, strict=True)
        ]
        expected = [next(run) for _, run in groupby(afresh, lambda state: state[1:])]
        assert [(c.commit, c.verdict, c.value) for c in claim.trace(first)] == expected


@pytest.fixture
def story(upstream, site_of):
    """A needle comes and goes, among commits that have nothing to do with it."""
    changes = [{"a": "hay"}, {"b": "1"}, {"c": "needle"}, {"b": "2"}, {"c": "gone"}, {"b": "3"}]
    commits = [upstream.commit(change, f"Step {n}") for n, change in enumerate(changes)]
    claim = '@dig.claim("None")\ndef none(tree):\n    return digsite.absent(tree.grep("needle"))'
    there = '@dig.claim("B")\ndef b(tree):\n    return digsite.present(tree.grep("3"))'
    files = {
        "backlog.csv": "id,title,pin,notebook\nQ1,Any?,up,notebooks/Q1.ipynb\n",
        "notebooks/Q1.ipynb": notebook(
            "import digsite\ndig = digsite.dig(item, pin)", claim, there
        ),
    }
    site_of({}, files)
    return commits


def no_needle(tree):
    return absent(tree.grep("needle"))


def test_a_claim_is_evaluated_only_where_its_reading_changed(story):
    timeline = digsite.dig("Q1", "up").claim("None")(no_needle).trace(story[0])
    assert [change.subject for change in timeline] == ["Step 0", "Step 2", "Step 4"]
    assert (timeline.commits, timeline.evaluations) == (7, 3)


@pytest.mark.parametrize("early", [lambda t: lambda: t.grep("hay"), lambda t: t.grep("hay").one])
def test_a_tree_from_outside_the_claim_gives_no_timeline(story, early):
    dig = digsite.dig("Q1", "up")
    found = early(dig.tree)
    [change] = dig.claim("Hay")(lambda tree: present(found())).trace(story[0])
    assert (change.verdict, "opened outside" in change.reason) == ("unknown", True)


def test_a_missing_blob_is_an_unknown_stretch(story, upstream, cache):
    oid = upstream.git("rev-parse", f"{story[2]}:c")
    (upstream.path / ".git/objects" / oid[:2] / oid[2:]).unlink()
    timeline = digsite.dig("Q1", "up").claim("None")(no_needle).trace(story[0])
    assert [change.verdict for change in timeline] == ["holds", "unknown", "holds"]


def test_what_was_read_outside_the_claim_gives_no_timeline(story):
    dig = digsite.dig("Q1", "up")
    file = dig.tree.file("b")
    [change] = dig.claim("Three")(lambda tree: equals(file.text, "3")).trace(story[0])
    assert change.verdict == "unknown"


def test_a_claim_about_a_selection_keeps_to_it(story):
    dig = digsite.dig("Q1", digsite.tree("up").select("a", "b"))
    claim = dig.claim("None", control=lambda tree: tree.with_file("c", "needle"))(no_needle)
    assert not claim.control.flipped
    assert [change.verdict for change in claim.trace(story[0])] == ["holds"]


def test_a_pin_at_a_named_revision_stays_there_and_is_not_the_pin(story):
    @digsite.dig("Q1", "up").claim("Both", pins=[f"up@{story[1]}", "up"], control=story[1])
    def both(old, new):
        return equals([old.text("b"), new.text("b"), digsite.tree("up").text("b")], ["1", "3", "3"])

    assert both.verdict == "holds"
    assert ["".join(change.value) for change in both.trace(story[1])] == ["111", "122", "133"]
    only = digsite.dig("Q1", f"up@{story[1]}").claim("Pin")
    assert only(lambda tree: equals(digsite.tree("up").text("b"), "3")).verdict == "holds"


def test_a_version_that_cannot_be_fetched_is_an_unknown_stretch(tmp_path):
    with serving(tmp_path) as registry:
        for version in "1.0", "1.3", "1.4":
            registry.wheel("a", version, {"a.py": "needle" if version == "1.4" else "hay"})

        def timeline():
            claim = digsite.dig("Q1", digsite.tree("pypi:a", "1.4")).claim("None")(no_needle)
            return [(change.commit, change.verdict[0]) for change in claim.trace("1.0")]

        assert timeline() == [("1.0", "h"), ("1.4", "r")]
        for version in "1.1", "1.2":
            registry.wheel("a", version, {}).write_bytes(b"cut short")
        assert timeline() == [("1.0", "h"), ("1.1", "u"), ("1.3", "h"), ("1.4", "r")]


def test_what_cannot_be_had_stops_a_timeline_only_if_it_is_so_throughout(story):
    def needs(tree):
        if tree.text("b") == "1":
            raise Unavailable("It needs a newer Node.")
        return no_needle(tree)

    claim = digsite.dig("Q1", "up").claim("None")(needs)
    assert [change.verdict for change in claim.trace(story[1])] == ["unknown", "refuted", "holds"]
    with pytest.raises(Unavailable, match="newer Node"):
        claim.trace(story[1], story[2])


def test_a_line_that_is_not_there_is_refused(story, upstream, tmp_path):
    with pytest.raises(InputError, match="not an ancestor"):
        digsite.dig("Q1", "up").claim("None")(no_needle).trace(story[3], story[1])
    upstream.git("clone", "--depth=2", upstream.path.as_uri(), "../shallow")
    shallow = digsite.dig("Q1", digsite.tree(tmp_path / "shallow"))
    with pytest.raises((InputError, CouldNotLook), match="shallow"):
        shallow.claim("None")(no_needle).trace(story[0])


def test_the_trace_command_needs_no_earlier_run(story, tmp_path):
    done = command("trace", "Q1", "--from", story[1][:8], "--to", "main", "--json")
    told = json.loads(done.stdout)
    changes = [(each["commit"], each["verdict"]) for each in told["claims"][0]["changes"]]
    assert changes == [(story[1], "holds"), (story[2], "refuted"), (story[4], "holds")]
    assert (done.returncode, told["commits"]) == (0, 6)
    assert not (tmp_path / "site/outputs/receipts").exists()
    assert command("trace", "Q1", "--from", "main", "--to", story[0]).returncode == 2


def test_a_claim_about_a_release_is_traced_in_its_repository(story, tmp_path):
    (tmp_path / "site/backlog.csv").write_text(
        "id,title,pin,notebook\nQ1,Any?,wheel,notebooks/Q1.ipynb\n"
    )
    path = tmp_path / "site/notebooks/Q1.ipynb"
    probed = "digsite.equals(digsite.probe(tree, 'report(n=1)')['n'], 1)"
    path.write_text(path.read_text().replace('digsite.present(tree.grep(\\"3\\"))', probed))
    with serving(tmp_path) as registry:
        registry.wheel("lib", "1.0", {"a": "hay"})
        digsite.pin("wheel", "pypi:lib", "1.0")
        timeline, of_probe = digsite.trace("Q1", story[0], pin="up")
    assert [change.commit for change in timeline] == [story[0], story[2], story[4]]
    assert [change.verdict for change in of_probe] == ["unknown"]


def test_the_diff_command_names_the_items_touched(story, upstream):
    upstream.commit({"b": "4"})
    assert json.loads(command("diff", "up", "main", "--json").stdout)["unknown"] == ["Q1"]
    assert command("run").returncode == 0
    told = json.loads(command("diff", "up", "main", "--json").stdout)
    assert [file["path"] for file in told["files"]] == ["b"]
    assert [(item["id"], item["evidence"][0]["fate"]) for item in told["items"]] == [
        ("Q1", "changed")
    ]
    assert "Q1" in command("diff", "up", "main").stdout


SHIPPED = "packages/*/*/src/**", "apps/*/src/**", "native/**/src/**"


@pytest.mark.parametrize(
    ("function", "first", "changes"),
    [
        (
            lambda t: absent(t.select("*.ts").grep("llmRetryPolicyOf", only="code")),
            "ae2e08b4d6",
            [("67dca8c84c", True), ("a25d0b5b66", False)],
        ),
        (
            lambda t: equals(len(t.select(*SHIPPED).imports("child_process").paths), 9),
            "47f943859b",
            [("f8e4ca0bb0", 10), ("e7d24de36c", 11)],
        ),
    ],
)
def test_history_of_dsh(dsh, function, first, changes):
    timeline = digsite.dig("Q", dsh).claim("So")(function).trace(first, DSH_LATER)
    assert [(change.short, change.value) for change in timeline][1:] == changes


def test_a_reopened_item_is_traced_from_where_it_was_settled(story, upstream, tmp_path):
    file = tmp_path / "site/notebooks/Q1.ipynb"
    cells = [cell["source"] for cell in json.loads(file.read_text())["cells"][1:]]
    file.write_text(notebook(*cells, 'dig.conclude("confirmed", "None.")'))
    assert [command(*words).returncode for words in (["run"], ["trace", "Q1"])] == [0, 2]
    upstream.commit({"c": "needle"}, "It is back")
    assert [command(*w).returncode for w in (["pin", "up", "main"], ["run"])] == [0, 1]
    changes = json.loads(command("trace", "Q1", "--json").stdout)["claims"][0]["changes"]
    assert [(c["verdict"], c["subject"]) for c in changes][1:] == [("refuted", "It is back")]
