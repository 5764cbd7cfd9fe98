"""An IPython extension that gives a notebook in `digsite lab ID` the values of that row."""

import os
from pathlib import Path
from typing import Any

from digsite.backlog import table
from digsite.config.site import Site

#: The environment variable that holds the id.
ITEM = "DIGSITE_LAB_ITEM"


def load_ipython_extension(shell: Any) -> None:
    """The values follow the `parameters` cell, as they do in a run, and the file never has them."""
    notebook = Path(os.environ.get("JPY_SESSION_NAME", "")).resolve()

    def inject(_: object) -> None:
        if "parameters" not in shell.get_parent()["metadata"].get("tags", ()):
            return
        given = _arguments(notebook).items()
        if new := {name: value for name, value in given if shell.user_ns.get(name) != value}:
            shell.user_ns.update(new)
            stated = ", ".join(f"{name} = {value!r}" for name, value in new.items())
            print(f"From the row {os.environ[ITEM]} of backlog.csv: {stated}")

    shell.events.register("post_run_cell", inject)


def _arguments(notebook: Path) -> dict[str, object]:
    """Nothing, for any notebook but the row's own."""
    site = Site.find(notebook.parent)
    for row in table.read(site):
        if row.id == os.environ[ITEM] and (site.root / row.notebook).resolve() == notebook:
            return row.arguments
    return {}
