"""Whatever is lost from the cache or garbled in it, the answer is that of a new cache."""

import os
import random
import resource
import shutil
import signal
import subprocess
import sys
import time

import pytest

import digsite
from digsite.config.site import Site
from digsite.errors import Unavailable
from registries import serving
from support import command, write

# Enough files for git to complain at length, and enough text for it to be kept in a pack.
FILES = {f"src/{n}.txt": random.Random(n).randbytes(200).hex() + "\n" for n in range(1200)}
FILES["src/last.txt"] = "needle\n"
ASK = "import digsite, sys; print(digsite.tree(*sys.argv[1:]).grep('needle').paths)"


def answer(*tree):
    done = subprocess.run([sys.executable, "-c", ASK, *tree], capture_output=True, timeout=100)
    return done.stdout.decode().strip() or done.stderr.decode()


def harm(files, how):
    files = [file for file in files if file.is_file()]
    assert files
    for file in files:
        data = file.read_bytes()
        file.unlink()
        third = len(data) // 3
        kept = {"cut": data[:third], "holed": data[:third] + bytes(third) + data[2 * third :]}
        if how != "lost":
            file.write_bytes(kept.get(how, b"garbled\n"))


@pytest.fixture
def remote(upstream):
    commit = upstream.commit(FILES)
    return upstream.path.as_uri(), commit


@pytest.mark.parametrize(
    ("files", "how"),
    [
        ("objects/pack/*.pack", "lost"),
        ("objects/pack/*.pack", "holed"),
        ("objects/pack/*.idx", "lost"),
        ("objects/pack/*.idx", "holed"),
        ("HEAD", "lost"),
        ("config", "garbled"),
        ("packed-refs", "garbled"),
        ("**/*", "cut"),
    ],
)
def test_a_damaged_clone_is_made_again(remote, cache, files, how):
    url, commit = remote
    digsite.tree(url, commit)
    harm(cache.glob(f"sources/*/{files}"), how)
    assert answer(url, commit[:10]) == "['src/last.txt']"


@pytest.mark.parametrize(
    ("lost", "read"),
    [
        (":b", lambda tree: tree.bytes("b").decode()),
        (":b", lambda tree: tree.grep("needle").one().text),
        ("~:b", lambda tree: tree.file("b").blame()[0].text),
        ("~^{tree}", lambda tree: [*trace(tree, "HEAD~2")][-1].value),
    ],
)
def test_an_object_lost_from_a_clone_is_fetched_again(upstream, cache, lost, read):
    url = upstream.path.as_uri()
    digsite.tree(url, upstream.commit({"b": "hay"}))
    upstream.commit({"b": "straw"})
    tree = digsite.tree(url, upstream.commit({"b": "needle"}))
    oid = upstream.git("rev-parse", f"HEAD{lost}")
    harm(cache.glob(f"sources/*/objects/{oid[:2]}/{oid[2:]}"), "lost")
    assert read(tree) == "needle"


def trace(tree, first):
    dig = digsite.dig("Q1", tree)
    return dig.claim("So")(lambda tree: digsite.equals(tree.text("b"), "")).trace(first)


def test_a_damaged_clone_is_kept_until_another_can_be_had(remote, upstream, cache):
    tree = digsite.tree(*remote)
    harm(cache.glob("sources/*/objects/pack/*.pack"), "holed")
    shutil.rmtree(upstream.path)
    with pytest.raises(Unavailable, match="Cannot fetch"):
        tree.grep("needle")
    assert list(cache.glob("sources/*/objects/pack/*.pack"))


@pytest.mark.parametrize("how", ["lost", "cut", "holed"])
@pytest.mark.parametrize("part", ["text", "index"])
def test_damaged_text_is_packed_again(remote, cache, part, how):
    assert digsite.tree(*remote).grep("needle")
    harm(cache.glob(f"text/*/*/{part}"), how)
    assert answer(*remote) == "['src/last.txt']"


def test_a_damaged_release_is_imported_again(tmp_path):
    with serving(tmp_path) as registry:
        registry.wheel("a", "1.0", FILES)
        digsite.tree("pypi:a", "1.0")
        harm(tmp_path.glob("cache/sources/*/repo.git/objects/pack/*.pack"), "holed")
        assert answer("pypi:a", "1.0") == "['src/last.txt']"


@pytest.mark.parametrize(("files", "how"), [("**/*", "garbled"), ("objects/*/*", "cut")])
def test_a_damaged_copy_of_the_sites_own_files_is_made_again(site_of, cache, files, how):
    site_of({}, {"course.md": "A needle."})
    digsite.tree(".")
    harm(cache.glob(f"runs/*/working.git/{files}"), how)
    assert digsite.tree(".").text("course.md") == "A needle."


@pytest.fixture(params=["clone", "release"])
def pinning(request, tmp_path, upstream, monkeypatch):
    """The arguments that pin a source which has not been fetched, in a site."""
    write(tmp_path / "site", {"digsite.toml": "title = 'Kept as typed'  # and this\n"})
    monkeypatch.chdir(tmp_path / "site")
    with serving(tmp_path) as registry:
        if request.param == "release":
            registry.wheel("a", "1.0", FILES)
            yield "pin", "up", "pypi:a", "1.0"
        else:
            yield "pin", "up", upstream.path.as_uri(), upstream.commit(FILES)


def finishes(pinning):
    assert Site.find().title == "Kept as typed"
    assert command(*pinning).returncode == 0
    assert answer("up") == "['src/last.txt']"


@pytest.mark.parametrize("moment", ["sources/**/*.draft/new", "sources/**/tmp_pack_*"])
def test_pin_is_finished_after_a_kill(pinning, tmp_path, moment):
    arguments = [sys.executable, "-m", "digsite", *pinning]
    with subprocess.Popen(arguments, start_new_session=True) as process:
        while process.poll() is None:
            if seen(tmp_path / "cache", moment):
                os.killpg(process.pid, signal.SIGKILL)
                break
            time.sleep(0.001)
    finishes(pinning)
    assert not seen(tmp_path / "cache", "**/*.draft")


def seen(folder, glob):
    try:
        return any(folder.glob(glob))
    except FileNotFoundError:
        return False


@pytest.mark.parametrize("room", [0, 100_000])
def test_pin_is_finished_after_a_full_disk(pinning, room):
    def fill():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    arguments = [sys.executable, "-m", "digsite", *pinning]
    done = subprocess.run(arguments, preexec_fn=fill, capture_output=True, text=True)
    assert (done.returncode, "Traceback" in done.stderr) == (3, False), done.stderr
    finishes(pinning)
