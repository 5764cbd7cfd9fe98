"""Each of digsite's objects as a view: a small piece of JSON made of the shapes in parts.py."""

from importlib import import_module

from digsite.reports import parts
from digsite.reports.parts import View

#: Each class, and the function here that draws it. By name, so that neither is imported early.
DRAWN_BY = {
    "digsite.trees.tree.Tree": "trees.tree",
    "digsite.trees.spans.Span": "spans.span",
    "digsite.trees.results.Spans": "spans.results",
    "digsite.trees.diff.Diff": "trees.diff",
    "digsite.trees.diff.Change": "trees.change",
    "digsite.trees.compare.Comparison": "trees.comparison",
    "digsite.trees.history.Log": "trees.log",
    "digsite.claims.checks.Check": "claims.check",
    "digsite.claims.claim.Claim": "claims.claim",
    "digsite.claims.digs.Conclusion": "claims.conclusion",
    "digsite.claims.timeline.Timeline": "claims.timeline",
    "digsite.claims.probes.result.Probe": "data.probe",
    "digsite.citations.auditing.Audit": "citations.audit",
    "digsite.citations.drifting.Drift": "citations.drift",
    "digsite.backlog.status.Backlog": "backlog.backlog",
    "digsite.backlog.review.Gate": "backlog.gate",
    "digsite.backlog.items.Item": "backlog.item",
    # Where pandas 3 and pandas 2 say that it lives.
    "pandas.DataFrame": "data.frame",
    "pandas.core.frame.DataFrame": "data.frame",
}


def view_of(thing: object) -> View:
    """Anything that has no view of its own is shown as its text."""
    for kind in type(thing).__mro__:
        if drawer := DRAWN_BY.get(f"{kind.__module__}.{kind.__name__}"):
            module, function = drawer.split(".")
            view: View = getattr(import_module(f"{__name__}.{module}"), function)(thing)
            return view
    return parts.output(text_of(thing))


def text_of(thing: object) -> str:
    """Evidence can be any object of the author's, so its `repr` may raise."""
    try:
        return repr(thing)
    except Exception as error:
        return f"<{type(thing).__name__} that cannot be shown: {type(error).__name__}: {error}>"
