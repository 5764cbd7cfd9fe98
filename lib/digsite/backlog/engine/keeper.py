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
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil

from digsite.config.family import start_session, supervise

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
    status = supervise(lambda: start(_arguments(folder), log), _has_died(caller), POLL_SECONDS)
    if status < 0:
        return f"The kernel was killed by signal {-status} ({signal.strsignal(-status)})."
    started = (folder / "kernel.json").exists()
    last_words = [] if started else log.read_text(errors="replace").splitlines()[-1:]
    return " ".join([f"The kernel's process ended with status {status}.", *last_words])


def _has_died(caller: int) -> Callable[[], bool]:
    """A fork of the caller may hold our input open, so the end of the input is not enough."""
    process = cache(lambda: psutil.Process(caller))

    def has_died() -> bool:
        with suppress(psutil.Error):
            return not process().is_running() or process().status() == psutil.STATUS_ZOMBIE
        return True

    return has_died


def _start_stock_kernel(arguments: list[str], log: Path) -> int:
    with log.open("wb") as errors:
        command = [sys.executable, "-m", "ipykernel_launcher", *arguments]
        return start_session(command, stdout=subprocess.DEVNULL, stderr=errors)


def main() -> None:
    keep(_start_stock_kernel)
    os._exit(0)
