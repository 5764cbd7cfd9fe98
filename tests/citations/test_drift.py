"""Following citations to another revision, and rewriting them once."""

import json
import random
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from course import FILES, HOME, OVEN, numbered
from digsite.citations import fixing
from digsite.citations.auditing import audit
from digsite.citations.drifting import drift
from digsite.citations.following import Follower, Place
from digsite.citations.layout import Layout
from digsite.errors import Unavailable
from digsite.trees import open_tree
from registries import serving
from support import DSH_LATER, command, write

PATH = "packages/fire/src/oven.ts"
SHELF = OVEN[OVEN.index("export function loadShelf") :]
#: Two lines lower, and with line 16 edited.
LOWER = "// One.\n// Two.\n" + OVEN.replace("Math.min(target,", "Math.min(target + 1,")
TWINS = "first()\nsame()\nafterFirst()\n\nsecond()\nsame()\nafterSecond()\n"


@pytest.mark.parametrize(
    ("old", "lines", "new", "fate", "to"),
    [
        (OVEN, (15, 21), {"a.ts": OVEN + "more()\n"}, "same", ("a.ts", 15, 21)),
        (OVEN, (15, 21), {"a.ts": OVEN.replace("\n", "\r\n")}, "same", ("a.ts", 15, 21)),
        (OVEN, (18, 18), {"a.ts": LOWER}, "moved", ("a.ts", 20, 20)),
        (OVEN, (25, 25), {"a.ts": LOWER}, "moved", ("a.ts", 27, 27)),
        (OVEN, (15, 21), {"a.ts": LOWER}, "changed", ("a.ts", 17, 23)),
        (OVEN, (16, 16), {"a.ts": LOWER}, "changed", ("a.ts", 18, 18)),
        (
            OVEN,
            (12, 12),
            {"a.ts": OVEN.replace("  private", "\tprivate")},
            "changed",
            ("a.ts", 12, 12),
        ),
        (OVEN, (8, 8), {"b.ts": LOWER}, "moved", ("b.ts", 10, 10)),
        (OVEN, (28, 31), {"a.ts": OVEN.replace(SHELF, ""), "b.ts": SHELF}, "moved", ("b.ts", 1, 4)),
        (OVEN, (28, 31), {"a.ts": OVEN.replace(SHELF, "")}, "gone", None),
        (OVEN, (28, 31), {"a.ts": "x\n", "b.ts": SHELF, "c.ts": SHELF}, "changed", ("a.ts", 1, 1)),
        (OVEN, (28, 31), {"b.ts": SHELF, "c.ts": SHELF}, "ambiguous", None),
        (OVEN, (8, 8), {"b.ts": "x\n"}, "gone", None),
        (TWINS, (6, 6), {"a.ts": f"top()\n{TWINS}"}, "moved", ("a.ts", 7, 7)),
        (TWINS, (2, 2), {"a.ts": TWINS[TWINS.index("second") :]}, "gone", None),
        (TWINS, (2, 2), {"a.ts": "a()\nsame()\nb()\nsame()\nc()\n"}, "ambiguous", None),
    ],
)
def test_the_fate_of_some_lines(tree_of, old, lines, new, fate, to):
    follower = Follower(Layout(tree_of({"a.ts": old})), Layout(tree_of(new)))
    assert follower.follow(Place("a.ts", *lines))[:2] == (fate, to)


def test_a_copy_that_another_file_always_had_is_not_the_cited_code(tree_of):
    old = tree_of({"a.ts": OVEN, "b.ts": SHELF})
    new = tree_of({"a.ts": OVEN.replace(SHELF, ""), "b.ts": f"top()\n{SHELF}"})
    assert Follower(Layout(old), Layout(new)).follow(Place("a.ts", 28, 31)).fate == "gone"


def tally(follower, old, new, places):
    """How many ranges have text that survives once, and how many of those are followed to it."""
    once = exact = 0
    for place in places:
        text = old.code(place.path).lines[place.start - 1 : place.end]
        fate, to, _ = follower.follow(place)
        if fate in ("same", "moved"):
            assert new.code(to.path).lines[to.start - 1 : to.end] == text
        lines = new.code(place.path).lines if place.path in new.files else []
        starts = [n + 1 for n in range(len(lines)) if lines[n : n + len(text)] == text]
        if len(starts) == 1:
            once += 1
            exact += fate in ("same", "moved") and to[:2] == (place.path, starts[0])
    return once, exact


