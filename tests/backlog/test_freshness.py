"""No stale result passes as current, and nothing current is run again."""

import json
import os
import shutil

import pytest

from digsite.backlog import inputs
from investigation import SETTLES, Investigation, claim, conclude
from support import pin_toml

FILES = {
    "notebooks/helper.py": "ANSWER = 1\n",
    "notebooks/tools/__init__.py": "from . import deep\n",
    "notebooks/tools/deep.py": "",
    "notebooks/script.py": "",
    "data/read.txt": "one\n",
    "data/listed/a.txt": "",
    "data/size.txt": "",
    "course/one.md": "Text.\n",
    "reviewed.md": "Under review.\n",
}
USES = {
    "module": "import helper",
    "package": "import tools",
    "data": "open('../data/read.txt').read()",
    "optional": "try: open('../data/optional.txt')\nexcept OSError: pass",
    "tested": "import os, pathlib; pathlib.Path('../flag').exists(), os.path.isdir('../data/new')",
    "measured": "import pathlib; pathlib.Path('../data/size.txt').resolve().stat()",
    "listing": "import glob; glob.glob('../data/listed/*')",
    "program": "import subprocess, sys; subprocess.run([sys.executable, 'script.py'])",
    "shell": "!wc -l 'script.py' > lines.tmp && rm lines.tmp",
    "captured": "lines = !cat script.py|wc -l",
    "system": "import os; os.system('test -s script.py')",
    "working": "digsite.tree('.').select('course/**').grep('Text')",
    "second-pin": "digsite.tree('second')",
    "product": "open('../made.txt', 'w').write('x'); open('../made.txt').read()",
    "status": "digsite.status()",
    "plain": "import pandas",
    "temporary": "from tempfile import *\nwith TemporaryDirectory() as folder: mkdtemp(dir=folder)",
    "syntax-error": "try: compile('(', '<string>', 'exec')\nexcept SyntaxError: pass",
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    site = Investigation(tmp_path_factory.mktemp("freshness"))
    site.later = site.upstream.commit({"other.py": "LIMIT = 11\n"})
    site.pin(site.commit, pin_toml("second", site.upstream, site.commit))
    site.write(FILES)
    for item, cell in USES.items():
        site.add(item, cell, *SETTLES, defaults="word = ''")
    site.add("target", claim(), target="reviewed.md")
    assert site.run().counts == {"settled": len(USES), "open": 1}
    return site


def outdated(site):
    return {item.id for item in site.status() if item.outdated}


def edit_notebook(site, item, change):
    path = site.root / f"notebooks/{item}.ipynb"
    saved = json.loads(path.read_text())
    change(saved["cells"])
    path.write_text(json.dumps(saved, indent=1))


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, set()),
        ({"notebooks/helper.py": "ANSWER = 2\n"}, {"module"}),
        ({"notebooks/tools/deep.py": "#"}, {"package"}),
        ({"notebooks/script.py": "#"}, {"program", "shell", "captured", "system"}),
        ({"data/read.txt": "two\n"}, {"data"}),
        ({"data/read.txt": None}, {"data"}),
        ({"data/read.txt": "one\r\n"}, set()),
        ({"data/optional.txt": ""}, {"optional"}),
        ({"flag": ""}, {"tested"}),
        ({"data/new/a.txt": ""}, {"tested"}),
        ({"data/size.txt": "#"}, {"measured"}),
        ({"data/listed/b.txt": ""}, {"listing"}),
        ({"data/listed/a.txt": "#", "data/listed/.DS_Store": ""}, set()),
        ({"course/one.md": "More."}, {"working"}),
        ({"course/two.md": "New."}, {"working"}),
        ({"reviewed.md": "Edited."}, {"target"}),
        ({"made.txt": None, "README.md": "#", "notebooks/unused.py": ""}, set()),
    ],
)
def test_a_fresh_clone_knows_which_items_a_file_puts_out_of_date(site, tmp_path, files, expected):
    clone = site.clone(tmp_path)
    clone.write(files)
    assert outdated(clone) == expected


