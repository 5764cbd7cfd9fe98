import base64
import json
import tarfile
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from digsite.config import limits
from digsite.errors import InputError, Unavailable
from digsite.sources import commits
from digsite.sources.releases.archives import inside
from digsite.sources.releases.npm import Npm
from digsite.sources.releases.pypi import Pypi
from registries import source_map, tarball


@pytest.fixture
def arrange(tmp_path):
    """Lay out packages, each given as its repository folder and its files."""

    def make(**packages):
        archives = {}
        for name, (directory, files) in packages.items():
            manifest = json.dumps({"repository": {"directory": directory}} if directory else {})
            members = {f"package/{path}": text for path, text in files.items()}
            archives[name] = tmp_path / f"{name}.tgz"
            archives[name].write_bytes(tarball({"package/package.json": manifest, **members}))
        return Npm().arrange(archives)

    return make


MAPPED = {"README.md": "", "dist/a.js.map": source_map({"../src/a.ts": "let a\r\n"})}


def test_one_package_lies_at_the_root_with_its_sources_at_their_repository_paths(arrange):
    files = arrange(one=("packages/one", MAPPED)).files
    assert set(files) == {"package.json", "README.md", "dist/a.js.map", "packages/one/src/a.ts"}
    assert files["packages/one/src/a.ts"] == b"let a\r\n"


@pytest.mark.parametrize(
    ("first", "second", "folders"),
    [
        ("packages/a", "./packages/b/", ["packages/a", "packages/b"]),
        ("packages/a", None, ["packages/a", "two"]),
        ("packages/a", "../elsewhere", ["packages/a", "two"]),
        ("same", "same", ["one", "two"]),
        ("outer", "outer/inner", ["one", "two"]),
    ],
)
def test_several_packages_each_get_a_folder(arrange, first, second, folders):
    names = ("package.json", "README.md", "dist/a.js.map", "src/a.ts")
    files = arrange(one=(first, MAPPED), two=(second, MAPPED)).files
    assert set(files) == {f"{folder}/{name}" for folder in folders for name in names}


INLINE = base64.b64encode(source_map({"../src/a.ts": "A"}).encode()).decode()


@pytest.mark.parametrize(
    "files",
    [
        {"dist/a.d.ts.map": source_map({"../src/a.ts": "A"})},
        {f"dist/a.{kind}.map": source_map({"../src/a.ts": "A"}) for kind in ("js", "d.ts")},
        {"dist/deep/a.js.map": source_map({"a.ts": "A"}, sourceRoot="../../src/")},
        {"dist/a.js.map": source_map({"../src/a.ts": "A", "../src/b.ts": None})},
        {"dist/a.js.map": source_map({"..\\src\\a.ts": "A"})},
        {"dist/a.js.map": "\ufeff" + source_map({"../src/a.ts": "A"})},
        {"dist/a.js.map": source_map({"webpack://@s/n/./src/a.ts": "A", "webpack://n/x": "B"})},
        {"dist/a.js.map": source_map({"../src/a.ts": "A", "../node_modules/x/i.js": "B"})},
        {"dist/a.js.map": f'{{"sections": [{{"map": {source_map({"../src/a.ts": "A"})}}}]}}'},
        {"dist/a.js": f"a()\n//# sourceMappingURL=data:application/json;base64,{INLINE}\n"},
        {"dist/a.js.map": source_map({"../src/a.ts": "A"}), "b.map": "{", "c.map": "[" * 10**5},
    ],
)
def test_every_form_of_map_gives_its_source(arrange, files):
    laid = arrange(one=("p", files)).files
    assert {path: laid[path] for path in laid if path.startswith("p/")} == {"p/src/a.ts": b"A"}


