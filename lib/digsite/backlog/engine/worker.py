"""Run one job, read from standard input, under papermill's stock engine."""

import json
import os
import pickle
import subprocess
import sys
import tempfile
import time

sys.modules["rfc3987_syntax"] = None  # type: ignore[assignment]

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from papermill.clientwrap import PapermillNotebookClient
from papermill.engines import NotebookExecutionManager
from papermill.iorw import load_notebook_node
from papermill.parameterize import parameterize_notebook

from digsite.backlog.engine.jobs import Failure, Job, Outcome
from digsite.config.files import write_atomically


def run(job: Job, folder: str) -> Outcome:
    began = time.monotonic()
    nb = load_notebook_node(str(job.notebook))
    authors = {cell.id: index for index, cell in enumerate(nb.cells)}
    nb = parameterize_notebook(nb, dict(job.parameters), kernel_name="python3", language="python")
    manager = NotebookExecutionManager(nb, progress_bar=False)
    manager.notebook_start()
    specs = KernelSpecManager(kernel_dirs=[])
    km = AsyncKernelManager(transport="ipc", ip=f"{folder}/k", kernel_spec_manager=specs)
    client = PapermillNotebookClient(
        manager,
        km=km,
        shutdown_kernel="immediate",
        timeout_func=lambda _: max(0.01, began + job.timeout - time.monotonic()),
    )
    env = {**os.environ, **job.env, "IPYTHONDIR": folder}
    failure, at = None, None
    with client.setup_kernel(cleanup_kc=True, cwd=job.cwd, env=env, stdout=subprocess.DEVNULL):
        try:
            code = f"exec({job.startup!r}, {{}})"
            reply = client.wait_for_reply(client.kc.execute(code, silent=True))["content"]
            if reply["status"] != "ok":
                raise CellExecutionError("", reply["ename"], reply["evalue"])
            for index, cell in enumerate(nb.cells):
                at = authors.get(cell.id)
                client.execute_cell(cell, index)
        except CellExecutionError as error:
            kind = "exit" if error.ename == "SystemExit" else "exception"
            failure = Failure(kind, at, error.ename, error.evalue)
        except CellTimeoutError:
            failure = Failure("timeout", at, "", "The notebook ran out of time.")
        except DeadKernelError:
            failure = Failure("died", at, "", "The kernel died.")
    write_atomically(job.output, nbformat.writes(nb), durable=False)
    return Outcome(job, json.loads(json.dumps(nb)), failure, time.monotonic() - began)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        pickle.dump(run(pickle.load(sys.stdin.buffer), temporary), sys.stdout.buffer)
