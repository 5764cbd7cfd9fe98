"""Git pins: a commit id decides what is read, and nothing else does."""

import shutil

import pytest

import digsite
from digsite.errors import CouldNotLook, InputError, Unavailable
from digsite.sources import urls
from support import Upstream, command, write


def remote_site(folder, url, commit):
    write(folder, {"digsite.toml": f"[pins.up]\nsource = '{url}'\ncommit = '{commit}'\n"})


def test_a_url_is_cloned_once(upstream, tmp_path, cache, monkeypatch, capfd):
    remote_site(tmp_path, upstream.path.as_uri(), upstream.commit({"a": "one"}))
    monkeypatch.chdir(tmp_path)
    assert digsite.tree("up").text("a") == "one"
    assert "Cloning" in capfd.readouterr().err
    upstream.commit({"a": "two"})
    assert (digsite.tree("up").text("a"), digsite.tree("up@main").text("a")) == ("one", "two")
    shutil.rmtree(upstream.path)
    assert digsite.tree("up").text("a") == "one"


def test_a_command_never_takes_an_old_branch_for_the_present_one(upstream, tmp_path, cache):
    remote_site(tmp_path, upstream.path.as_uri(), upstream.commit({"a": "one"}))
    write(tmp_path, {"backlog.csv": "id,title,pin,notebook\n"})
    upstream.git("tag", "v1")
    assert command("diff", "up", "main", cwd=tmp_path).returncode == 0
    shutil.rmtree(upstream.path)
    statuses = [
        command("diff", "up", rev, cwd=tmp_path).returncode for rev in ("main", "HEAD", "v1")
    ]
    assert statuses == [3, 3, 0]


def test_a_source_that_cannot_be_had(tmp_path, cache, monkeypatch):
    remote_site(tmp_path, (tmp_path / "nowhere").as_uri(), "1" * 40)
    monkeypatch.chdir(tmp_path)
    with pytest.raises(Unavailable, match="DIGSITE_SOURCE_"):
        digsite.tree("up")


@pytest.mark.parametrize("rev", ["HEAD", "main", "refs/heads/main", "main~0", "HEAD^{commit}"])
def test_a_branch_is_fetched_however_it_is_spelled(upstream, cache, rev):
    digsite.tree(upstream.path.as_uri(), upstream.commit({"a": "one"}))
    upstream.commit({"a": "two"})
    assert digsite.tree(upstream.path.as_uri(), rev).text("a") == "two"


@pytest.mark.parametrize("branch", ["trunk", "main/next"])
def test_head_follows_upstream_to_another_default_branch(upstream, cache, branch):
    url, first = upstream.path.as_uri(), upstream.commit({"a": "one"})
    digsite.tree(url)
    upstream.git("branch", "--move", branch)
    upstream.commit({"a": "two"})
    assert (digsite.tree(url).text("a"), digsite.tree(url, first).text("a")) == ("two", "one")
    with pytest.raises(InputError, match="no revision 'main'"):
        digsite.tree(url, "main")


def test_pinning_a_tag_takes_it_from_upstream(upstream, tmp_path, cache):
    site, url = digsite.init(tmp_path / "site"), upstream.path.as_uri()
    for text in "one", "two":
        commit = upstream.commit({"a": text})
        upstream.git("tag", "--force", "nightly")
        assert digsite.pin("up", url, "nightly", site=site).rev == commit
    shutil.rmtree(upstream.path)
    assert digsite.pin("up", url, "nightly", site=site).rev == commit


def test_a_local_clone_stands_in_for_the_url(upstream, tmp_path, monkeypatch):
    commit = upstream.commit({"a b.ts": "one"})
    upstream.commit({"a b.ts": "two"})
    bare = tmp_path / "outer" / "bare"
    Upstream(bare.parent).git("clone", "--bare", str(upstream.path), "bare")
    (bare / "config").unlink()
    before = {path: path.stat().st_mtime_ns for path in bare.rglob("*")}
    remote_site(tmp_path, "https://user:secret@example.com/o/r.git", commit)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DIGSITE_SOURCE_UP", str(bare))
    [span] = digsite.tree("up").grep("one")
    assert span.permalink == f"https://example.com/o/r/blob/{commit}/a%20b.ts#L1"
    assert before == {path: path.stat().st_mtime_ns for path in bare.rglob("*")}


