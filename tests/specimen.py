"""The site that the tests of reports publish."""

import csv
import io
import json

from support import Upstream, notebook, write

#: Markup of HTML, Vue, Jinja, Markdown, MathJax and both site generators.
HOSTILE = (
    "</title><script>alert(1)</script> <img src=x onerror=alert(2)> {{ 7*7 }} {% raw %} a|b "
    "$x_1$ and $$y$$ "
    '[link](javascript:alert(3)) **bold** __init__ &amp; :smile: \\(z\\) "it\'s" {#id .class}'
)
SOURCE = [
    "export function close(queue) {",
    "  // </pre></code><script>alert(4)</script> {{ 7*7 }} | $a$ and $b$",
    "  const fence = '```' // /tmp/kept https://user:kept@example.com",
    "  return queue.drain(process.env.NODE_ENV, import.meta.env.MODE)",
    "}",
]
#: What MkDocs' plugins and VitePress act on even inside a fence.
DIRECTIVES = ["// <!--@include: ../index.md--> {{ 7*7 }}", "mark() // [!code highlight]"]
SECRET = "s3cr3t-t0ken"

PROSE = """# The notebook's own title

Prose with <b onclick="alert(5)">HTML</b>, {{ 7*7 }}, `{{ code }} | $x$` and $a$ or $b$.
See [the second](Q2.ipynb), [a file](../backlog.csv) and ![a chart](https://example.com/chart.png).

1. A step

   ```js
   nested({{ 7*7 }})
   ```
2. Another
   - within

> 中文的句子
> 在此换行。

| Name | Means |
|---|---|
| `a\\|b` | either |
"""

_START = "import digsite\ndig = digsite.dig(item, pin)"
_DRAINS = """
@dig.claim({text!r})
def drains(tree):
    return digsite.present(tree.file("src/queue.js").grep({pattern!r}))
"""
_SHOWS = """
import os, pandas
from IPython.display import HTML, display
display(dig.tree.file("src/queue.js"), dig.tree.file("src/directives.js"))
display(HTML("<script>alert(6)</script><img src='https://example.com/pixel.png'>"))
display(pandas.DataFrame({"cell": ["<script>alert(7)</script>" + "long " * 30 + "end"]}))
print(os.getcwd(), os.environ["DIGSITE_CACHE"], dig.tree.revision.repo.git_dir)
print(open("../digsite.toml").read())
"""
_ROWS = [
    ("Q1", HOSTILE, "high", "yes", ""),
    ("Q2", "Does close drain the queue?", "low", "no", ""),
    ("Q3", "Is it reopened?", "medium", "no", ""),
    ("Q4", "Is it out of date?", "", "no", ""),
    ("Q5", "Does it fail?", "", "no", ""),
    ("Q10", "Is the diagram right?", "", "no", "course/one.md#1"),
    ("N1", "Was it never run?", "", "no", ""),
    ("问-1", "关闭队列时会等待吗？", "", "no", ""),
]


def lay_out(folder):
    upstream = Upstream(folder / "upstream")
    files = {"src/queue.js": "\n".join(SOURCE) + "\n", "src/directives.js": "\n".join(DIRECTIVES)}
    commit = upstream.commit(files)
    table = io.StringIO()
    csv.writer(table).writerows(
        [
            ("id", "title", "severity", "blocking", "target", "pin", "notebook"),
            *((*row, "up", f"notebooks/{row[0]}.ipynb") for row in _ROWS),
        ]
    )
    plain = {f"notebooks/{row[0]}.ipynb": essay("confirmed", "It drains.") for row in _ROWS}
    write(
        folder / "site",
        plain
        | {
            "digsite.toml": (
                'title = "Queue <i>review</i>"\ndocuments = ["course"]\n'
                '[dispositions]\nby-design = "设计如此"\n'
                f"[pins.up]\nsource = '{upstream.path}'\ncommit = '{commit}'\n"
                f"url = 'https://reader:{SECRET}@example.com/acme/queue.git'\n"
            ),
            "backlog.csv": table.getvalue(),
            "course/one.md": (
                "`close` is at `src/queue.js:1`, and see `src/queue.js:90`.\n\n"
                "```mermaid\ngraph LR\n```\n\n```mermaid\ngraph TD\n```\n"
            ),
            "notebooks/Q1.ipynb": essay("bug", HOSTILE, _SHOWS, text=HOSTILE, prose=PROSE),
            "notebooks/问-1.ipynb": essay("by-design", "会等待。"),
        },
    )
    return folder / "site"


def spoil(root):
    """After the first run: reopen Q3, outdate Q4, and have Q5 fail."""
    write(
        root / "notebooks",
        {
            "Q3.ipynb": essay("confirmed", "It drains.", pattern="flush"),
            "Q4.ipynb": essay("confirmed", "It drains, or so it seems."),
            "Q5.ipynb": essay("confirmed", "It drains.", "import os; open(os.getcwd() + '/none')"),
        },
    )


def essay(disposition, summary, *cells, text="Closing drains", pattern="drain", prose="Why."):
    claim = _DRAINS.format(text=text, pattern=pattern)
    made = json.loads(
        notebook(_START, claim, *cells, f"dig.conclude({disposition!r}, {summary!r})")
    )
    first, last = (
        {"id": name, "cell_type": "markdown", "metadata": {}, "source": source}
        for name, source in [("why", prose), ("rest", "## Not checked\n\nA queue that is full.")]
    )
    return json.dumps(made | {"cells": [first, *made["cells"], last]})
