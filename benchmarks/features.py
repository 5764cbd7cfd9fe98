"""Every feature's time and peak memory, in a new process, with an empty cache and a warm one."""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.bench_audit import PERMALINKS, write_course
from benchmarks.bench_run import NOTEBOOKS, SOURCE, write_site
from benchmarks.harness import Bench, duration

HEADER = "| Feature | Empty cache | Warm | Peak memory |\n|---|---|---|---|"


class Cost(NamedTuple):
    seconds: float
    #: Of the largest process.
    megabytes: int


def features(bench: Bench) -> Iterator[str]:
    """The rows of the table, slowest first."""
    site, subject = bench.folder(), bench.subject
    write_site(site, subject)
    write_course(site / "course", subject)
    later, history = subject.later, ["--from", subject.first, "--to", subject.later]
    commands = {
        f"`run --force`, {NOTEBOOKS} notebooks": ["run", "--force"],
        "`run --force`, one notebook": ["run", "--force", "Q0"],
        f"`run --at`, {NOTEBOOKS} notebooks": ["run", "--at", f"up@{later}"],
        "`trace`, three claims, all history": ["trace", "Q0", *history],
        "`diff`": ["diff", "up", later],
        f"`audit`, {PERMALINKS:,} permalinks": ["audit", "course"],
        f"`drift`, {PERMALINKS:,} permalinks": ["drift", "course", "--to", later],
        "`pin`": ["pin", "again", "up", later],
        "`publish --format markdown`": ["publish", "--format", "markdown"],
        **{f"`{name}`": [name] for name in ("publish", "verify", "status", "doctor", "--help")},
    }
    queries = {
        "`grep`": "tree.grep('retryPolicy')",
        "`grep` of a common word, as a DataFrame": "tree.grep('async').frame()",
        "`imports`": "src.imports('child_process')",
        "`calls`": "src.calls('*.emit')",
        "`match`": "src.match('throw new TypeError($$$)')",
        "`symbols`, by wildcard": "src.symbols('loadSession*')",
        "`tree.diff(...).frame()`": f"tree.diff({later!r}).frame()",
        "`blame`": "src.files()[0].blame()",
    }
    opened = f"import digsite; tree = digsite.tree('up'); src = tree.select({SOURCE!r})"
    runs = {name: ["-m", "digsite", *words] for name, words in commands.items()}
    runs |= {f"Python: {name}": ["-c", f"{opened}; {code}"] for name, code in queries.items()}
    rows = []
    for name, arguments in runs.items():
        with bench.cache():
            rows.append((_cost(arguments, site), _cost(arguments, site), name))
    for cold, warm, name in sorted(rows, reverse=True):
        times = " | ".join(duration([each.seconds]) for each in (cold, warm))
        yield f"| {name} | {times} | {max(cold.megabytes, warm.megabytes):,} MB |"


def _cost(arguments: list[str], site: Path) -> Cost:
    # A child starts with its parent's peak memory, so a small process stands between the two.
    measure = (
        "import resource, subprocess as s, sys, time\n"
        "started = time.perf_counter()\n"
        "status = s.call(sys.argv[1:], stdout=s.DEVNULL)\n"
        "peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss\n"
        "print(status, time.perf_counter() - started, peak)"
    )
    command = [sys.executable, "-c", measure, sys.executable, *arguments]
    done = subprocess.run(command, cwd=site, capture_output=True, text=True, check=True)
    status, seconds, kilobytes = done.stdout.split()
    if status not in ("0", "1") or "Traceback" in done.stderr:
        sys.exit(f"{arguments} failed:\n{done.stderr}")
    return Cost(float(seconds), int(kilobytes) >> 10)