def test_nothing_redirects_a_commit(upstream, tmp_path, monkeypatch):
    first, second = upstream.commit({"a": "one\r\n$Format:%H$"}), upstream.commit({"a": "two"})
    upstream.git("replace", first, second)
    upstream.git("tag", first[:10], second)
    upstream.git("config", "core.autocrlf", "true")
    monkeypatch.setenv("GIT_OBJECT_DIRECTORY", str(tmp_path))
    monkeypatch.setenv("GIT_DIR", str(tmp_path))
    assert digsite.tree(upstream.path, first[:10]).bytes("a") == b"one\r\n$Format:%H$"


def test_a_revision_is_never_an_option(upstream, tmp_path):
    upstream.commit({"a": "one"})
    write(tmp_path, {"precious": "kept"})
    with pytest.raises(InputError, match="not a revision"):
        digsite.tree(upstream.path).diff(f"--output={tmp_path / 'precious'}")
    assert (tmp_path / "precious").read_text() == "kept"


def test_sha256(tmp_path):
    upstream = Upstream(tmp_path, "--object-format=sha256")
    commit = upstream.commit({"a": "needle"})
    assert digsite.tree(tmp_path, commit).grep("needle")[0].blame()[0].commit == commit


def test_a_partial_clone_fetches_nothing(upstream, tmp_path, cache):
    upstream.commit({"a": "needle"})
    upstream.git("config", "uploadpack.allowFilter", "true")
    upstream.git("clone", "--bare", "--filter=blob:none", upstream.path.as_uri(), "../partial")
    before = set((tmp_path / "partial").rglob("*"))
    with pytest.raises(CouldNotLook, match="a is missing"):
        digsite.tree(tmp_path / "partial").grep("needle")
    assert before == set((tmp_path / "partial").rglob("*"))


@pytest.mark.parametrize(
    ("name", "message"),
    [("upp", "Did you mean up"), ("up@mian", "Did you mean main"), ("up@", "needs one revision")],
)
def test_a_mistyped_name(site_of, name, message):
    site_of({"a": ""})
    with pytest.raises(InputError, match=message):
        digsite.tree(name)


def test_the_sites_own_files(site_of):
    site_of(
        {"a": ""}, {"course/a.md": "needle", "outputs/x": "needle", ".venv/pyvenv.cfg": "needle"}
    )
    assert digsite.tree(".").grep("^needle").paths == ["course/a.md"]


@pytest.mark.parametrize(
    ("source", "link"),
    [
        ("git@github.com:o/r.git", "https://github.com/o/r/blob/c/a.ts#L1-L2"),
        ("ssh://git@example.com:22/o/r", "https://example.com/o/r/blob/c/a.ts#L1-L2"),
        ("https://token@gitlab.com/g/s/r/", "https://gitlab.com/g/s/r/-/blob/c/a.ts#L1-2"),
        ("https://bitbucket.org/o/r", "https://bitbucket.org/o/r/src/c/a.ts#lines-1:2"),
        ("../clone", "c:a.ts#L1-L2"),
    ],
)
def test_permalinks(source, link):
    assert urls.permalink(urls.web_address(source), "c", "a.ts", 1, 2) == link


@pytest.mark.parametrize(
    ("source", "fix"),
    [
        ("pip:flask", "Write pypi:flask"),
        ("PyPI:flask", "Write pypi:flask"),
        ("crates:serde", "give its repository's URL"),
        ("https://me:secret@github.com/o/r/tree/v1", "Give https://github.com/o/r,"),
        (
            "https://gitlab.example.com/g/o/r/-/blob/main/a",
            "Give https://gitlab.example.com/g/o/r,",
        ),
    ],
)
def test_what_only_looks_like_an_address_is_refused(source, fix, monkeypatch):
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file")
    with pytest.raises(InputError, match=fix):
        digsite.tree(source, "1.0")


@pytest.mark.parametrize(
    "source", ["work:repo", "git@go:o/r", "https://github.com/o/tree/", "https://h.io/a/b/tree/c"]
)
def test_an_unusual_address_is_let_through(source):
    urls.check(source)
