"""Running a program under a keeper, and judging how it ended."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import Any, NoReturn

from digsite.claims.probes.runtime import Runtime
from digsite.config import limits
from digsite.errors import Hindered, Unavailable

_KEEPER = Path(__file__).with_name("keeper.py")
_SETTINGS = {"LANG": "C.UTF-8", "TZ": "UTC", "NO_COLOR": "1"}
_INHERITED = ("PATH", "SYSTEMROOT", "COMSPEC", "PATHEXT")
_RAISED = re.compile(r"^(?:\w+\.)*(\w*(?:Error|Exception))(?:$|:| \[)", re.MULTILINE)
SHOWN_CHARACTERS = 4000


def run(
    runtime: Runtime, installed: Path, program: str, seconds: float
) -> tuple[dict[str, Any], str]:
    """What the program reported, and what it printed."""
    launch = runtime.launch(installed)
    inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    outcome = _kept(
        {
            "command": launch.command,
            "links": launch.links,
            "env": inherited | _SETTINGS | launch.env,
            "filename": runtime.filename,
            "program": program,
            "seconds": seconds,
            "bytes": limits.PROBE_OUTPUT_BYTES,
        }
    )
    output = outcome["output"].replace(str(installed.resolve()), ".")

    def fail(fault: str, fix: str) -> NoReturn:
        # The message goes into tracked receipts, and the output differs between machines.
        if output.strip():
            print(f"The probe {fault}. Its output ends:", file=sys.stderr)
            print(output[-SHOWN_CHARACTERS:].rstrip(), file=sys.stderr)
        raise Hindered(f"The probe {fault}. {fix}")

    if outcome["flooded"]:
        fail(f"wrote over {limits.PROBE_OUTPUT_BYTES >> 10:,} KB", "Have it print and report less.")
    if outcome["late"]:
        fail(
            f"was still running after {seconds:g} seconds",
            "Have it exit once it has reported, or raise `timeout`.",
        )
    if status := outcome["status"]:
        ending = f"exit status {status}" if status > 0 else f"signal {-status}"
        if raised := _RAISED.findall(output):
            ending += f", after raising {raised[-1]}"
        fail(f"crashed with {ending}", "Run the notebook to see its output.")
    try:
        result = {k: v for line in outcome["report"].split("\n")[:-1] for k, v in _pairs(line)}
    except (ValueError, AttributeError, RecursionError):
        fail("reported something other than named values", "Give report() an object or a dict.")
    if not result:
        fail("reported nothing", "Have it call report() with what it saw.")
    return result, output


def _pairs(line: str) -> Any:
    return json.loads(line).items()


def _kept(order: dict[str, Any]) -> Any:
    with subprocess.Popen(
        [sys.executable, "-P", _KEEPER],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
    ) as keeper:
        assert keeper.stdin and keeper.stdout and keeper.stderr
        try:
            keeper.stdin.write(json.dumps(order).encode() + b"\n")
            keeper.stdin.flush()
            answer, complaint = keeper.stdout.read(), keeper.stderr.read()
        finally:
            keeper.stdin.close()
            keeper.stdout.close()
            keeper.wait()
    if keeper.returncode:
        cause = complaint.decode(errors="replace").strip().rpartition("\n")[2] or "it was killed"
        raise Unavailable(f"The probe could not be run ({cause}). Fix that and try again.")
    return json.loads(answer)
