"""A notebook as an essay: its prose, what its cells showed, and its code folded away.

HTML stored in a notebook is never used. Digsite's objects are drawn again from their views, and
anything else from its image or its text.
"""

import base64
import json
import mimetypes
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from digsite.claims import records
from digsite.config.files import read_text
from digsite.errors import InputError
from digsite.reports import parts
from digsite.reports.parts import Inline, View
from digsite.reports.prose import Prose

Cell = dict[str, Any]

_IMAGES = ("image/png", "image/jpeg", "image/gif", "image/webp")


def read_cells(path: Path) -> list[Cell] | None:
    """A notebook's cells, or None if it is missing or damaged."""
    try:
        cells = json.loads(read_text(path).removeprefix("\ufeff"))["cells"]
        return [{"cell_type": "raw"} | cell | {"source": _text(cell["source"])} for cell in cells]
    except (InputError, ValueError, KeyError, TypeError):
        return None


@dataclass(frozen=True)
class Essayist:
    root: Path
    #: The folder of the author's notebook, which its links are relative to.
    folder: Path
    #: The pages of each notebook's items.
    pages: Mapping[Path, Sequence[str]]
    #: Gives what to show for a cell's record, from the record and the view that came with it.
    recorded: Callable[[records.Record, View | None], View | None]

    def essay(self, cells: list[Cell], *, outputs: bool) -> list[View]:
        """Without `outputs`, whatever the cells have stored is passed over."""
        blocks: list[View] = []
        unshown: list[str] = []
        for cell in cells:
            prose = Prose(self._link, partial(self._image, cell.get("attachments", {})))
            if cell["cell_type"] == "markdown":
                blocks += _folded(unshown) + prose.read(cell["source"])
            elif cell["cell_type"] == "code" and cell["source"].strip():
                unshown.append(cell["source"].strip("\n"))
                stored = cell.get("outputs", []) if outputs else []
                if shown := [view for output in stored for view in self._shown(output, prose)]:
                    blocks += _with_code(shown, _folded(unshown))
        return blocks + _folded(unshown)

    def _shown(self, output: Cell, prose: Prose) -> Iterator[View]:
        data = output.get("data", {})
        picture = next((kind for kind in _IMAGES if kind in data), None)
        if output["output_type"] == "error":
            yield parts.printed(parts.notice("bad", f"{output['ename']}:", output["evalue"]))
        elif records.MIME in data:
            yield from filter(None, [self.recorded(data[records.MIME], data.get(parts.MIME))])
        elif parts.MIME in data:
            yield data[parts.MIME]
        elif picture:
            yield parts.paragraph(parts.image(picture, _text(data[picture])))
        elif "image/svg+xml" in data:
            drawing = base64.b64encode(_text(data["image/svg+xml"]).encode()).decode()
            yield parts.paragraph(parts.image("image/svg+xml", drawing))
        elif "text/markdown" in data:
            yield from prose.read(_text(data["text/markdown"]))
        elif text := _text(output.get("text") or data.get("text/plain", "")).strip("\n"):
            yield parts.output(text)

    def _link(self, text: Inline, address: str) -> Inline:
        """Where rows share a notebook, the link's text can say which of them it means."""
        pages = self.pages.get(self._local(address), [])
        named = [page for page in pages if page.rpartition("/")[2] in parts.plain(text).split()]
        return parts.ref(text, (named or pages)[0]) if pages else text

    def _image(self, attachments: Cell, address: str, text: str) -> View | None:
        for kind, content in attachments.get(
            unquote(address.removeprefix("attachment:")), {}
        ).items():
            return parts.image(kind, _text(content), text)
        path = self._local(address)
        kind = mimetypes.types_map.get(path.suffix.lower(), "")
        if "image" in kind and os.path.isfile(path) and path.resolve().is_relative_to(self.root):
            return parts.image(kind, base64.b64encode(path.read_bytes()).decode(), text)
        return None

    def _local(self, address: str) -> Path:
        return Path(os.path.normpath(self.folder / unquote(address.partition("#")[0])))


def _with_code(shown: list[View], code: list[View]) -> list[View]:
    """The code goes at the foot of the card that it made, or else below its output."""
    *earlier, last = shown
    if last["kind"] == "card":
        return [*earlier, last | {"blocks": last["blocks"] + code}]
    return shown + code


def _folded(sources: list[str]) -> list[View]:
    """One fold for the code that has gathered, which is then forgotten."""
    code = "\n\n".join(sources)
    sources.clear()
    return [parts.fold("Code", parts.listing(code, "python"))] if code else []


def _text(stored: str | list[str]) -> str:
    return "".join(stored)
