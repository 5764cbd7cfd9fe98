"""Starting a process so that none of its descendants can be left behind.

Use it only in a process of its own, a keeper: it adopts, reaps and kills every child.
"""

import ctypes
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

_PR_SET_CHILD_SUBREAPER = 36
#: Held, so that a finalizer cannot reap the head before we do.
_started: list[subprocess.Popen[bytes]] = []

if sys.platform == "linux":
    _prctl = ctypes.CDLL(None).prctl


def supervise(start: Callable[[], int], overdue: Callable[[], bool], every: float) -> int:
    """Run a process to its end, kill what it leaves, and return its status or minus its signal.

    `start` starts it in a session of its own, and returns its process id. It is killed on SIGTERM,
    on anything more or the end of standard input, or once `overdue`, asked `every` so many seconds.
    """

    def await_caller() -> None:
        os.read(0, 1)
        family.kill_head()

    def watch() -> None:
        time.sleep(every)
        while not overdue():
            family.note_members()
            time.sleep(every)
        family.kill_head()

    family = _Family(start)
    try:
        signal.signal(signal.SIGTERM, lambda *_: family.kill_head())
        for watcher in await_caller, watch:
            threading.Thread(target=watcher, daemon=True).start()
        return family.wait()
    finally:
        family.kill_all()


def start_session(command: Sequence[str | Path], **options: Any) -> int:
    """A `start` for `supervise` that runs a program."""
    _started.append(
        subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True, **options)
    )
    return _started[-1].pid


class _Family:
    """A head process and its descendants."""

    def __init__(self, start: Callable[[], int]) -> None:
        if sys.platform == "linux":
            # Orphans among the descendants become our children, whatever their session.
            _prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        self._head = psutil.Process(start())
        self._seen: set[psutil.Process] = set()

    def note_members(self) -> None:
        """Where orphans cannot be adopted, remember descendants while they can still be found."""
        if sys.platform != "linux":
            self._seen.update(psutil.Process().children(recursive=True))

    def kill_head(self) -> None:
        self.note_members()
        with suppress(psutil.Error):
            self._head.kill()

    def wait(self) -> int:
        """The head's exit status, or minus the signal that killed it."""
        if sys.platform != "linux":
            return int(self._head.wait() or 0)
        while True:
            pid, status = os.wait()
            if pid == self._head.pid:
                return os.waitstatus_to_exitcode(status)

    def kill_all(self) -> None:
        if sys.platform != "win32":
            with suppress(OSError):
                os.killpg(self._head.pid, signal.SIGKILL)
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
