"""Drive several notebooks at once, each from a thread that waits on its kernel."""

import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from queue import SimpleQueue

from digsite.backlog.engine.jobs import Job, Outcome
from digsite.backlog.engine.launcher import Launcher
from digsite.errors import InputError


def run_all(jobs: Sequence[Job], workers: int, preload: Sequence[str]) -> Iterator[Outcome]:
    """Yield the outcome of every job, in the order in which they end."""
    if workers < 1:
        raise InputError(f"Cannot run notebooks {workers} at a time. Ask for 1 or more.")
    waiting = iter(jobs)
    results: SimpleQueue[Outcome | BaseException] = SimpleQueue()
    # A consumer that stops asking also stops new notebooks from starting.
    room = threading.Semaphore(2 * workers)
    threads: list[threading.Thread] = []

    def work() -> None:
        try:
            while room.acquire() and not launcher.closed and (job := next(waiting, None)):
                results.put(run(job, launcher))
        except BaseException as error:
            results.put(error)

    try:
        # The warm parent does its imports on one core while this process does its own.
        with closing(Launcher(preload)) as launcher:
            run = _import_papermill()
            launcher.wait_until_ready()
            for _ in range(min(workers, len(jobs))):
                thread = threading.Thread(target=work, name="digsite-notebook", daemon=True)
                thread.start()
                threads.append(thread)
            for _ in jobs:
                result = results.get()
                if isinstance(result, BaseException):
                    raise result
                room.release()
                yield result
    finally:
        room.release(workers)
        if not sys.is_finalizing():
            for thread in threads:
                thread.join()


def _import_papermill() -> Callable[[Job, Launcher], Outcome]:
    """Import the client without a grammar that jsonschema builds for a second and never uses."""
    grammar = "rfc3987_syntax"
    sys.modules.setdefault(grammar, None)  # type: ignore[arg-type]
    try:
        from digsite.backlog.engine.notebook import run
    finally:
        if sys.modules.get(grammar) is None:
            sys.modules.pop(grammar, None)
    return run
