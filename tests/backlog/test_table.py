import csv
import io
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from digsite.backlog import cells, table
from digsite.config import limits
from digsite.config.site import Site
from digsite.errors import InputError

HEADER = "id,title,pin,notebook"
CLEAN = [
    ["id", "title", "pin", "notebook", "parameters", "blocking", "owner"],
    ["007", 'Is "a, b; c" NA?', "up", "notebooks/a.ipynb", "rev=1234e56; n=007", "yes", "NA"],
    ["Q2", "插件会重载吗", "up", "notebooks/b.ipynb", "", "", "1e10"],
]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    root = tmp_path_factory.mktemp("site")
    (root / "digsite.toml").touch()
    return Site.load(root)


def saved(rows=CLEAN, **dialect):
    out = io.StringIO()
    csv.writer(out, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return out.getvalue()


def put(site, text):
    site.backlog.write_bytes(text.encode() if isinstance(text, str) else text)
    return site


def text_of(site):
    return site.backlog.read_bytes().decode()


FORMS = {
    "clean": saved(),
    "semicolon": saved(delimiter=";"),
    "tab": saved(delimiter="\t"),
    "bom": "\ufeff" + saved(),
    "crlf": saved(lineterminator="\r\n"),
    "cr": saved(lineterminator="\r"),
    "excel": "\ufeffsep=;\r\n" + saved(delimiter=";", lineterminator="\r\n"),
    "quoted": saved(quoting=csv.QUOTE_ALL),
    "no last newline": saved().rstrip(),
    "upper case": saved([[name.upper() for name in CLEAN[0]], *CLEAN[1:]]),
    "other order": saved([row[::-1] for row in CLEAN]),
    "spaces in cells": saved([[f" {cell} " for cell in row] for row in CLEAN]),
    "spaces round quotes": saved(quoting=csv.QUOTE_ALL).replace('","', '" , "'),
    "empty rows": saved([[], CLEAN[0], [""] * 7, CLEAN[1], [], CLEAN[2], [""] * 7]),
    "title": 'Review, round 2; "draft"\n\n' + saved(),
    "headings": saved([CLEAN[0], ["Plugins"], CLEAN[1], ["", "Tools"], CLEAN[0], CLEAN[2]]),
    "empty columns": saved([["", *row, "", ""] for row in CLEAN]),
    "trailing delimiter": saved([CLEAN[0], *([*row, ""] for row in CLEAN[1:])]),
    "backslashes": saved().replace("notebooks/", ".\\notebooks\\"),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_reads_like_the_clean_file_and_is_written_back_as_it_was(site, form):
    put(site, FORMS[form])
    table.update(site, {"007": {"summary": 'Yes; "a", b', "status": "settled"}})
    first, second = table.read(site)
    assert (first.id, first.title, first.pin) == ("007", 'Is "a, b; c" NA?', "up")
    assert (first.notebook, first.blocking) == ("notebooks/a.ipynb", True)
    assert first.parameters == {"rev": "1234e56", "n": "007"}
    assert (first.generated["status"], first.generated["summary"]) == ("settled", 'Yes; "a", b')
    assert (first.extra, second.extra) == ({"owner": "NA"}, {"owner": "1e10"})
    assert (second.title, second.blocking, second.generated["status"]) == (
        "插件会重载吗",
        False,
        "",
    )
    before, after = FORMS[form].splitlines(True), text_of(site).splitlines(True)
    for old, new in zip(before, after, strict=True):
        body = old.rstrip("\r\n")
        assert new.startswith(body)
        assert new.removeprefix(new.rstrip("\r\n")) == old.removeprefix(body)


@pytest.mark.parametrize("form", FORMS)
def test_a_row_can_be_added_to_each_form(site, form):
    table.append(put(site, FORMS[form]), [{"id": "Q3", "title": "=A; b, c", "severity": "P1"}])
    rows = table.read(site)
    assert [row.id for row in rows] == ["007", "Q2", "Q3"]
    assert (rows[2].title, rows[2].severity) == ("=A; b, c", "P1")


@pytest.mark.parametrize(
    ("cell", "is_item"),
    [
        *((cell, True) for cell in ("Q7", "A10-8", "007", "Q2.1b", "auth-flow", "问-1", "问题2")),
        *((cell, False) for cell in ("Plugins", "Part 1", "第1章", "插件", "# Tools", "---")),
    ],
)
def test_a_cell_alone_is_an_item_if_it_looks_like_an_id(site, cell, is_item):
    put(site, f"{HEADER}\n{cell},,,\n")
    assert [row.id for row in table.read(site)] == [cell] * is_item


def test_a_heading_that_spells_an_items_id_stays_a_heading(site):
    put(site, f"{HEADER},status\nTools\nTools,T,up,,\n")
    table.update(site, {"Tools": {"status": "open"}})
    assert text_of(site) == f"{HEADER},status\nTools\nTools,T,up,,open\n"


@pytest.mark.parametrize("row", [",Is it safe?,up,,", ",Is it safe?,,,yes"])
def test_a_question_without_its_id_is_refused_and_not_dropped(site, row):
    put(site, f"{HEADER},blocking\n{row}\n")
    with pytest.raises(InputError, match=r"backlog\.csv:2: This row has no id"):
        table.read(site)


def test_new_cells_follow_the_files_style(site):
    put(site, '"ID";"Title";"Pin";"Notebook"\r\n"Q1";"T";"";""')
    table.append(site, [{"id": "Q2", "title": "U", "status": "open"}])
    assert text_of(site) == (
        '"ID";"Title";"Pin";"Notebook";"Status"\r\n"Q1";"T";"";"";""\r\n"Q2";"U";"";"";"open"\r\n'
    )


@given(
    st.lists(st.tuples(*[st.text(" ,;\t\"\r\n='a0é\u2028") | st.text()] * 2), max_size=5),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.text(),
)
def test_writing_preserves_the_authors_cells(site, typed, delimiter, quoting, summary):
    rows = [["note", "id", "summary", "title", "pin", "notebook"]]
    rows += [[note, f"Q{n}", "old", title, "up", ""] for n, (note, title) in enumerate(typed)]
    put(site, saved(rows, delimiter=delimiter, quoting=quoting, lineterminator="\r\n"))
    table.update(site, {row[1]: {"summary": summary, "claims": 2} for row in rows[1:]})
    written = list(csv.reader(io.StringIO(text_of(site), newline=""), delimiter=delimiter))
    assert [row[:2] + row[3:6] for row in written] == [row[:2] + row[3:6] for row in rows]
    assert not any(row[2].startswith(tuple("=+-@\t\r")) for row in written)
    assert all(row.generated["summary"] == cells.one_line(summary) for row in table.read(site))


@pytest.mark.parametrize("value", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r=1", "＝1", "'=1"])
def test_no_generated_cell_is_a_formula(site, value):
    table.update(put(site, f"{HEADER}\nQ1,T,up,\n"), {"Q1": {"summary": value}})
    assert text_of(site).splitlines()[1] == f"Q1,T,up,,'{value.strip()}"
    assert table.read(site)[0].generated["summary"] == value.strip()


def test_an_edit_saved_since_the_read_survives_even_if_it_is_unfinished(site):
    put(site, f"{HEADER},blocking\nQ3,New,up,,perhaps\nQ1,Edited,up,,\n")
    table.update(site, {"Q1": {"status": "open"}, "Q2": {"status": "open"}})
    assert text_of(site) == f"{HEADER},blocking,status\nQ3,New,up,,perhaps,\nQ1,Edited,up,,,open\n"


def test_an_edit_saved_in_the_middle_of_an_update_survives(site):
    class SavesWhenWritten:
        def __str__(self):
            put(site, f"{HEADER}\nQ1,Edited,up,\n")
            return "open"

    table.update(put(site, f"{HEADER}\nQ1,T,up,\n"), {"Q1": {"status": SavesWhenWritten()}})
    assert text_of(site) == f"{HEADER},status\nQ1,Edited,up,,open\n"


def test_writers_at_once_lose_nothing(site):
    site.backlog.unlink(missing_ok=True)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: table.append(site, [{"id": f"Q{n}", "title": "T"}]), range(12)))
    assert {row.id for row in table.read(site)} == {f"Q{n}" for n in range(12)}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no header"),
        ("Q1,T,up,a.ipynb\n", "no header"),
        ("id,title,pin\n", "lacks notebook"),
        (f"{HEADER},ID\n", "Two columns are called id"),
        (f"{HEADER}\nQ1,café,up,\n".encode("cp1252"), ":2 is not UTF-8"),
        (f"{HEADER}\n".encode("utf-16"), "not UTF-8"),
        (
            f"{HEADER}\r\n<<<<<<< HEAD\r\nQ1,T,up,\r\n=======\r\n>>>>>>> x\r\n",
            ":2 has a merge-conf",
        ),
        (f'{HEADER}\nQ1,"T,up,\nQ2,U,up,\n', ":2: A cell opens with a quote"),
        (f'{HEADER}\nQ1,"T,up,\nQ2,"U",up,\n', ":2: A cell opens with a quote"),
        (f"{HEADER}\nQ1,One, two,up,a.ipynb\n", ":2: This row has more cells"),
    ],
)
def test_a_file_that_cannot_be_read_is_named_and_left_alone(site, text, message):
    before = put(site, text).backlog.read_bytes()
    for attempt in table.read, lambda site: table.update(site, {"Q1": {"status": "open"}}):
        with pytest.raises(InputError, match=message):
            attempt(site)
    assert site.backlog.read_bytes() == before


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"id": "Q1"}, "duplicate of Q1 on line 2"),
        ({"id": "q1"}, "same file name as Q1"),
        *(({"id": bad}, "cannot be an id") for bad in ["../x", "a/b", "a\\b", "C:x", "NUL", "a."]),
        ({"id": "x" * 61}, "cannot be an id"),
        ({"id": "", "notebook": "a.ipynb"}, "no id"),
        ({"notebook": "notebooks/../../a.ipynb"}, "outside the site"),
        ({"target": "C:\\course.md"}, "outside the site"),
        ({"blocking": "perhaps"}, "Write yes or no"),
        ({"parameters": "just words"}, "Write name=value"),
        ({"parameters": "a=1; b"}, "at 'b'"),
        ({"parameters": "a=1; a=2"}, "twice"),
        ({"parameters": "pin=other"}, "twice"),
        ({"parameters": "class=x"}, "not a Python name"),
        ({"parameters": "{'a': 1}"}, "not valid JSON"),
    ],
)
def test_a_bad_row_is_refused_by_line(site, row, message):
    put(site, f"{HEADER}\nQ1,T,up,\n")
    with pytest.raises(InputError, match=f"backlog.csv:3: .*{message}"):
        table.append(site, [{"id": "Q2", "title": "T"} | row])
    assert text_of(site) == f"{HEADER}\nQ1,T,up,\n"


@pytest.mark.parametrize(
    ("cell", "parsed"),
    [
        ("a=007;b=1234e56;", {"a": "007", "b": "1234e56"}),
        ("a = 1, b = two words", {"a": "1", "b": "two words"}),
        ("a=1 b=2\r\nc=", {"a": "1", "b": "2", "c": ""}),
        ("a=; b=x,y ; c=1", {"a": "", "b": "x,y", "c": "1"}),
        (r"glob=src/**/*.{ts,js}; re=\bx=\d", {"glob": "src/**/*.{ts,js}", "re": r"\bx=\d"}),
        (
            "a=\"x; y=z\"; b='\"'; c=“ d ”；d=it's",
            {"a": "x; y=z", "b": '"', "c": " d ", "d": "it's"},
        ),
        ('{"n": 5, "paths": ["a"], "on": true}', {"n": 5, "paths": ["a"], "on": True}),
    ],
)
def test_parameters(cell, parsed):
    assert cells.parameters(cell) == parsed


def test_too_many_rows_are_refused(site, monkeypatch):
    monkeypatch.setattr(limits, "BACKLOG_ROWS", 1)
    with pytest.raises(InputError, match="over 1 items"):
        table.read(put(site, saved()))
