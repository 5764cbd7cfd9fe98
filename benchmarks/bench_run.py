"""Running a backlog of 24 search and syntax notebooks, beside papermill on the same notebooks."""

import json
import statistics
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import nbformat
from nbformat import v4

from benchmarks.harness import Bench, Row, output
from benchmarks.subject import Subject
from digsite.claims.records import MIME

NOTEBOOKS = 24
SOURCE = "packages/*/*/src/**/*.ts"
MODULES = ("child_process", "crypto", "http", "net", "os", "url")

CELLS = (
    "import digsite\n\ndig = digsite.dig(item, pin)",
    "dig.tree.grep(r'\\b{name}\\b')",
    """@dig.claim("`{name}` is named in code")
def named(tree):
    return digsite.present(tree.select("{source}").grep(r"\\b{name}\\b", only="code"))""",
    """def with_eval(tree):
    return tree.file("{path}").symbol("{name}").replaced("function {name}() {{ eval(x) }}")

@dig.claim("`{name}` never calls `eval`", control=with_eval)
def no_eval(tree):
    return digsite.absent(tree.file("{path}").symbol("{name}").calls("eval"))""",
    """@dig.claim("Something imports `{module}`")
def imported(tree):
    return digsite.present(tree.select("{source}").imports("{module}"))""",
    'dig.conclude("confirmed", "All three hold.")',
)
TWO_PROCESSES = """
import multiprocessing, sys, papermill

def run(item):
    papermill.execute_notebook(
        f"notebooks/{item}.ipynb", f"{sys.argv[1]}/{item}.ipynb", {"item": item, "pin": "up"},
        progress_bar=False,
    )

with multiprocessing.get_context("fork").Pool(2) as pool:
    pool.map(run, sys.argv[2:], chunksize=1)
"""


def benchmarks(bench: Bench) -> Iterator[Row]:
    site = bench.folder()
    items = write_site(site, bench.subject)

    def run(*options: str) -> str:
        return output("digsite", "run", "--json", "--jobs=2", *options, cwd=site, ok=[0])

    def forced(_: int) -> str:
        return run("--force")

    def idle(_: int) -> str:
        printed = run()
        if not all(item["cached"] for item in json.loads(printed)["items"]):
            sys.exit("A run with nothing changed ran a notebook. Was digsite edited meanwhile?")
        return printed

    def two_processes(_: int) -> Path:
        folder = bench.folder()
        output(sys.executable, "-c", TWO_PROCESSES, folder, *items, cwd=site, ok=[0])
        return folder

    def loop(_: int) -> Path:
        folder = bench.folder()
        for item in items:
            files = f"notebooks/{item}.ipynb", folder / f"{item}.ipynb"
            output("papermill", *files, "-r", "item", item, "-r", "pin", "up", cwd=site, ok=[0])
        return folder

    run()  # Both sides get the same warm cache.
    work, peer = f"Forced run of {NOTEBOOKS} notebooks", "`execute_notebook`, two processes"
    yield bench.compare(work, peer, 3, forced, two_processes, agree=_agree)
    yield bench.compare(work, "The `papermill` command in a loop", 8, forced, loop, agree=_agree)
    yield bench.compare("Run with nothing changed", peer, 30, idle, two_processes, agree=_agree)


def write_site(site: Path, subject: Subject, notebooks: int = NOTEBOOKS) -> list[str]:
    """One notebook for each of some functions from all over the tree, with no common name."""
    declared = subject.tree().select(SOURCE).grep(r"^export (async )?function [a-z]\w+\(")
    found = [(span.path, span.text.partition("(")[0].split()[-1]) for span in declared]
    times = Counter(name for _, name in found)
    usual = statistics.median(times.values())
    functions = [each for each, n in Counter(found).items() if n == 1 and times[each[1]] <= usual]
    chosen = functions[:: len(functions) // notebooks][:notebooks]
    items = [f"Q{number}" for number in range(notebooks)]
    (site / "notebooks").mkdir()
    for number, (item, (path, name)) in enumerate(zip(items, chosen, strict=True)):
        words = {"name": name, "path": path, "module": MODULES[number % len(MODULES)]}
        cells = [v4.new_code_cell('item = ""\npin = ""', metadata={"tags": ["parameters"]})]
        for cell in CELLS:
            cells += [
                v4.new_markdown_cell("Why."),
                v4.new_code_cell(cell.format(source=SOURCE, **words)),
            ]
        kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
        notebook = v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})
        nbformat.write(notebook, site / "notebooks" / f"{item}.ipynb")
    rows = (f"{item},A question,up,notebooks/{item}.ipynb\n" for item in items)
    (site / "backlog.csv").write_text("".join(["id,title,pin,notebook\n", *rows]))
    (site / "digsite.toml").write_text(subject.site_toml())
    return items


def _agree(printed: str, executed: Path) -> bool:
    """Whether both found every claim to hold, on the same evidence."""
    ours = {item["id"]: _gist(item["claims"]) for item in json.loads(printed)["items"]}
    theirs = {path.stem: _gist(_claims(path)) for path in executed.iterdir()}
    verdicts = [verdict for claims in ours.values() for _, verdict, _ in claims]
    return ours == theirs and verdicts == ["holds"] * 3 * NOTEBOOKS


def _claims(notebook: Path) -> list[dict]:
    outputs = (o for cell in nbformat.read(notebook, 4).cells for o in cell.get("outputs", ()))
    records = (each.get("data", {}).get(MIME, {}) for each in outputs)
    return [record for record in records if record.get("kind") == "claim"]


def _gist(claims: list[dict]) -> list[tuple]:
    return [
        (c["name"], c["verdict"], [(e["path"], e["start"], e["end"]) for e in c["evidence"]])
        for c in claims
    ]
