"""One job from end to end: read the notebook, inject its parameters, run it, save it."""

import json
import time
from collections.abc import Mapping
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from papermill.engines import NotebookExecutionManager
from papermill.execute import remove_error_markers
from papermill.parameterize import parameterize_notebook

from digsite.backlog.engine.client import KernelEngine, Stopped
from digsite.backlog.engine.jobs import KERNELSPEC, Failure, Job, Outcome
from digsite.backlog.engine.launcher import Launcher
from digsite.config.files import read_text, write_atomically
from digsite.errors import DigsiteError, InputError

# nbformat compiles its schema on first use. Now, the warm parent is still importing.
nbformat.v4.new_notebook()


def run(job: Job, launcher: Launcher) -> Outcome:
    """Run a job. Whatever goes wrong with it is in the outcome."""
    began = time.monotonic()
    notebook = NotebookNode(nbformat=4, nbformat_minor=5, metadata={}, cells=[])
    failure = None
    try:
        notebook = _read(job.notebook)
        authors = {cell.id: index for index, cell in enumerate(notebook.cells)}
        _inject(notebook, job.parameters)
        _execute(notebook, job, launcher)
    except Stopped as stop:
        at = stop.failure.cell
        cell = None if at is None else authors.get(notebook.cells[at].id)
        failure = replace(stop.failure, cell=cell)
    except Exception as error:
        failure = _engine_failure(error)
    _tidy(notebook, failure)
    text = json.dumps(notebook, ensure_ascii=False).encode(errors="replace") + b"\n"
    try:
        if not launcher.closed:
            write_atomically(job.output, text, durable=False)
    except DigsiteError as error:
        failure = failure or _engine_failure(error)
    return Outcome(job, json.loads(text), failure, time.monotonic() - began)


def _engine_failure(error: Exception) -> Failure:
    return Failure("exception", None, type(error).__name__, str(error))


def _read(path: Path) -> NotebookNode:
    """The author's cells, each with an id of its own, and nothing of any earlier run."""
    text = read_text(path).removeprefix("\ufeff")
    try:
        notebook: NotebookNode = nbformat.convert(nbformat.reader.reads(text), 4)
        ids: set[str] = set()
        for index, cell in enumerate(notebook.cells):
            if not cell.get("id") or cell.id in ids:
                cell.id = f"digsite-cell-{index}"
            ids.add(cell.id)
            if not isinstance(cell.source, str):
                raise TypeError(f"cell {index + 1} has no text")
            cell.metadata.setdefault("tags", [])
            cell.metadata.pop("execution", None)
            cell.metadata.papermill = {}
            if cell.cell_type == "code":
                cell.update(outputs=[], execution_count=None)
    except (ValueError, TypeError, AttributeError, KeyError, nbformat.ValidationError) as error:
        cause = str(error).partition("\n")[0][:120]
        raise InputError(
            f"{path.name} is not a notebook ({cause}). Repair it, or restore it from git."
        ) from None
    notebook.nbformat_minor = 5
    notebook.metadata.pop("widgets", None)
    notebook.metadata.update(kernelspec=KERNELSPEC, papermill={})
    return notebook


def _inject(notebook: NotebookNode, parameters: Mapping[str, object]) -> None:
    """Have papermill add its cell. Values never pass through its command line or its templates."""
    remove_error_markers(notebook)
    if parameters:
        parameterize_notebook(notebook, dict(parameters), kernel_name="python3", language="python")


def _execute(notebook: NotebookNode, job: Job, launcher: Launcher) -> None:
    engine = notebook.metadata.papermill["engine"] = launcher.engine_for(job)
    kernel = launcher.start(job, engine)
    try:
        KernelEngine.execute_notebook(
            notebook, "python3", progress_bar=False, autosave_cell_every=0, job=job, kernel=kernel
        )
    finally:
        kernel.stop()


def _tidy(notebook: NotebookNode, failure: Failure | None) -> None:
    """Make the record true, and the same however the kernel's messages were timed."""
    if failure and "papermill" in notebook.metadata:
        notebook.metadata["papermill"]["exception"] = True
    for cell in notebook.cells:
        record = cell.metadata.setdefault("papermill", {})
        if not record.get("start_time"):
            record["status"] = NotebookExecutionManager.PENDING
        if cell.get("outputs"):
            cell.outputs = _join_streams(cell.outputs)


def _join_streams(outputs: list[NotebookNode]) -> list[NotebookNode]:
    joined: list[NotebookNode] = []
    for stream, run in groupby(outputs, key=lambda output: output.get("name")):
        if stream:
            text = "".join(output.text for output in run)
            joined.append(NotebookNode(output_type="stream", name=stream, text=text))
        else:
            joined.extend(run)
    return joined
