"""What `digsite lab` plugs into the Jupyter server: its one kernel, and a clean save."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from jupyter_client.kernelspec import KernelSpec, KernelSpecManager

from digsite.backlog.engine.jobs import KERNELSPEC
from digsite.reports import lab_row

# What the server and the kernel write about themselves, which differs between machines.
_MACHINE = ("kernelspec", "language_info")
# What running, folding or scrolling leaves behind.
_TRACES = {"collapsed", "execution", "jupyter", "papermill", "scrolled", "trusted", "widgets"}
# What opening the property inspector writes into a cell.
_DEFAULTS = {"editable": True, "deletable": True, "slideshow": {"slide_type": ""}, "tags": []}


class OwnKernel(KernelSpecManager):
    """Offers only the interpreter that digsite runs in, whatever the user has registered."""

    def _kernel_dirs_default(self) -> list[str]:
        return []

    def get_kernel_spec(self, kernel_name: str) -> KernelSpec:
        spec = super().get_kernel_spec(kernel_name)
        if os.environ.get(lab_row.ITEM):
            spec.argv = [*spec.argv, f"--ext={lab_row.__name__}"]
        return spec


def clean_save(model: dict[str, Any], path: str, contents_manager: Any, **_: object) -> None:
    """A pre-save hook. The executed copies are ignored by git, and keep everything."""
    if model["type"] == "notebook" and not path.lstrip("/").startswith("outputs/notebooks/"):
        saved = Path(contents_manager.root_dir, path.strip("/"))
        model["content"] = cleaned(model["content"], _metadata(saved))


def cleaned(notebook: dict[str, Any], saved: dict[str, Any]) -> dict[str, Any]:
    """The notebook as its author wrote it. `saved` is the metadata of the file it replaces."""
    cells = [_cleaned_cell(cell) for cell in notebook["cells"]]
    # Shift+Enter in the last cell adds an empty one.
    while len(cells) > 1 and not cells[-1]["source"] and not cells[-1]["metadata"]:
        cells.pop()
    own = {k: v for k, v in notebook["metadata"].items() if k not in {*_TRACES, *_MACHINE}}
    machine = {key: saved[key] for key in _MACHINE if key in saved}
    return notebook | {"cells": cells, "metadata": own | {"kernelspec": KERNELSPEC} | machine}


def _cleaned_cell(cell: dict[str, Any]) -> dict[str, Any]:
    metadata = {
        key: value
        for key, value in cell["metadata"].items()
        if key not in _TRACES and (key, value) not in _DEFAULTS.items()
    }
    unrun: dict[str, Any] = {"outputs": [], "execution_count": None}
    return cell | {"metadata": metadata} | (unrun if cell["cell_type"] == "code" else {})


def _metadata(path: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError, KeyError, TypeError):
        return dict(json.loads(path.read_bytes())["metadata"])
    return {}
