"""Run the benchmarks, and print the table of docs/performance.md."""

import argparse
import os
import tempfile
from importlib import import_module
from pathlib import Path

from benchmarks import features
from benchmarks.harness import HEADER, Bench
from benchmarks.subject import Subject

TOPICS = sorted(
    path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py")
)

parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
parser.add_argument("topics", nargs="*", help=f"any of {', '.join(TOPICS)}; by default, all")
parser.add_argument("--rounds", type=int, default=3)
parser.add_argument("--generated", action="store_true", help="even if DIGSITE_SOURCE_DSH is set")
parser.add_argument("--scale", type=int, default=1, help="times the size of DSH, generated")
parser.add_argument("--features", action="store_true", help="time every feature, with no peer")
options = parser.parse_args()
if unknown := set(options.topics) - set(TOPICS):
    parser.error(f"there is no topic {unknown.pop()}")

generated = options.generated or options.scale > 1
with tempfile.TemporaryDirectory() as scratch:
    os.environ["DIGSITE_CACHE"] = str(Path(scratch, "cache"))
    if (clone := os.environ.get("DIGSITE_SOURCE_DSH")) and not generated:
        subject = Subject.dsh(clone)
    else:
        subject = Subject.generated(Path(scratch, "generated.git"), 7400 * options.scale)
    bench = Bench(subject, Path(scratch), options.rounds)
    print(f"On {subject.name}, with {os.cpu_count()} cores:\n")
    if options.features:
        print(features.HEADER, *features.features(bench), sep="\n")
        raise SystemExit
    print(HEADER)
    met = True
    for topic in options.topics or TOPICS:
        for row in import_module(f"benchmarks.bench_{topic}").benchmarks(bench):
            print(row, flush=True)
            met &= row.met
raise SystemExit(0 if met else 1)
