"""A site in Chinese: the pages' own words are translated, and nobody else's."""

import re
import shutil

import pytest
from playwright.sync_api import expect

from digsite.reports import parts
from digsite.reports.language import language
from digsite.reports.prose import Prose
from digsite.reports.publish import publish
from specimen import HOSTILE

#: Where a page has only its own words. The headings of an item's page are its author's.
OWN = (
    "nav[aria-label=栏目] a, .badge, summary, .notice.warn > b, .ledger th, #answer th, "
    "body:not(.essay, .drafts) :is(h2, th), .essay dt, .index h1 + p, .index .card > p, "
    "option[value=''], [name=outcome] option, .turn .note, footer"
)


@pytest.mark.parametrize(
    ("english", "chinese"),
    [
        ("Backlog", "问题清单"),
        (" was confirmed", " 原为属实"),
        ("1 of 1,200 blocking items passed.", "1,200 个阻断项中有 1 个通过。"),
        ("1,001 items: 1,000 settled, 1 open.", "共 1,001 项：1,000 项已定论，1 项待定。"),
        ("With a/{0}.ts edited, the claim holds.", "修改 a/{0}.ts 后，断言成立。"),
        ("2 items: 2 settled, and then some.", None),
        ("", None),
    ],
)
def test_a_sentence_is_translated_whole_or_not_at_all(english, chinese):
    assert language("zh-CN").say(english) == (chinese or english)
    assert language("zh-TW").say(english) == language("en").say(english) == english


def test_what_an_author_or_a_program_wrote_is_not_translated():
    prose = Prose(lambda text, _: text, lambda *_: None).read("# Review\n\n- open")
    theirs = [parts.sentence("Review"), parts.code("open"), parts.output("error"), *prose]
    assert language("zh").view(theirs) == theirs


def test_a_chinese_site_in_a_browser(specimen, tmp_path, visit):
    root = shutil.copytree(specimen, tmp_path / "site")
    settings = root / "digsite.toml"
    settings.write_text(f'language = "zh"\n{settings.read_text()}'.replace("设计如此", "有意为之"))
    folder = publish(site=root).index.parent
    home = f"{folder.as_uri()}/"
    with visit(f"{home}index.html", home) as page:
        expect(page.locator("output")).to_have_text("8 / 8")
        page.get_by_label("按结果筛选").select_option(label="已过期")
        expect(page.locator(".ledger tbody tr:visible td:first-child")).to_have_text(["Q4"])
        assert "有意为之" in page.locator(".bars").inner_text()
        for path in folder.rglob("*.html"):
            page.goto(path.as_uri())
            own = page.locator(OWN).all_text_contents()
            assert [text for text in own if re.search(r"\b(?!digsite)[A-Za-z]{3}", text)] == []
        page.goto(f"{home}items/Q1.html")
        assert page.locator("h1").inner_text() == HOSTILE
    assert "## 问题清单" in publish("markdown", site=root).index.read_text()
