"""`digsite trace` over the whole history, with an empty cache, beside a search of each commit."""

import json
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import nbformat
from nbformat import v4

from benchmarks.harness import Bench, Row, output

Changes = list[tuple[str, object]]


def site_for(bench: Bench, value: str) -> Path:
    site = bench.folder()
    (site / "digsite.toml").write_text(bench.subject.site_toml())
    (site / "backlog.csv").write_text("id,title,pin,notebook\nT,Traced,up,T.ipynb\n")
    parameters = v4.new_code_cell('item = "T"\npin = "up"', metadata={"tags": ["parameters"]})
    claim = v4.new_code_cell(
        "import digsite\n"
        "@digsite.dig(item, pin).claim('Traced')\n"
        f"def traced(tree):\n    return digsite.equals({value}, 0)"
    )
    nbformat.write(v4.new_notebook(cells=[parameters, claim]), site / "T.ipynb")
    return site


def benchmarks(bench: Bench) -> Iterator[Row]:
    subject = bench.subject
    git = "git", f"--git-dir={subject.git_dir}"
    commits = output(*git, "rev-list", "--first-parent", "--reverse", subject.later).split()
    word = "llmRetryPolicyOf" if subject.name == "DSH" else "retryPolicyToken"

    def traced(site: Path) -> Changes:
        ends = "--from", subject.first, "--to", subject.later
        with bench.cache():
            told = json.loads(output("digsite", "trace", "T", *ends, "--json", cwd=site, ok=[0]))
        return [(each["commit"], each["value"]) for each in told["claims"][0]["changes"]]

    def grepped(*query: str) -> Changes:
        """The number of files that match, wherever it changes."""
        files = ((c, output(*git, "grep", "-lE", query[0], c, *query[1:])) for c in commits)
        counts = ((commit, listed.count("\n")) for commit, listed in files)
        return [next(run) for _, run in groupby(counts, lambda each: each[1])]

    # The peer takes minutes, so each has a single round.
    text = site_for(bench, f"len(tree.grep({word!r}).paths)")
    yield bench.compare(
        f"`trace` of a text claim, {len(commits):,} commits, empty cache",
        "`git grep` at each commit",
        10,
        lambda _: traced(text),
        lambda _: grepped(word),
        cases=[0],
    )
    syntax = site_for(bench, "len(tree.select('*.ts').imports('node:net', types=True).paths)")
    importing = r"^(import .*|\} )from '(node:)?net'|import\('(node:)?net'\)"
    yield bench.compare(
        "The same, of an `imports` claim",
        "`git grep` of the import's text at each commit",
        None,
        lambda _: [(commit, value or 0) for commit, value in traced(syntax)],
        lambda _: grepped(importing, "--", "*.ts"),
        cases=[0],
        agree=lambda ours, theirs: [c for c in ours if c[1]] == [c for c in theirs if c[1]],
    )
