"""What the published pages say, and what they must never say."""

import json
import re
import tempfile
from html import unescape

import pytest

import digsite
from digsite.backlog.runner import run
from digsite.config.cache import cache_dir
from digsite.errors import InputError
from digsite.reports import parts
from digsite.reports.publish import publish
from specimen import SECRET, SOURCE
from support import command, notebook, write

SUFFIXES = {"html": "html", "markdown": "md"}


def words(path):
    """A page's text, roughly, in either format."""
    text = re.sub(r"</?[a-z][^>]*>|\]\([^)]*\)|[\[`]|\*\*", "", path.read_text())
    return " ".join(unescape(text).split())


@pytest.fixture(params=SUFFIXES)
def read(request, specimen):
    return lambda name: words(specimen.parent / request.param / f"{name}.{SUFFIXES[request.param]}")


def test_the_front_page_has_the_gate_the_pins_and_the_dispositions(read):
    front = read("index")
    for said in "✗ FAIL", "0 of 1 blocking item passed", "example.com/acme/queue", "✓ 设计如此":
        assert said in front
    assert "Out of date, failed or never run: 3 items" in front


@pytest.mark.parametrize(
    ("item", "warning", "badge"),
    [
        ("Q3", "Reopened.", "↻ reopened"),
        ("Q4", "Out of date.", "↻ out of date"),
        ("Q5", "The last run failed.", "! error"),
        ("N1", "Never run.", ""),
    ],
)
def test_a_result_that_does_not_stand_is_never_shown_as_current(read, item, warning, badge):
    page = read(f"items/{item}")
    assert warning in page
    assert "✓ confirmed" not in page.partition("Earlier results")[0]
    assert (f"Disposition: {badge} was confirmed" in page) == bool(badge)
    assert ("holds, out of date" in page and "✓ holds" not in page) or item != "Q4"
    assert read("index").count("✓ confirmed") == 2  # Q2's row, and its bar.


def test_an_item_leads_with_its_question_and_answer(read):
    page = read("items/Q2")
    order = [
        "Does close drain",
        "It drains.",
        "Why.",
        "evidence removed",
        "queue.drain",
        "def drains",
    ]
    assert [page.index(each) for each in order] == sorted(page.index(each) for each in order)
    assert "own title" not in read("items/Q1")


def test_the_review_and_its_boundary(read):
    review, unchecked = read("review"), read("unchecked")
    assert re.search(r"diagram 1, line 3\W*↻ reopened\W*Q10", review)
    assert re.search(r"diagram 2, line 7\W*○ unreviewed", review)
    for said in "Never run", "N1: Was it never run?", "course/one.md#2", "A queue that is full.":
        assert said in unchecked


def test_status_names_no_finding_by_a_disposition_that_has_fallen(specimen):
    assert "Q3 (reopened; was confirmed)" in repr(digsite.status(specimen).gate)


def test_the_audit(read):
    assert re.search(r"course/one.md:1\W*✗ broken\W*src/queue.js:90", read("audit"))


@pytest.mark.parametrize("format", SUFFIXES)
def test_no_page_has_a_local_path_or_a_credential(specimen, format):
    text = unescape("".join(p.read_text() for p in (specimen.parent / format).rglob("*.*")))
    for private in SECRET, "reader:", str(specimen.parent), str(cache_dir()):
        assert private not in text
    assert "url = 'https://example.com/acme/queue.git'" in text
    assert "/tmp/kept https://user:kept@example.com" in text
    assert f"{tempfile.gettempdir()}/" not in text.replace("/tmp/kept", "")


def test_a_fresh_clone_publishes_from_its_receipts(copy):
    published = publish(site=copy)
    page = copy / "outputs/site/items/Q2.html"
    assert "Q2" in published.unquoted
    assert "does not quote it" in words(page)
    assert "Why." in words(page)
    assert "✓ holds Closing drains" in words(page)
    assert "/src/queue.js#L4" in page.read_text()
    assert "queue.drain" not in words(page)


@pytest.mark.parametrize("damage", ["{", "[]", '{"cells": [1]}', None])
def test_a_notebook_that_is_damaged_or_gone_costs_only_its_prose(copy, damage):
    write(copy, {"notebooks/Q2.ipynb": damage})
    publish(site=copy)
    page = words(copy / "outputs/site/items/Q2.html")
    assert "Out of date." in page
    assert "Closing drains" in page


def test_outputs_from_any_other_run_are_not_shown(specimen, copy):
    other = (specimen / "outputs/notebooks/Q1.ipynb").read_text()
    write(copy, {"outputs/notebooks/Q2.ipynb": other, "notebooks/N1.ipynb": other})
    publish(site=copy)
    for item in "Q2", "N1":
        assert SOURCE[3].strip() not in words(copy / f"outputs/site/items/{item}.html")


def test_publishing_again_removes_its_own_old_files_and_no_others(copy):
    folder = publish(site=copy).index.parent
    write(folder, {"CNAME": "example.com", "items/notes.html": "mine"})
    publish("markdown", site=copy)
    left = {path.name for path in folder.rglob("*") if path.is_file() and path.suffix != ".md"}
    assert left == {".published", "CNAME", "notes.html"}


def test_publishing_replaces_no_file_that_it_did_not_write(copy):
    write(copy, {"outputs/site/index.md": "My course"})
    with pytest.raises(InputError, match=r"index\.md, which digsite did not write"):
        publish("markdown", site=copy)
    assert [path.read_text() for path in (copy / "outputs/site").iterdir()] == ["My course"]


