"""What the commands share: the `--json` option, and printing a result."""

import json
import re
from typing import Any, NoReturn, Protocol

import click

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")

# Source and users' text may hold escape sequences, which a terminal would obey.
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class Result(Protocol):
    """What a function of the Python API returns. `str()` of it is its text for a terminal."""

    def as_json(self) -> dict[str, Any]: ...


def say(text: object) -> None:
    print(_CONTROLS.sub("\N{REPLACEMENT CHARACTER}", str(text).replace("\r\n", "\n")))


def emit(result: Result, as_json: bool, status: int = 0) -> NoReturn:
    """Print a result, and end the command with this exit status."""
    if as_json:
        print(json.dumps(result.as_json(), indent=2))
    else:
        say(result)
    raise click.exceptions.Exit(status)
