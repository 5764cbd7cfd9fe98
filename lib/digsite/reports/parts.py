"""The few shapes that everything shown is made of, as plain JSON.

Objects, prose and whole pages are turned into these, and html.py and markdown.py render them. A
string here is always text, so escaping is written once for each format.
"""

import posixpath
import re
from collections.abc import Iterable, Sequence
from typing import Any, Literal
from urllib.parse import quote as quote_url

from digsite.errors import count
from digsite.reports.highlight import Run

#: The type under which a cell's output carries its view, for `publish` to render again.
#: Raise its version whenever a shape changes, and older outputs are then passed over.
MIME = "application/vnd.digsite.view.v2+json"

View = dict[str, Any]
Inline = str | View | Sequence["Inline"]
Tone = Literal["good", "bad", "warn", "info", "plain"]

_WEB = re.compile(r"(https?://|mailto:)[^\s\x00-\x1f]+", re.IGNORECASE)
_IMAGE = re.compile(r"data:image/(png|jpeg|gif|webp|svg\+xml);base64,[\w+/=]*", re.ASCII)
_WIDTH = 1000
_TERMINAL_CODES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")
_TICKED = re.compile(r"(?<!`)`([^`\n]+)`(?!`)")


def is_web(address: str) -> bool:
    """Whether an address is safe to link to."""
    return bool(_WEB.fullmatch(address))


def is_embedded_image(address: str) -> bool:
    return bool(_IMAGE.fullmatch(address))


def plain(text: Inline) -> str:
    """The words alone."""
    if isinstance(text, str):
        return text
    return plain(text.get("text", "")) if isinstance(text, dict) else "".join(map(plain, text))


def clipped(text: str) -> str:
    return text if len(text) <= _WIDTH else f"{text[:_WIDTH]}… ({len(text):,} characters)"


# Within a line


def styled(style: Literal["strong", "em", "s", "soft"], text: Inline) -> View:
    return {"kind": "styled", "style": style, "text": text}


def unbroken(text: str) -> View:
    """Text such as a date or an id, which must not wrap at its hyphens."""
    return {"kind": "unbroken", "text": text}


def code(text: str) -> View:
    return {"kind": "code", "text": text}


def quoted(text: Inline) -> Inline:
    """Someone else's words, which are never translated."""
    return verbatim({"kind": "quoted", "text": text}) if text else ""


def sentence(text: str) -> Inline:
    """A title, claim or summary. Only `backticks` mean anything in it."""
    pieces = enumerate(_TICKED.split(text))
    return quoted([code(piece) if odd % 2 else piece for odd, piece in pieces if piece])


def link(text: Inline, address: str) -> Inline:
    """A link to the web. With any other address, the text alone."""
    return {"kind": "link", "text": text, "address": address} if is_web(address) else text


def ref(text: Inline, page: str, anchor: str = "") -> View:
    """A link within the published site, to a page such as `items/A1`."""
    return {"kind": "ref", "text": text, "page": page, "anchor": anchor}


def address(ref: View, start: str, suffix: str) -> str:
    """Where a `ref` leads from the page `start`. It is relative, so a site can be put anywhere."""
    path = posixpath.relpath(f"/{ref['page']}{suffix}", posixpath.dirname(f"/{start}"))
    return quote_url(path) + (f"#{quote_url(ref['anchor'])}" if ref["anchor"] else "")


def badge(text: str, tone: Tone, sign: str) -> View:
    return {"kind": "badge", "text": text, "tone": tone, "sign": sign}


def image(media_type: str, base64: str, text: str = "") -> View:
    address = f"data:{media_type};base64,{''.join(base64.split())}"
    return {"kind": "image", "address": address, "text": text}


def joined(items: Iterable[Inline], separator: Inline = " · ") -> Inline:
    """The items that are not empty, with a separator between them."""
    return [part for item in items if item for part in (separator, item)][1:]


BREAK: View = {"kind": "newline", "text": " "}


# Blocks. Wherever they take several, None stands for one that is left out.


def stack(*blocks: View | None) -> View:
    return {"kind": "stack", "blocks": _present(blocks)}