def test_the_command_exits_0_despite_findings_from_any_folder(copy):
    done = command("publish", cwd=copy / "notebooks")
    assert done.returncode == 0, done.stderr
    assert done.stdout.splitlines()[-1] == f"Open {(copy / 'outputs/site/index.html').as_uri()}"
    assert "../" not in words(copy / "outputs/site/audit.html")
    assert command("publish", "--format", "pdf", cwd=copy).returncode == 2
    with pytest.raises(InputError, match="html or markdown"):
        publish("pdf", site=copy)


def test_a_pin_out_of_reach_is_not_a_clean_audit(copy, monkeypatch, tmp_path):
    monkeypatch.setenv("DIGSITE_SOURCE_UP", str(tmp_path / "gone"))
    publish(site=copy)
    audit = words(copy / "outputs/site/audit.html")
    assert "No citation was checked." in audit
    assert str(tmp_path) not in audit


def test_publishing_fetches_nothing(site_of, upstream):
    course = {"backlog.csv": "id,title,pin,notebook\n", "one.md": "See `a.js:1`.\n"}
    root = site_of({"a.js": "a\n"}, course)
    settings = (root / "digsite.toml").read_text()
    remote = settings.replace(str(upstream.path), upstream.path.as_uri())
    write(root, {"digsite.toml": f'documents = ["one.md"]\n{remote}'})
    clones = set(cache_dir("sources").glob("*/"))
    publish()
    assert "Publishing fetches nothing" in words(root / "outputs/site/audit.html")
    assert set(cache_dir("sources").glob("*/")) == clones
    assert command("audit").returncode == 0
    publish()
    assert "1 citation in 1 document" in words(root / "outputs/site/audit.html")


def test_no_verdict_of_an_outdated_item_is_shown_as_current_even_if_its_run_failed(copy):
    run("Q5", site=copy, force=True)
    write(copy, {"notebooks/Q5.ipynb": notebook("1")})
    publish(site=copy)
    page = words(copy / "outputs/site/items/Q5.html")
    assert "holds, out of date" in page
    assert "✓ holds" not in page


def test_the_prompts_of_a_new_notebook_are_no_caveat_and_prose_between_comments_stays(site_of):
    root = site_of({"a": ""})
    path = digsite.new("Q1", "Why?")
    path.write_text(
        path.read_text().replace("Say who believes what,", "<!-- a --> Kept <!-- b -->\\n\\n")
    )
    publish()
    assert "leave open" not in words(root / "outputs/site/unchecked.html")
    assert "Kept" in words(root / "outputs/site/items/Q1.html")


@pytest.mark.parametrize("rows", ["", "A1,Only imported,,\n"])
def test_a_site_with_nothing_run(site_of, rows):
    root = site_of({"a": ""}, {"backlog.csv": f"id,title,pin,notebook\n{rows}"})
    assert publish().pages == 3 + bool(rows)
    assert "No item is marked as blocking." in words(root / "outputs/site/index.html")


def test_a_draft_has_permalinks_and_the_probes_reproduction(site_of):
    script = f"report({{hooks: 4}}) // {'long ' * 300}end"
    claim = f"""
import digsite
from digsite.claims.probes.result import Probe
dig = digsite.dig(item, pin)
result = {{"hooks": 4, "runs": 1, "kind": "line"}}
seen = Probe(result, "", {{}}, "node", {{"kit": "1.0.0"}}, {{}}, (), "", {script!r} + "\\n",
             "probe.mjs", ("npm install kit@1.0.0", "node probe.mjs"))

@dig.claim("Hooks pile up")
def pile_up(tree):
    return digsite.equals(seen["hooks"], 4, evidence=[seen, tree.grep("hooks")])

dig.conclude("bug" if item == "Q1" else "gap", "Hooks leak.")
"""
    rows = "id,title,pin,notebook\nQ1,Do hooks leak?,up,q.ipynb\nQ2,No draft,up,q.ipynb\n"
    root = site_of({"a.js": "hooks\n"}, {"backlog.csv": rows, "q.ipynb": notebook(claim)})
    run()
    publish("markdown")
    drafts = (root / "outputs/site/drafts.md").read_text()
    for said in "# Do hooks leak?", "a.js#L1", "npm install kit@1.0.0", script, "node probe.mjs":
        assert said in drafts
    assert "No draft" not in drafts


def test_a_view_forged_in_a_notebook_is_still_only_text(site_of):
    markup = '"><script>alert(1)</script>'
    forged = parts.stack(
        parts.paragraph({"kind": "link", "text": markup, "address": "javascript:alert(2)"}),
        parts.paragraph({"kind": "image", "text": markup, "address": "https://example.com/a.png"}),
        parts.paragraph(parts.styled("script", parts.badge(markup, markup, markup))),
        parts.listing(markup, markup),
    )
    bundles = [{parts.MIME: forged}]
    cell = f"import json; display(*json.loads({json.dumps(bundles)!r}), raw=True)"
    rows = "id,title,pin,notebook\nQ1,T,up,q.ipynb\n"
    root = site_of({"a": ""}, {"backlog.csv": rows, "q.ipynb": notebook(cell)})
    run()
    publish()
    main = (root / "outputs/site/items/Q1.html").read_text().partition("<main")[2]
    assert not re.search(r'<script|<img|href="javascript', main)
    assert main.count("alert(1)") >= 3
