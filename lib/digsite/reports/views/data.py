"""Values, tables, and what a probe saw."""

import json
from typing import TYPE_CHECKING

from digsite.errors import some
from digsite.reports import parts
from digsite.reports.parts import Inline, View

if TYPE_CHECKING:
    import pandas

    from digsite.claims.probes.result import Probe

_ROWS = 100
_COLUMNS = 20


def value(value: object) -> View:
    return parts.code(parts.clipped(json.dumps(value, ensure_ascii=False, default=str)))


def probe(probe: "Probe") -> View:
    """Its reproduction travels with it, for the draft of an upstream issue."""
    packages = [f"{name} {version}" for name, version in probe.packages.items()]
    given: list[Inline] = [
        parts.code(f"{name}: {json.dumps(each)}") for name, each in probe.options.items()
    ]
    given += [[parts.code(path), " edited"] for path in probe.edits]
    reported = parts.facts(*((name, value(each)) for name, each in [*probe.items()][:_ROWS]))
    language = "python" if probe.language == "python" else "javascript"
    shown = parts.panel(
        parts.joined(["Probe", parts.joined(given, ", ")], " with "),
        some(packages, 1),
        reported and parts.verbatim(parts.printed(reported)),
        parts.left_out(len(probe) - _ROWS, "value"),
        parts.fold("Its script", parts.listing(probe.script.strip("\n"), language)),
        parts.fold("What it printed", parts.output(probe.output)) if probe.output.strip() else None,
    )
    return shown | {"reproduction": probe.reproduction, "reported": value(probe.result)}


def frame(frame: "pandas.DataFrame") -> View:
    """For the published page. pandas' own HTML cuts cells short, and cannot be trusted there."""
    import pandas

    head = frame.iloc[:_ROWS, :_COLUMNS]
    unnamed = head.index.name is None and pandas.api.types.is_integer_dtype(head.index)
    head = head.reset_index(drop=unnamed, allow_duplicates=True)
    figures = [at for at, kind in enumerate(head.dtypes) if kind.kind in "iuf"]
    rows = ([*map(_cell, row)] for row in head.itertuples(index=False))
    return parts.stack(
        parts.verbatim(parts.table([*map(str, head.columns)], rows, figures)),
        parts.left_out(len(frame) - _ROWS, "row"),
        parts.left_out(len(frame.columns) - _COLUMNS, "column"),
    )


def _cell(cell: object) -> Inline:
    text = parts.clipped(str(cell))
    return parts.link(text.rpartition("/")[2] or text, text) if parts.is_web(text) else text
