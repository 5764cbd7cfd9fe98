"""Text search beside ripgrep: warm, with an empty cache, and with the parent commit cached."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from benchmarks.harness import Bench, Row, output
from digsite.trees import snapshot, store

# Each is asked once, so no remembered result is ever timed.
PATTERNS = [
    *("child_process", "retryPolicy", r"\bspawn\(", "^import type", "TODO|FIXME", "(?i)sandbox"),
    *(r"ctx\.\w+\.register", r"\d{4}-\d{2}-\d{2}", r"throw new [A-Z]\w*Error", "会话", r"\$\{"),
    *(r"https?://[a-z.]+", r"async function \w+Session", "no such text", r"flush\w*\(", "^## load"),
    *(r"timeout(Ms)?\s*[:=]", r"\bemit[A-Z]", "Queue", r"'node:(fs|os)'", r"[0-9a-f]{40}"),
]

Places = list[tuple[str, int]]


def ripgrep(pattern: str, folder: Path) -> str:
    return output("rg", "-uu", "--no-config", "-n", "--null", "-e", pattern, ".", cwd=folder)


def benchmarks(bench: Bench) -> Iterator[Row]:
    if not shutil.which("rg"):
        raise SystemExit("The search benchmarks need ripgrep's `rg` on PATH.")
    subject = bench.subject

    def agree(ours: Places, theirs: str) -> bool:
        """ripgrep takes source with a NUL byte for binary, so such files are left out."""
        rows = (line.partition("\0") for line in theirs.split("\n") if "\0" in line)
        found = sorted((path[2:], int(rest.partition(":")[0])) for path, _, rest in rows)
        return [p for p in ours if p[0] not in nul] == [p for p in found if p[0] not in nul]

    def first_search(pattern: str) -> Places:
        return [(span.path, span.start) for span in subject.tree().grep(pattern)]

    def check_out_and_search(pattern: str) -> str:
        return ripgrep(pattern, subject.check_out(subject.commit, bench.folder()))

    tree, checkout = subject.tree(), bench.checkout
    nul = {*tree.grep(r"\x00").paths, *tree.skipped}
    ripgrep("warm", checkout)
    yield bench.compare(
        f"Warm text search, {len(PATTERNS)} patterns",
        "`rg -uu` on a checkout",
        2,
        lambda pattern: [(span.path, span.start) for span in tree.grep(pattern)],
        lambda pattern: ripgrep(pattern, checkout),
        cases=PATTERNS,
        agree=agree,
    )

    def start_afresh(parent: bool) -> None:
        caches.enter_context(bench.cache())
        if parent:
            subject.tree(f"{subject.commit}~").grep("warm")
        store._store.cache_clear()
        snapshot._listing.cache_clear()

    for work, target, parent in [
        ("First search of a commit, empty cache", 1.5, False),
        ("The same, with its parent cached", 5, True),
    ]:
        with ExitStack() as caches:
            row = bench.compare(
                work,
                "checking it out, then `rg -uu`",
                target,
                first_search,
                check_out_and_search,
                cases=PATTERNS[: 2 * bench.rounds + 1],
                before=lambda _, parent=parent: start_afresh(parent),
                agree=agree,
            )
        yield row
