"""Text search reads the commit's own bytes, and agrees with `git grep`."""

import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

import digsite
from digsite.config import limits
from digsite.errors import CouldNotLook, InputError
from digsite.trees import packs, store


def places(spans):
    return [(span.path, span.start) for span in spans]


def git_grep(tree, pattern, *options):
    revision = tree.revision
    command = ["git", f"--git-dir={revision.repo.git_dir}", "grep", "-nzaP", *options]
    done = subprocess.run(
        [*command, "-e", pattern, revision.commit],
        capture_output=True,
        env=os.environ | {"LC_ALL": "C.UTF-8"},
    )
    assert done.returncode in (0, 1), done.stderr
    rows = [line.split(b"\0") for line in done.stdout.split(b"\n") if line]
    found = [(row[0].decode().partition(":")[2], int(row[1])) for row in rows]
    skipped = tree.skipped
    return [(path, line) for path, line in found if path not in skipped]


DSH_PATTERNS = [
    *(
        "recordInput",
        "llmRetryPolicyOf",
        "child_process",
        r"\bspawn\(",
        "^import type",
        "TODO|FIXME",
    ),
    *(r"ctx\.\w+\.register", "会话", r"\d{4}-\d{2}-\d{2}", r"\t", r" +$", r"^\s*$", "(?i)SANDBOX"),
    *(r"https?://[a-z.]+", r"throw new [A-Z]\w*Error", r"[一-龥]{30}", r"\$\{", "^#{3} ", "—"),
    *(r"^.{900,}$", "no such text anywhere"),
]


@pytest.mark.parametrize("pattern", DSH_PATTERNS)
def test_equals_git_grep_on_dsh(dsh, pattern):
    assert places(dsh.grep(pattern)) == git_grep(dsh, pattern)


NAMES = st.sampled_from(
    ["a.ts", "b c.md", ".hidden/x", "d/[id].ts", "d-e/f", "d/中.py", "z:1:.txt"]
)
TEXTS = st.lists(st.sampled_from(["a", "b", "ab", " ", "\n", "\r\n", "é", "\ufeff", ":", "\x0c"]))
PATTERNS = st.sampled_from(["a", "^a", "b$", "a.*b", "^$", "é", "a|:", r"[^a ]", " $", "^.$"])


@given(st.dictionaries(NAMES, TEXTS.map("".join), min_size=1), PATTERNS)
def test_equals_git_grep_on_generated_trees(tree_of, files, pattern):
    tree = tree_of(files)
    found = tree.grep(pattern)
    # git also matches after a file's last line feed, where there is no line.
    lines = {
        path: text.removesuffix("\n").split("\n") if text else [] for path, text in files.items()
    }
    assert places(found) == [(p, n) for p, n in git_grep(tree, pattern) if n <= len(lines[p])]
    assert [s.text for s in found] == [lines[s.path][s.start - 1].removesuffix("\r") for s in found]


def test_ignore_rules_and_attributes_hide_nothing(upstream):
    files = {".gitignore": "*", ".ignore": "*", ".gitattributes": "* export-ignore -diff"}
    upstream.commit(files | {".hidden/a": "needle", "dist/b.js": "needle"})
    (upstream.path / "dist/b.js").write_text("dirty")
    (upstream.path / "untracked").write_text("needle")
    assert digsite.tree(upstream.path).grep("needle").paths == [".hidden/a", "dist/b.js"]


@pytest.mark.parametrize(
    ("content", "lines"),
    [
        (b"caf\xe9 needle\nneedle\n", [1, 2]),
        (b"\xff\xfeneedle\nneedle", [1, 2]),
        (b"\xef\xbb\xbfneedle\n", [1]),
        (b"const nul = '\0'\nneedle\n", [2]),
        (b"one\rneedle\x0cneedle\nneedle", [1, 2]),
    ],
)
def test_odd_bytes_hide_no_line(tree_of, content, lines):
    assert [span.start for span in tree_of({"a.ts": content}).grep("needle")] == lines


def test_a_line_keeps_its_trailing_space(tree_of):
    assert tree_of({"a": "needle \t\n"}).grep("needle")[0].text == "needle \t"


def test_binary_files_are_skipped_and_counted(tree_of):
    files = {"a.png": b"\x89PNG\0needle", "video.ts": bytes(range(32)) * 9 + b"needle", "b": "x"}
    found = tree_of(files).grep("needle")
    assert not found
    assert found.skipped == {"a.png": "binary", "video.ts": "binary"}
    assert "2 skipped" in repr(found)
    with pytest.raises(CouldNotLook, match="no text to search"):
        tree_of(files).select("*.png").grep("needle")


def test_links_and_submodules_are_counted(upstream):
    (upstream.path / "link").symlink_to("needle")
    first = upstream.commit({"a": "x"})
    upstream.git("update-index", "--add", "--cacheinfo", f"160000,{first},sub")
    upstream.git("commit", "-m", "Submodule")
    tree = digsite.tree(upstream.path)
    assert tree.paths == ["a", "link"]
    assert tree.grep("needle").skipped == {"link": "a link", "sub": "a submodule"}
    with pytest.raises(CouldNotLook, match="a link to needle"):
        tree.text("link")
    for look in tree.files, tree.file:
        with pytest.raises(CouldNotLook, match="sub is a submodule"):
            look("sub/a.ts")


