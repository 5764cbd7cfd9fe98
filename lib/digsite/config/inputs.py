"""Announcing what a notebook depends on, so that the runner knows when it is out of date."""

import sys
from typing import Literal

EVENT = "digsite.input"

Kind = Literal["pin", "revision", "file", "files", "hindered"]


def note(kind: Kind, name: str, value: str = "") -> None:
    """Raise an audit event, which costs nothing unless the runner is listening.

    | kind | name | value |
    | pin | the pin's name | |
    | revision | `NAME@REV`, or `PATH@REV` with an absolute path | the commit that it meant |
    | file | an absolute path to a file or folder, which may lie outside the site | |
    | files | a glob over the site's working files | |
    | hindered | a claim that is `unknown` for a reason that may pass | |
    """
    sys.audit(EVENT, kind, name, value)
