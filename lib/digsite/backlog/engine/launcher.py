"""Start kernels: forked from the warm parent where that is safe, as new interpreters otherwise."""

import json
import os
import secrets
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from digsite.backlog.engine.jobs import Job
from digsite.errors import InputError, Unavailable

# A socket's path may hold about 100 bytes, and ours adds 30 to the temporary folder's.
_LONGEST_TEMP = 64


class Kernel:
    """The caller's end of one kernel: two pipes to its keeper."""

    def __init__(
        self, folder: Path, orders: int, report: int, keeper: subprocess.Popen[bytes] | None
    ) -> None:
        self.connection_file = folder / "kernel.json"
        self.ended = threading.Event()
        self.ending = "The kernel could not be started."
        self._orders = open(orders, "wb", buffering=0)  # noqa: SIM115
        self._lock = threading.Lock()
        threading.Thread(target=self._await_report, args=(report, keeper), daemon=True).start()

    def send(self, line: str) -> None:
        """Write to the keeper. One that has gone is noticed through `ended`."""
        with self._lock, suppress(OSError, ValueError):
            self._orders.write(line.encode() + b"\n")

    def stop(self) -> None:
        """Return once the kernel, its descendants and its folder are gone."""
        self.send("")
        self.ended.wait()

    def _await_report(self, report: int, keeper: subprocess.Popen[bytes] | None) -> None:
        with open(report, "rb") as pipe:
            self.ending = pipe.readline().decode().strip() or self.ending
        if keeper:
            keeper.wait()
        with self._lock:
            self._orders.close()
        self.ended.set()


class Launcher:
    """The source of one run's kernels. Closing it ends them all."""

    def __init__(self, preload: Sequence[str]) -> None:
        self.closed = False
        self._env = _inherited_environment()
        self._lock = threading.Lock()
        self._kernels: list[Kernel] = []
        self._warm = _WarmParent(preload, self._env) if _wants_fork() else None

    def wait_until_ready(self) -> None:
        if self._warm:
            self._warm.wait_until_ready()

    def engine_for(self, job: Job) -> str:
        """`fork` if a forked kernel would act for this job as a new one does, else `stock`."""
        return "fork" if self._warm and self._warm.suits(job) else "stock"

    def start(self, job: Job, engine: str) -> Kernel:
        folder = _temporary_root() / f"digsite-{secrets.token_hex(6)}"
        order = {
            "caller": os.getpid(),
            "folder": str(folder),
            "cwd": str(job.cwd.absolute()),
            "env": dict(job.env),
        }
        with self._lock:
            if self.closed:
                raise Unavailable("The run was stopped.")
            their_orders, orders = os.pipe()
            report, their_report = os.pipe()
            try:
                keeper = self._start_keeper(engine, their_orders, their_report)
            except BaseException:
                os.close(orders)
                os.close(report)
                raise
            finally:
                os.close(their_orders)
                os.close(their_report)
            kernel = Kernel(folder, orders, report, keeper)
            kernel.send(json.dumps(order))
            self._kernels = [*(k for k in self._kernels if not k.ended.is_set()), kernel]
        return kernel

    def close(self) -> None:
        if sys.is_finalizing():
            return  # Threads no longer run, and the keepers are about to see this process end.
        with self._lock:
            self.closed = True
        for kernel in self._kernels:
            kernel.send("")
        for kernel in self._kernels:
            kernel.ended.wait()
        if self._warm:
            self._warm.close()

    def _start_keeper(
        self, engine: str, orders: int, report: int
    ) -> subprocess.Popen[bytes] | None:
        if self._warm and engine == "fork":
            self._warm.fork(orders, report)
            return None
        return _start_module("keeper", [], self._env, stdin=orders, stdout=report)


class _WarmParent:
    """The caller's end of warm.py. It is a new process, so none of the caller's state is forked."""

    def __init__(self, preload: Sequence[str], env: dict[str, str]) -> None:
        self._line, theirs = socket.socketpair()
        with theirs:
            self._process = _start_module(
                "warm", preload, env, stdin=theirs.fileno(), stdout=subprocess.DEVNULL
            )
        self._forkable = False
        self._packages: set[str] = set()

    def wait_until_ready(self) -> None:
        with self._line.makefile("rb") as line:
            greeting = json.loads(line.readline() or '{"error": "its process ended"}')
        if "error" in greeting:
            raise Unavailable(
                f"Cannot prepare a kernel: {greeting['error']}. Check the installation."
            )
        self._forkable = greeting["forkable"]
        self._packages = set(greeting["packages"])

    def suits(self, job: Job) -> bool:
        return self._forkable and self._process.poll() is None and not self._shadowed_in(job.cwd)

    def _shadowed_in(self, folder: Path) -> bool:
        """Whether the folder has a module of its own under a name that is already imported."""
        return any(
            name.endswith(".py") or (folder / name / "__init__.py").is_file()
            for name in os.listdir(folder)
            if name.removesuffix(".py") in self._packages
        )

    def fork(self, orders: int, report: int) -> None:
        socket.send_fds(self._line, [b"k"], [orders, report])

    def close(self) -> None:
        self._line.close()
        if not self._forkable:
            self._process.kill()
        self._process.wait()


def _start_module(
    name: str, arguments: Sequence[str], env: dict[str, str], **streams: Any
) -> subprocess.Popen[bytes]:
    """Run a module of this package in a session of its own, out of reach of the terminal."""
    # The caller's folder must not shadow a module. -P would see to that, but IPython would then
    # keep a notebook from importing the modules beside it.
    code = (
        "import sys; sys.path[:] = filter(None, sys.path); "
        f"from {__package__}.{name} import main; main()"
    )
    return subprocess.Popen(
        [sys.executable, "-c", code, *arguments],
        env=env,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        **streams,
    )


def _wants_fork() -> bool:
    choice = os.environ.get("DIGSITE_ENGINE") or "fork"
    if choice not in ("fork", "stock"):
        raise InputError(f"DIGSITE_ENGINE is {choice!r}. Set it to fork or stock, or unset it.")
    return choice == "fork" and sys.platform == "linux"


def _inherited_environment() -> dict[str, str]:
    """This process's environment, less what an enclosing Jupyter kernel put there."""
    env = {name: value for name, value in os.environ.items() if not name.startswith("JPY_")}
    if path := env.get("PYTHONPATH"):
        env["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, path.split(os.pathsep)))
    return env


def _temporary_root() -> Path:
    root = tempfile.gettempdir()
    too_long = os.name == "posix" and len(os.fsencode(root)) > _LONGEST_TEMP
    return Path("/tmp" if too_long else root)
