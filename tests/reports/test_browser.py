"""The published site in a real Chromium. `visit` fails on a console error or an outside request."""

import pytest
from playwright.sync_api import expect

from specimen import DIRECTIVES, HOSTILE, SOURCE

EVERY = ["Q1", "Q2", "Q3", "Q4", "Q5", "Q10", "N1", "问-1"]


@pytest.fixture
def home(specimen):
    return (specimen.parent / "html").as_uri() + "/"


@pytest.fixture
def front(visit, home):
    with visit(f"{home}index.html", home) as page:
        yield page


def listed(page):
    return page.locator(".ledger tbody tr:visible td:first-child")


@pytest.mark.parametrize(
    ("words", "found"),
    [
        ("DRAIN close", ["Q2"]),
        ("队列", ["问-1"]),
        ("ｑ１０", ["Q10"]),
        ("{{ 7*7 }}", ["Q1"]),
        ("src/queue.js alert", ["Q1"]),
        ("(.*", []),
    ],
)
def test_search_finds_rows_with_every_word(front, words, found):
    front.get_by_label("Search").fill(words)
    expect(listed(front)).to_have_text(found)
    expect(front.locator("output")).to_have_text("1 of 8" if found else "Nothing matches")


@pytest.mark.parametrize(
    ("name", "choice", "found"),
    [
        ("outcome", "confirmed", ["Q2"]),
        ("outcome", "设计如此", ["问-1"]),
        ("outcome", "out of date", ["Q4"]),
        ("outcome", "never run", ["N1"]),
        ("severity", "blocking", ["Q1"]),
    ],
)
def test_filters(front, name, choice, found):
    front.get_by_label(f"Filter by {name}").select_option(choice)
    expect(listed(front)).to_have_text(found)
    front.get_by_label(f"Filter by {name}").select_option("")
    expect(listed(front)).to_have_text(EVERY)


def test_sorting_knows_numbers_and_severities(front):
    front.get_by_label("Search").fill("Q")
    front.get_by_role("button", name="Item").click()
    expect(listed(front)).to_contain_text(["Q1", "Q2", "Q5", "Q10"])
    front.get_by_role("button", name="Item").click()
    expect(listed(front)).to_contain_text(["Q10", "Q5", "Q2", "Q1"])
    front.get_by_role("button", name="Severity").click()
    assert listed(front).all_inner_texts()[:3] == ["Q1", "Q3", "Q2"]


def test_navigation_under_a_prefix_and_back_to_the_same_search(visit, serve, specimen):
    home = serve(specimen.parent.parent) + f"{specimen.parent.name}/html/"
    with visit(home, home) as page:
        page.get_by_label("Search").fill("队列")
        page.get_by_role("link", name="关闭队列时会等待吗？").click()
        expect(page.locator("#answer")).to_contain_text("设计如此")
        page.go_back()
        expect(listed(page)).to_have_text(["问-1"])
        page.goto(f"{home}items/Q1.html")
        page.get_by_role("link", name="the second").click()
        expect(page.locator("h1")).to_have_text("Does close drain the queue?")
        page.locator("#answer").get_by_role("link", name="Closing drains").click()
        expect(page.locator(":target mark")).to_have_text("drain")
        expect(page.locator(":target .number-of")).to_contain_text(["4"])
        expect(page.get_by_text("def drains")).to_be_hidden()
        page.locator(":target").get_by_text("Code", exact=True).click()
        expect(page.get_by_text("def drains")).to_be_visible()
        page.locator("[rel=next]").click()
        expect(page.locator("h1")).to_have_text("Is it reopened?")
        page.get_by_role("link", name="Not checked").click()
        expect(page.locator("main")).to_contain_text("A queue that is full.")


def test_hostile_text_stays_text(visit, home):
    with visit(f"{home}items/Q1.html", home) as page:
        for place in "h1", "#answer > p", "#claim-drains .head > b":
            assert page.locator(place).inner_text() == HOSTILE
        shown = page.locator("main").inner_text()
        assert all(line in shown for line in [*SOURCE, *DIRECTIVES])
        assert '<b onclick="alert(5)">HTML</b>' in shown
        assert "<script>alert(7)</script>" + "long " * 30 + "end" in shown
        assert "中文的句子在此换行。" in shown
        assert page.locator("main :is(script, img, [onclick], [href^=javascript])").count() == 0
        assert page.title() == f"{HOSTILE} · Queue <i>review</i>"


@pytest.mark.parametrize(("width", "scheme"), [(1280, "light"), (360, "dark")])
def test_every_page_fits_and_every_link_leads_somewhere(visit, home, specimen, width, scheme):
    pages = {path.as_uri() for path in (specimen.parent / "html").rglob("*.html")}
    assert len(pages) == len(EVERY) + 5
    size = {"width": width, "height": 800}
    with visit(f"{home}index.html", home, viewport=size, color_scheme=scheme) as page:
        for address in pages:
            page.goto(address)
            assert page.evaluate("document.documentElement.scrollWidth") <= width, address
            links = page.evaluate("[...document.links].map(a => a.href.split('#')[0])")
            assert {link for link in links if link.startswith("file:")} <= pages
        ink = page.evaluate("getComputedStyle(document.body).color.match(/\\d+/)[0]")
        assert (int(ink) > 128) == (scheme == "dark")


def test_a_draft_is_copied_whole(visit, serve, specimen):
    home = serve(specimen.parent / "html")
    with visit(
        f"{home}drafts.html", home, permissions=["clipboard-read", "clipboard-write"]
    ) as page:
        page.get_by_role("button", name="Copy").click()
        expect(page.get_by_role("button")).to_have_text("Copied")
        copied = page.evaluate("navigator.clipboard.readText()")
    assert copied.startswith("# ")
    assert "/src/queue.js#L4)" in copied


def test_the_backlog_reads_without_scripts(visit, home):
    with visit(f"{home}index.html", home, java_script_enabled=False) as page:
        expect(listed(page)).to_have_text(EVERY)
        expect(page.get_by_label("Search")).to_be_hidden()
