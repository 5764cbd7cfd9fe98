"""Views as Markdown that MkDocs, VitePress and GitHub all read the same way.

The three disagree on backslashes, so text is escaped with character references, which also
keeps it from Vue, from MathJax, and from the directives that both tools expand before parsing.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from textwrap import indent
from urllib.parse import quote

from digsite.reports import parts
from digsite.reports.parts import Inline, View

_SYNTAX = re.compile(
    r"""[&<>{}\[\]*`\\|~$^#\x00-\x08\x0a-\x1f\x85\u2028\u2029]
    | (?<![^\W_])_ | _(?![^\W_])    # an underscore within a word is safe
    | :(?=[\w+-]+:) | ([=+])(?=\1)  # emoji, and Material's marks and keys
    | !\Z                           # before a link, it would make an image
    """,
    re.VERBOSE,
)
_BLOCK_START = re.compile(r"\A(\d*)([-+=.):!?])(?=\s|\2|\Z)")
_NAMED = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
# What the tools or their common plugins act on even inside code.
_DIRECTIVE = re.compile(r"<!--\s*@|\[!code|-8<-|[\x00-\x08\x0b-\x1f]")
_UNTICKABLE = re.compile(r"[`|{\\\n\t]|\A\s|\s\Z|\A\Z")
_SIGNS = {"added": "+", "removed": "-"}


def escape(text: str) -> str:
    return _SYNTAX.sub(lambda found: _NAMED.get(found[0]) or f"&#{ord(found[0])};", text)


def render(blocks: Iterable[View], page: str = "") -> str:
    return _Writer(page).blocks(blocks) + "\n"


@dataclass(frozen=True)
class _Writer:
    page: str
    #: In a list or a quotation, where Python-Markdown reads neither fences nor tables.
    nested: bool = False

    def inline(self, view: Inline) -> str:
        if isinstance(view, str):
            return escape(view)
        if not isinstance(view, dict):
            return "".join(map(self.inline, view))
        text = self.inline(view["text"])
        match view["kind"]:
            case "code" if _UNTICKABLE.search(view["text"]) or _DIRECTIVE.search(view["text"]):
                return f"<code>{text}</code>"
            case "code":
                return f"`{view['text']}`"
            case "styled" if view["style"] in ("strong", "em", "s"):
                # Asterisks beside punctuation, or inside Chinese, are not read as emphasis.
                return f"<{view['style']}>{text}</{view['style']}>"
            case "link" if parts.is_web(view["address"]):
                return f"[{text}]({quote(view['address'], safe='%/:?#=&@+,;~')})"
            case "ref" if view["page"] != self.page:
                return f"[{text}]({parts.address(view | {'anchor': ''}, self.page, '.md')})"
            case "badge":
                return f"{escape(view['sign'])}&nbsp;{text}"
            case "image" if parts.is_embedded_image(view["address"]):
                return f'<img src="{view["address"]}" alt="{text.replace(chr(34), "&quot;")}">'
            case "newline":
                return "<br>"
        return text

    def line(self, view: Inline) -> str:
        """Text at the start of a line, where more characters mean something."""
        text = self.inline(view).strip()
        return _BLOCK_START.sub(lambda found: f"{found[1]}&#{ord(found[2])};", text)

    def blocks(self, views: Iterable[View]) -> str:
        return "\n\n".join(filter(None, map(self.block, views)))

    def block(self, view: View) -> str:
        match view["kind"]:
            case "heading":
                return f"{'#' * int(view['level'])} {self.line(view['text'])}"
            case "paragraph" | "note":
                return self.line(view["text"])
            case "notice":
                return f"> **{escape(view['label'])}** {self.inline(view['text'])}"
            case "card":
                title = parts.joined([view["mark"], view["title"]], ": ")
                return self.blocks([parts.heading(title, 3), *view["blocks"]])
            case "fold" if all(block["kind"] == "listing" for block in view["blocks"]):
                opening = f"<details><summary>{escape(view['summary'])}</summary>"
                return f"{opening}\n\n{self.blocks(view['blocks'])}\n\n</details>"
            case "fold":
                return self.blocks(
                    [parts.note(parts.styled("em", view["summary"] + ":")), *view["blocks"]]
                )
            case "stack" | "beside":
                return self.blocks(view["blocks"])
            case "quote":
                inside = replace(self, nested=True).blocks(view["blocks"])
                return indent(inside, "> ", lambda _: True)
            case "bullets":
                return self.bullets(view["blocks"], view["start"])
            case "facts":
                stated = (parts.paragraph([f"{name}: ", value]) for name, value in view["pairs"])
                return self.bullets(stated, None)
            case "table" | "bars" | "ledger":
                return self.table(view)
            case "listing":
                return self.fence([view["text"]], view["language"])
            case "panel":
                return self.blocks([_caption(view), *view["blocks"]])
            case "source":
                excerpts = (self.excerpt(chunk, view["language"]) for chunk in view["chunks"])
                return "\n\n".join([self.block(_caption(view)), *excerpts])
            case "rule":
                return "***"
        return ""  # A band repeats what a table says.

    def bullets(self, items: Iterable[View], start: int | None) -> str:
        written = []
        for number, item in enumerate(items, int(start or 0)):
            marker = "-" if start is None else f"{number}."
            body = indent(replace(self, nested=True).block(item), "    ").lstrip()
            # Python-Markdown wants four spaces under an item, and CommonMark its marker's width.
            written.append(f"{marker:<3} {body}" if "\n" in body else f"{marker} {body}")
        return ("\n\n" if any("\n" in each for each in written) else "\n").join(written)

    def table(self, view: View) -> str:
        header, *rows = ([*map(self.inline, row)] for row in [view["header"], *view["rows"]])
        ruler = ["--:" if column in view["figures"] else "---" for column in range(len(header))]
        return "\n".join(f"| {' | '.join(row)} |" for row in [header, ruler, *rows])

    def excerpt(self, lines: list[View], language: str) -> str:
        if not any(line["role"] in _SIGNS for line in lines):
            # A fence has no line numbers, so it holds exactly the lines that its caption names.
            cited = (line for line in lines if line["role"] != "context")
            return self.fence((_text(line["runs"]) for line in cited), language)
        signed = (_SIGNS.get(line["role"], " ") + _text(line["runs"]) for line in lines)
        return self.fence(signed, "diff")

    def fence(self, lines: Iterable[str], language: str) -> str:
        text = "\n".join(lines)
        if self.nested or _DIRECTIVE.search(text):
            return f"<pre><code>{escape(text)}</code></pre>"
        ticks = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
        return f"{ticks}{language if language.isalnum() else 'text'}\n{text}\n{ticks}"


def _caption(view: View) -> View:
    return parts.note(parts.joined([view["title"], view["aside"]]))


def _text(runs: Iterable[list[str]]) -> str:
    return "".join(run[0] for run in runs)
