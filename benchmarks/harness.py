"""Timing digsite beside a peer: in one run, alternating, and only once their results agree.

A `bench_TOPIC.py` module defines `benchmarks(bench: Bench) -> Iterator[Row]` and builds each
row with `bench.compare`. `python -m benchmarks [TOPIC ...]` runs them and prints the table.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from benchmarks.subject import Subject


@dataclass(frozen=True)
class Row:
    work: str
    peer: str
    target: float | None
    #: Seconds, one pair for each round.
    ours: list[float]
    theirs: list[float]

    @property
    def ratios(self) -> list[float]:
        return [theirs / ours for ours, theirs in zip(self.ours, self.theirs, strict=True)]

    @property
    def met(self) -> bool:
        return statistics.median(self.ratios) >= (self.target or 0)

    def __str__(self) -> str:
        ratios = self.ratios
        ratio = f"{statistics.median(ratios):.1f}× ({min(ratios):.1f}–{max(ratios):.1f})"
        target = f"{self.target:g}×" + ("" if self.met else " MISSED") if self.target else "none"
        cells = self.work, self.peer, duration(self.ours), duration(self.theirs), ratio, target
        return f"| {' | '.join(cells)} |"


HEADER = "| Work | Beside | digsite | Peer | Ratio (range) | Target |\n|---|---|---|---|---|---|"


@dataclass
class Bench:
    #: The repository to work on: DSH if it is at hand, or else a generated one.
    subject: Subject
    scratch: Path
    rounds: int = 3

    def compare(
        self,
        work: str,
        peer: str,
        target: float | None,
        ours: Callable[[Any], Any],
        theirs: Callable[[Any], Any],
        *,
        cases: Iterable[Any] | None = None,
        before: Callable[[Any], object] = lambda case: None,
        agree: Callable[[Any, Any], bool] = lambda ours, theirs: bool(ours == theirs),
    ) -> Row:
        """Time both on each case (by default, the number of the round). `before` is not timed.

        A round counts only if `agree` accepts its two results.
        """
        row = Row(work, peer, target, [], [])
        for number, case in enumerate(range(self.rounds) if cases is None else cases):
            before(case)
            results = {}
            sides = [(ours, row.ours), (theirs, row.theirs)]
            for side, seconds in sides[:: -1 if number % 2 else 1]:
                started = time.perf_counter()
                results[id(seconds)] = side(case)
                seconds.append(time.perf_counter() - started)
            if not agree(results[id(row.ours)], results[id(row.theirs)]):
                sys.exit(f"{work}: digsite and its peer disagree on {case!r}.")
        return row

    def folder(self) -> Path:
        """A new, empty folder."""
        return Path(tempfile.mkdtemp(dir=self.scratch))

    @cached_property
    def checkout(self) -> Path:
        """The subject's pinned commit, as files."""
        return self.subject.check_out(self.subject.commit, self.folder())

    @contextmanager
    def cache(self, folder: Path | None = None) -> Iterator[Path]:
        """Have digsite, and commands started meanwhile, use another cache: by default, empty."""
        folder, usual = folder or self.folder(), os.environ["DIGSITE_CACHE"]
        os.environ["DIGSITE_CACHE"] = str(folder)
        try:
            yield folder
        finally:
            os.environ["DIGSITE_CACHE"] = usual


def output(*command: object, cwd: Path | None = None, ok: Iterable[int] = (0, 1)) -> str:
    """What a command prints. `digsite`, `papermill` and the like are this environment's."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(
        list(map(str, command)), cwd=cwd, capture_output=True, env=os.environ | {"PATH": path}
    )
    if done.returncode not in ok:
        sys.exit(f"{command[0]} failed:\n{done.stderr.decode(errors='replace')}")
    return done.stdout.decode(errors="replace")


def duration(seconds: list[float]) -> str:
    median = statistics.median(seconds)
    return f"{median:.2f} s" if median >= 1 else f"{median * 1000:.0f} ms"
