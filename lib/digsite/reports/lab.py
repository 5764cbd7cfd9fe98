"""JupyterLab, set up for a site."""

import os
import sys
from collections.abc import Sequence
from typing import NoReturn
from urllib.parse import quote

from digsite.backlog import table
from digsite.backlog.items import only
from digsite.config.site import Site
from digsite.errors import InputError
from digsite.reports import lab_row

# Nothing here touches authentication, or the address that the server listens on.
_SETTINGS = (
    "--ServerApp.kernel_spec_manager_class=digsite.reports.jupyter.OwnKernel",
    "--ContentsManager.pre_save_hook=digsite.reports.jupyter.clean_save",
)


def lab(item: str | None = None, options: Sequence[str] = (), site: Site | None = None) -> NoReturn:
    """Become JupyterLab on the site, at an item's notebook. `options` go to Jupyter."""
    site = site or Site.find()
    command = [sys.executable, "-P", "-m", "jupyterlab", f"--ServerApp.root_dir={site.root}"]
    row = _row(site, item) if item else None
    if row:
        command.append(f"--LabApp.default_url=/lab/tree/{quote(row.notebook)}")
    env = os.environ | {lab_row.ITEM: row.id if row else ""}
    os.execve(sys.executable, [*command, *_SETTINGS, *options], env)


def _row(site: Site, item: str) -> table.Row:
    row = only(table.read(site), item)
    if not (site.root / row.notebook).is_file():
        raise InputError(
            f"The notebook of {row.id}, {row.notebook}, does not exist. "
            "Restore it, or correct the row in backlog.csv."
        )
    return row
