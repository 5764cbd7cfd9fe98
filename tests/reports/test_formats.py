"""Any text stays that text, in HTML and in Markdown."""

import re
from html import unescape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from digsite.reports import html, markdown, parts
from digsite.reports.highlight import WIDTH, highlight, language_of
from digsite.reports.notebooks import Essayist

PIECES = [*"<>&{}[]()*_`\\|~$#!:-+=.1aé中 \"'", "<b>", "&lt;", "```", "---", "1. ", "::: ", "<!--@"]
texts = st.lists(st.sampled_from(PIECES), min_size=1).map("".join).filter(str.strip)
commonmark = MarkdownIt().enable(["table", "strikethrough"])

SHAPES = {
    "paragraph": (parts.paragraph, ["p"]),
    "heading": (parts.heading, ["h2"]),
    "code": (lambda text: parts.paragraph(parts.code(text)), ["p", "code"]),
    "link": (lambda text: parts.paragraph(parts.link(text, "https://example.com/(a)")), ["p", "a"]),
    "bullet": (lambda text: parts.bullets([parts.paragraph(text)]), ["ul", "li"]),
    "cell": (lambda text: parts.table([text], []), ["table", "thead", "tr", "th"]),
    "listing": (lambda text: parts.listing(text, "js"), ["pre", "code"]),
}


def text_of(markup):
    return unescape(re.sub(r"<[^>]*>", "", markup)).strip()


@pytest.mark.parametrize("shape", SHAPES)
@settings(max_examples=150)
@given(text=texts)
def test_text_survives_both_formats(shape, text):
    make, tags = SHAPES[shape]
    rendered = commonmark.render(markdown.render([make(text)]))
    assert text_of(rendered) == text_of(html.show(make(text))) == text.strip()
    assert re.findall(r"<(\w+)", rendered) == tags


@given(st.text(st.sampled_from("ab/*\"'`\n\r\t\\ \x00\x0c中\u2028")), st.data())
@pytest.mark.parametrize("language", ["typescript", "python", "yaml", "json", "text"])
def test_highlighting_changes_no_character_and_marks_exactly_the_match(language, text, data):
    lo, hi = sorted(data.draw(st.tuples(*[st.integers(0, len(text))] * 2)))
    lines = highlight(text, language, marks=[(lo, hi)])
    expected = [line.removesuffix("\r") for line in text.split("\n")]
    assert ["".join(run[0] for run in runs) for runs in lines] == expected
    marked = "".join(piece for runs in lines for piece, _, is_marked in runs if is_marked)
    assert re.sub("[\r\n]", "", marked) == re.sub("[\r\n]", "", text[lo:hi])


@pytest.mark.parametrize(
    ("path", "text", "colour"),
    [
        ("a.ts", "/**\n * return it\n */", "comment"),
        ("a.py", 'def f():\n """\n return it\n """', "comment"),
        ("a.mts", 'const glob = "src/*"\n return it\n', "keyword"),
        ("a.ts", "/* done */\n return it\n", "keyword"),
    ],
)
def test_an_excerpt_knows_whether_it_is_inside_a_comment(path, text, colour):
    at = text.index("return")
    [runs] = highlight(text, language_of(path), (text.rindex("\n", 0, at) + 1, at + 9))
    assert [name for piece, name, _ in runs if "return" in piece] == [colour]


def test_a_minified_line_is_cut_around_its_match():
    [runs] = highlight("a;" * 10**5 + "needle" + ";b" * 10**5, "js", marks=[(200_000, 200_006)])
    assert [piece for piece, _, marked in runs if marked] == ["needle"]
    assert sum(len(run[0]) for run in runs) == WIDTH + len("……")


def test_a_link_to_a_shared_notebook_leads_to_the_item_that_it_names(tmp_path):
    essayist = Essayist(
        tmp_path, tmp_path, {tmp_path / "V.ipynb": ["items/V-1", "items/V-2"]}, None
    )
    cell = {"cell_type": "markdown", "source": "[V-2](V.ipynb), [both](./V.ipynb#top)"}
    written = markdown.render(essayist.essay([cell], outputs=False), "items/A")
    assert written == "[V-2](V-2.md), [both](V-1.md)\n"


def test_pictures_are_embedded_only_from_the_notebook_or_the_site(tmp_path):
    root = tmp_path / "site"
    root.mkdir()
    (root / "own.png").write_bytes(b"own")
    (tmp_path / "private.png").write_bytes(b"private")
    pictures = "![](own.png) ![](attachment:a.png) ![x](../private.png) [y](//[) ![z](a%00.png)"
    cells = [
        {
            "cell_type": "markdown",
            "source": pictures,
            "attachments": {"a.png": {"image/png": "QQ=="}},
        },
        {
            "cell_type": "code",
            "source": "plot()",
            "outputs": [{"output_type": "display_data", "data": {"image/png": ["Qg==\n"]}}],
        },
    ]
    essay = Essayist(root, root, {}, lambda record, view: view).essay(cells, outputs=True)
    assert re.findall(r'<img src="data:image/png;base64,(.*?)"', html.show(essay)) == [
        "b3du",
        "QQ==",
        "Qg==",
    ]
