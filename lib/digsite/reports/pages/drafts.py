"""The text of an issue for each finding that upstream could act on. Nothing is ever sent."""

from collections.abc import Iterator, Sequence

from digsite.claims.records import Record
from digsite.reports import markdown, parts
from digsite.reports.pages.front import pinned
from digsite.reports.pages.item import Story
from digsite.reports.pages.page import Page, to_item
from digsite.reports.parts import View
from digsite.reports.privacy import Redactor
from digsite.reports.views import backlog, verdicts

NAME = "drafts"
_FOR_UPSTREAM = ("bug", "doc-lag", "doc-suggestion")
_OPENINGS = {"holds": "", "refuted": "It is not so that: ", "unknown": "Undecided: "}


def has_draft(story: Story) -> bool:
    return story.item.disposition in _FOR_UPSTREAM


def pointer(story: Story) -> View | None:
    link = parts.ref("A draft of an issue for upstream", NAME, story.item.id)
    return parts.note(link) if has_draft(story) else None


def drafts(stories: Sequence[Story], redactor: Redactor) -> Page:
    blocks = [
        parts.paragraph(
            "An issue for each bug and each fault in documentation, in Markdown, for you to read "
            "and file. Nothing has been sent."
        )
    ]
    for story in filter(has_draft, stories):
        item = story.item
        text = markdown.render(redactor.view([*_issue(story)]))
        blocks += [
            parts.heading(parts.sentence(item.title or item.id)) | {"anchor": item.id},
            parts.note([backlog.outcome(item, ""), " ", to_item(item)]),
            *backlog.warnings(item),
            *[parts.note(_NO_OUTPUTS)] * (not story.cards),
            parts.listing(text),
        ]
    return Page(NAME, "Upstream drafts", blocks)


_NO_OUTPUTS = "The notebook's outputs were not at hand, so any probe's reproduction is missing."


def _issue(story: Story) -> Iterator[View]:
    item = story.item
    pins = item.receipt.pins if item.receipt else {}
    yield parts.heading(parts.sentence(item.title or item.id), 1)
    yield parts.paragraph(parts.sentence(item.summary))
    known = item.site.pins
    if read := [pinned(known[name], rev) for name, rev in pins.items() if name in known]:
        yield parts.paragraph(["Checked at ", parts.joined(read, " and "), "."])
    if item.claims:
        yield parts.heading("Evidence")
        yield parts.bullets(map(_evidence, item.claims))
    probes = {
        block["reproduction"]: (card["title"], block["reported"])
        for card in story.cards.values()
        for block in card["blocks"]
        if "reproduction" in block
    }
    if probes:
        yield parts.heading("To reproduce")
    for reproduction, (claim, reported) in probes.items():
        yield parts.paragraph(["To test “", claim, "”, run this in an empty folder:"])
        yield parts.listing(reproduction, "bash")
        yield parts.printed(parts.paragraph(["It reports ", reported, "."]))


def _evidence(claim: Record) -> View:
    links = parts.joined(verdicts.permalinks(claim), ", ")
    stated = [_OPENINGS[claim["verdict"]], parts.sentence(claim["text"])]
    return parts.paragraph([stated, [" (", links, ")"] if links else ""])
