import json
import os
import shutil

import pytest

from digsite.backlog import doctor as module
from digsite.backlog.doctor import doctor
from digsite.backlog.pinning import pin
from digsite.backlog.table import EMPTY
from support import command, write


@pytest.fixture
def root(site_of):
    return site_of({"a.py": "x = 1\n"}, {"backlog.csv": EMPTY})


@pytest.fixture
def examine(monkeypatch):
    """The findings by name, without the second that a kernel takes."""
    monkeypatch.setattr(module, "_kernel", str)
    return lambda: {finding.name: finding for finding in doctor().findings}


def programs(folder, monkeypatch, **scripts):
    """Put only git and these shell scripts on PATH."""
    write(folder, {name: f"#!/bin/sh\n{script}\n" for name, script in scripts.items()})
    for name in scripts:
        (folder / name).chmod(0o755)
    folder.mkdir(exist_ok=True)
    for name in {"git", "env"} - scripts.keys():
        (folder / name).symlink_to(shutil.which(name))
    monkeypatch.setenv("PATH", str(folder))


def test_a_sound_site(root):
    write(root, {"backlog.csv": f"{EMPTY}Q1,T,up@HEAD,\nQ2,T,.,\nQ3,T,,\n"})
    done = command("doctor", "--json")
    states = {check["name"]: check["state"] for check in json.loads(done.stdout)["checks"]}
    assert states.pop("Node") in ("ok", "note")
    assert states == dict.fromkeys(["git", "cache", "kernel", "backlog", "pin up"], "ok")
    assert done.returncode == 0


def test_missing_git_and_a_broken_kernel_each_get_a_fix(root, tmp_path):
    write(tmp_path, {"broken/pyripgrep.py": "raise ImportError('half installed')"})
    path = os.pathsep.join([str(tmp_path / "broken"), os.environ.get("PYTHONPATH", "")])
    done = command("doctor", env={"PATH": str(tmp_path), "PYTHONPATH": path})
    assert done.returncode == 3
    assert "git was not found. Install it" in done.stdout
    assert "half installed. Install digsite again" in done.stdout


@pytest.mark.parametrize(
    ("files", "name", "words"),
    [
        ({"digsite.toml": "title = 3"}, "site", "must be text"),
        ({"backlog.csv": EMPTY + "Q1,T,down,\n"}, "backlog", "lacks the pin of Q1 (down)"),
        ({"backlog.csv": EMPTY + "Q1,T,up,a.ipynb\n"}, "backlog", "`digsite new Q1`"),
        ({"../upstream/.git/HEAD": None}, "pin up", "Fetch"),
    ],
)
def test_a_fault_of_the_site(root, examine, files, name, words):
    write(root, files)
    finding = examine()[name]
    assert (finding.state, words in finding.text) == ("fault", True)


def test_outside_a_site_there_is_no_fault(tmp_path, monkeypatch, examine):
    monkeypatch.chdir(tmp_path)
    assert (examine()["site"].state, doctor().exit_status) == ("note", 0)


def test_a_cache_that_cannot_be_written(root, monkeypatch, examine):
    monkeypatch.setenv("DIGSITE_CACHE", str(root / "backlog.csv"))
    assert "point DIGSITE_CACHE at another folder" in examine()["cache"].text


@pytest.mark.parametrize(
    ("scripts", "name", "state", "words"),
    [
        ({}, "Node", "note", "node is not on PATH"),
        ({"node": "echo v16.2.0", "npm": ""}, "Node", "note", "node is v16.2.0"),
        ({"node": "exit 1", "npm": ""}, "Node", "note", "does not run"),
        ({"git": "echo git version 2.9.1"}, "git", "fault", "too old"),
    ],
)
def test_programs(root, tmp_path, monkeypatch, examine, scripts, name, state, words):
    programs(tmp_path / "bin", monkeypatch, **scripts)
    finding = examine()[name]
    assert (finding.state, words in finding.text) == (state, True)


def test_node_is_a_fault_once_a_pin_needs_it(root, tmp_path, monkeypatch, examine):
    write(root, {"digsite.toml": "[pins.x]\nsource = 'npm:x'\nversion = '1.0.0'\n"})
    programs(tmp_path / "bin", monkeypatch)
    assert examine()["Node"].state == "fault"


def test_a_blob_that_a_local_clone_lacks_is_named(root, upstream, examine):
    oid = upstream.git("rev-parse", "HEAD:a.py")
    (upstream.path / ".git/objects" / oid[:2] / oid[2:]).unlink()
    assert "lacks the content of a.py" in examine()["pin up"].text


def test_a_damaged_clone_in_the_cache_is_rebuilt(root, upstream, cache, examine):
    pin("far", upstream.path.as_uri(), "main")
    for pack in cache.rglob("*.pack"):
        pack.unlink()
    assert examine()["pin far"].state == "ok"
