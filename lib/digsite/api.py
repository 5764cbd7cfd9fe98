"""The public names, composed from the folders. docs/api.md describes each."""

import sys
from importlib import import_module
from typing import Any

# Each is imported when it is first used.
_HOMES = {
    "tree": "trees.open_tree",
    "dig": "claims.digs.Dig",
    "present": "claims.checks.present",
    "absent": "claims.checks.absent",
    "equals": "claims.checks.equals",
    "ordered": "claims.checks.ordered",
    "every": "claims.checks.every",
    "probe": "claims.probes.probe",
    "audit": "backlog.auditing.audit",
    "drift": "citations.drifting.drift",
    "init": "backlog.scaffold.init",
    "pin": "backlog.pinning.pin",
    "new": "backlog.scaffold.new",
    "import_checklist": "backlog.checklist.import_checklist",
    "run": "backlog.runner.run",
    "status": "backlog.status.status",
    "diff": "backlog.impact.diff",
    "trace": "backlog.tracing.trace",
    "verify": "backlog.verify.verify",
    "doctor": "backlog.doctor.doctor",
    "publish": "reports.publish.publish",
    "lab": "reports.lab.lab",
    "DigsiteError": "errors.DigsiteError",
}
NAMES = tuple(_HOMES)


def public(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'digsite' has no attribute {name!r}", name=name)
    if "IPython" in sys.modules:
        from digsite.reports.formatters import register

        register()
    module, _, attribute = _HOMES[name].rpartition(".")
    return getattr(import_module(f"digsite.{module}"), attribute)