def beside(*blocks: View | None) -> View:
    return {"kind": "beside", "blocks": _present(blocks)}


def quote(*blocks: View | None) -> View:
    return {"kind": "quote", "blocks": _present(blocks)}


def card(mark: Inline, title: Inline, *blocks: View | None) -> View:
    return {"kind": "card", "mark": mark, "title": title, "blocks": _present(blocks)}


def panel(title: Inline, aside: Inline, *blocks: View | None) -> View:
    """A piece of evidence that is not source, framed as source is."""
    return {"kind": "panel", "title": title, "aside": aside, "blocks": _present(blocks)}


def fold(summary: str, *blocks: View | None) -> View:
    return {"kind": "fold", "summary": summary, "blocks": _present(blocks)}


def heading(text: Inline, level: int = 2) -> View:
    return {"kind": "heading", "text": text, "level": level}


def paragraph(text: Inline) -> View:
    return {"kind": "paragraph", "text": text}


def note(text: Inline) -> View:
    return {"kind": "note", "text": text}


def left_out(number: int, noun: str, plural: str = "") -> View | None:
    """Says how much of a result is not shown, if anything."""
    more = count(number, f"more {noun}", plural and f"more {plural}")
    return note(f"{more} not shown.") if number > 0 else None


def notice(tone: Tone, label: str, text: Inline) -> View:
    return {"kind": "notice", "tone": tone, "label": label, "text": text}


def bullets(items: Iterable[View], start: int | None = None) -> View:
    """A list, which is numbered if it has a `start`."""
    return {"kind": "bullets", "blocks": list(items), "start": start}


def facts(*pairs: tuple[str, Inline]) -> View | None:
    """Names and values. Those with no value are left out."""
    stated = [pair for pair in pairs if pair[1]]
    return {"kind": "facts", "pairs": stated} if stated else None


def table(
    header: Sequence[Inline], rows: Iterable[Sequence[Inline]], figures: Sequence[int] = ()
) -> View:
    """`figures` are the columns that hold numbers."""
    return {"kind": "table", "header": header, "rows": list(rows), "figures": figures}


def bars(header: tuple[str, str], rows: Iterable[tuple[Inline, int]]) -> View:
    """A table of names and counts, drawn as a bar chart where that can be done."""
    sized = list(rows)
    drawn = {"kind": "bars", "sizes": [size for _, size in sized]}
    return table(header, ([name, f"{size:,}"] for name, size in sized), [1]) | drawn


def band(stretches: Iterable[tuple[int, View]]) -> View:
    """A picture of stretches, each a length and a badge. A table beside it says the same."""
    return {"kind": "band", "stretches": list(stretches)}


def listing(text: str, language: str = "text") -> View:
    """Code or output, whole and without line numbers. It is coloured when it is rendered."""
    return {"kind": "listing", "language": language, "text": text.removesuffix("\n")}


def printed(view: View) -> View:
    """Mark a view as what a program said, where privacy.py looks harder for local paths."""
    return view | {"printed": True}


def verbatim(view: View) -> View:
    """Mark a view as holding none of our own words, so that language.py passes over it."""
    return view | {"verbatim": True}


def output(text: str, most: int = 200) -> View:
    """What a program wrote, as far as anyone would read it."""
    lines = text.strip("\n").split("\n")
    shown = _TERMINAL_CODES.sub("", "\n".join(clipped(line) for line in lines[:most]))
    return printed(stack(listing(shown), left_out(len(lines) - most, "line")))


def line(
    number: int, runs: list[Run], role: Literal["", "context", "added", "removed"] = ""
) -> View:
    return {"kind": "line", "number": number, "runs": runs, "role": role}


def source(title: Inline, aside: Inline, language: str, chunks: Iterable[list[View]]) -> View:
    """Excerpts of one file, each a list of numbered lines."""
    return {
        "kind": "source",
        "title": title,
        "aside": aside,
        "language": language,
        "chunks": list(chunks),
    }


RULE: View = {"kind": "rule"}


def _present(blocks: Iterable[View | None]) -> list[View]:
    return [block for block in blocks if block]
