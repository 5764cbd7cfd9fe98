"""The parent of one kernel, which sees to it that nothing of that kernel is left behind.

The first line of standard input is the order. A second line, the end of the input or the death
of the caller stops the kernel. One line on standard output then says how it ended.
"""

import ctypes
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

POLL_SECONDS = 0.2
_PR_SET_CHILD_SUBREAPER = 36

if sys.platform == "linux":
    _prctl = ctypes.CDLL(None).prctl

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
    if sys.platform == "linux":
        # Orphans among the kernel's descendants become our children, whatever their session.
        _prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    log = folder / "kernel.log"
    family = _Family(start(_arguments(folder), log))
    try:
        signal.signal(signal.SIGTERM, lambda *_: family.kill_kernel())
        for watcher, arguments in (_await_order, [family]), (_await_death, [family, caller]):
            threading.Thread(target=watcher, args=arguments, daemon=True).start()
        status = family.wait_for_kernel()
    finally:
        family.kill_all()
    if status < 0:
        return f"The kernel was killed by signal {-status} ({signal.strsignal(-status)})."
    started = (folder / "kernel.json").exists()
    last_words = [] if started else log.read_text(errors="replace").splitlines()[-1:]
    return " ".join([f"The kernel's process ended with status {status}.", *last_words])


class _Family:
    """A kernel and its descendants."""

    def __init__(self, pid: int) -> None:
        self._kernel = psutil.Process(pid)
        self._seen: set[psutil.Process] = set()

    def note_members(self) -> None:
        """Where orphans cannot be adopted, remember descendants while they can still be found."""
        if sys.platform != "linux":
            self._seen.update(psutil.Process().children(recursive=True))

    def kill_kernel(self) -> None:
        self.note_members()
        with suppress(psutil.Error):
            self._kernel.kill()

    def wait_for_kernel(self) -> int:
        if sys.platform != "linux":
            return int(self._kernel.wait() or 0)
        while True:
            pid, status = os.wait()
            if pid == self._kernel.pid:
                return os.waitstatus_to_exitcode(status)

    def kill_all(self) -> None:
        if sys.platform != "win32":
            with suppress(OSError):
                os.killpg(self._kernel.pid, signal.SIGKILL)
        _kill_each(list(self._seen))
        while sys.platform == "linux" and _has_children():
            if not _kill_each(psutil.Process().children(recursive=True)):
                return  # What is left runs as another user.
            time.sleep(0.002)


def _kill_each(processes: list[psutil.Process]) -> bool:
    """Kill them, and say whether any of them was ours to kill."""
    refused = 0
    for process in processes:
        try:
            process.kill()
        except psutil.Error as error:
            refused += isinstance(error, psutil.AccessDenied)
    return refused < len(processes)


def _has_children() -> bool:
    """Reap the children that have ended, and say whether any is left."""
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        return False
    return True


def _await_order(family: _Family) -> None:
    os.read(0, 1)
    family.kill_kernel()


def _await_death(family: _Family, caller: int) -> None:
    """A fork of the caller may hold our input open, so the end of the input is not enough."""
    with suppress(psutil.Error):
        time.sleep(POLL_SECONDS)
        process = psutil.Process(caller)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            family.note_members()
            time.sleep(POLL_SECONDS)
    family.kill_kernel()


_started: list[subprocess.Popen[bytes]] = []
"""Held so that a `Popen`'s finalizer cannot reap the kernel before we do."""


def _start_stock_kernel(arguments: list[str], log: Path) -> int:
    with log.open("wb") as errors:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "ipykernel_launcher", *arguments],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=errors,
            start_new_session=True,
        )
    _started.append(process)
    return process.pid


if __name__ == "__main__":
    keep(_start_stock_kernel)
    os._exit(0)
