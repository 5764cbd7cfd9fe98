"""The parent of one kernel, which sees to it that nothing of that kernel is left behind.

The first line of standard input is the order. A second line, the end of the input or the death
of the caller stops the kernel. One line on standard output then says how it ended.
"""

import json
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import psutil

from digsite.config.family import Family

POLL_SECONDS = 0.2

Start = Callable[[list[str], Path], int]
"""Starts a kernel, given its arguments and a file for its errors, and returns its process id."""


def keep(start: Start) -> None:
    """Carry out one order."""
    with open(0, "rb", buffering=0, closefd=False) as orders:
        order = json.loads(orders.readline())
    folder = Path(order["folder"])
    try:
        folder.mkdir(mode=0o700)
        try:
            os.chdir(order["cwd"])
            os.environ.update(
                {"TMPDIR": str(folder), **order["env"], "IPYTHONDIR": str(folder / "ipython")}
            )
            ending = _watch(start, folder, order["caller"])
        finally:
            shutil.rmtree(folder, ignore_errors=True)
    except (OSError, ValueError) as error:
        ending = f"The kernel could not be started: {error}."
    with suppress(OSError):
        os.write(1, " ".join(ending.split()).encode(errors="replace") + b"\n")


def _arguments(folder: Path) -> list[str]:
    arguments = [
        f"--IPKernelApp.connection_file={folder / 'kernel.json'}",
        "--IPKernelApp.outstream_class=digsite.backlog.engine.inside.BoundedStream",
        "--IPKernelApp.exec_PYTHONSTARTUP=False",
        "--HistoryManager.enabled=False",
    ]
    if os.name == "posix":
        arguments += [
            "--IPKernelApp.transport=ipc",
            f"--IPKernelApp.ip={folder / 's'}",
            f"--IPKernelApp.parent_handle={os.getpid()}",
        ]
    return arguments


def _watch(start: Start, folder: Path, caller: int) -> str:
    """Run the kernel until it ends or must end, and say how it did."""
    log = folder / "kernel.log"
    family = Family(lambda: start(_arguments(folder), log))
    try:
        signal.signal(signal.SIGTERM, lambda *_: family.kill_head())
        for watcher, arguments in (_await_order, [family]), (_await_death, [family, caller]):
            threading.Thread(target=watcher, args=arguments, daemon=True).start()
        status = family.wait()
    finally:
        family.kill_all()
    if status < 0:
        return f"The kernel was killed by signal {-status} ({signal.strsignal(-status)})."
    started = (folder / "kernel.json").exists()
    last_words = [] if started else log.read_text(errors="replace").splitlines()[-1:]
    return " ".join([f"The kernel's process ended with status {status}.", *last_words])


def _await_order(family: Family) -> None:
    os.read(0, 1)
    family.kill_head()


def _await_death(family: Family, caller: int) -> None:
    """A fork of the caller may hold our input open, so the end of the input is not enough."""
    with suppress(psutil.Error):
        time.sleep(POLL_SECONDS)
        process = psutil.Process(caller)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            family.note_members()
            time.sleep(POLL_SECONDS)
    family.kill_head()


_started: list[subprocess.Popen[bytes]] = []
"""Held so that a `Popen`'s finalizer cannot reap the kernel before we do."""


def _start_stock_kernel(arguments: list[str], log: Path) -> int:
    with log.open("wb") as errors:
        process = subprocess.Popen(
            [sys.executable, "-m", "ipykernel_launcher", *arguments],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=errors,
            start_new_session=True,
        )
    _started.append(process)
    return process.pid


def main() -> None:
    keep(_start_stock_kernel)
    os._exit(0)
