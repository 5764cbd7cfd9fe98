import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from digsite.config.pins import Pin
from digsite.errors import InputError, Unavailable
from digsite.sources.releases import Releases
from digsite.trees import open_tree
from registries import needs_node, serving, source_map, tarball, without_clients


@pytest.fixture
def registry(tmp_path):
    with serving(tmp_path) as registries:
        yield registries


def releases(source):
    return Releases(Pin("up", source, ""))


def pin_of(source, version):
    unlocked = releases(source)
    return unlocked.pinned("up", unlocked.revision(version))


def publish(registry, name, version, file="a.ts"):
    files = {"dist/a.js.map": source_map({f"../src/{file}": f"// {name}\n" * 20})}
    return registry.npm(f"@s/{name}", version, files, repository={"directory": f"packages/{name}"})


@needs_node
def test_a_pin_locks_its_archives_and_then_needs_no_client(registry, monkeypatch):
    hashes = {f"@s/{name}": publish(registry, name, "1.0.0") for name in "ab"}
    pin = pin_of("npm:@s/a, @s/b", "latest")
    assert pin == Pin("up", "npm:@s/a,@s/b", "1.0.0", hashes)
    without_clients(monkeypatch)
    assert Releases(pin).revision("v1.0.0").name == "1.0.0"
    tree = open_tree(pin.source, "1.0.0")
    assert tree.revision.source.kind == "release"
    assert tree.select("packages/*/src/**").paths == ["packages/a/src/a.ts", "packages/b/src/a.ts"]
    span = tree.read("packages/b/src/a.ts", 2, 3)
    assert span.permalink == "pkg:npm/@s/b@1.0.0#packages/b/src/a.ts:2-3"


@needs_node
def test_a_release_is_the_same_commit_anywhere_and_a_changed_one_is_refused(registry, tmp_path):
    publish(registry, "a", "1.0.0")
    pin = pin_of("npm:@s/a", "1.0.0")
    commit = Releases(pin).revision("1.0.0").commit
    shutil.rmtree(tmp_path / "cache")
    assert Releases(pin).revision("1.0.0").commit == commit
    with pytest.raises(Unavailable, match=r"hash of @s/a at 1.0.0 does not match"):
        Releases(replace(pin, archives={"@s/a": "sha512-other"})).revision("1.0.0")
    shutil.rmtree(tmp_path / "cache")
    publish(registry, "a", "1.0.0", "replaced.ts")
    with pytest.raises(Unavailable, match="does not match"):
        Releases(pin).revision("1.0.0")
    assert not list(tmp_path.glob("cache/**/*.tgz"))


@needs_node
def test_between_gives_each_version_that_all_the_packages_have(registry, monkeypatch, capsys):
    for version in "0.9.0", "1.10.0", "1.2.0", "1.10.0-rc.1", "2.0.0":
        publish(registry, "a", version, "moved.ts" if version == "1.10.0" else "a.ts")
        publish(registry, "b", version)
    publish(registry, "a", "1.5.0")
    source = releases("npm:@s/a,@s/b")
    first, last = source.revision("1.2.0"), source.revision("1.10.0")
    expected = [("1.2.0", "2026-01-03"), ("1.10.0-rc.1", "2026-01-04"), ("1.10.0", "2026-01-02")]
    assert [(each.name, each.date) for each in source.between(first, last)] == expected
    assert "Skipping 1.5.0" in capsys.readouterr().err
    moves = first.repo.renames(first.commit, last.commit)
    assert moves == {"packages/a/src/a.ts": "packages/a/src/moved.ts"}
    with pytest.raises(InputError, match=r"has no @s/b@1.5.0"):
        source.revision("1.5.0")
    without_clients(monkeypatch)
    assert [(each.name, each.date) for each in source.between(first, last)] == expected
    assert source.between(first, first) == [first]
    with pytest.raises(InputError, match="later than"):
        source.between(last, first)


@needs_node
def test_fetching_runs_no_script(registry, tmp_path):
    hooks = ("prepack", "prepare", "postpack", "preinstall", "install", "postinstall")
    registry.npm("a", "1.0.0", {}, scripts=dict.fromkeys(hooks, f"touch {tmp_path}/ran"))
    releases("npm:a").revision("1.0.0")
    assert not (tmp_path / "ran").exists()


@needs_node
def test_an_unreachable_registry_is_not_a_missing_version(tmp_path, monkeypatch):
    with serving(tmp_path) as registry:
        closed = registry.url
    (tmp_path / "again").mkdir()
    with serving(tmp_path / "again"), monkeypatch.context() as env:
        env.setenv("npm_config_registry", closed)
        env.setenv("PIP_INDEX_URL", closed)
        env.delenv("PIP_NO_INDEX")
        for source in "npm:a", "pypi:a":
            with pytest.raises(Unavailable, match="Check the network"):
                releases(source).revision("1.0.0")


