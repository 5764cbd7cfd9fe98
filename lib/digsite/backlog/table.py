"""backlog.csv: reading its rows, and writing to it without changing what the author typed."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from digsite.backlog import cells
from digsite.backlog.sheet import Record, Sheet
from digsite.config import limits
from digsite.config.files import read_text, write_atomically
from digsite.config.site import Site
from digsite.errors import InputError

REQUIRED = ("id", "title", "pin", "notebook")
OPTIONAL = ("parameters", "severity", "blocking", "target")
GENERATED = ("status", "disposition", "summary", "claims", "evidence", "revision")
COLUMNS = REQUIRED + OPTIONAL + GENERATED
EMPTY = ",".join(COLUMNS) + "\n"


@dataclass(frozen=True)
class Row:
    id: str
    title: str = ""
    pin: str = ""
    #: Relative to the site, with forward slashes. Empty while the item has no notebook.
    notebook: str = ""
    #: What the notebook is given besides `item` and `pin`.
    parameters: Mapping[str, object] = field(default_factory=dict)
    severity: str = ""
    blocking: bool = False
    #: The document under review: `PATH`, or `PATH#N` for its Nth diagram.
    target: str = ""
    #: Every generated column, as `cells.one_line` gives the value last written to it.
    generated: Mapping[str, str] = field(default_factory=dict)
    #: The author's other columns, under their names in lower case.
    extra: Mapping[str, str] = field(default_factory=dict)
    line: int = 0

    @property
    def arguments(self) -> dict[str, object]:
        """Everything that the notebook is given."""
        return {"item": self.id, **({"pin": self.pin} if self.pin else {}), **self.parameters}


def read(site: Site) -> list[Row]:
    """The backlog's items, in the file's order."""
    if not site.backlog.exists():
        raise InputError(
            f"The site has no {site.backlog.name}. Restore it, or start one with "
            "`digsite new ID TITLE`."
        )
    return _rows(_sheet(site, read_text(site.backlog)))


def update(site: Site, results: Mapping[str, Mapping[str, object]]) -> None:
    """Set generated cells, by id and column, in the file as it is now.

    An id whose row has gone in the meantime is passed over.
    """

    def change(sheet: Sheet) -> None:
        for record in _items(sheet):
            if result := results.get(sheet.get(record, "id")):
                ordered = sorted(result, key=GENERATED.index)
                sheet.set(record, {column: _cell(result[column]) for column in ordered})

    _edit(site, change)


def append(site: Site, rows: Iterable[Mapping[str, str]]) -> None:
    """Add rows, given as cells by column. If one of them is refused, none is added."""
    wanted = list(rows)

    def change(sheet: Sheet) -> None:
        for row in wanted:
            sheet.append({column: _cell(value) for column, value in row.items() if value})
        _rows(sheet)

    _edit(site, change)


def fill(site: Site, item: str, values: Mapping[str, str]) -> None:
    """Set those of these cells of a row that the author left empty."""

    def change(sheet: Sheet) -> None:
        for record in _items(sheet):
            if sheet.get(record, "id") == item:
                empty = [column for column in values if not sheet.get(record, column)]
                sheet.set(record, {column: _cell(values[column]) for column in empty})

    _edit(site, change)


def _cell(value: object) -> str:
    return cells.guarded(cells.one_line(value))


def _edit(site: Site, change: Callable[[Sheet], None]) -> None:
    def saved() -> str:
        return read_text(site.backlog) if site.backlog.exists() else EMPTY

    with site.lock("backlog"):
        while True:
            before = saved()
            sheet = _sheet(site, before)
            change(sheet)
            after = str(sheet)
            # An editor takes no lock, so start again if one has saved since.
            if saved() == before:
                break
        if after != before:
            write_atomically(site.backlog, after)


def _sheet(site: Site, text: str) -> Sheet:
    sheet = Sheet(site.backlog.name, text, COLUMNS)
    if missing := [column for column in REQUIRED if column not in sheet.columns]:
        raise sheet.error(sheet.header, f"The header lacks {' and '.join(missing)}. Add it.")
    return sheet


def _rows(sheet: Sheet) -> list[Row]:
    records = _items(sheet)
    if len(records) > limits.BACKLOG_ROWS:
        raise sheet.error(
            records[limits.BACKLOG_ROWS],
            f"The backlog has over {limits.BACKLOG_ROWS:,} items. Split it into several sites.",
        )
    rows: dict[str, Row] = {}
    for record in records:
        try:
            row = _row(sheet, record)
        except InputError as error:
            raise sheet.error(record, str(error)) from None
        if (first := rows.setdefault(cells.folded(row.id), row)) is not row:
            same = "a duplicate of" if first.id == row.id else "the same file name as"
            message = f"The id {row.id} is {same} {first.id} on line {first.line}. Rename one."
            raise sheet.error(record, message)
    return list(rows.values())


def _items(sheet: Sheet) -> list[Record]:
    return [record for record in sheet.rows if _is_item(sheet, record)]


def _is_item(sheet: Sheet, record: Record) -> bool:
    """Not an empty row, a heading or note between the items, or the header again."""
    item, notebook = sheet.get(record, "id"), sheet.get(record, "notebook")
    is_header = (item.lower(), notebook.lower()) == ("id", "notebook")
    if sum(bool(cell.strip()) for cell in record.cells) == 1:
        return cells.looks_like_id(item)
    # A question that lacks only its id must be refused, or the gate would pass without it.
    asked = sheet.get(record, "title") and (
        sheet.get(record, "pin") or sheet.get(record, "blocking")
    )
    return bool(item or notebook or asked) and not is_header


def _row(sheet: Sheet, record: Record) -> Row:
    typed = {column: sheet.get(record, column) for column in sheet.columns if column}
    cell = dict.fromkeys(COLUMNS, "") | typed
    if not cell["id"]:
        raise InputError("This row has no id. Give it one.")
    cells.check_id(cell["id"])
    return Row(
        id=cell["id"],
        title=cells.unguarded(cell["title"]),
        pin=cell["pin"],
        notebook=cells.site_path("notebook", cell["notebook"]),
        parameters=cells.parameters(cell["parameters"]),
        severity=cell["severity"],
        blocking=cells.blocking(cell["blocking"]),
        target=cells.site_path("target", cell["target"]),
        generated={column: cells.unguarded(cell[column]) for column in GENERATED},
        extra={column: value for column, value in typed.items() if column not in COLUMNS},
        line=record.line,
    )
