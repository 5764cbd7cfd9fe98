"""The example site, used as its README says."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import venv

import pytest

from support import ROOT, Upstream, command, write

DISPOSITIONS = {
    "Q1": "confirmed",
    "Q2": "refuted",
    "Q3": "doc-lag",
    "Q4": "confirmed",
    "R1": "confirmed",
    "R2": "refuted",
}
NBVAL = ("-m", "pytest", "--nbval", "--nbval-current-env", "-q", "-p", "no:cacheprovider")


def answer(*arguments, cwd, status=0, env=None):
    done = command(*arguments, "--json", cwd=cwd, env=env)
    assert done.returncode == status, done.stdout + done.stderr
    return json.loads(done.stdout)


def by_id(result, key):
    return {item["id"]: item[key] for item in result["items"]}


def changed(site):
    return Upstream(site).git("status", "--porcelain")


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    """The example, run once and committed."""
    site = tmp_path_factory.mktemp("example") / "an example"
    assert command("init", site, "--example").returncode == 0
    answer("run", cwd=site)
    repository = Upstream(site)
    repository.git("add", "--all")
    repository.git("commit", "--message", "First run")
    return site


@pytest.fixture
def copy(example, tmp_path):
    return shutil.copytree(example, tmp_path / "copy")


def test_every_item_is_settled_on_controlled_claims(example):
    status = answer("status", cwd=example)
    assert by_id(status, "disposition") == DISPOSITIONS
    assert set(by_id(status, "status").values()) == {"settled"}
    claims = [claim for item in status["items"] for claim in item["claims"]]
    assert all(claim["control"]["flipped"] for claim in claims)
    false = [claim["name"] for claim in claims if claim["verdict"] != "holds"]
    assert false == ["only_deliver_fetches", "citations_are_right"]


def test_a_file_that_no_item_reads_puts_none_out_of_date(copy):
    (copy / "notes.txt").write_text("Later.")
    assert not any(by_id(answer("status", cwd=copy), "outdated").values())


def test_a_clone_gives_the_same_tracked_files_under_the_stock_engine(example, tmp_path, cache):
    Upstream(example).git("clone", ".", str(tmp_path / "clone"))
    answer("run", "--force", cwd=tmp_path / "clone", env={"DIGSITE_ENGINE": "stock"})
    assert changed(tmp_path / "clone") == ""
    assert command("verify", cwd=tmp_path / "clone").returncode == 0


#: The exit status of each command in the example's README, and something that it prints.
TOUR = {
    "run": (0, "6 settled"),
    "status": (0, "PASS"),
    "run --at ferry@v2.0.0": (1, "5 settled"),
    "diff ferry v2.0.0": (0, "Q1"),
    "trace Q1 --from v1.0.0 --to v2.0.0": (0, "Shut down faster"),
    "audit course": (1, "1 off, 1 broken, 0 unchecked"),
    "drift course --to v2.0.0": (1, "moved"),
    "publish": (0, "index.html"),
}


def test_the_tour_covers_the_readme(example):
    listed = re.findall(r"^\| `digsite (.*?)`", (example / "README.md").read_text(), re.MULTILINE)
    assert set(listed) == {*TOUR, "lab Q1"}


@pytest.mark.parametrize("line", TOUR)
def test_a_step_of_the_tour_changes_no_tracked_file(example, line):
    done = command(*shlex.split(line), cwd=example)
    status, words = TOUR[line]
    assert (done.returncode, words in done.stdout) == (status, True), done.stdout + done.stderr
    assert changed(example) == ""


def test_moving_the_pin_reopens_one_item(copy):
    assert command("pin", "ferry", "ferry", "v2.0.0", cwd=copy).returncode == 0
    statuses = by_id(answer("run", cwd=copy, status=1), "status")
    assert statuses == dict.fromkeys(DISPOSITIONS, "settled") | {"Q1": "reopened"}


def test_editing_the_diagram_fails_the_gate(copy):
    chapter = copy / "course/1-sending.md"
    chapter.write_text(chapter.read_text().replace("body, secret\n", "body\n"))
    assert by_id(answer("run", "R1", cwd=copy, status=1), "status") == {"R1": "reopened"}
    assert command("status", cwd=copy).returncode == 1


def test_new_and_imported_items_run_as_they_are_and_stay_open(copy):
    (copy / "list.md").write_text("- [ ] N1 Imported\n- [ ] N2 Imported too\n")
    for line in "import list.md", "new N2", "new 007 'Is it <new>?'", "verify":
        assert command(*shlex.split(line), cwd=copy).returncode == 0
    statuses = by_id(answer("run", "N*", "007", cwd=copy), "status")
    assert statuses == {"N1": "open", "N2": "open", "007": "open"}


def test_the_starter_notebook_settles_once_its_comments_are_filled_in(copy):
    command("new", "N1", "Title", cwd=copy)
    starter = copy / "notebooks/N1.ipynb"
    text = re.sub(r'"# (?!Title)', '"', starter.read_text())
    starter.write_text(text.replace("pattern", "fetch"))
    assert by_id(answer("run", "N1", cwd=copy), "status") == {"N1": "settled"}


def nbval(site, *notebooks):
    return subprocess.run(
        [sys.executable, *NBVAL, *notebooks], cwd=site, capture_output=True, text=True
    )


def test_nbval_gets_the_outputs_that_the_run_got(example):
    """The executed copies are checked, since nbval passes any cell that has no stored execution."""
    executed = sorted(example.glob("outputs/notebooks/*.ipynb"))
    cells = [cell for path in executed for cell in json.loads(path.read_bytes())["cells"]]
    counts = [cell["execution_count"] for cell in cells if cell["cell_type"] == "code"]
    assert len(executed) == len(DISPOSITIONS) and all(counts)
    done = nbval(example, *executed)
    assert (done.returncode, f"{len(counts)} passed" in done.stdout) == (0, True), done.stdout


def test_nbval_notices_another_verdict(copy):
    executed = copy / "outputs/notebooks/Q1.ipynb"
    executed.write_text(executed.read_text().replace("HOLDS", "REFUTED", 1))
    assert "1 failed" in nbval(copy, executed).stdout


def test_the_cache_can_be_shown_and_cleared(copy, cache):
    answer("run", "Q1", "--force", cwd=copy)
    write(cache, {"sources/clone": "x" * 2000, "text/pack": "x", "unrelated": ""})
    assert str(cache) in command("cache").stdout
    assert "2.0 kB" in command("cache", "--clear").stdout
    assert not any((cache / "text").iterdir())
    command("cache", "--clear", "--sources")
    assert [path.name for path in cache.rglob("*") if path.is_file()] == ["unrelated"]
    assert by_id(answer("run", "Q1", cwd=copy), "status") == {"Q1": "settled"}


@pytest.mark.registry
def test_it_works_when_installed_from_a_wheel_or_a_git_url(tmp_path):
    env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}

    def run(program, *arguments):
        line = [tmp_path / "env/bin" / program, *arguments]
        done = subprocess.run(line, cwd=site, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    site = tmp_path
    venv.create(tmp_path / "env", with_pip=True)
    run("pip", "wheel", "--no-deps", "--wheel-dir=dist", ROOT)
    sources = [*tmp_path.glob("dist/*.whl")] + [f"git+{ROOT.as_uri()}"] * (ROOT / ".git").exists()
    for number, source in enumerate(sources):
        site = tmp_path / f"site-{number}"
        site.mkdir()
        run("pip", "install", *(["--force-reinstall", "--no-deps"] if number else []), source)
        assert str(tmp_path) in run("python", "-c", "import digsite; print(digsite.__file__)")
        run("digsite", "init", ".", "--example")
        assert by_id(json.loads(run("digsite", "run", "--json")), "disposition") == DISPOSITIONS
        run("digsite", "publish")
        assert "Q2" in (site / "outputs/site/index.html").read_text()
