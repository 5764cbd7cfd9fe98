"""Starting a process so that none of its descendants can be left behind.

Use it only in a process of its own, a keeper: it adopts, reaps and kills every child.
"""

import ctypes
import os
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress

import psutil

_PR_SET_CHILD_SUBREAPER = 36

if sys.platform == "linux":
    _prctl = ctypes.CDLL(None).prctl


class Family:
    """A head process and its descendants."""

    def __init__(self, start: Callable[[], int]) -> None:
        """`start` starts the head in a session of its own, and returns its process id."""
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