def test_a_thousand_ranges_of_a_real_release_are_followed(dsh):
    old, new, chance = Layout(dsh), Layout(dsh.at(DSH_LATER)), random.Random(5)
    changed = [p for p in old.paths if p not in new.files or dsh.oid(p) != new.tree.oid(p)]
    follower = Follower(old, new)
    follower.load(changed)
    places = []
    for path in chance.choices([p for p in changed if (c := old.readable(p)) and c.count], k=1000):
        start = chance.randint(1, last := old.code(path).count)
        places.append(Place(path, start, min(last, start + chance.choice([0, 0, 1, 2, 4, 9, 19]))))
    once, exact = tally(follower, old, new, places)
    assert once > 400
    assert exact >= 0.995 * once


EDITS = st.lists(
    st.tuples(st.sampled_from("idem"), st.integers(0, 29), st.integers(1, 6)), max_size=5
)
RANGES = st.lists(st.tuples(st.integers(1, 30), st.integers(0, 5)), min_size=1, max_size=8)
STEPS = numbered("knead", 36).splitlines(keepends=True)


def edited(edits):
    """Insert, delete, edit or move some lines."""
    lines = STEPS.copy()
    for number, (kind, at, size) in enumerate(edits):
        taken = lines[at : at + size]
        fresh = [f"added({number}, {n})\n" for n in range(size)]
        lines[at : at + size] = {"i": fresh + taken, "e": fresh}.get(kind, [])
        lines += taken * (kind == "m")
    return "".join(lines) + "end()\n"


@given(EDITS, RANGES, st.sampled_from(["\n", "\r\n"]))
def test_generated_edits_are_followed_and_only_citations_are_rewritten(
    tree_of, tmp_path_factory, edits, ranges, ending
):
    old, new = (Layout(tree_of({"src/a.ts": text})) for text in ("".join(STEPS), edited(edits)))
    places = [Place("src/a.ts", start, start + more) for start, more in ranges]
    once, exact = tally(Follower(old, new), old, new, places)
    assert exact == once

    notes = tmp_path_factory.mktemp("notes") / "notes.md"
    lines = (f"第 {n} 步 12:30 `src/a.ts:{p.start}-{p.end}` é  " for n, p in enumerate(places))
    before = "\ufeff" + (ending * 2).join(lines)
    notes.write_bytes(before.encode())
    found = drift(notes, pin=old.tree, to=new.tree, fix=True)
    after = notes.read_bytes().decode()
    cited = re.compile(r"(?<=a\.ts:)(\d+)-(\d+)")
    assert cited.sub("", after) == cited.sub("", before)
    for place, each, (start, end) in zip(places, found, cited.findall(after), strict=True):
        assert (int(start), int(end)) == (each.to if each.fixable else place)[1:]
    drift(notes, pin=old.tree, to=new.tree, fix=True)
    assert notes.read_bytes().decode() == after


@pytest.fixture
def later(moving):
    """A commit that lowers the oven, renames a file and a folder, and moves a function out."""
    moved = {path: None for path in FILES if path.startswith("tools/")}
    moved |= {path.replace("tools/", "extras/"): FILES[path] for path in moved}
    moved |= {PATH: LOWER.replace(SHELF, ""), "packages/fire/src/shelf.ts": SHELF}
    moved |= {"packages/fire/src/gauge.ts": None}
    moved |= {"packages/fire/src/meter.ts": FILES["packages/fire/src/gauge.ts"]}
    commit = moving.upstream.commit(moved)
    moving.upstream.git("tag", "v2")
    moving.upstream.git("tag", "v1", moving.commit)
    return commit


