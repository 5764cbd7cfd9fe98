import nbformat
import pytest

from digsite.backlog import table
from digsite.backlog.pinning import pin
from digsite.backlog.scaffold import init, new
from digsite.config.site import Site
from digsite.errors import InputError
from registries import needs_node, serving
from support import Upstream, command, write


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".lock")
    return {path: path.read_bytes() for path in files}


@pytest.fixture
def root(site_of):
    return site_of({"a.py": "x = 1  # TODO\n"})


def test_a_new_site_is_empty_and_keeps_quoted_source_out_of_git(tmp_path):
    site = init(tmp_path / "deep" / "我的 'site'")
    assert (site.title, site.pins, table.read(site)) == ("我的 'site'", {}, [])
    ignored = ["outputs/notebooks/Q1.ipynb", "outputs/site/index.html"]
    tracked = ["outputs/receipts/Q1.json", "outputs/report.md", "notebooks/Q1.ipynb"]
    assert Upstream(site.root).git("check-ignore", *ignored, *tracked).split() == ignored


def test_init_keeps_what_the_folder_holds(tmp_path):
    write(tmp_path, {".gitignore": "dist\r\noutputs/site/", "backlog.csv": "mine"})
    init(tmp_path)
    assert (tmp_path / "backlog.csv").read_text() == "mine"
    ignore = (tmp_path / ".gitignore").read_bytes()
    assert ignore.startswith(b"dist\r\noutputs/site/\r\n#")
    assert (ignore.count(b"outputs/site/"), ignore.count(b"outputs/notebooks/\r\n")) == (1, 1)


@pytest.mark.parametrize(
    ("files", "example", "message"),
    [
        ({"s/digsite.toml": "# mine"}, False, "a site already"),
        ({"s": "a file"}, False, "a file is in the way"),
        ({"s/backlog.csv": "mine"}, True, "backlog.csv"),
        ({"s/upstream.git/mine": ""}, True, "upstream.git"),
    ],
)
def test_init_never_overwrites(tmp_path, files, example, message):
    write(tmp_path, files)
    before = contents(tmp_path)
    with pytest.raises(InputError, match=message):
        init(tmp_path / "s", example=example)
    assert contents(tmp_path) == before


def test_new_adds_a_row_and_a_valid_notebook(root):
    path = new("007", "Is <b>$x$</b> in `a<b>`?")
    (row,) = table.read(Site.find())
    assert (row.id, row.pin, root / row.notebook) == ("007", "up", path)
    notebook = nbformat.read(path, 4)
    nbformat.validate(notebook)
    assert notebook.cells[0].source.startswith(r"# Is \<b>\$x\$\</b> in `a<b>`?")
    assert notebook.cells[1].metadata.tags == ["parameters"]
    assert notebook.cells[1].source == 'item = "007"\npin = "up"'


def test_new_gives_an_existing_row_its_notebook(root):
    write(root, {"backlog.csv": "id;title;pin;notebook;parameters\nA1;Typed;;;n=007\n"})
    assert 'n = \\"007\\"' in new("A1").read_text()
    assert (root / "backlog.csv").read_text().endswith("A1;Typed;up;notebooks/A1.ipynb;n=007\n")


def test_new_adopts_a_notebook_that_is_there(root):
    write(root, {"notebooks/Q1.ipynb": "mine"})
    assert new("Q1", "Title").read_text() == "mine"


@pytest.mark.parametrize(
    ("arguments", "name", "message"),
    [
        (("Q1", "Again"), None, "already has the id Q1"),
        (("q1", "Again"), None, "already has the id Q1"),
        (("../Q2", "Title"), None, "cannot be an id"),
        (("Q2", " "), None, "needs a title"),
        (("Q2", "Title"), "down", "no pin 'down'"),
    ],
)
def test_a_refused_item_changes_nothing(root, arguments, name, message):
    new("Q1", "Title")
    before = contents(root)
    with pytest.raises(InputError, match=message):
        new(*arguments, pin=name)
    assert contents(root) == before


