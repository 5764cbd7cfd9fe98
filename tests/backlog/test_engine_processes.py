"""Nothing that the engine starts outlives it, however it ends."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

from support import notebook, write

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux adopts orphans")

CALLER = """
from pathlib import Path
from digsite.backlog.engine import Job, execute

jobs = [Job(k, Path(f"{k}.ipynb"), {}, Path(), Path(f"out/{k}.ipynb"), 600, {}) for k in "ab"]
outcomes = execute(jobs, 2)
next(outcomes)
outcomes.close()
"""
# A daemon: in a session of its own, and with no parent left.
DAEMON = """
import os, pathlib, subprocess, tempfile, time
subprocess.run("sleep 600 &", shell=True, start_new_session=True)
pathlib.Path("NAME.draft").write_text(tempfile.gettempdir())
os.rename("NAME.draft", "NAME.started")
while not os.path.exists("NAME.finish"):
    time.sleep(0.05)
"""


def eventually(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def working_in(folder):
    processes = psutil.process_iter(["cwd"])
    return [process for process in processes if process.info["cwd"] == str(folder)]


@pytest.mark.parametrize("engine", ["fork", "stock"])
@pytest.mark.parametrize("ending", ["kill -9", "kill -9 of the group", "Ctrl-C", "closed early"])
def test_nothing_is_left(tmp_path, engine, ending):
    write(tmp_path, {f"{key}.ipynb": notebook(DAEMON.replace("NAME", key)) for key in "ab"})
    caller = subprocess.Popen(
        [sys.executable, "-c", CALLER],
        cwd=tmp_path,
        env=os.environ | {"DIGSITE_ENGINE": engine},
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    try:
        eventually(lambda: len([*tmp_path.glob("*.started")]) == 2)
        assert len(working_in(tmp_path)) >= 7
        if ending == "kill -9":
            caller.kill()
        elif ending == "closed early":
            (tmp_path / "a.finish").touch()
        else:
            os.killpg(caller.pid, signal.SIGINT if ending == "Ctrl-C" else signal.SIGKILL)
        caller.wait(120)
        if ending.startswith("kill"):
            eventually(lambda: not working_in(tmp_path))
        assert working_in(tmp_path) == []
        assert not any(os.path.exists(each.read_text()) for each in tmp_path.glob("*.started"))
        assert not (tmp_path / "out/b.ipynb").exists()
    finally:
        for process in working_in(tmp_path):
            with suppress(psutil.Error):
                process.kill()
