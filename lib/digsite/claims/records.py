"""Claims and conclusions as JSON, which travels in a notebook's outputs and quotes no source."""

import re
import sys
from collections.abc import Container, Iterator
from types import CodeType
from typing import TYPE_CHECKING, Any

from digsite.config.files import digest

if TYPE_CHECKING:
    from digsite.trees import Span

MIME = "application/vnd.digsite+json"
#: A record lists this much of a claim's evidence, and counts the rest.
EVIDENCE = 1000

Record = dict[str, Any]

_NAME = re.compile(r"[\w@$#./:+*^~<>=\[\]-]{0,200}|\(text [0-9a-f]{8}\)")


def show(thing: object, record: Record) -> None:
    """Display something now. In a notebook its record goes into the same output."""
    shell = "IPython" in sys.modules and sys.modules["IPython"].get_ipython()
    if not shell:
        print(repr(thing))
        return
    data, metadata = shell.display_formatter.format(thing)
    shell.display_pub.publish({**data, MIME: record}, metadata)


def place(span: "Span") -> Record:
    """One piece of evidence."""
    revision = span.tree.snapshot.revision
    return {
        "pin": span.tree.pin,
        "revision": revision.name,
        "origin": revision.source.kind,
        "path": span.path,
        "start": span.start,
        "end": span.end,
        "hash": digest(span.lines),
        "permalink": span.permalink,
        **({"edited": True} if span.path in span.tree.edits else {}),
    }


def unquoted(value: Any, own: Container[str] = ()) -> Any:
    """A value with a hash in place of any text that is neither a name nor the author's `own`."""

    def clean(each: Any) -> Any:
        if isinstance(each, dict):
            return {clean(key): clean(item) for key, item in each.items()}
        if isinstance(each, list):
            return [clean(item) for item in each]
        if isinstance(each, str) and each not in own and not _NAME.fullmatch(each):
            return f"(text {digest(each)[:8]})"
        return each

    return clean(value)


def speaks(value: Any) -> bool:
    """Whether a value tells a reader more than yes or no, which the reason puts better."""
    parts = value if value and isinstance(value, list) else [value]
    return not all(isinstance(part, bool | None) for part in parts)


def written(code: object) -> Iterator[str]:
    """The text that is typed in a function's code."""
    if isinstance(code, str):
        yield code
    elif isinstance(code, CodeType | tuple | frozenset):
        for each in code.co_consts if isinstance(code, CodeType) else code:
            yield from written(each)
