"""The parent of one probe. It enforces the limits, and leaves no process or file behind.

Standard input is one line, the order; its end stops the probe, so the caller's death does too.
Standard output is the outcome, as JSON. It is run by path, which keeps its start short.
"""

import json
import os
import sys
import tempfile
import threading
import time
from pathlib import Path
from typing import Any

from digsite.config.family import start_session, supervise

POLL_SECONDS = 0.02


def keep(order: dict[str, Any], folder: Path) -> dict[str, Any]:
    for name in ("work", "home", "tmp"):
        (folder / name).mkdir()
    for name, target in order["links"].items():
        (folder / name).symlink_to(target, target_is_directory=True)
    script = folder / order["filename"]
    script.write_text(order["program"], encoding="utf-8")
    env = order["env"] | {"DIGSITE_REPORT": str(folder / "report")}
    env |= dict.fromkeys(("HOME", "USERPROFILE"), str(folder / "home"))
    env |= dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(folder / "tmp"))
    stopped = threading.Event()

    with (folder / "output").open("a+b") as output, (folder / "report").open("a+b") as report:

        def start() -> int:
            command = [*order["command"], script]
            return start_session(
                command, cwd=folder / "work", env=env, stdout=output, stderr=output
            )

        sizes = [os.dup(file.fileno()) for file in (output, report)]

        def flooded() -> bool:
            return bool(sum(os.fstat(file).st_size for file in sizes) > order["bytes"])

        def overdue() -> bool:
            if flooded() or time.monotonic() >= deadline:
                stopped.set()
            return stopped.is_set()

        deadline = time.monotonic() + order["seconds"]
        status = supervise(start, overdue, POLL_SECONDS)
        late = stopped.is_set()
        texts = {}
        for name, file in ("output", output), ("report", report):
            file.seek(0)
            texts[name] = file.read(order["bytes"]).decode(errors="replace")
        texts["output"] = texts["output"].replace(str(folder), ".")
        return texts | {"status": status, "flooded": flooded(), "late": late}


if __name__ == "__main__":
    given = json.loads(sys.stdin.buffer.readline())
    with tempfile.TemporaryDirectory(prefix="digsite-probe-", ignore_cleanup_errors=True) as made:
        outcome = keep(given, Path(made).resolve())
    print(json.dumps(outcome), flush=True)
    os._exit(0)
