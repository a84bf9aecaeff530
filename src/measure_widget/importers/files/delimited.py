"""A table from a CSV file as people save it: any usual separator, title rows, empty rows."""

import csv
import io
import math
import re
import warnings
from collections import Counter
from collections.abc import Callable
from itertools import islice
from typing import IO

from measure_widget.importers.files.columns import (
    MISSING,
    CellReader,
    Role,
    Spelling,
    date_readings,
)
from measure_widget.model import limits
from measure_widget.model.errors import FilingError
from measure_widget.model.numbers import plain_number
from measure_widget.model.text import as_text
from measure_widget.project.drawing import MAX_ROWS, Column, Drawing

_MAX_BYTES = 4 * limits.FILING_BYTES
_MAX_COLUMNS = 1_000
# On a tie the earlier wins: commas also occur inside the numbers of a semicolon file.
_SEPARATORS = "\t;|,"
_SAMPLE_ROWS = 200
_RULER = re.compile(r"[-+=: ]*(?:--|==)[-+=: ]*")  # As psql draws under its header.
_VERSION = re.compile(r"(?i)version|release|^(ver|py|python)$")
_YEAR = re.compile(r"(19|20)\d\d")
_TOTAL = re.compile(r"(grand )?total:?|sum", re.IGNORECASE)
_NO_TABLE = "The data needs a header row that names its columns, then rows."
_HEADER_FLAGS = "Pass --no-header if the file has none, or --header if that line is its header."
_TABLE = Drawing()

_Record = tuple[int, list[str]]


def read_table(
    stream: IO[bytes],
    spelling: Spelling,
    drawing: Drawing = _TABLE,
    is_label: Callable[[str], object] = lambda _: False,
) -> list[Column]:
    """`is_label` picks, by their names, more columns whose cells stay as they are written."""
    data = stream.read(_MAX_BYTES + 1)
    if len(data) > _MAX_BYTES:
        raise FilingError(f"The data is over the limit of {_MAX_BYTES // 2**20} MB. Aggregate it.")
    text = as_text(data)
    separator = max(_SEPARATORS, key=lambda candidate: _fit(text, candidate))
    records = _records(text, separator, MAX_ROWS + _SAMPLE_ROWS, strict=True)
    table = _table_part(records, spelling.header)
    if len(table) > MAX_ROWS + 1 or len(records) >= MAX_ROWS + _SAMPLE_ROWS:
        raise FilingError(
            f"The data has too many rows. The limit is {limits.ROWS:,} for a table and "
            f"{limits.POINTS:,} a series for a chart. Aggregate it first."
        )
    (first, header), *body = table
    cells = [[row[at] if at < len(row) else "" for _, row in body] for at in range(len(header))]
    kept = [at for at, name in enumerate(header) if name or any(cells[at])]
    names, texts = [header[at] or f"column {at + 1}" for at in kept], [cells[at] for at in kept]
    reader, lines = CellReader(spelling, separator, texts), [line for line, _ in body]
    if spelling.header is None:
        _require_header(first, [header[at] for at in kept], texts, reader)
    roles = _roles(names, drawing, is_label)

    def typed(count: int) -> list[Column]:
        columns = zip(names, texts, roles, strict=True)
        return [reader.read(name, it[:count], lines[:count], role) for name, it, role in columns]

    if others := sorted({line for line, _ in records} - {first, *lines}):
        shown = ", ".join(map(str, others[:5])) + ", …" * (len(others) > 5)
        warnings.warn(f"Text around the table was left out: line {shown}.", stacklevel=2)
    columns = typed(len(lines))
    across = drawing.keys(names)[0]
    is_text = drawing.is_chart and isinstance(columns[across].cells[0], str)
    if is_text and roles[across] is Role.KEY and reader.numbers(texts[across]):
        warnings.warn(
            f"{names[across]!r} stays text, since as numbers it would lose digits, as 3.10 would. "
            "For a number axis, pass --x-type number.",
            stacklevel=2,
        )
    if not _ends_in_total(columns):
        return columns
    warnings.warn(f"Line {lines[-1]} totals the others, and was left out.", stacklevel=2)
    return typed(len(lines) - 1)  # Without that word, years are numbers again.


def _records(text: str, separator: str, limit: int, strict: bool = False) -> list[_Record]:
    """The rows that hold something, each with its line number."""
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=strict
    )
    records: list[_Record] = []
    try:
        for row in islice((row for row in reader if "".join(row).strip()), limit):
            if len(row) > _MAX_COLUMNS:
                raise csv.Error(f"it is over the limit of {_MAX_COLUMNS:,} columns")
            is_hint = not records and row[0].lower().startswith("sep=")
            if not (is_hint or _is_ruler(row)):
                records.append((reader.line_num, [cell.strip() for cell in row]))
    except csv.Error as error:
        if strict:
            raise FilingError(f"Line {reader.line_num} is not valid CSV: {error}.") from None
    return records


