"""Running items' notebooks and collecting what they report. Nothing here writes a tracked file."""

import os
import tempfile
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any, Literal

from digsite.backlog import engine, receipts, table, watch
from digsite.backlog.engine import Failure, Job, Outcome
from digsite.backlog.inputs import Inputs, pin_of
from digsite.backlog.items import only
from digsite.backlog.notebooks import Notebook
from digsite.backlog.table import Row
from digsite.claims.records import MIME, Record
from digsite.config.site import Site
from digsite.errors import CouldNotLook, DigsiteError, InputError, Unavailable
from digsite.sources import open_source

#: Imported once for all kernels.
PRELOAD = (
    "digsite.backlog.watch",
    "digsite.claims.digs",
    "digsite.reports.preload",
    "digsite.sources.repository",
    "digsite.trees.diff",
    "digsite.trees.syntax",
    "pyripgrep",
    "regex",
    "wcmatch.glob",
    "git",
)
# A run's result must not depend on what is left in the user's shell.
_UNSET = {"DIGSITE_AT": "", "DIGSITE_TRACE": ""}
_MOST_JOBS = 8
_MESSAGE_CHARACTERS = 2000


@dataclass(frozen=True)
class Fault:
    """Why a notebook gave no result."""

    #: `obstacle` means that it never had its chance, so nothing is recorded.
    kind: Literal["failure", "could-not-look", "obstacle"]
    #: Fit for a tracked file, unless it is an obstacle's: the same on every machine.
    sentence: str
    #: What the error itself said, which may hold local paths or source text.
    message: str = ""
    exit_status: int = 3

    def __str__(self) -> str:
        return f"{self.sentence} {self.message}".strip()


@dataclass(frozen=True)
class Execution:
    row: Row
    #: The hash of everything that was used, tracked or not.
    inputs: dict[str, str]
    fault: Fault | None = None
    #: Every record in the outputs, in order.
    records: list[Record] = field(default_factory=list)
    #: The commit that each `NAME@REV` or `PATH@REV` meant.
    revisions: dict[str, str] = field(default_factory=dict)
    notebook: dict[str, Any] | None = None
    seconds: float = 0.0

    @property
    def bad_input(self) -> bool:
        return bool(self.fault and self.fault.exit_status == InputError.exit_status)

    @property
    def error(self) -> DigsiteError | None:
        """The fault, for a caller that cannot go on without the result."""
        if not self.fault:
            return None
        kind = InputError if self.bad_input else Unavailable
        return kind(f"{self.row.id}: {self.fault}")


def execute_item(site: Site, item: str, env: Mapping[str, str]) -> Execution:
    """Run one item's notebook with these variables added to its environment."""
    [execution] = execute(site, [only(table.read(site), item)], env)
    return execution


def execute(
    site: Site, rows: Sequence[Row], env: Mapping[str, str] | None = None, jobs: int | None = None
) -> Generator[Execution, None, None]:
    """Yield each row's execution as it ends. One failure never stops the rest."""
    inputs = Inputs(site)
    fetch = cache(lambda pin: _fetch(site, pin))
    ready: dict[str, Execution] = {}
    for row in rows:
        planned = Execution(row, inputs.declared(row) | {"digsite": inputs.shared("digsite")})
        if not row.notebook:
            yield planned
        elif fault := _unfit(inputs, row) or fetch(pin_of(row)):
            yield replace(planned, fault=fault)
        else:
            ready[row.id] = planned
            # A first clone belongs here, where it shows its progress and has no time limit.
            for pin in _pins_read_before(site, row):
                fetch(pin)
    if not ready:
        return
    notebooks = {key: inputs.notebook(each.row.notebook) for key, each in ready.items()}
    with tempfile.TemporaryDirectory(dir=scratch(site), prefix=f"{os.getpid()}.") as folder:
        work = [_job(site, each.row, Path(folder), env or {}) for each in ready.values()]
        workers = min(os.cpu_count() or 1, _MOST_JOBS) if jobs is None else jobs
        with closing(engine.execute(work, workers, preload=_preload(notebooks.values()))) as ended:
            for outcome in ended:
                key = outcome.job.key
                yield _collected(ready[key], outcome, notebooks[key])


