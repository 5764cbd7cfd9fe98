"""Writing a citation's new place in its author's own notation, and changing nothing else."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from urllib.parse import quote

from digsite.citations import markdown
from digsite.citations.documents import Document
from digsite.citations.layout import Layout
from digsite.citations.mentions import Link, Mention, Place, Range

_COMMIT = re.compile(r"[0-9a-fA-F]{7,64}")


class Edit(NamedTuple):
    place: Place
    text: str


def renumbered(cited: Range, start: int, end: int) -> Iterator[Edit]:
    if (start, end) != (cited.start, cited.end):
        yield from map(Edit, cited.places, (str(start), str(end)))


def respelled(written: str, old: str, new: str, layout: Layout) -> str:
    """A new path, as short as the old one was written, but long enough to mean one file."""
    if old == new:
        return written
    bare = written.rstrip("/")
    if bare.endswith(old):
        return bare.removesuffix(old) + new + written[len(bare) :]
    parts = new.split("/")
    endings = ("/".join(parts[-n:]) for n in range(bare.count("/") + 1, len(parts)))
    shortest = next((each for each in endings if layout.ending(each) == [new]), new)
    return shortest + written[len(bare) :]


def repathed(mention: Mention, written: str, text: str) -> Iterator[Edit]:
    """Put this path in place of the one that a mention has, or before its bare `:12`."""
    if written == mention.path:
        return
    if mention.continues:
        yield Edit((mention.at, mention.at), written + ":" * (mention.form == "number"))
    elif mention.form == "link" or "%" in text[slice(*mention.path_at)]:
        yield Edit(mention.path_at, quote(written, safe="/@+"))
    elif "\\" in text[slice(*mention.path_at)] and "/" not in text[slice(*mention.path_at)]:
        yield Edit(mention.path_at, written.replace("/", "\\"))
    else:
        yield Edit(mention.path_at, written)


def repinned(mention: Mention, link: Link, commit: str, tag: str, text: str) -> Iterator[Edit]:
    """A commit id keeps its length, in the URL and in its label. A tag gives way to a tag."""
    is_commit = bool(_COMMIT.fullmatch(link.ref))
    ref = commit[: len(link.ref)] if is_commit else tag or commit
    start = link.ref_at[0]
    if not is_commit and not tag and text.endswith("refs/tags/", 0, start):
        start -= len("refs/tags/")
    yield Edit((start, link.ref_at[1]), ref)
    at = text.find(mention.label, mention.lo, mention.hi) if mention.label else -1
    if at >= 0 and not any(label.form == "link" for label in mention.labels):
        for word in re.compile(r"(?a)\w++(?:[.-]\w++)*+").finditer(
            text, at, at + len(mention.label)
        ):
            if (
                is_commit
                and _COMMIT.fullmatch(word[0])
                and link.ref.startswith(word[0][: len(link.ref)])
            ):
                yield Edit(word.span(), commit[: len(word[0])])
            elif word[0] == link.ref:
                yield Edit(word.span(), ref)


def applied(saved: str, document: Document, edits: Iterable[Edit]) -> str:
    """The saved text with these edits, whose offsets are into the text as it was parsed."""
    starts = [line.offset for line in markdown.lines(saved)]
    pieces, done = [], 0
    for (lo, hi), text in sorted(set(edits)):
        line = bisect_right(document.starts, lo) - 1
        shift = starts[line] - document.starts[line]
        pieces += [saved[done : lo + shift], text]
        done = hi + shift
    return "".join([*pieces, saved[done:]])