def test_new_does_not_guess_a_pin(root, tmp_path):
    with pytest.raises(InputError, match="no pin yet"):
        new("Q1", "Title", site=init(tmp_path / "empty"))
    pin("other", "up", "main")
    with pytest.raises(InputError, match="--pin: up, other"):
        new("Q1", "Title")


def test_a_pin_records_the_full_commit_and_a_path_from_the_root(root, upstream, monkeypatch):
    upstream.git("tag", "--annotate", "--message", "One", "1.0")
    (root / "notebooks").mkdir()
    monkeypatch.chdir(root / "notebooks")
    pinned = pin("lib", "../../upstream", "1.0", url="https://me:secret@example.com/o/lib")
    assert pinned == Site.find().pins["lib"]
    assert (pinned.source, pinned.rev) == ("../upstream", upstream.git("rev-parse", "HEAD"))
    assert pinned.url == "https://example.com/o/lib"


def test_a_url_is_cloned_once(root, upstream, cache):
    pinned = pin("far", upstream.path.as_uri(), "main")
    upstream.path.rename(upstream.path.with_name("gone"))
    assert pin("far", "far", pinned.rev) == pinned


@pytest.mark.parametrize(("bom", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_moving_a_pin_changes_only_its_commit(root, upstream, bom, newline):
    old, later = upstream.git("rev-parse", "HEAD"), upstream.commit({"b.py": ""})
    typed = (
        f"# Mine\ntitle = '课程'\n\n{(root / 'digsite.toml').read_text()}url = 'https://h.io/r'\n"
    )
    typed = bom + typed.replace("\n", newline)
    write(root, {"digsite.toml": typed})
    pin("up", upstream.path, "main")
    moved = (root / "digsite.toml").read_bytes().decode()
    assert moved.replace('"', "'") == typed.replace(old, later)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("a b", "up", "main"), "cannot name a pin"),
        (("UP", "up", "main"), "too like the pin up"),
        (("x", "nowhere", "main"), "no folder 'nowhere'"),
        (("x", "example.com/o/r", "main"), "Did you mean https://example.com/o/r"),
        (("x", "main"), "takes a source and a revision"),
        (("up", "npm:@scope/a"), "takes a source and a revision"),
        (("x", ".", "main"), "not the root of a git repository"),
        (("x", "up", "mian"), "Did you mean main"),
        (("x", "up", "--output=f"), "not a revision"),
    ],
)
def test_a_refused_pin_changes_nothing(root, arguments, message):
    before = contents(root)
    with pytest.raises(InputError, match=message):
        pin(*arguments)
    assert contents(root) == before


def test_a_revision_is_enough_to_move_a_pin(root, upstream):
    later = upstream.commit({"b.py": ""})
    assert command("pin", "up", "main").returncode == 0
    assert Site.find().pins["up"].rev == later


@needs_node
@pytest.mark.parametrize("typed", ["pypi:lib==1.0.0", "npm:@s/lib@1.0.0"])
def test_a_release_may_be_written_as_its_installer_takes_it(root, tmp_path, typed):
    with serving(tmp_path) as registry:
        registry.wheel("lib", "1.0.0", {"lib.py": ""})
        registry.npm("@s/lib", "1.0.0", {"index.js": ""})
        pinned = pin("lib", typed)
    assert (pinned.source, pinned.rev) == (typed.rstrip("=@1.0"), "1.0.0")


def test_the_step_after_an_import_asks_for_a_pin_where_one_is_needed(root):
    pin("other", "up", "main")
    write(root, {"list.md": "- Q1 Why?"})
    assert "digsite new Q1 --pin NAME" in command("import", "list.md").stdout


def test_a_second_pin_to_try_is_refused_and_not_dropped(root):
    done = command("run", "--at", "other@main", "--at", "up@main")
    assert (done.returncode, "Give it once" in done.stderr) == (2, True)