REWRITES = [
    (f"`{PATH}:11-12`", f"`{PATH}:13-14`"),
    ("oven.ts：L8–L11", "oven.ts：L10–L13"),
    ("`oven.ts:8,11`、`12`，（:23）", "`oven.ts:10,13`、`14`，（:25）"),
    ("`oven.ts` 第 11 到 12 行", "`oven.ts` 第 13 到 14 行"),
    (f"WEB/OLD/{PATH}#L16 {PATH}:14", f"WEB/OLD/{PATH}#L16 {PATH}:16"),
    ("`oven.ts:8,16`", "`oven.ts:10,16`"),
    ("`oven.ts:8,28`", "`oven.ts:10,28`"),
    ("`src/gauge.ts:2` and `:3`", "`src/meter.ts:2` and `:3`"),
    ("`oven.ts:8` and `:28`", "`oven.ts:10` and `packages/fire/src/shelf.ts:1`"),
    ("`loadShelf` (`oven.ts:28-31`)", "`loadShelf` (`shelf.ts:1-4`)"),
    ("`tools/clay/` and `./tools/clay/knead.py`", "`extras/clay/` and `./extras/clay/knead.py`"),
    ("```ts\n// oven.ts:8\nMAX_HEAT = 1300\n```", "```ts\n// oven.ts:10\nMAX_HEAT = 1300\n```"),
    (
        f'[`oven.ts:11-12`](WEB/OLD/{PATH}#L11C2-L12C9 "11 pots")',
        f'[`oven.ts:13-14`](WEB/NEW/{PATH}#L13C2-L14C9 "11 pots")',
    ),
    (
        "[gauge.ts:2 at old](WEB/old/packages/fire/src/gauge.ts#L2)",
        "[meter.ts:2 at new](WEB/new/packages/fire/src/meter.ts#L2)",
    ),
    (
        f"[L8](WEB/v1/{PATH}#L8) [1](WEB/main/{PATH}#L8)",
        f"[L10](WEB/v2/{PATH}#L10) [1](WEB/main/{PATH}#L10)",
    ),
    (f"[x](WEB/OLD/{PATH}) (line 8)", f"[x](WEB/NEW/{PATH}) (line 10)"),
    (
        f"[oven.ts:8] [`oven.ts:8`][k]\n\n[oven.ts:8]: WEB/OLD/{PATH}#L8\n[k]: WEB/OLD/{PATH}#L8",
        "[oven.ts:10] [`oven.ts:10`][k]\n\n"
        f"[oven.ts:10]: WEB/NEW/{PATH}#L10\n[k]: WEB/NEW/{PATH}#L10",
    ),
    *(
        (text, text)
        for text in (
            f"[x](WEB/OLD/{PATH}#L15-L21) `oven.ts:16`",
            "`coolDown()` (`oven.ts:8`), `oven.ts:99`, `index.ts:3`",
            "`oven.ts` (31 lines)",
            f"[x](https://github.com/acme/wheel/blob/v1/{PATH}#L8)",
        )
    ),
]


@pytest.mark.parametrize(("before", "after"), REWRITES)
def test_a_fix_keeps_the_notation_and_happens_once(moving, later, before, after):
    def saved(text):
        ids = {"OLD": moving.commit, "NEW": later, "old": moving.commit[:9], "new": later[:9]}
        text = re.sub("OLD|NEW|old|new", lambda word: ids[word[0]], text)
        text = f"\ufeff---\ntitle: 8\n---\n::: tip\n{text.replace('WEB', f'{HOME}/blob')}\n:::\n"
        return text.replace("\n", "\r\n")

    moving.write(saved(before))
    verdicts = [each.verdict for each in audit("notes.md")]
    drift("notes.md", to="v2")
    assert moving.read() == saved(before)
    drift("notes.md", to="v2", fix=True)
    assert moving.read() == saved(after)
    state = {path: path.read_bytes() for path in moving.root.glob("*.*")}
    drift("notes.md", to="v2", fix=True)
    assert {path: path.read_bytes() for path in moving.root.glob("*.*")} == state
    for commit in moving.commit, later:
        moving.pin(commit)
        assert [each.verdict for each in audit("notes.md")] == verdicts


NOTES = "The limit is `oven.ts:14`.\n\nThe ceiling is `oven.ts:16`.\n"
FIXED = NOTES.replace("14", "16")


def revisions(name="notes.md"):
    return [each.revision for each in audit(name)]


def test_two_citations_that_now_read_alike_keep_their_own_revisions(moving, later):
    moving.write(NOTES)
    drift("notes.md", to="v2", fix=True)
    assert (moving.read(), revisions()) == (FIXED, [later, moving.commit])
    moving.write("\n\n".join(reversed(FIXED.split("\n\n"))))
    assert revisions() == [moving.commit, later]
    (moving.root / "notes.md").rename(moving.root / "renamed.md")
    assert revisions("renamed.md") == [moving.commit, later]


def test_a_citation_mended_by_hand_is_of_the_new_revision_and_a_new_one_of_the_pin(moving, later):
    moving.write(NOTES)
    drift("notes.md", to="v2", fix=True)
    mended = FIXED.replace("ceiling is `oven.ts:16", "ceiling is now `oven.ts:18")
    moving.write(mended + "\nAlso `gauge.ts:1`.\n")
    assert revisions() == [later, later, moving.commit]
    drift("notes.md", to="v2", fix=True)
    assert moving.read() == mended + "\nAlso `meter.ts:1`.\n"


def test_a_fault_corrected_from_the_audit_is_then_moved(moving, later):
    moving.write("`coolDown()` (`oven.ts:8`)")
    drift("notes.md", to="v2", fix=True)
    moving.write("`coolDown()` (`oven.ts:23`)")
    drift("notes.md", to="v2", fix=True)
    assert moving.read() == "`coolDown()` (`oven.ts:25`)"


