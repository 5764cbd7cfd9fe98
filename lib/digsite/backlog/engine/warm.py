"""The warm parent: imports what a kernel needs, then forks one for each request. Linux only.

Its arguments are modules to preload. Standard input is a socket, on which it sends one line of
greeting and then receives, for each kernel, the two pipes of that kernel's keeper.
"""

import gc
import importlib
import io
import json
import os
import select
import socket
import sys
import tempfile
import threading
import tokenize
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil

from digsite.backlog.engine import keeper

# What each kernel would import as it starts. One that another version lacks costs only time.
_IMPORTED_LATE = (
    "ipykernel.debugger",
    "IPython.core.completerlib",
    "IPython.core.debugger",
    "IPython.core.logger",
    "IPython.core.oinspect",
    "IPython.extensions.storemagic",
    "importlib.readers",
    "tornado.platform.asyncio",
)


def main() -> None:
    caller = os.getppid()
    line = socket.socket(fileno=os.dup(0))
    _redirect(0, os.devnull, os.O_RDONLY)
    gc.disable()
    greeting = _warm_up(sys.argv[1:])
    # Frozen objects are never visited by the collector, so their pages stay shared.
    gc.freeze()
    with suppress(OSError):
        line.sendall(json.dumps(greeting).encode() + b"\n")
        if greeting.get("forkable"):
            _serve(line, caller)
    os._exit(0)


def _warm_up(preload: list[str]) -> dict[str, object]:
    try:
        for name in (f"{__package__}.inside", *preload):
            importlib.import_module(name)
        for name in _IMPORTED_LATE:
            with suppress(ModuleNotFoundError):
                importlib.import_module(name)
    except Exception as error:
        return {"error": f"importing {name} raised {type(error).__name__}: {error}"}
    # The tokenizer compiles a large pattern for a process's first cell.
    list(tokenize.generate_tokens(io.StringIO("warm").readline))
    packages = {name.partition(".")[0] for name in sys.modules} - sys.stdlib_module_names
    alone = threading.active_count() == 1 and not psutil.Process().children()
    return {"forkable": alone, "packages": sorted(packages)}


def _serve(line: socket.socket, caller: int) -> None:
    while os.getppid() == caller:
        _reap(os.WNOHANG)
        if not select.select([line], [], [], keeper.POLL_SECONDS)[0]:
            continue
        request, pipes, _, _ = socket.recv_fds(line, 1, 2)
        if not request:
            break
        with suppress(OSError):  # The caller sees the pipes close, and fails that one job.
            _fork(partial(_become_keeper, line, pipes))
        for pipe in pipes:
            os.close(pipe)
    _reap(0)


def _reap(options: int) -> None:
    """Collect the keepers, so that their time and memory count towards the command's."""
    with suppress(ChildProcessError):
        while os.waitpid(-1, options)[0]:
            pass


def _fork(life: Callable[[], None]) -> int:
    """Start a child that never returns into its parent's code."""
    if pid := os.fork():
        return pid
    try:
        life()
    except BaseException:
        traceback.print_exc(file=sys.__stderr__)
        os._exit(1)
    finally:
        os._exit(0)


def _become_keeper(line: socket.socket, pipes: list[int]) -> None:
    line.close()
    for target, pipe in enumerate(pipes):
        os.dup2(pipe, target)
        os.close(pipe)
    keeper.keep(lambda arguments, log: _fork(partial(_become_kernel, arguments, log)))


def _become_kernel(arguments: list[str], log: Path) -> None:
    """Put this process in the state of a new `python -m ipykernel_launcher`, and go on as one."""
    from ipykernel.kernelapp import IPKernelApp

    os.setsid()
    _redirect(0, os.devnull, os.O_RDONLY)
    _redirect(1, os.devnull, os.O_WRONLY)
    _redirect(2, log, os.O_WRONLY | os.O_CREAT)
    tempfile.tempdir = None
    # Python reseeds `random` in a child; NumPy does not.
    if numpy_random := sys.modules.get("numpy.random"):
        numpy_random.seed()
    sys.argv = ["ipykernel_launcher.py", *arguments]
    # Searches make many objects and few cycles, so frequent collections would find nothing.
    gc.set_threshold(50_000)
    gc.enable()
    IPKernelApp.launch_instance(arguments)


def _redirect(descriptor: int, path: str | Path, flags: int) -> None:
    opened = os.open(path, flags, 0o600)
    os.dup2(opened, descriptor)
    os.close(opened)