def scratch(site: Site) -> Path:
    """Where each run has a folder, named for its process."""
    folder = site.cache / "scratch"
    folder.mkdir(exist_ok=True)
    return folder


def _unfit(inputs: Inputs, row: Row) -> Fault | None:
    try:
        inputs.notebook(row.notebook).check_parameters(row.parameters)
    except InputError as error:
        return Fault("failure", str(error), exit_status=error.exit_status)
    return None


def _fetch(site: Site, name: str) -> Fault | None:
    try:
        if name:
            pin = site.pin(name)
            open_source(pin, site.root).revision(pin.rev)
    except DigsiteError as error:
        status = error.exit_status if isinstance(error, InputError) else Unavailable.exit_status
        return Fault("obstacle", str(error), exit_status=status)
    return None


def _pins_read_before(site: Site, row: Row) -> list[str]:
    with suppress(receipts.Damaged):
        if receipt := receipts.load(site, row.id):
            return [name for name in site.pins if f"pin:{name}" in receipt.inputs]
    return []


def _preload(notebooks: Iterable[Notebook]) -> list[str]:
    """pandas takes longer to import than most notebooks take to run, so it has to be wanted."""
    users = sum(notebook.mentions("pandas", ".frame(") for notebook in notebooks)
    return [*PRELOAD, *(["pandas"] if users > 1 else [])]


def _job(site: Site, row: Row, folder: Path, env: Mapping[str, str]) -> Job:
    notebook, output = site.root / row.notebook, folder / f"{row.id}.ipynb"
    return Job(
        key=row.id,
        notebook=notebook,
        parameters=row.arguments,
        cwd=notebook.parent,
        output=output,
        timeout=site.timeout,
        env=_UNSET | dict(env),
        startup=watch.startup(site, output.with_suffix(".log")),
    )


def _collected(planned: Execution, outcome: Outcome, source: Notebook) -> Execution:
    log = outcome.job.output.with_suffix(".log")
    usage = watch.Usage.read(log)
    for spent in log, outcome.job.output:
        spent.unlink(missing_ok=True)
    records = list(_records(outcome.notebook))
    if outcome.failure:
        fault: Fault | None = _fault(outcome.failure, source, usage)
    else:
        fault = _misdirected(records, planned.row) or _unreached(records, source)
    return replace(
        planned,
        inputs=planned.inputs | dict(sorted(usage.inputs.items())),
        fault=fault,
        records=records,
        revisions=usage.revisions,
        notebook=outcome.notebook,
        seconds=outcome.seconds,
    )


def _records(notebook: dict[str, Any]) -> Iterator[Record]:
    for cell in notebook["cells"]:
        for output in cell.get("outputs", ()):
            if record := output.get("data", {}).get(MIME):
                yield record


def _fault(failure: Failure, source: Notebook, usage: watch.Usage) -> Fault:
    message = failure.message[:_MESSAGE_CHARACTERS]
    refusal = usage.refusals.get(failure.name, failure.name if failure.cell is None else "")
    if refusal == Unavailable.__name__:
        return Fault("obstacle", message)
    what = {
        "exception": f"raised {failure.name}",
        "timeout": "timed out",
        "died": "lost its kernel, which died",
        "exit": "exited before the notebook's end",
    }[failure.kind]
    where = source.name if failure.cell is None else f"Cell {failure.cell + 1} of {source.name}"
    blind = refusal == CouldNotLook.__name__
    return Fault("could-not-look" if blind else "failure", f"{where} {what}.", message)


def _misdirected(records: list[Record], row: Row) -> Fault | None:
    """A notebook that was copied from another's, with the id written in."""
    named = [record["item"] for record in records if "item" in record]
    if not named or row.id in named:
        return None
    return Fault(
        "failure", f"{row.notebook} digs for {named[0]}. Write `digsite.dig(item, pin)` in it."
    )


def _unreached(records: list[Record], source: Notebook) -> Fault | None:
    reached = {record.get("name") for record in records}
    for name, cell in source.claims:
        if name not in reached:
            return Fault(
                "failure",
                f"Cell {cell + 1} of {source.name} has the claim {name}, which was never reached "
                "or whose output was hidden. Let it run and show, or remove it.",
            )
    return None
