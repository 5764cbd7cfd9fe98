"""What a notebook sees and gives, under both engines."""

import json
import os
import sys

import nbformat
import pytest

from digsite.backlog.engine import Job, execute
from digsite.config import limits
from digsite.errors import InputError
from support import notebook, write

ENGINES = ["fork", "stock"] if sys.platform == "linux" else ["stock"]

ORDINARY = [
    "print(item, end='')\nimport sys\nsys.stdout.flush()\nprint('!')",
    "6 * 7",
    "from IPython.display import HTML, clear_output\ndisplay(HTML('<b>中</b>'))",
    "print('gone')\nclear_output()\nshown = display('old', display_id=True)",
    "shown.update('new')",
    "import asyncio\nawait asyncio.sleep(0, 'awaited')",
    "%%capture captured\nprint('captured')",
    "%env COLOUR=teal\nlines = !echo $$COLOUR\nlines[0], captured.stdout",
    "import os\nos.path.basename(os.getcwd()), os.environ['EXTRA'], __name__",
    "import beside\nbeside.VALUE",
    "sys.executable",
]
LEAKY = """
import builtins, json, os, random, sys, tempfile
print(hasattr(builtins, "left"), hasattr(json, "left"), "LEFT" in os.environ, "left" in globals())
print(os.path.basename(os.getcwd()), os.path.exists(tempfile.gettempdir() + "/left"))
builtins.left = json.left = os.environ["LEFT"] = left = "x"
open(tempfile.gettempdir() + "/left", "w").close()
os.chdir("/")
"""
#: The cells after the parameters, and the kind, cell and words of the failure.
FAILING = {
    "exception": (["1", "1 / 0"], "exception", 2, "division by zero"),
    "syntax": (["def"], "exception", 1, "invalid syntax"),
    "sys.exit": (["import sys; sys.exit(0)"], "exit", 1, "sys.exit(0)"),
    "exit": (["exit()"], "exit", 1, "exit()"),
    "os._exit": (["import os; os._exit(0)"], "died", 1, "status 0"),
    "killed": (["import os; os.kill(os.getpid(), 9)"], "died", 1, "signal 9"),
    "input": (["input()"], "exception", 1, "does not support input"),
    "magic": (["%nonesuch"], "exception", 1, "nonesuch"),
    "formatter": (["class A:\n def _repr_html_(self): 1 / 0\nA()"], "exception", 1, "by zero"),
    "flood": (["while True: print('x' * 2**20)"], "exception", 1, "Show less"),
}


def job(folder, key, text, **changes):
    write(folder, {f"{key}.ipynb": text})
    defaults = {
        "parameters": {"item": "007"},
        "cwd": folder,
        "output": folder / "out" / f"{key}.ipynb",
        "timeout": 40,
        "env": {"EXTRA": "extra"},
    }
    return Job(key=key, notebook=folder / f"{key}.ipynb", **defaults | changes)


def run(*jobs, workers=2, **options):
    return {outcome.job.key: outcome for outcome in execute(jobs, workers, **options)}


def shown(outcome):
    """The plain text of each of the author's cells after the parameters."""
    return [
        "".join(o.get("text") or o.get("data", {}).get("text/plain", "") for o in cell["outputs"])
        for cell in outcome.notebook["cells"][2:]
    ]


@pytest.fixture(scope="module")
def batches(tmp_path_factory):
    """The same notebooks under each engine, with another `python3` kernel registered."""
    folder = tmp_path_factory.mktemp("engine") / "a {site}"
    impostor = {"argv": ["false"], "display_name": "Other", "language": "python"}
    files = {
        "beside.py": "VALUE = 'beside'",
        "jupyter/kernels/python3/kernel.json": json.dumps(impostor),
        "ipython/profile_default/startup/broken.py": "import os; os._exit(1)",
    }
    write(folder, files)
    jobs = [
        *(job(folder, key, notebook(*case[0], "'after'")) for key, case in FAILING.items()),
        *(job(folder, f"leaky{n}", notebook(LEAKY, "random.random()")) for n in range(3)),
        job(folder, "ordinary", notebook(*ORDINARY).replace('"name": "python3"', '"name": "ir"')),
    ]
    results = {}
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("JUPYTER_PATH", str(folder / "jupyter"))
        patch.setenv("IPYTHONDIR", str(folder / "ipython"))
        patch.setattr(limits, "NOTEBOOK_OUTPUT_BYTES", 2**21)
        for engine in ENGINES:
            patch.setenv("DIGSITE_ENGINE", engine)
            results[engine] = run(*jobs)
    return results


@pytest.fixture(params=ENGINES)
def batch(request, batches):
    return batches[request.param]


def test_the_engine_that_was_asked_for_runs(batches):
    for engine, outcomes in batches.items():
        assert {o.notebook["metadata"]["papermill"]["engine"] for o in outcomes.values()} == {
            engine
        }


def test_an_ordinary_notebook_runs_in_digsites_own_interpreter(batch):
    assert batch["ordinary"].failure is None
    assert shown(batch["ordinary"]) == [
        "007!\n",
        "42",
        "<IPython.core.display.HTML object>",
        "'new'",
        "",
        "'awaited'",
        "",
        "env: COLOUR=teal\n('teal', 'captured\\n')",
        "('a {site}', 'extra', '__main__')",
        "'beside'",
        repr(sys.executable),
    ]


