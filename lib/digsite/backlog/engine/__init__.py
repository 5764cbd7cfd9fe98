"""Run notebooks with papermill, each in a kernel of its own."""

import pickle
import subprocess
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed

from digsite.backlog.engine.jobs import Failure, Job, Outcome

__all__ = ["Failure", "Job", "Outcome", "execute"]


def execute(jobs: Sequence[Job], workers: int, *, preload: Sequence[str] = ()) -> Iterator[Outcome]:
    """Run the jobs, `workers` at a time, and yield each outcome as it is ready."""
    with ThreadPoolExecutor(workers) as pool:
        for future in as_completed([pool.submit(_run, job) for job in jobs]):
            yield future.result()


def _run(job: Job) -> Outcome:
    command = [sys.executable, "-P", "-m", "digsite.backlog.engine.worker"]
    done = subprocess.run(command, input=pickle.dumps(job), stdout=subprocess.PIPE, check=True)
    outcome: Outcome = pickle.loads(done.stdout)
    return outcome
