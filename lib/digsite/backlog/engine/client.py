"""The papermill engine: feeds cells to a kernel, and says why it stopped, if it did."""

import asyncio
import json
import time
from contextlib import suppress
from typing import Any

import zmq
from jupyter_client.asynchronous.client import AsyncKernelClient
from nbclient.exceptions import CellExecutionError
from nbformat import NotebookNode
from papermill.clientwrap import PapermillNotebookClient
from papermill.engines import Engine, NotebookExecutionManager

from digsite.backlog.engine.jobs import Failure, Job
from digsite.backlog.engine.launcher import Kernel
from digsite.config import limits

_POLL_SECONDS = 0.05
_WIND_DOWN_SECONDS = 2.0
# What a message costs beyond its content, so that a flood of tiny ones meets the limit too.
_MESSAGE_BYTES = 1024
_INSIDE = "__import__('importlib').import_module('digsite.backlog.engine.inside')"


class Stopped(Exception):
    """The notebook did not reach its end. The failure's cell counts in the executed notebook."""

    def __init__(self, failure: Failure) -> None:
        self.failure = failure


class KernelEngine(Engine):  # type: ignore[misc]
    """Runs a notebook on a kernel from the launcher, whether forked or new."""

    @classmethod
    def execute_managed_notebook(
        cls,
        nb_man: NotebookExecutionManager,
        kernel_name: str,
        *,
        job: Job,
        kernel: Kernel,
        **_: Any,
    ) -> None:
        if failure := asyncio.run(_Client(nb_man, job, kernel).run()):
            raise Stopped(failure)


class _Connection(AsyncKernelClient):
    async def is_alive(self) -> bool:
        """nbclient would look once a second; `_Client.run` watches the kernel itself."""
        return True


class _Client(PapermillNotebookClient):  # type: ignore[misc]
    """papermill's client, with one deadline for the notebook and without its sleeps."""

    def __init__(self, nb_man: NotebookExecutionManager, job: Job, kernel: Kernel) -> None:
        # Waiting for output is bounded by the job's time limit, not by a limit of its own.
        super().__init__(nb_man, record_timing=False, iopub_timeout=2**20)
        self.on_cell_executed = self._note_reply
        self._job = job
        self._kernel = kernel
        self._cell: int | None = None
        self._reply: dict[str, Any] = {}
        self._output_bytes = 0

    async def run(self) -> Failure | None:
        self.kc = _Connection()
        # Unbounded queues, since a full one drops outputs without a word.
        self.kc.context.setsockopt(zmq.RCVHWM, 0)
        self.kc.context.setsockopt(zmq.RECONNECT_IVL, 5)
        try:
            failure = await self._supervise(asyncio.create_task(self._run_cells()))
            if failure and self._cell is not None:
                self.nb_man.cell_exception(self.nb.cells[self._cell])
                self.nb_man.cell_complete(self.nb.cells[self._cell])
            return failure
        finally:
            others = asyncio.all_tasks() - {asyncio.current_task()}
            for task in others:
                task.cancel()
            await asyncio.gather(*others, return_exceptions=True)
            self.kc.context.destroy(linger=0)

    async def _supervise(self, cells: "asyncio.Task[Failure | None]") -> Failure | None:
        deadline = time.monotonic() + self._job.timeout
        while True:
            # Read before the wait, so that a dead kernel's last outputs have time to arrive.
            ended = self._kernel.ended.is_set()
            await asyncio.wait([cells], timeout=_POLL_SECONDS)
            if self._output_bytes > limits.NOTEBOOK_OUTPUT_BYTES:
                most = limits.NOTEBOOK_OUTPUT_BYTES // 2**20
                message = f"The notebook's output passed {most} MiB. Show less."
                return Failure("exception", self._cell, "OutputLimit", message)
            if cells.done():
                failure = cells.result()
                await self._wind_down()
                return failure
            if ended:
                return Failure("died", self._cell, "", self._kernel.ending)
            if time.monotonic() > deadline:
                message = f"The notebook ran past its limit of {self._job.timeout:g} s."
                return Failure("timeout", self._cell, "", message)

    async def _run_cells(self) -> Failure | None:
        await self._connect()
        if self._job.startup:
            reply = await self._call(f"start_up({self._job.startup!r})")
            if reply["status"] != "ok":
                message = f"In the start-up code: {reply['evalue']}"
                return Failure("exception", None, reply["ename"], message)
        for index, cell in enumerate(self.nb.cells):
            self._cell = index
            self.nb_man.cell_start(cell, index)
            if failure := await self._run_cell(cell, index):
                return failure
            self.nb_man.cell_complete(cell, index)
        self._cell = None
        self.set_widgets_metadata()
        return None

    async def _run_cell(self, cell: NotebookNode, index: int) -> Failure | None:
        self._reply = {}
        with suppress(CellExecutionError):
            await self.async_execute_cell(cell, index)
        return _failure_of(cell, index, self._reply)

    async def _connect(self) -> None:
        """Wait until the kernel answers and its outputs reach us. It picks its own addresses."""
        while True:
            try:
                self.kc.load_connection_info(json.loads(self._kernel.connection_file.read_bytes()))
                break
            except (FileNotFoundError, ValueError):
                await asyncio.sleep(0.004)
        self.kc.start_channels(stdin=False, hb=False, control=False)
        while True:
            info = await self.kc.kernel_info(reply=True)
            if await self.kc.iopub_channel.socket.poll(20):
                self.nb.metadata.language_info = info["content"]["language_info"]
                return

    async def _call(self, call: str) -> dict[str, Any]:
        """Call a function of inside.py in the kernel, leaving no output and no history."""
        reply = await self.kc.execute(
            f"{_INSIDE}.{call}", silent=True, store_history=False, reply=True
        )
        return dict(reply["content"])

    async def _wind_down(self) -> None:
        call = asyncio.create_task(self._call("wind_down()"))
        deadline = time.monotonic() + _WIND_DOWN_SECONDS
        while not (call.done() or self._kernel.ended.is_set() or time.monotonic() > deadline):
            await asyncio.wait([call], timeout=_POLL_SECONDS)

    def _note_reply(self, execute_reply: dict[str, Any], **_: Any) -> None:
        self._reply = execute_reply["content"]

    def process_message(self, msg: dict[str, Any], cell: NotebookNode, cell_index: int) -> Any:
        content = msg["content"]
        is_stream = msg["msg_type"] == "stream"
        self._output_bytes += _MESSAGE_BYTES + len(content["text"] if is_stream else str(content))
        if self._output_bytes > limits.NOTEBOOK_OUTPUT_BYTES:
            cell.outputs.clear()
            raise asyncio.CancelledError
        return super().process_message(msg, cell, cell_index)


def _failure_of(cell: NotebookNode, index: int, reply: dict[str, Any]) -> Failure | None:
    """Judge a cell by the kernel's reply, and by errors that it only showed, as a formatter's."""
    errors = [output for output in cell.get("outputs", []) if output.output_type == "error"]
    if reply.get("status") == "error" and reply["ename"] != "NoneType":
        errors.append(reply)
    if any(payload["source"] == "ask_exit" for payload in reply.get("payload", [])):
        return Failure("exit", index, "", "The notebook called exit() before its end.")
    if not errors:
        return None
    name, value = errors[-1]["ename"], errors[-1]["evalue"]
    if name == "SystemExit":
        return Failure("exit", index, name, f"The notebook called sys.exit({value}).")
    if "raises-exception" in cell.metadata.tags:
        return None
    return Failure("exception", index, name, value)