def test_both_engines_give_the_outputs_that_papermill_gives(batches, tmp_path, monkeypatch):
    import papermill

    monkeypatch.setenv("EXTRA", "extra")
    ordinary = batches["stock"]["ordinary"].job
    # A copy, since papermill would read the braces in its path as a template.
    write(tmp_path, {"in.ipynb": ordinary.notebook.read_bytes()})
    theirs = papermill.execute_notebook(
        tmp_path / "in.ipynb", None, {"item": "007"}, kernel_name="python3", cwd=ordinary.cwd
    )
    theirs.cells[2].outputs = [
        {**theirs.cells[2].outputs[0], "text": "".join(o.text for o in theirs.cells[2].outputs)}
    ]
    expected = [(cell.source, cell.execution_count, cell.outputs) for cell in theirs.cells]
    for outcomes in batches.values():
        cells = outcomes["ordinary"].notebook["cells"]
        assert [(c["source"], c["execution_count"], c["outputs"]) for c in cells] == expected


def test_no_state_passes_from_one_notebook_to_the_next(batch):
    seen, drawn = zip(*(shown(batch[f"leaky{n}"]) for n in range(3)), strict=True)
    assert set(seen) == {"False False False False\na {site} False\n"}
    assert len(set(drawn)) == 3


@pytest.mark.parametrize("key", FAILING)
def test_a_failure_names_its_cell_and_the_saved_notebook_shows_where_it_stopped(batch, key):
    _, kind, cell, words = FAILING[key]
    failure = batch[key].failure
    assert (failure.kind, failure.cell) == (kind, cell)
    assert words in failure.message
    statuses = [cell["metadata"]["papermill"]["status"] for cell in batch[key].notebook["cells"]]
    assert statuses == ["completed"] * (cell + 1) + ["failed", "pending"]


def test_what_is_saved_is_a_valid_notebook(batches):
    for outcome in batches["stock"].values():
        assert json.loads(outcome.job.output.read_bytes()) == outcome.notebook
        nbformat.validate(nbformat.read(outcome.job.output, 4))


@pytest.mark.parametrize("engine", ENGINES)
def test_the_time_limit_covers_the_whole_notebook_and_even_a_busy_kernel(
    tmp_path, monkeypatch, engine
):
    monkeypatch.setenv("DIGSITE_ENGINE", engine)
    outcomes = run(
        job(tmp_path, "slow", notebook(*["import time; time.sleep(0.5)"] * 8), timeout=2),
        job(tmp_path, "busy", notebook("import re; re.match('(a*)*b', 'a' * 99)"), timeout=2),
    )
    assert [outcome.failure.kind for outcome in outcomes.values()] == ["timeout"] * 2
    assert outcomes["busy"].failure.cell == 1


def test_parameters_arrive_as_they_were_given(tmp_path):
    values = {
        "a": "1234e56",
        "b": "0123456",
        "c": '{pm.x} "\\\n中😀',
        "d": [1.5, None, {"e": True}],
    }
    text = notebook(f"assert dict(a=a, b=b, c=c, d=d) == {values!r}", parameters="a = b = 0")
    before = os.getcwd()
    assert run(job(tmp_path, "Q", text, parameters=values))["Q"].failure is None
    assert os.getcwd() == before


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("<<<<<<< HEAD\n{}", "not a notebook"),
        ('{"nbformat": 4, "cells": [3]}', "not a notebook"),
        ("[]", "not a notebook"),
        (b"\xff\xfe", "not UTF-8"),
    ],
)
def test_a_notebook_that_cannot_run_replaces_the_last_runs_output(tmp_path, text, words):
    write(tmp_path, {"out/Q.ipynb": "the last run"})
    outcome = run(job(tmp_path, "Q", text))["Q"]
    assert words in outcome.failure.message
    assert json.loads(outcome.job.output.read_bytes()) == outcome.notebook


def test_a_notebook_saved_on_windows_after_an_earlier_run(tmp_path):
    saved = json.loads(notebook("item = 'stale'", "item"))
    saved["cells"][1]["metadata"]["tags"] = ["injected-parameters"]
    saved["cells"][2]["outputs"] = [{"output_type": "stream", "name": "stdout", "text": "old"}]
    text = "\ufeff" + json.dumps(saved, indent=1).replace("\n", "\r\n")
    assert shown(run(job(tmp_path, "Q", text))["Q"]) == ["'007'"]


def test_start_up_code_and_exit_handlers_run_and_files_are_closed(tmp_path):
    startup = "import atexit; secret = 1; atexit.register(lambda: open('exited', 'w').close())"
    text = notebook("file = open('left-open', 'w')\nfile.write('kept')\n'secret' in globals()")
    assert shown(run(job(tmp_path, "Q", text, startup=startup))["Q"]) == ["False"]
    assert (tmp_path / "exited").exists()
    assert (tmp_path / "left-open").read_text() == "kept"


@pytest.mark.parametrize(
    "files",
    [
        {"site/warmed.py": ""},
        {"warmed.py": "import threading; threading.Timer(600, print).start()"},
    ],
    ids=["a module shadowed", "a thread running"],
)
def test_the_stock_engine_runs_where_a_fork_would_differ(tmp_path, monkeypatch, files):
    write(tmp_path, {"warmed.py": ""} | files)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    outcome = run(job(tmp_path / "site", "Q", notebook("1")), preload=["warmed"])["Q"]
    assert (outcome.failure, outcome.notebook["metadata"]["papermill"]["engine"]) == (None, "stock")


def test_an_unknown_engine_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("DIGSITE_ENGINE", "quick")
    with pytest.raises(InputError, match="fork or stock"):
        run(job(tmp_path, "Q", notebook("1")))
