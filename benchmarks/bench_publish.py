"""Publishing 41 items, beside one call of nbconvert on their executed notebooks."""

import re
import shutil
from collections.abc import Iterator
from html import unescape
from pathlib import Path

import digsite
from benchmarks.bench_run import write_site
from benchmarks.harness import Bench, Row, output

ITEMS = 41
INVESTIGATION = Path(__file__).parents[1]


def benchmarks(bench: Bench) -> Iterator[Row]:
    generated = bench.folder()
    write_site(generated, bench.subject, ITEMS)
    output("digsite", "run", cwd=generated, ok=[0])
    yield _compare(bench, f"Publishing {ITEMS} generated items", generated)

    # The repository's own backlog joins in once `make run` has left its executed notebooks.
    backlog = digsite.status(INVESTIGATION)
    if all(item.executed for item in backlog):
        unwanted = shutil.ignore_patterns(".*", "__pycache__")
        copy = shutil.copytree(INVESTIGATION, bench.folder() / "site", ignore=unwanted)
        yield _compare(bench, f"Publishing the {len(backlog)} items of DSH and Pi", copy)


def _compare(bench: Bench, work: str, site: Path) -> Row:
    backlog = digsite.status(site)

    def publish(_: int) -> Path:
        output("digsite", "publish", cwd=site, ok=[0])
        return site / "outputs/site/items"

    def convert(_: int) -> Path:
        folder, notebooks = bench.folder(), [item.executed for item in backlog]
        output("jupyter", "nbconvert", "--to", "html", "--output-dir", folder, *notebooks, ok=[0])
        return folder

    def agree(ours: Path, theirs: Path) -> bool:
        """Whether both quote the same lines of source for every item."""
        pages = [f"{item.id}.html" for item in backlog]
        quoted = [_quoted(ours / page) for page in pages]
        return any(quoted) and quoted == [_quoted(theirs / page) for page in pages]

    def unpublish(_: int) -> None:
        shutil.rmtree(site / "outputs/site", ignore_errors=True)

    peer = "`jupyter nbconvert --to html`"
    return bench.compare(work, peer, 5, publish, convert, before=unpublish, agree=agree)


def _quoted(page: Path) -> list[str]:
    excerpts = re.findall(r'<pre class="lines">(.*?)</pre>', page.read_text("utf-8"), re.DOTALL)
    return [" ".join(unescape(re.sub("<[^>]*>", "", each)).split()) for each in excerpts]
