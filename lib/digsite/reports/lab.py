"""JupyterLab, set up for a site."""

import os
import sys
from collections.abc import Sequence
from typing import NoReturn
from urllib.parse import quote

from digsite.backlog import table
from digsite.config.site import Site
from digsite.errors import InputError, suggest

# Nothing here touches authentication, or the address that the server listens on.
_SETTINGS = (
    "--ServerApp.kernel_spec_manager_class=digsite.reports.jupyter.OwnKernel",
    "--ContentsManager.pre_save_hook=digsite.reports.jupyter.clean_save",
)


def lab(item: str | None = None, options: Sequence[str] = (), site: Site | None = None) -> NoReturn:
    """Become JupyterLab on the site, at an item's notebook. `options` go to Jupyter."""
    site = site or Site.find()
    command = [sys.executable, "-P", "-m", "jupyterlab", f"--ServerApp.root_dir={site.root}"]
    if item:
        command.append(f"--LabApp.default_url=/lab/tree/{quote(_notebook(site, item))}")
    os.execv(sys.executable, [*command, *_SETTINGS, *options])


def _notebook(site: Site, item: str) -> str:
    rows = {row.id: row for row in table.read(site)}
    if item not in rows:
        raise InputError(
            f"The backlog has no item {item!r}. `digsite status` lists them.{suggest(item, rows)}"
        )
    row = rows[item]
    if not row.notebook:
        raise InputError(f"{item} has no notebook yet. Make one with `digsite new {item} TITLE`.")
    if not (site.root / row.notebook).is_file():
        raise InputError(
            f"The notebook of {item}, {row.notebook}, does not exist. "
            "Restore it, or correct the row in backlog.csv."
        )
    return row.notebook
