"""Starting a site, and starting an item. Neither replaces anything that is already there."""

import json
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from digsite.backlog import cells, table
from digsite.backlog.engine.jobs import KERNELSPEC
from digsite.backlog.pinning import chosen_pin
from digsite.config.files import read_text, write_atomically
from digsite.config.site import FILE, Site
from digsite.errors import InputError, Unavailable

_SETTINGS = """\
format = 1
title = {title}

# language = "en"                       # of the published pages
# timeout = 600                         # seconds for each notebook
# passing = ["confirmed", "by-design"]  # what lets a blocking item through the gate
# documents = ["course"]                # the Markdown under review
"""
_IGNORED = (
    "outputs/notebooks/",
    "outputs/site/",
    ".ipynb_checkpoints/",
    "__pycache__/",
    "*.digsite-tmp",
)

_CLAIM = """\
# @dig.claim("What you believe, in one sentence")
# def short_name(tree):
#     return digsite.present(tree.select("src/**").grep(r"pattern", only="code"))"""


def init(folder: str | Path, *, example: bool = False) -> Site:
    """Make a site in a folder, which may be new or may hold other work."""
    root = Path(folder).expanduser().resolve()
    if (root / FILE).exists():
        raise InputError(f"{folder} is a site already. Choose another folder.")
    try:
        root.mkdir(parents=True, exist_ok=True)
    except (FileExistsError, NotADirectoryError):
        raise InputError(f"{folder} cannot be a folder: a file is in the way. Move it.") from None
    except OSError as error:
        raise Unavailable(f"Cannot make {folder}: {error.strerror}. Choose another.") from None
    if example:
        from digsite.backlog.example import lay_out

        settings = lay_out(root)
    else:
        settings = _SETTINGS.format(title=json.dumps(root.name, ensure_ascii=False))
        if not (root / "backlog.csv").exists():
            write_atomically(root / "backlog.csv", table.EMPTY)
    _ignore_outputs(root / ".gitignore")
    # This comes last, so that a folder is a site only once it is whole.
    write_atomically(root / FILE, settings)
    return Site.load(root)


def new(item: str, title: str = "", *, pin: str | None = None, site: Site | None = None) -> Path:
    """Add a row and its notebook, or give a notebook to a row that lacks one. Returns its path."""
    site = site or Site.find()
    cells.check_id(item)
    rows = table.read(site) if site.backlog.exists() else []
    row = next((row for row in rows if cells.folded(row.id) == cells.folded(item)), None)
    if row and (row.id != item or (row.notebook and (site.root / row.notebook).exists())):
        raise InputError(f"backlog.csv:{row.line} already has the id {row.id}. Choose another id.")
    if row and pin and row.pin not in ("", pin):
        raise InputError(f"backlog.csv:{row.line} gives {item} the pin {row.pin}. Change it there.")
    typed = row or table.Row(item)
    wanted = {
        "title": typed.title or cells.one_line(title),
        "pin": typed.pin or chosen_pin(site, pin),
        "notebook": typed.notebook or f"notebooks/{item}.ipynb",
    }
    if not wanted["title"]:
        raise InputError(f'{item} needs a title. Run `digsite new {item} "Your question?"`.')
    if not wanted["pin"]:
        raise InputError(
            f"The site has several pins. Choose one with --pin: {', '.join(site.pins)}."
            if site.pins
            else "The site has no pin yet. Add one with `digsite pin NAME SOURCE REV`."
        )
    if row:
        table.fill(site, item, wanted)
    else:
        table.append(site, [{"id": item, **wanted, "status": "open"}])
    path = site.root / wanted["notebook"]
    if not path.exists():
        arguments = replace(typed, pin=wanted["pin"]).arguments
        write_atomically(path, _starter(wanted["title"], arguments))
    return path


def _ignore_outputs(path: Path) -> None:
    saved = read_text(path) if path.exists() else ""
    if missing := [line for line in _IGNORED if line not in saved.splitlines()]:
        newline = "\r\n" if "\r\n" in saved else "\n"
        lines = ["# Executed notebooks and pages quote the source under study.", *missing, ""]
        write_atomically(path, (saved and saved + newline) + newline.join(lines))


def _starter(title: str, parameters: Mapping[str, object]) -> str:
    """A notebook that runs as it is, and leaves its item open."""
    from nbformat import writes
    from nbformat.v4 import new_code_cell as code
    from nbformat.v4 import new_markdown_cell as prose
    from nbformat.v4 import new_notebook

    heading = re.sub(r"(`[^`]*`)|[\\<&$*\[]", lambda found: found[1] or "\\" + found[0], title)
    defaults = "\n".join(f"{name} = {_literal(value)}" for name, value in parameters.items())
    notebook = new_notebook()
    notebook.metadata.kernelspec = KERNELSPEC
    notebook.cells = [
        prose(f"# {heading}\n\nSay who believes what, and why it matters.", id="question"),
        code(defaults, metadata={"tags": ["parameters"]}, id="parameters"),
        code("import digsite\n\ndig = digsite.dig(item, pin)", id="dig"),
        prose(
            "## Look around\n\nNarrow the tree with `select`, then ask with `grep`, `symbol`, "
            "`calls`, `imports` or `match`.",
            id="look",
        ),
        code("tree = digsite.tree(pin)\ntree", id="tree"),
        code('tree.grep(r"TODO|FIXME")', id="search"),
        prose(
            "## State a claim\n\nA claim is a function of a tree, so look things up inside it. "
            "digsite removes its evidence to show that it can fail. An absence has no evidence, "
            "so give it a `control=`: an edit or a revision under which it is false.",
            id="state",
        ),
        code(_CLAIM, id="claim"),
        prose(
            "## Conclude\n\nThe item stays open until you do. A conclusion rests on every claim "
            "holding, except those that you list as `refuted=[...]`.",
            id="answer",
        ),
        code('# dig.conclude("confirmed", "The answer, in one sentence.")', id="conclude"),
        prose("## Not checked\n\nSay what these claims leave open.", id="unchecked"),
    ]
    return f"{writes(notebook)}\n"


def _literal(value: object) -> str:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str) else repr(value)
