"""Run notebooks with papermill, each in a kernel of its own. See docs/engine.md."""

from collections.abc import Generator, Sequence

from digsite.backlog.engine.jobs import Failure, Job, Outcome

__all__ = ["Failure", "Job", "Outcome", "execute"]


def execute(
    jobs: Sequence[Job], workers: int, *, preload: Sequence[str] = ()
) -> Generator[Outcome, None, None]:
    """Run the jobs, `workers` at a time, and yield each outcome as it is ready.

    `preload` names modules to import once for all kernels. Closing the iterator, or the end
    of this process, ends every kernel and whatever it started.
    """
    if jobs:
        from digsite.backlog.engine.pool import run_all

        yield from run_all(jobs, workers, preload)
