"""The little of the engine that runs inside a kernel, the same under both engines."""

import atexit
import gc

from ipykernel.iostream import OutStream
from ipykernel.kernelapp import IPKernelApp

from digsite.config import limits


class BoundedStream(OutStream):
    """Passes on just enough of a flood for the client to see that it is one.

    ipykernel buffers between flushes, and a tight loop could fill the memory before the first.
    """

    _written = 0

    def write(self, string: str) -> int | None:  # type: ignore[override]
        if not isinstance(string, str):
            return super().write(string)
        room = limits.NOTEBOOK_OUTPUT_BYTES + 1 - self._written
        if room > 0:
            self._written += len(string)
            super().write(string[:room])
        return len(string)


def start_up(code: str) -> None:
    """Run a job's start-up code where it leaves no name behind."""
    exec(compile(code, "<startup>", "exec"), {"__name__": "startup"})


def wind_down() -> None:
    """Run the notebook's exit handlers and close its files, as the end of a process would.

    The kernel's own shutdown only sleeps and waits for threads, so its keeper kills it instead.
    """
    app = IPKernelApp.instance()
    shell = app.kernel.shell
    for own in app.close, app.iopub_thread.stop, shell.atexit_operations:
        atexit.unregister(own)
    atexit._run_exitfuncs()
    shell.displayhook.flush()
    shell.user_ns.clear()
    gc.collect()