@pytest.mark.parametrize(
    "pattern", ["", "foo(", "a)(b", "[z-a]", "(?<=a)b", r"a\nb", "a\nb", r"(a)\1"]
)
def test_a_pattern_that_cannot_match_is_refused(tree_of, pattern):
    with pytest.raises(InputError):
        tree_of({"a": "ab"}).grep(pattern)


@pytest.mark.parametrize(
    ("pattern", "options", "match"),
    [
        ("f(x) [1]", {"fixed": True}, "f(x) [1]"),
        (r"\n", {"fixed": True}, r"\n"),
        ("HELLO", {"ignore_case": True}, "hello"),
        (r"\<hello\>", {}, "hello"),
        (r"\x{4e2d}[^\n]", {}, "中文"),
        (r"[)(]x", {}, "(x"),
        ("--x", {}, "--x"),
    ],
)
def test_the_match_is_located(tree_of, pattern, options, match):
    tree = tree_of({"a": "中文 hello f(x) [1] \\n --x"})
    assert tree.grep(pattern, **options).names == [match]


def test_a_missing_blob_is_not_an_absence(upstream, cache):
    upstream.commit({"a": "needle", "b": "hay"})
    oid = upstream.git("rev-parse", "HEAD:a")
    (upstream.path / ".git/objects" / oid[:2] / oid[2:]).rename(upstream.path / "aside")
    tree = digsite.tree(upstream.path)
    with pytest.raises(CouldNotLook, match="a is missing"):
        tree.grep("needle")
    assert not tree.select("b").grep("needle")
    (upstream.path / "aside").rename(upstream.path / ".git/objects" / oid[:2] / oid[2:])
    assert tree.grep("needle").paths == ["a"]


def test_past_a_limit_nothing_is_judged(upstream, cache, monkeypatch):
    upstream.commit({"big": "x\n" * 100, "small": "x\n" * 6})
    monkeypatch.setattr(limits, "FILE_BYTES", 100)
    monkeypatch.setattr(limits, "MATCHES", 5)
    tree = digsite.tree(upstream.path)
    with pytest.raises(CouldNotLook, match="big is past the size limit"):
        tree.grep("y")
    for _ in range(2):
        with pytest.raises(CouldNotLook, match="more than 5 lines"):
            tree.select("small").grep("x")


@pytest.fixture
def packed(upstream, cache):
    """A repository large enough for its text to be kept in the cache."""
    upstream.commit({f"f{n}": f"file {n}\n" + "hay\n" * 10_000 for n in range(20)})
    assert len(digsite.tree(upstream.path).grep("file")) == 20
    return upstream


def test_too_many_matches_are_counted_and_never_listed(packed, monkeypatch):
    monkeypatch.setattr(limits, "MATCHES", 1000)
    tree = digsite.tree(packed.path)
    assert len(tree.grep("file")) == 20
    monkeypatch.setattr(packs, "matching_lines", lambda *_: pytest.fail("They were listed."))
    with pytest.raises(CouldNotLook, match="more than 1,000 lines"):
        tree.grep("hay")


def test_matches_outside_the_scope_do_not_count_towards_the_limit(upstream, cache, monkeypatch):
    upstream.commit({"a": "hay", "b": "straw", "stack": "hay\n" * 100_000})
    monkeypatch.setattr(limits, "MATCHES", 1000)
    tree = digsite.tree(upstream.path)
    assert tree.grep("straw").paths == ["b"]
    assert tree.select(exclude="stack").grep("hay").paths == ["a"]


@pytest.mark.parametrize("name", ["text", "index"])
@pytest.mark.parametrize("damage", ["remove", "truncate", "overwrite"])
@pytest.mark.parametrize("restart", [True, False])
def test_a_damaged_pack_is_rebuilt(packed, cache, name, damage, restart):
    [file] = cache.glob(f"text/*/*/{name}")
    if damage == "remove":
        file.unlink()
    else:
        file.write_bytes(b"?" * (file.stat().st_size if damage == "overwrite" else 9))
    if restart:
        store._store.cache_clear()
    assert [span.text for span in digsite.tree(packed.path).grep("file 7")] == ["file 7"]


def test_a_neighbouring_revision_reuses_the_pack(packed, cache):
    before = set(cache.glob("text/*/*"))
    packed.commit({"f3": "file again", "f4": None})
    store._store.cache_clear()
    assert len(digsite.tree(packed.path).grep("file")) == 19
    assert set(cache.glob("text/*/*")) == before


def test_the_cache_keeps_to_its_bound(packed, cache, monkeypatch):
    [old] = cache.glob("text/*/*")
    os.utime(old, (0, 0))
    monkeypatch.setenv("DIGSITE_CACHE_MB", "1")
    packed.commit({f"f{n}": f"new {n}\n" + "hay\n" * 10_000 for n in range(20)})
    assert len(digsite.tree(packed.path).grep("new")) == 20
    assert not old.exists()
    assert len(digsite.tree(packed.path, "HEAD~").grep("file 1")) == 11


def test_threads_share_a_tree(tree_of):
    tree = tree_of({f"f{n}": f"thread {n}." for n in range(40)})
    with ThreadPoolExecutor(8) as pool:
        found = pool.map(lambda n: tree.grep(rf"thread {n}\.")[0].text, range(40))
    assert list(found) == [f"thread {n}." for n in range(40)]