def test_a_second_fix_starts_each_citation_from_its_own_revision(moving, later):
    moving.write(NOTES)
    drift("notes.md", to="v2", fix=True)
    drift("notes.md", to=moving.upstream.commit({PATH: f"// Zero.\n{OVEN}"}), fix=True)
    assert moving.read() == NOTES.replace("16", "17").replace("14", "15")


@pytest.mark.parametrize("writes", range(3))
def test_after_a_crash_at_any_write_the_next_fix_gives_the_same_result(
    moving, later, monkeypatch, writes
):
    write(moving.root, {"a.md": NOTES, "b.md": NOTES, ".a.md.77.digsite-tmp": "The li"})
    save, done = fixing.write_atomically, []

    def fail(path, text):
        if len(done) == writes:
            raise KeyboardInterrupt
        done.append(save(path, text))

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(fixing, "write_atomically", fail)
        drift(".", to="v2", fix=True)
    assert audit(".").faults == []
    drift(".", to="v2", fix=True)
    assert (moving.read("a.md"), moving.read("b.md")) == (FIXED, FIXED)
    assert revisions(".") == [later, moving.commit] * 2
    assert not list(moving.root.glob(".*"))


def test_an_edit_saved_during_a_fix_survives(moving, later, monkeypatch):
    moving.write(NOTES)
    save = fixing.write_atomically
    monkeypatch.setattr(fixing, "write_atomically", lambda *a: (save(*a), moving.write("Mine")))
    with pytest.raises(Unavailable, match="edited while"):
        drift("notes.md", to="v2", fix=True)
    assert moving.read() == "Mine"


def test_no_fix_is_made_while_a_recorded_revision_is_missing(moving, later):
    moving.write(NOTES)
    drift("notes.md", to="v2", fix=True)
    moving.write(moving.read("citations.lock").replace(later, "5e" * 20), "citations.lock")
    assert [each.verdict for each in audit("notes.md")] == ["unchecked", "ok"]
    with pytest.raises(Unavailable, match="5e5e"):
        drift("notes.md", to="v2", fix=True)


def test_the_command_lists_what_is_left_with_its_diff(moving, later):
    moving.write(NOTES)
    printed = json.loads(command("drift", "notes.md", "--to", "v2", "--json").stdout)
    assert [(each["fate"], each["to"]) for each in printed["citations"]] == [
        ("moved", {"path": PATH, "start": 16, "end": 16}),
        ("changed", {"path": PATH, "start": 18, "end": 18}),
    ]
    done = command("drift", "notes.md", "--to", "v2", "--fix")
    assert done.returncode == 1
    assert done.stdout.splitlines() == [
        f"notes.md:1: moved: {PATH}:14 -> :16",
        f"notes.md:3: changed: {PATH}:16 -> :18: the text is edited",
        "    -    const ceiling = Math.min(target, MAX_HEAT)",
        "    +    const ceiling = Math.min(target + 1, MAX_HEAT)",
        f"2 citations in 1 document, at {later[:12]}: "
        "0 same, 1 moved, 1 changed, 0 gone, 0 ambiguous.",
        "Rewrote 1 document. Left for you: 1 citation. Commit citations.lock with the documents.",
    ]
    assert drift("notes.md", to="v2").frame()["fate"].tolist() == ["same", "changed"]
    assert command("drift", "notes.md", "--to", "v3").returncode == 2


def test_the_diff_of_a_long_line_shows_where_it_differs(moving):
    words = "clay " * 80
    moving.pin(moving.upstream.commit({"docs/long.md": f"{words}wet {words}\n"}))
    moving.write("`docs/long.md:1`")
    later = moving.upstream.commit({"docs/long.md": f"{words}dry {words}\n"})
    removed, added = drift("notes.md", to=later).citations[0].diff.splitlines()
    assert " wet " in removed
    assert " dry " in added


def test_a_permalink_to_a_release_is_checked_and_moved(tmp_path, cache):
    with serving(tmp_path) as registry:
        registry.wheel("clay", "1.0", {"clay.py": "REST = 5\n"})
        registry.wheel("clay", "1.1", {"clay.py": "import os\nREST = 5\n"})
        tree, notes = open_tree("pypi:clay", "1.0"), tmp_path / "notes.md"
        notes.write_text(f"[`REST`]({tree.read('clay.py', 1).permalink})")
        assert drift(notes, pin=tree, to="1.1", fix=True).counts["moved"] == 1
    assert notes.read_text() == "[`REST`](pkg:pypi/clay@1.1#clay.py:2)"
