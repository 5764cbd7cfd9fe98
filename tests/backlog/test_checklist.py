import pytest
from hypothesis import given
from hypothesis import strategies as st

from digsite.backlog import cells, table
from digsite.backlog.checklist import entries, import_checklist
from digsite.config import limits
from digsite.config.site import Site
from digsite.errors import InputError

CHECKLIST = """\
# Open questions

- [ ] A1 Does `close()` flush,
  even after an error?
- [x] B-02: =SUM(A1) "quoted"
- No id here
  - ⬜ A10-8 队列有上限吗

```
- C1 In code
```
<!--
- C2 Commented out
-->
* a1-x is no id
1. A1 again
"""


@pytest.mark.parametrize(
    ("line", "item", "title"),
    [
        ("- A1 Title", "A1", "Title"),
        ("* [ ] B-01: Title", "B-01", "Title"),
        ("+ [X] D3. Title", "D3", "Title"),
        ("12. ✅ A10-8 — Title", "A10-8", "Title"),
        ("• ⚠️ [x] SEC-API-007 - Title", "SEC-API-007", "Title"),
        ("> - 👩🏽‍🔬 Q2.1b Title", "Q2.1b", "Title"),
        ("- :white_check_mark: q-1 Title", "q-1", "Title"),
        ("- ⬜A09-1：积压", "A09-1", "积压"),
        ("-\u00a0A1积压", "A1", "积压"),
        ("- **A1** Title", "A1", "Title"),
        ("- **A1:** **Bold** title", "A1", "**Bold** title"),
        ("- **A1 Bold title** and more", "A1", "Bold title and more"),
        ("- **`A1`**: Title", "A1", "Title"),
        ("- **A1 Loose ** marks", "A1", "Loose marks"),
        ("- `A1` `name` stays", "A1", "`name` stays"),
        ("- ~~A1~~ Title", "A1", "Title"),
        ("- [A1](notes.md) Title", "A1", "Title"),
        ("- A1 --force is ignored", "A1", "--force is ignored"),
        ("- A1 .env is read", "A1", ".env is read"),
        ("- A1", "A1", ""),
    ],
)
def test_an_item_gives_its_id_and_title(line, item, title):
    assert list(entries(line)) == [(1, item, title)]


@pytest.mark.parametrize(
    "text",
    ["Words", "3 things", "v2 is out", "`utf8` only", "S3Client retries", "A1.ts", "COM1 hangs"],
)
def test_what_is_not_an_id(text):
    assert list(entries(f"- {text}")) == [(1, "", text)]


@pytest.mark.parametrize("text", ["A1 Title", "**A1** Title", "* * *", "---", "| - A1 |"])
def test_what_is_not_a_list_item(text):
    assert list(entries(text)) == []


def test_front_matter_has_no_items_and_a_wrapped_title_needs_no_indent():
    text = "---\ntags:\n- S3 storage\n---\n- A1 Is it\nflushed?\n\nProse.\n- A2 Two\n# Heading"
    assert list(entries(text)) == [(5, "A1", "Is it flushed?"), (9, "A2", "Two")]


@pytest.mark.parametrize("saved", [CHECKLIST, "\ufeff" + CHECKLIST.replace("\n", "\r\n")])
def test_importing_adds_each_item_once(site_of, saved):
    site = Site.load(site_of({"a": ""}, {"list.md": saved}))
    imported = import_checklist("list.md")
    assert [(r.id, r.title, r.pin, r.generated["status"]) for r in table.read(site)] == [
        ("A1", "Does `close()` flush, even after an error?", "up", "open"),
        ("B-02", '=SUM(A1) "quoted"', "up", "open"),
        ("A10-8", "队列有上限吗", "up", "open"),
    ]
    assert repr(imported).splitlines() == [
        "list.md:6: skipped, no id: No id here",
        "list.md:15: skipped, no id: a1-x is no id",
        "list.md:16: skipped, A1 is on line 3 too: again",
        "3 added, 0 already there, 3 skipped.",
    ]
    before = site.backlog.read_bytes()
    assert b"'=SUM" in before
    again = import_checklist("list.md")
    assert (again.added, again.known) == ([], imported.added)
    assert site.backlog.read_bytes() == before


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("Only prose.", {}, "no list items"),
        ("- A1 café".encode("cp1252"), {}, "not UTF-8"),
        ("- A1 Title", {"pin": "upp"}, "Did you mean up"),
        ("- A1 " + "x" * 99, {}, "Split it"),
    ],
)
def test_bad_input_adds_nothing(site_of, monkeypatch, content, options, message):
    monkeypatch.setattr(limits, "DOCUMENT_BYTES", 99)
    root = site_of({"a": ""}, {"list.md": content})
    with pytest.raises(InputError, match=message):
        import_checklist("list.md", **options)
    assert not (root / "backlog.csv").exists()


PIECES = [
    "- ",
    "1. ",
    "[x]",
    "✅",
    "A",
    "1",
    "-",
    ".",
    "**",
    "`",
    " ",
    "\n",
    "\r",
    ">",
    "<!--",
    "中",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2)).map("".join))
def test_any_text_gives_valid_ids_and_one_line_titles(text):
    for entry in entries("- " + text):
        assert entry.title == cells.one_line(entry.title)
        if entry.id:
            cells.check_id(entry.id)