@pytest.mark.parametrize(
    ("cells", "stale"),
    [
        ({"parameters": "word=other"}, True),
        ({"pin": "second"}, True),
        ({"target": "reviewed.md"}, True),
        ({"notebook": "notebooks/data.ipynb"}, True),
        ({"title": "Reworded", "severity": "high", "blocking": "yes", "notes": "x"}, False),
    ],
)
def test_only_cells_that_reach_the_result_count(site, tmp_path, cells, stale):
    clone = site.clone(tmp_path)
    clone.edit("plain", **cells)
    assert outdated(clone) == ({"plain"} if stale else set())


def test_a_pin_counts_for_the_items_that_read_it(site, tmp_path):
    clone = site.clone(tmp_path)
    clone.pin(site.commit, pin_toml("second", site.upstream, site.later))
    assert outdated(clone) == {"second-pin"}
    assert "out of date" in repr(clone.status())
    assert clone.status()["second-pin"].outdated == ["The pin second has moved."]


def test_code_counts_and_a_save_from_jupyter_does_not(site, tmp_path):
    clone = site.clone(tmp_path)

    def save(cells):
        for cell in cells:
            cell.update(source=cell["source"].splitlines(True), execution_count=7, id="x")

    edit_notebook(clone, "plain", save)
    edit_notebook(clone, "data", lambda cells: cells[-1].update(source=conclude("bug")))
    assert outdated(clone) == {"data"}


@pytest.mark.parametrize("item", ["plain", "product", "status", "temporary", "syntax-error"])
def test_what_python_and_digsite_open_for_themselves_is_no_input(site, item):
    assert list(site.receipt(item)["inputs"]) == ["code", "parameters", "pin:up"]


def test_a_second_run_runs_nothing(site):
    assert site.ran() == set()
    assert all(each["cached"] for each in site.run().as_json()["items"])


@pytest.mark.parametrize("arguments", [["--help"], ["status"], ["run"], ["run", "--json"]])
def test_with_nothing_to_run_nothing_heavy_is_imported(site, arguments):
    lines = site.command(*arguments, PYTHONPROFILEIMPORTTIME="1").stderr.splitlines()
    imported = {line.split("|")[-1].strip().partition(".")[0] for line in lines}
    assert "click" in imported
    heavy = {"pandas", "git", "IPython", "ipykernel", "nbformat", "papermill", "jinja2", "rich"}
    assert not imported & heavy


def test_both_engines_see_the_same_inputs(site):
    before = site.tracked()
    site.command("run", "--force", "module", "listing", "plain", DIGSITE_ENGINE="stock")
    assert site.tracked() == before


@pytest.fixture
def small(tmp_path):
    return Investigation(tmp_path).add("Q1", *SETTLES).add("Q2", *SETTLES)


def test_a_disposition_that_the_site_has_dropped_is_out_of_date(tmp_path):
    site = Investigation(tmp_path, "[dispositions]\nwont-fix = '不修'")
    assert site.add("Q1", claim(), conclude("wont-fix")).run()["Q1"].label == "不修"
    site.settings = ""
    site.pin(site.commit)
    assert outdated(site) == {"Q1"}


def test_new_prose_runs_the_notebook_again_and_changes_no_result(small):
    small.run()
    before = small.receipt("Q1")
    prose = {"cell_type": "markdown", "metadata": {}, "source": "Why it matters"}
    edit_notebook(small, "Q1", lambda cells: cells.append(prose))
    assert small.ran() == {"Q1"}
    assert "Why it matters" in small.status()["Q1"].executed.read_text()
    assert small.receipt("Q1") == before


def test_a_changed_digsite_runs_everything_and_changes_no_tracked_file(small, monkeypatch):
    small.run()
    before = small.tracked()
    monkeypatch.setattr(inputs, "PACKAGE", small.upstream.path)
    assert small.status()["Q1"].outdated == ["digsite has changed."]
    assert small.ran("Q1") == {"Q1"}
    assert small.tracked() == before


