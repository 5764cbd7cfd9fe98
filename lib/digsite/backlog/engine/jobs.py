"""What the engine is asked to run, and what it answers."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

#: The kernel that a notebook names. Whichever it names, it runs in digsite's own interpreter.
KERNELSPEC = {"display_name": "Python 3", "language": "python", "name": "python3"}


@dataclass(frozen=True)
class Job:
    """One notebook to run with one set of parameters."""

    key: str
    notebook: Path
    parameters: Mapping[str, object]
    """JSON values under Python names, set just after the cell that is tagged `parameters`."""
    cwd: Path
    output: Path
    timeout: float
    """Seconds, for the whole notebook."""
    env: Mapping[str, str]
    """Added to the kernel's environment, too late for what Python reads only as it starts."""
    startup: str = ""
    """Python run silently before the first cell, in a namespace of its own."""


@dataclass(frozen=True)
class Failure:
    """Why a notebook did not reach its end."""

    kind: Literal["exception", "timeout", "died", "exit"]
    cell: int | None
    """The 0-based index in the author's notebook, or None if no cell of theirs was running."""
    name: str
    """The exception's class name, if there was one."""
    message: str


@dataclass(frozen=True)
class Outcome:
    """A job that has ended, well or badly."""

    job: Job
    notebook: dict[str, Any]
    """The executed notebook as far as it got, with each text as one string."""
    failure: Failure | None
    seconds: float
