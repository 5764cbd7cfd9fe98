"""A CSV file as its author saved it. Setting a cell leaves every other byte alone."""

import csv
import io
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice

from digsite.errors import InputError

DELIMITERS = ",;\t"
_BOM = "\ufeff"
_CONFLICT = re.compile(r"^(?:<{7}|>{7})(?: |\r?$)", re.MULTILINE)
_QUOTED = r' *+"(?:[^"]++|"")*+" *+'
# How far down the header is looked for, past a title, notes and empty rows.
_PREAMBLE = 200


@dataclass
class Record:
    """One row of the file, which may take several lines."""

    line: int
    text: str
    cells: list[str]

    @property
    def body(self) -> str:
        return self.text.rstrip("\r\n")


class Sheet:
    def __init__(self, name: str, text: str, known: Collection[str]) -> None:
        """Parse a file whose header is the first row that names two of the `known` columns."""
        self._name = name
        self._bom = _BOM if text.startswith(_BOM) else ""
        text = text.removeprefix(_BOM)
        if conflict := _CONFLICT.search(text):
            line = text.count("\n", 0, conflict.start()) + 1
            raise InputError(f"{name}:{line} has a merge-conflict marker. Resolve the conflict.")
        at, self._delimiter = self._find_header(text, known)
        self._cell = re.compile(rf'(?:{_QUOTED}|(?! *+")[^{self._delimiter}]*+)')
        records = list(self._records(text, self._delimiter))
        self._above, self.header, self.rows = records[:at], records[at], records[at + 1 :]
        self._newline = self.header.text.removeprefix(self.header.body) or "\n"
        self._quotes_all = all(cell.lstrip().startswith('"') for cell in self._typed(self.header))
        self.columns: dict[str, int] = {}
        for index, column in enumerate(map(_column, self.header.cells)):
            if self.columns.setdefault(column, index) != index and column in known:
                raise self.error(self.header, f"Two columns are called {column}. Rename one.")
        for row in self.rows:
            self._check(row)

    def __str__(self) -> str:
        return self._bom + "".join(each.text for each in (*self._above, self.header, *self.rows))

    def error(self, record: Record, message: str) -> InputError:
        return InputError(f"{self._name}:{record.line}: {message}")

    def get(self, row: Record, column: str) -> str:
        index = self.columns.get(column, len(row.cells))
        return row.cells[index].strip() if index < len(row.cells) else ""

    def set(self, row: Record, values: Mapping[str, str]) -> None:
        """Change these cells of a row, adding their columns if need be."""
        for column in values:
            if column not in self.columns:
                self._add_column(column)
        changed = {
            self.columns[c]: value for c, value in values.items() if value != self.get(row, c)
        }
        if changed:
            self._splice(row, changed)

    def append(self, values: Mapping[str, str]) -> None:
        """Add a row after the last one that is not empty."""
        at = len(self.rows)
        while at and not any(self.rows[at - 1].cells):
            at -= 1
        before = self.rows[at - 1] if at else self.header
        if before.text == before.body:
            before.text += self._newline
        row = Record(before.line + 1, self._quote("") + self._newline, [""])
        self.rows.insert(at, row)
        self.set(row, values)

    def _add_column(self, column: str) -> None:
        index = self.columns[column] = len(self.header.cells)
        first = "".join(self.header.cells[:2])
        styled = (
            column.upper() if first.isupper() else column if first.islower() else column.title()
        )
        self._splice(self.header, {index: styled})
        for row in self.rows:
            if row.cells:
                self._splice(row, {})

    def _splice(self, record: Record, values: Mapping[int, str]) -> None:
        width = max([len(self.header.cells), *(index + 1 for index in values)])
        typed = self._typed(record)
        typed += [self._quote("")] * (width - len(typed))
        record.cells += [""] * (width - len(record.cells))
        for index, value in values.items():
            typed[index], record.cells[index] = self._quote(value), value
        record.text = self._delimiter.join(typed) + record.text.removeprefix(record.body)

    def _quote(self, value: str) -> str:
        # Every delimiter is quoted, since a spreadsheet may be set to split at all three.
        if self._quotes_all or re.search(rf'["\r\n{DELIMITERS}]', value):
            return '"' + value.replace('"', '""') + '"'
        return value

    def _typed(self, record: Record) -> list[str]:
        """The cells with their own quotes and spaces, which the csv module does not keep."""
        body, at, cells = record.body, 0, []
        while at <= len(body):
            cell = self._cell.match(body, at)
            if not cell or body[cell.end() : cell.end() + 1] not in ("", self._delimiter):
                raise self.error(
                    record,
                    "A cell opens with a quote and does not end with one. "
                    'Put the whole cell in quotes, and write a quote inside it as "".',
                )
            cells.append(cell[0])
            at = cell.end() + 1
        return cells

    def _check(self, row: Record) -> None:
        if '"' in row.text:
            self._typed(row)
        if "".join(row.cells[len(self.header.cells) :]).strip():
            raise self.error(
                row,
                "This row has more cells than the header. Put quotes round a cell that holds "
                f"{self._delimiter!r}, or give the last column a name.",
            )

    def _find_header(self, text: str, known: Collection[str]) -> tuple[int, str]:
        readings = [self._header_under(text, delimiter, known) for delimiter in DELIMITERS]
        named, at, delimiter = max(readings)
        if not named:
            raise InputError(
                f"{self._name} has no header. Add a row that names the columns, "
                f"such as {','.join(islice(known, 4))}."
            )
        return at, delimiter

    def _header_under(
        self, text: str, delimiter: str, known: Collection[str]
    ) -> tuple[int, int, str]:
        """How many known columns the header has if this is the delimiter, and where it is."""
        try:
            for at, record in enumerate(islice(self._records(text, delimiter), _PREAMBLE)):
                if (named := len({*map(_column, record.cells)} & {*known})) >= 2:
                    return named, at, delimiter
        except InputError:
            pass
        return 0, 0, delimiter

    def _records(self, text: str, delimiter: str) -> Iterator[Record]:
        lines = io.StringIO(text, newline="").readlines()
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        start = 0
        try:
            for cells in reader:
                yield Record(start + 1, "".join(lines[start : reader.line_num]), cells)
                start = reader.line_num
        except csv.Error as error:
            raise InputError(
                f"{self._name}:{start + 1}: {error}. Look for a quote that is never closed."
            ) from None


def _column(heading: str) -> str:
    return heading.strip().lower()