def test_a_damaged_or_missing_cache_is_made_again(small, cache):
    small.run()
    before = small.tracked()
    [stamp] = cache.rglob("stamps/Q1.json")
    stamp.write_text(stamp.read_text()[:20])
    (small.root / "outputs/notebooks/Q2.ipynb").unlink()
    assert small.ran() == {"Q1", "Q2"}
    shutil.rmtree(cache)
    assert outdated(small) == set()
    assert small.ran() == {"Q1", "Q2"}
    assert small.tracked() == before


@pytest.mark.parametrize("apart", [False, True], ids=["in __pycache__", "under a prefix"])
def test_a_module_edited_within_the_second_is_not_read_from_its_bytecode(small, tmp_path, apart):
    prefix = str(tmp_path / "bytecode") if apart else None
    caching = f"import sys; sys.dont_write_bytecode, sys.pycache_prefix = False, {prefix!r}"
    small.add("Q1", caching, "import helper", claim(), "dig.conclude('confirmed', helper.WORD)")
    for word in "old", "new":
        small.write({"notebooks/helper.py": f"WORD = {word!r}"})
        os.utime(small.root / "notebooks/helper.py", (1e9, 1e9))
        assert small.run("Q1")["Q1"].summary == word
        assert list(tmp_path.rglob("helper.*.pyc"))


@pytest.mark.parametrize(
    ("before", "after"),
    [("open('data.txt').read()", ""), ("own = digsite.tree('.')", "own.select('*.txt').grep('o')")],
)
def test_a_file_edited_after_it_was_read_is_out_of_date_at_once(small, before, after):
    small.write({"notebooks/data.txt": "old"})
    editor = "import os; os.system('echo new > data.txt')"
    small.add("Q1", before, editor, after, *SETTLES).run("Q1")
    assert (small.status()["Q1"].status, outdated(small)) == ("settled", {"Q1"})


@pytest.mark.parametrize("rev", ["main", "v1", "20240101"])
def test_a_branch_or_tag_that_a_notebook_names_is_followed_and_a_pin_is_not(small, rev):
    def tag():
        for name in "v1", "20240101":
            small.upstream.git("tag", "--force", name)

    tag()
    small.add("Q1", f"dig.tree.at({rev!r})", *SETTLES)
    small.add("Q2", f"dig.tree.at({small.commit[:10]!r})", *SETTLES).run()
    assert small.status()["Q2"].stamp.branches == {}
    assert small.ran() == set()
    small.upstream.commit({"app.py": ""})
    tag()
    assert small.ran() == {"Q1"}
    assert small.status().counts == {"settled": 2}


def test_a_claim_is_tried_again_once_a_missing_blob_may_have_come(small, cache):
    oid = small.upstream.git("rev-parse", "HEAD:app.py")
    blob = small.upstream.path / ".git/objects" / oid[:2] / oid[2:]
    aside = blob.rename(small.upstream.path / "aside")
    small.add("Q2", claim("gone", "digsite.present(tree.file('gone.py'))"), conclude())
    assert small.run().counts == {"reopened": 2}
    assert outdated(small) == {"Q1"}
    aside.rename(blob)
    assert (small.ran(), small.status()["Q1"].status) == ({"Q1"}, "settled")
    assert small.ran() == set()


@pytest.mark.parametrize("control", ["'v2'", "lambda tree: tree.at('v2')"])
def test_a_claim_is_tried_again_once_its_control_may_have_come(small, control):
    never = claim("never", "digsite.absent(tree.grep('sleep'))", f", control={control}")
    assert small.add("Q1", never, conclude()).run("Q1").counts == {"reopened": 1}
    assert str(small.upstream.path) not in json.dumps(small.receipt("Q1"))
    small.upstream.commit({"app.py": "sleep(1)"})
    small.upstream.git("tag", "v2")
    assert small.run("Q1").counts == {"settled": 1}


def test_a_file_outside_the_site_counts_on_this_machine_alone(small, tmp_path):
    (tmp_path / "course.md").write_text("old")
    note = f"digsite.config.inputs.note('file', {str(tmp_path / 'course.md')!r})"
    small.add("Q1", note, *SETTLES).run()
    (tmp_path / "course.md").write_text("new")
    assert outdated(small) == {"Q1"}
    assert "course.md" not in json.dumps(small.receipt("Q1"))