def test_a_missing_npm_is_named(registry, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(Unavailable, match="needs npm"):
        releases("npm:a").revision("1.0.0")


@pytest.mark.parametrize("source", ["npm:a", "pypi:a"])
@pytest.mark.parametrize("version", ["", "^1.0.0", ">=1", "1.*", "--force", "../1.0.0", "file:x"])
def test_only_an_exact_version_or_a_tag_reaches_the_client(monkeypatch, source, version):
    without_clients(monkeypatch)
    with pytest.raises(InputError, match="exact version"):
        releases(source).revision(version)


def test_wheels_share_the_root_and_have_a_history(registry):
    for version in "1.0", "1.1rc1", "1.10", "2.0a1":
        registry.wheel("my-lib", version, {"ns/lib.py": f"V = {version!r}\n"})
    registry.wheel("extra", "1.0", {"ns/extra.py": "\n"})
    tree = open_tree("pypi:My_Lib,extra", "1.0")
    assert tree.read("ns/lib.py", 1).permalink == "pkg:pypi/my-lib@1.0#ns/lib.py:1"
    assert tree.file("ns/extra.py").permalink == "pkg:pypi/extra@1.0#ns/extra.py"
    source = releases("pypi:my-lib")
    line = source.between(source.revision("1.0"), source.revision("latest"))
    assert [each.name for each in line] == ["1.0", "1.1rc1", "1.10"]


def test_a_release_without_a_wheel_is_refused_and_its_setup_never_runs(registry, tmp_path):
    setup = f"open({str(tmp_path / 'ran')!r}, 'w')"
    (registry.wheels / "a-1.0.tar.gz").write_bytes(tarball({"a-1.0/setup.py": setup}))
    with pytest.raises(InputError, match=r"no wheel of a 1.0"):
        releases("pypi:a").revision("1.0")
    assert not (tmp_path / "ran").exists()


def test_the_wheel_that_another_machine_locked_is_the_one_read(registry):
    registry.wheel("a", "1.0", {"any.py": ""})
    theirs = registry.wheel("a", "1.0", {"theirs.py": ""}, tag="cp39-abi3-macosx_11_0_arm64")
    lock = dict([releases("pypi:a").registry.fingerprint("a", theirs)])
    revision = Releases(Pin("up", "pypi:a", "1.0", lock)).revision("1.0")
    assert "theirs.py" in [path for path, _, _ in revision.repo.entries(revision.commit)]


def test_a_pinned_version_that_is_withdrawn_is_unavailable(registry):
    with pytest.raises(Unavailable, match="no wheel"):
        Releases(Pin("up", "pypi:a", "1.0", {"a-1.0-py3-none-any.whl": "sha256:0"})).revision("1.0")


@pytest.mark.parametrize(
    "damaged", ["repo.git/objects/*/*", "repo.git/HEAD", "*/release.json", "*/*/*.whl", "**/*"]
)
def test_a_damaged_cache_is_rebuilt(registry, tmp_path, damaged):
    registry.wheel("a", "1.0", {"a.py": "A"})
    pin = pin_of("pypi:a", "1.0")
    files = [file for file in tmp_path.glob(f"cache/sources/*/{damaged}") if file.is_file()]
    assert files
    for file in files:
        file.unlink()
        file.write_bytes(b"damaged")
    source = Releases(pin)
    revision = source.revision("1.0")
    assert revision.repo.run("show", f"{revision.commit}:a.py") == "A"
    assert source.store.archives(source.release(revision))["a"].read_bytes().startswith(b"PK")


def test_repair_restores_a_lost_blob_without_the_network(registry, monkeypatch):
    registry.wheel("a", "1.0", {"a.py": "A"})
    source = releases("pypi:a")
    revision = source.revision("1.0")
    without_clients(monkeypatch)
    assert not source.repair()
    oid = revision.repo.run("rev-parse", f"{revision.commit}:a.py").strip()
    (revision.repo.git_dir / "objects" / oid[:2] / oid[2:]).unlink()
    assert source.repair()
    assert revision.repo.run("cat-file", "blob", oid) == "A"


def test_readers_at_once_share_one_fetch(registry, capsys):
    registry.wheel("a", "1.0", {"a.py": ""})
    with ThreadPoolExecutor(4) as pool:
        found = set(pool.map(lambda _: releases("pypi:a").revision("1.0").commit, range(4)))
    assert len(found) == capsys.readouterr().err.count("Fetching") == 1


@pytest.mark.registry
def test_a_real_release_is_rebuilt_from_its_maps():
    tree = open_tree("npm:@earendil-works/pi-ai", "0.84.2")
    assert len(tree.select("packages/ai/src/**")) == 175
    assert "README.md" in tree


@pytest.mark.registry
@pytest.mark.parametrize(
    ("source", "version", "here", "there", "files"),
    [
        ("npm:@deepseek-ai/cordis", "4.0.1", "src", "vendor/cordis/src", 9),
        (
            "pypi:deepseek-harness-sdk",
            "0.1.0rc7",
            "deepseek_harness",
            "python/sdk/src/deepseek_harness",
            5,
        ),
    ],
)
def test_real_releases_equal_their_repository(dsh, source, version, here, there, files):
    tree = open_tree(source, version).select(f"{here}/**")
    assert [tree.bytes(p) == dsh.bytes(there + p.removeprefix(here)) for p in tree] == [
        True
    ] * files
