"""outputs/report.md: every disposition with its permalinks, the gate, and what was not checked.

It is tracked, so it is made from the table and the receipts alone, and quotes no source.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from urllib.parse import quote

from digsite.backlog.items import Item
from digsite.backlog.review import Gate, describe_diagram
from digsite.backlog.status import Backlog
from digsite.backlog.unchecked import HEADINGS
from digsite.backlog.wording import place, short
from digsite.claims.records import Record, speaks
from digsite.config.site import Site

_LINKS = 5
# What Markdown, a template engine or a mathematics plug-in could take for its own. Code stays
# code only where none of them, and no table, would look inside it.
_MARKUP = re.compile(
    r"(?P<code>(?<!`)`(?! )[^`|{}<$\\]++`(?!`))"
    r"|[\\`*\[\]<>|$~{}&]|(?<![^\W_])_|_(?![^\W_])|^[-+=#]|#$"
)
_NUMBERED = re.compile(r"^(\d+)([.)](?: |$))")
_ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;", "{": "&#123;", "}": "&#125;"}


def path_of(site: Site) -> Path:
    return site.outputs / "report.md"


def markdown(backlog: Backlog) -> str:
    blocks = [
        f"# {text(backlog.site.title)}",
        "`digsite run` writes this file from the receipts. Edit the notebooks, not this.",
        text(backlog.overview),
        _table(
            ("Item", "Question", "Status", "Disposition"),
            [map(text, (item.id, item.title, item.standing, item.label)) for item in backlog],
        ),
        *_gate(backlog.gate),
        *(block for item in backlog if item.receipt for block in _item(item)),
        *_unchecked(backlog),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def text(raw: object) -> str:
    """Users' text as one line of Markdown that shows just that text, with `code` as code."""
    line = " ".join("".join(c if c.isprintable() else " " for c in str(raw)).split())
    escaped = _MARKUP.sub(lambda m: m["code"] or _ENTITIES.get(m[0], f"\\{m[0]}"), line)
    return _NUMBERED.sub(r"\1\\\2", escaped)


def _table(header: Sequence[str], rows: Sequence[Iterable[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows] if rows else []
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _list(entries: Iterable[str]) -> str:
    return "\n".join(f"- {entry}" for entry in entries)


def _gate(gate: Gate) -> Iterator[str]:
    yield f"## Review gate: {gate.verdict}"
    yield gate.reason
    yield _list(text(f"{item.id}: {why}") for item, why in gate.blockers)
    yield _table(
        ("Severity", "Finding", "Disposition", "Blocking", "Summary"),
        [
            map(text, (severity, item.id, _outcome(item), _yes(item.row.blocking), item.summary))
            for severity, items in gate.findings.items()
            for item in items
        ],
    )
    yield _table(
        ("Document", "Verdict", "Items", "Diagrams"),
        [
            (
                text(document.path),
                document.verdict,
                text(", ".join(item.id for item in document.items)),
                text("; ".join(map(describe_diagram, document.diagrams))),
            )
            for document in gate.documents
        ],
    )


def _yes(value: bool) -> str:
    return "yes" if value else "no"


def _outcome(item: Item) -> str:
    """The disposition alone where it stands, and otherwise what it has become."""
    if item.standing == "settled":
        return item.label
    return f"{item.standing}; was {item.label}" if item.label else item.standing


def _item(item: Item) -> Iterator[str]:
    assert item.receipt
    yield f"## {text(f'{item.id}: {item.title}' if item.title else item.id)}"
    yield f"**{text(_outcome(item))}**" + (f": {text(item.summary)}" if item.summary else "")
    yield _list(map(text, [*item.reasons, *item.outdated]))
    yield _table(
        ("Claim", "Verdict", "Control", "Evidence"),
        [
            (text(claim["text"]), claim["verdict"], _control(claim), _evidence(claim))
            for claim in item.claims
        ],
    )
    about = [f"Target: {item.row.target}."] if item.row.target else []
    if item.receipt.pins:
        about.append(f"Read at {_revisions(item.receipt.pins.items())}.")
    yield text(" ".join(about))


def _control(claim: Record) -> str:
    return "flipped it" if (claim["control"] or {}).get("flipped") else "none"


def _evidence(claim: Record) -> str:
    if not claim["evidence"]:
        # A probe has no lines to point at, and nor has a search of many files that finds nothing.
        return text(f"Saw {claim['value']!r}." if speaks(claim["value"]) else claim["reason"])
    links = [_link(evidence) for evidence in claim["evidence"][:_LINKS]]
    more = claim["evidence_count"] - len(links)
    return ", ".join(links) + (f" and {more:,} more" if more > 0 else "")


def _link(evidence: Record) -> str:
    address = evidence["permalink"]
    if evidence["pin"] == ".":
        address = f"../{quote(evidence['path'])}{address.removeprefix(evidence['path'])}"
    elif not address.startswith(("https://", "http://")):
        local = f"{short(evidence['revision'])}:{place(evidence)}"
        return text(address if evidence["origin"] == "release" else local)
    return f"[{text(place(evidence))}]({quote(address, safe='/:#?=%&@+,~')})"


def _revisions(pins: Iterable[tuple[str, str]]) -> str:
    return ", ".join(f"{name}@{revision}" for name, revision in pins)


def _unchecked(backlog: Backlog) -> Iterator[str]:
    yield "## What was not checked"
    read = {pin for item in backlog if item.receipt for pin in item.receipt.pins.items()}
    yield text(
        "Only the claims above were checked"
        + (f", at {_revisions(sorted(read))} unless they name another revision." if read else ".")
    )
    for kind, gaps in groupby(backlog.unchecked, key=lambda gap: gap.kind):
        yield f"### {HEADINGS[kind]}"
        yield _list(text(f"{gap.subject}: {gap.text}".removesuffix(": ")) for gap in gaps)
