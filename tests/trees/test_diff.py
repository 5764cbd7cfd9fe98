"""Diffs, comparisons, history and blame."""

import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

import digsite
from digsite.errors import CouldNotLook
from support import DSH_LATER, Upstream

BODY = "".join(f"line {n}\n" for n in range(1, 21))


@pytest.fixture
def old(upstream):
    files = {"a/moved": BODY, "a/edited": "1\n2\n3\n", "a/gone": "gone", "same": "same"}
    first = upstream.commit(files, "First")
    changes = {"a/moved": None, "b/moved": "top\n" + BODY.replace("line 9", "nine"), "a/gone": None}
    upstream.commit(changes | {"a/edited": "1\ntwo\n3\n", "new": b"\0\1\2\3\4\5"}, "Second")
    return digsite.tree(upstream.path, first)


def test_changed_files(old):
    rows = old.diff("main").frame().values.tolist()
    assert rows == [
        ["modified", "a/edited", "a/edited", 1, 1],
        ["deleted", "a/gone", "a/gone", 0, 1],
        ["renamed", "b/moved", "a/moved", 2, 1],
        ["added", "new", "new", 1, 0],
    ]
    assert old.select("a/m*").diff("main").paths == ["b/moved"]
    assert [span.text for span in old.select("a").diff("main").added()] == ["two", "top", "nine"]


def test_a_mistyped_path_is_not_an_empty_diff(old):
    with pytest.raises(CouldNotLook):
        old.select("a/edted").diff("main")
    with pytest.raises(CouldNotLook):
        old.diff("main")["a/edted"]


def test_a_span_is_followed_across_a_rename(old):
    assert not old.read("a/moved", 2, 4).diff("main")
    [change] = old.read("a/moved", 8, 10).diff("main")
    assert change.text.endswith("@@ -8,3 +9,3 @@\n line 8\n-line 9\n+nine\n line 10")
    assert old.file("a/gone").diff("main").changes[0].status == "deleted"


def test_a_symbol_is_followed_by_its_name(upstream):
    first = upstream.commit({"a.py": "def f():\n    return 1\n\n\ndef g():\n    pass\n"})
    upstream.commit({"a.py": "def g():\n    pass\n", "b.py": "def f():\n    return 2\n"})
    [change] = digsite.tree(upstream.path, first).symbol("f").diff("main")
    assert change.new.citation == "b.py:1-2"


LINES = st.lists(st.sampled_from(["a\n", "b\n", "c\n", "\n"]), min_size=1).map("".join)


@given(LINES, LINES)
def test_the_text_of_a_diff_applies(tree_of, tmp_path_factory, before, after):
    folder = tmp_path_factory.mktemp("patch")
    (folder / "f").write_text(before)
    if diff := tree_of({"f": before}).diff(tree_of({"f": after})):
        subprocess.run(
            ["git", "apply", "-p0"], input=f"{diff.text}\n".encode(), cwd=folder, check=True
        )
    assert (folder / "f").read_text() == after


def test_changed_files_on_dsh(dsh):
    assert len(dsh.diff(DSH_LATER)) == 3423


@pytest.mark.parametrize("hashing", ["sha1", "sha256"])
def test_comparing_trees(tree_of, tmp_path, hashing):
    other = Upstream(tmp_path, f"--object-format={hashing}")
    other.commit({"vendor/x/same": "1", "vendor/x/crlf": "2\r\n", "vendor/x/extra": "", "top": ""})
    ours = tree_of({"src/same": "1", "src/crlf": "2\n", "src/missing": "3"})
    found = ours.compare(digsite.tree(tmp_path), "src", "vendor/x")
    assert found.counts == {"equal": 1, "differing": 1, "missing": 1, "extra": 1}
    assert (found.equal, found.differing, found.missing) == (["same"], ["crlf"], ["missing"])
    assert found.diff["src/crlf"].hunks
    with pytest.raises(CouldNotLook):
        ours.compare(ours, "src", "typo")


def test_history_and_blame_whatever_git_is_set_to(old, upstream):
    (upstream.path / "ignored").write_text(upstream.git("rev-parse", "HEAD"))
    settings = {"color.ui": "always", "diff.external": "false", "blame.ignoreRevsFile": "ignored"}
    for setting in settings.items():
        upstream.git("config", *setting)
    span = old.at("main").read("b/moved", 9, 10)
    assert [(entry.line, entry.subject) for entry in span.blame()] == [(9, "First"), (10, "Second")]
    assert [entry.subject for entry in span.history()] == ["Second", "First"]
    assert len(old.diff("main")) == 4


def test_a_shallow_clone_gives_no_blame(old, upstream, tmp_path):
    upstream.git("clone", "--depth=1", upstream.path.as_uri(), str(tmp_path / "shallow"))
    with pytest.raises(CouldNotLook, match="shallow"):
        digsite.tree(tmp_path / "shallow").file("same").blame()
