"""The front page: the gate, the pins, the dispositions, and the backlog."""

from typing import Any

from digsite.backlog.items import Item
from digsite.backlog.status import Backlog
from digsite.backlog.wording import short
from digsite.config.pins import Pin, is_release
from digsite.config.site import Site
from digsite.errors import count, some
from digsite.reports import parts
from digsite.reports.pages.page import Page, to_item
from digsite.reports.parts import Inline, View
from digsite.reports.views import backlog as views
from digsite.sources import urls

_FEW_PINS = 2
_REGISTRIES = {"npm": "npm", "pypi": "PyPI"}


def front(backlog: Backlog) -> Page:
    gate = views.gate(backlog.gate, to_item)
    gate["blocks"].append(parts.note(parts.ref("Findings and documents", "review")))
    outcomes = parts.card("", "Dispositions", views.dispositions(backlog))
    pins = _pins(backlog.site)
    under_gate, across = (pins, None) if len(backlog.site.pins) <= _FEW_PINS else (None, pins)
    blocks = [
        parts.paragraph(backlog.overview),
        _doubt(backlog),
        parts.beside(parts.stack(gate, under_gate), outcomes if backlog.items else None),
        across,
        parts.heading("Backlog"),
        _ledger(backlog),
    ]
    return Page("index", parts.quoted(backlog.site.title), [*filter(None, blocks)])


def _doubt(backlog: Backlog) -> View | None:
    if not (doubtful := sum(not item.current or item.status == "error" for item in backlog)):
        return None
    return parts.notice(
        "warn",
        "Not all of this is current.",
        [
            f"Out of date, failed or never run: {count(doubtful, 'item')}. See ",
            parts.ref("what was not checked", "unchecked"),
            ".",
        ],
    )


def _pins(site: Site) -> View | None:
    pins = [(name, pinned(pin, pin.rev)) for name, pin in site.pins.items()]
    half = max((len(pins) + 1) // 2, _FEW_PINS)
    columns = parts.beside(parts.facts(*pins[:half]), parts.facts(*pins[half:]))
    return parts.card("", "Pinned sources", columns) if pins else None


def pinned(pin: Pin, rev: str) -> Inline:
    """A revision of a source, in words that mean something outside the site."""
    revision = parts.code(short(rev))
    if is_release(pin.source):
        registry, _, packages = pin.source.partition(":")
        return [revision, f" of {some(packages.split(','), 1)} ({_REGISTRIES[registry]})"]
    address = urls.web_address(pin.url or pin.source)
    where = address.partition("://")[2] or "a local repository"
    return [parts.link(revision, urls.permalink(address, rev, "", 0, 0)), f" of {where}"]


def _ledger(backlog: Backlog) -> View:
    """The backlog as a table. On the HTML site it can be filtered, searched and sorted."""
    items = backlog.items
    severities = [*dict.fromkeys([*backlog.gate.findings, *(item.row.severity for item in items)])]
    graded = any(item.row.severity or item.row.blocking for item in items)
    columns = [0, 1, 2, 3, 4] if graded else [0, 1, 2, 4]
    header = ["Item", "Question and answer", "Outcome", "Severity", "Claims"]
    rows, about = [], list[dict[str, Any]]()
    for item in items:
        outcome = views.standing(item)["text"]
        cells = [
            to_item(item),
            views.question(item, to_item(item, parts.sentence(item.title))),
            views.outcome(item),
            views.severity(item),
            str(len(item.claims)),
        ]
        rank = severities.index(item.row.severity) if item.row.severity else len(severities)
        order = [item.id, item.title, outcome, rank, len(item.claims)]
        rows.append([cells[at] for at in columns])
        about.append(
            {"tags": _tags(item), "words": _words(item), "order": [order[at] for at in columns]}
        )
    choices = {
        name: sorted({tag for each in about for tag in each["tags"][name]})
        for name in ("outcome", "pin", "severity")
    }
    filters = {name: tags for name, tags in choices.items() if len(tags) > (name == "pin")}
    table = parts.table([header[at] for at in columns], rows, [len(columns) - 1])
    return table | {"kind": "ledger", "about": about, "filters": filters}


def _tags(item: Item) -> dict[str, list[str]]:
    return {
        "outcome": [views.standing(item)["text"]],
        "pin": [*filter(None, [item.row.pin])],
        "severity": [*filter(None, [item.row.severity, "blocking" * item.row.blocking])],
    }


def _words(item: Item) -> str:
    """What a search finds besides the text in view."""
    paths = {each["path"] for claim in item.claims for each in claim["evidence"][:20]}
    claims = (claim["text"] for claim in item.claims)
    return " ".join([item.status, item.disposition, item.row.target, *claims, *sorted(paths)])