@pytest.mark.parametrize(
    "place", ["../../x.ts", "/etc/x", "../.git/config", "../dist", "../index.js/x", "..", "a\0b"]
)
def test_a_mapped_source_with_no_place_in_the_tree_is_left_out(arrange, place):
    files = {"index.js": "own", "dist/a.js.map": source_map({place: "X", "../index.js": "X"})}
    layout = arrange(one=(None, files))
    assert set(layout.files) == {"package.json", *files}
    assert layout.files["index.js"] == b"own"
    assert len(layout.left_out) == 1


def test_members_that_are_links_or_lead_outside_are_left_out(tmp_path):
    link = tarfile.TarInfo("package/link")
    link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path)
    stray = ["package/../../up", f"{tmp_path}/absolute", "package/.GIT/x", "package\\..\\..\\back"]
    archive = tmp_path / "a.tgz"
    archive.write_bytes(tarball({"link": link, "node/ok.js": "", **dict.fromkeys(stray, "")}))
    layout = Npm().arrange({"a": archive})
    assert list(layout.files) == ["ok.js"]
    assert layout.left_out == ["package/link", *stray]
    with zipfile.ZipFile(tmp_path / "a.whl", "w") as wheel:
        for name in "ok.py", "../up.py", "/absolute.py":
            wheel.writestr(name, "")
    assert list(Pypi().arrange({"a": tmp_path / "a.whl"}).files) == ["ok.py"]


@given(st.lists(st.sampled_from(["..", ".", "/", "\\", "a", ".git", "C:", "\n", '"', "\ud800"])))
def test_whatever_is_inside_is_a_path_that_git_keeps(tmp_path_factory, parts):
    if path := inside("".join(parts)):
        assert not {"", ".", "..", ".git"} & set(path.split("/"))
        repo = commits.init(tmp_path_factory.mktemp("repo"))
        commit = commits.commit(repo, "refs/heads/main", [(path, b"")], "Files")
        assert [found for found, _, _ in repo.entries(commit)] == [path]


@pytest.mark.parametrize(
    ("limit", "message"), [("ARCHIVE_BYTES", "unpacks to over"), ("ARCHIVE_MEMBERS", "members")]
)
def test_an_archive_past_a_limit_is_refused(arrange, tmp_path, monkeypatch, limit, message):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(Unavailable, match=message):
        arrange(one=(None, {"a": "aaa", "b": ""}))
    with zipfile.ZipFile(tmp_path / "a.whl", "w") as wheel:
        for name in "abc":
            wheel.writestr(name, "aaa")
    with pytest.raises(Unavailable, match=message):
        Pypi().arrange({"a": tmp_path / "a.whl"})


@pytest.mark.parametrize("registry", [Npm(), Pypi()])
@pytest.mark.parametrize("content", [b"", b"<html>", tarball({"package/a": "a" * 9999})[:60]])
def test_a_damaged_archive_is_refused(tmp_path, registry, content):
    (tmp_path / "a").write_bytes(content)
    with pytest.raises(Unavailable, match="cannot be read"):
        registry.arrange({"a": tmp_path / "a"})


def test_a_path_that_is_both_a_file_and_a_folder_is_refused(arrange):
    with pytest.raises(Unavailable, match="both a file and a folder"):
        arrange(one=(None, {"a": "", "a/b": ""}))


@pytest.mark.parametrize("registry", [Npm(), Pypi()])
@pytest.mark.parametrize(
    "name", ["", "--x", "../a", "a@1.0.0", "a==1", "user/repo", "file:a", "a b"]
)
def test_only_a_name_reaches_the_client(registry, name):
    with pytest.raises(InputError, match="not the name"):
        registry.package(name)


@given(st.permutations(["0.9.0", "1.0.0-alpha", "1.0.0-rc.2", "1.0.0-rc.10", "1.0.0", "1.10.0"]))
def test_npm_versions_sort_by_precedence(versions):
    ordered = ["0.9.0", "1.0.0-alpha", "1.0.0-rc.2", "1.0.0-rc.10", "1.0.0", "1.10.0"]
    assert sorted(versions, key=Npm().order) == ordered