def _is_ruler(row: list[str]) -> bool:
    """A row of lone dashes is not one: those are missing values."""
    return all(_RULER.fullmatch(cell) or not cell.strip() for cell in row)


def _fit(text: str, separator: str) -> tuple[int, int]:
    """How many rows, from a header on, the separator splits into the same number of cells."""
    rows = [cells for _, cells in _records(text, separator, _SAMPLE_ROWS)]
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    width, count = max(widths.items(), key=lambda item: item[::-1], default=(0, 0))
    header = next((cells for cells in rows if len(cells) == width), [])
    if not count or (
        separator == "," and width == 2 and _all_numbers(header) and count < len(rows)
    ):
        # One column, perhaps of decimal commas: prefer a separator that splits nothing.
        return 0, -count
    return count, -_SEPARATORS.index(separator)


def _table_part(records: list[_Record], has_header: bool | None) -> list[_Record]:
    """The header and its rows, without the titles above and the notes below."""
    extents = [max(i for i, cell in enumerate(cells, start=1) if cell) for _, cells in records]
    width = max(Counter(extents).items(), key=lambda item: item[::-1], default=(0, 0))[0]
    if has_header is not None:
        start = 0
    elif max(extents, default=0) > 1:
        start = next(index for index, extent in enumerate(extents) if extent >= max(width, 2))
        if start and extents[start - 1] > 1 and _has_number(records[start][1]):
            start -= 1  # The header's last name is empty.
    else:  # In a lone column, the header is what stands above the first number.
        first = next((i for i, (_, cells) in enumerate(records) if _has_number(cells)), 1)
        start = max(first - 1, 0)
    table = records[start:]
    if table and has_header is False:
        table.insert(0, (table[0][0], [""] * max(len(cells) for _, cells in table)))
    if len(table) < 2:
        raise FilingError(_NO_TABLE)
    header = table[0][1]
    while len(table[-1][1]) == 1 < len(header):
        table.pop()
    for line, cells in table:
        if any(cells[len(header) :]) or len(cells) < extents[start]:
            raise FilingError(
                f"Line {line} has {len(cells)} cells, but the header on line {table[0][0]} has "
                f"{len(header)}. Quote any cell that holds the separator."
            )
    body = [record for record in table[1:] if record[1] != header]
    if not body:
        raise FilingError(_NO_TABLE)
    return [table[0], *body]


def _require_header(line: int, names: list[str], texts: list[list[str]], cells: CellReader) -> None:
    """A first row that looks like the rows below it may be one of them, but for years."""
    years = [name for name in names if _YEAR.fullmatch(name)]
    for at, (name, below) in enumerate(zip(names, texts, strict=True)):
        if (len(years) > 1 and name in years) or not (at or name):  # An index has no name.
            continue
        for read in (cells.numbers, date_readings):
            if (name.lower() in MISSING or read([name])) and read([name, *below]):
                raise FilingError(
                    f"Line {line} has {name!r}, which looks like data and not like the name of a "
                    f"column. {_HEADER_FLAGS}"
                )


def _roles(names: list[str], drawing: Drawing, is_label: Callable[[str], object]) -> list[Role]:
    """A table's `x` is its first column."""
    across, split = drawing.keys(names)
    roles = [
        Role.LABEL if at == split or is_label(it) else Role.DATA for at, it in enumerate(names)
    ]
    for at, name in enumerate(names):
        if roles[at] is Role.DATA and _VERSION.search(name) and not drawing.is_chart:
            roles[at] = Role.KEY
    if drawing.x_type == "number":
        roles[across] = Role.DATA
    elif drawing.is_bar:
        roles[across] = Role.LABEL if drawing.kind else Role.LABEL_OR_DATE
    elif len(names) > 1:
        roles[across] = Role.KEY
    return roles


def _ends_in_total(columns: list[Column]) -> bool:
    """Whether the last row is named as the total, and is the sum of the others."""
    if len(columns[0].cells) < 3 or not _TOTAL.fullmatch(str(columns[0].cells[-1])):
        return False
    return any(
        isinstance(total, int | float) and math.isclose(total, sum(map(float, filter(None, parts))))
        for *parts, total in (column.cells for column in columns)
    )


def _has_number(cells: list[str]) -> bool:
    return any(_all_numbers([cell]) for cell in cells)


def _all_numbers(cells: list[str]) -> bool:
    return bool(cells) and all(plain_number(cell.replace(",", ".")) is not None for cell in cells)
