"""Runs that are killed, interrupted, short of disk, or not alone."""

import errno
import itertools
import json
import os
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from digsite.backlog.verify import verify
from digsite.errors import Unavailable
from investigation import SETTLES, Investigation, claim, conclude

pytestmark = pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")

WAITS = """
import os, time
open("../../started", "w").close()
while not os.path.exists("../../finish"):
    time.sleep(0.02)
"""
# Dies by kill -9 just before the Nth time that it would put a finished file in its place.
DIES_AT = """
import itertools, os, sys
from digsite.backlog.runner import run
moves, last = itertools.count(1), int(sys.argv[1])
def hook(event, arguments):
    if event == "os.rename" and str(arguments[0]).endswith("digsite-tmp") and next(moves) == last:
        os.kill(os.getpid(), 9)
sys.addaudithook(hook)
run(jobs=1)
"""


def start(site, *arguments):
    return subprocess.Popen(
        [sys.executable, "-m", "digsite", "run", *arguments],
        cwd=site.root,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def wait_for(path):
    deadline = time.monotonic() + 120
    while not path.exists():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.fixture(scope="module")
def due(tmp_path_factory):
    """A site with a record to replace and one to begin, and what a clean run makes of it."""
    folder = tmp_path_factory.mktemp("crashes")
    site = Investigation(folder).add("Q1", claim(), conclude("gap"))
    site.run()
    site.add("Q1", *SETTLES).add("Q2", *SETTLES)
    clean = site.clone(folder)
    began = time.monotonic()
    clean.command("run")
    site.seconds, site.clean = time.monotonic() - began, clean.tracked()
    return site


def assert_recovers(site, clean):
    for path in site.root.glob("outputs/receipts/Q*.json"):
        json.loads(path.read_text())
    finished = {item.id for item in site.status() if item.current and item.stamp}
    assert site.ran() == {"Q1", "Q2"} - finished
    assert site.tracked() == clean
    assert verify(site.root).exit_status == 0


@pytest.mark.parametrize("seed", range(6))
def test_a_run_killed_at_a_random_moment(due, tmp_path, seed):
    site = due.clone(tmp_path)
    with start(site, "--jobs", "1") as process:
        # Starting up takes most of the time, so count from each line of progress in turn.
        for _ in range(stage := 1 + seed % 3):
            process.stderr.readline()
        time.sleep(random.Random(seed).random() * due.seconds / 10 ** (stage - 1))
        process.kill()
    assert_recovers(site, due.clean)


def test_a_run_killed_before_each_of_its_writes(due, tmp_path, cache):
    for move in itertools.count(1):
        site = due.clone(tmp_path / str(move))
        done = subprocess.run([sys.executable, "-c", DIES_AT, str(move)], cwd=site.root)
        if done.returncode == 0:
            break
        assert done.returncode == -signal.SIGKILL
        assert_recovers(site, due.clean)
        assert not list(cache.glob("runs/*/scratch/*"))
    assert move > 8


@pytest.mark.parametrize("name", ["Q2.json", "Q2.ipynb", "backlog.csv", "report.md"])
def test_a_full_disk(due, tmp_path, monkeypatch, name):
    site, replace = due.clone(tmp_path), Path.replace

    def full(draft, path):
        if path.name == name and site.root in path.parents:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return replace(draft, path)

    with monkeypatch.context() as patch, pytest.raises(Unavailable, match="No space left"):
        patch.setattr(Path, "replace", full)
        site.run()
    assert_recovers(site, due.clean)


def test_ctrl_c_keeps_what_was_finished(tmp_path):
    site = Investigation(tmp_path).add("Q1", *SETTLES).add("Q2", WAITS, *SETTLES)
    with start(site, "--jobs", "1") as process:
        assert any("Q1 settled" in line for line in process.stderr)
        wait_for(tmp_path / "started")
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate()[1]
    assert [row["status"] for row in site.table().values()] == ["settled", ""]
    assert verify(site.root).exit_status == 0
    (tmp_path / "finish").touch()
    assert site.ran() == {"Q2"}


def test_edits_and_other_runs_during_a_run_survive_it(tmp_path):
    site = Investigation(tmp_path).add("Q1", WAITS, *SETTLES)
    with start(site) as slow:
        wait_for(tmp_path / "started")
        site.edit("Q1", title="Edited meanwhile", notes="007")
        site.add("Q2", *SETTLES).command("run", "Q2", DIGSITE_CACHE=str(tmp_path / "other"))
        (tmp_path / "finish").touch()
        slow.communicate()
    first, second = site.table().values()
    assert (first["title"], first["notes"]) == ("Edited meanwhile", "007")
    assert (first["status"], second["status"]) == ("settled", "settled")
    result = verify(site.root)
    assert (result.problems, result.notes) == ([], [])


def test_two_runs_of_the_same_items_at_once(due, tmp_path):
    site = due.clone(tmp_path)
    with start(site) as one, start(site, "--force") as other:
        one.communicate()
        other.communicate()
    assert (one.returncode, other.returncode) == (0, 0)
    assert site.tracked() == due.clean
