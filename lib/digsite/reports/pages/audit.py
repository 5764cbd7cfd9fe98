"""The audit of the documents under review, made afresh each time the site is published."""

import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from digsite.config.site import Site
from digsite.errors import DigsiteError, count
from digsite.reports import parts
from digsite.reports.pages.page import Page
from digsite.reports.parts import Inline, View
from digsite.reports.views import citations as views
from digsite.sources.network import offline

NAME = "audit"
_NOT_FETCHED = (
    "Publishing fetches nothing, and some of the source is not on this machine. "
    "Run `digsite audit`, then publish again."
)
_MEANINGS = (
    "A citation is off when the code that it names is there, but not at those lines, and broken "
    "when it is not there. One that could not be decided is unchecked."
)


def page(site: Site) -> Page:
    return Page(NAME, "Audit of citations", [*_blocks(site)])


def _blocks(site: Site) -> Iterator[View]:
    from digsite.citations.auditing import audit

    def in_site(doc: str) -> str:
        return Path(os.path.relpath(doc, site.root)).as_posix()

    try:
        with offline(_NOT_FETCHED):
            found = audit(site=site)
    except DigsiteError as error:
        yield parts.printed(
            parts.notice("warn", "No citation was checked.", parts.sentence(str(error)))
        )
        return
    citations = [each._replace(doc=in_site(each.doc)) for each in found]
    tallies = Counter[tuple[str, str]]((each.doc, each.verdict) for each in citations)
    rows: Iterator[list[Inline]] = (
        [parts.code(doc), *(f"{tallies[doc, verdict]:,}" for verdict in found.counts)]
        for doc in map(in_site, found.documents)
    )
    extent = f"{count(len(found), 'citation')} in {count(len(found.documents), 'document')}."
    yield parts.paragraph([extent, " ", _MEANINGS])
    yield parts.card("", "All documents", views.tally("Verdict", found.counts))
    for title, verdicts in ("Faults", ("broken", "off")), ("Unchecked", ("unchecked",)):
        if chosen := [each for each in citations if each.verdict in verdicts]:
            yield parts.heading(title)
            yield views.listed(chosen)
    yield parts.heading("By document")
    yield parts.table(["Document", *found.counts], rows, [1, 2, 3, 4])
    if found.diagrams:
        link = parts.ref("The verdict of each diagram", "review")
        yield parts.paragraph([link, " comes from the items that review it."])
