"""A table from a CSV file as people save it: any usual separator, title rows, empty rows."""

import csv
import io
import math
import re
import warnings
from collections import Counter
from itertools import islice, zip_longest
from typing import IO, Any

from measure_widget.importers.files.columns import MISSING, Spelling, read_columns
from measure_widget.importers.files.text import as_text
from measure_widget.model import limits
from measure_widget.model.errors import FilingError
from measure_widget.model.numbers import plain_number
from measure_widget.project.frames import MAX_ROWS, Drawing

_MAX_BYTES = 4 * limits.FILING_BYTES
_MAX_COLUMNS = 1_000
# On a tie the earlier wins: commas also occur inside the numbers of a semicolon file.
_SEPARATORS = "\t;|,"
_SAMPLE_ROWS = 200
_RULER = re.compile(r"[-+=: ]{2,}")  # As psql draws under its header.
_TOTAL = re.compile(r"(grand )?total:?|sum", re.IGNORECASE)
_NO_TABLE = "The data needs a header row that names its columns, then rows."
_TABLE = Drawing()

_Record = tuple[int, list[str]]
_Table = tuple[list[str], list[tuple[Any, ...]]]


def read_table(stream: IO[bytes], spelling: Spelling, drawing: Drawing = _TABLE) -> _Table:
    data = stream.read(_MAX_BYTES + 1)
    if len(data) > _MAX_BYTES:
        raise FilingError(f"The data is over the limit of {_MAX_BYTES // 2**20} MB. Aggregate it.")
    text = as_text(data)
    separator = max(_SEPARATORS, key=lambda candidate: _fit(text, candidate))
    records = _records(text, separator, MAX_ROWS + _SAMPLE_ROWS, strict=True)
    (first, header), *body = _table_part(records)
    if len(body) > MAX_ROWS or len(records) >= MAX_ROWS + _SAMPLE_ROWS:
        raise FilingError(
            f"The data has too many rows. The limit is {limits.ROWS:,} for a table and "
            f"{limits.POINTS:,} a series for a chart. Aggregate it first."
        )
    columns = {
        index: [cells[index] if index < len(cells) else "" for _, cells in body]
        for index in range(len(header))
    }
    kept = [index for index, cells in columns.items() if header[index] or any(cells)]
    names = [header[index] or f"column {index + 1}" for index in kept]
    texts = [columns[index] for index in kept]
    spelling = spelling._replace(semicolons=separator == ";")
    lines = [line for line, _ in body]

    def typed(texts: list[list[str]]) -> _Table:
        labels = _labels(names, texts, drawing)
        named, cells = read_columns(names, texts, lines[: len(texts[0])], spelling, labels)
        return named, list(zip(*cells, strict=True))

    if around := [str(line) for line, _ in records if not first <= line <= body[-1][0]]:
        shown = ", ".join(around[:5]) + ", …" * (len(around) > 5)
        warnings.warn(f"Text around the table was left out: line {shown}.", stacklevel=2)
    table = typed(texts)
    if not _is_total(table[1]):
        return table
    warnings.warn(f"Line {lines[-1]} totals the others, and was left out.", stacklevel=2)
    return typed([cells[:-1] for cells in texts])  # Without that word, years are numbers again.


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
            if not (row[0].lower().startswith("sep=") or _RULER.fullmatch("".join(row))):
                records.append((reader.line_num, [cell.strip() for cell in row]))
    except csv.Error as error:
        if strict:
            raise FilingError(f"Line {reader.line_num} is not valid CSV: {error}.") from None
    return records


def _fit(text: str, separator: str) -> tuple[int, int]:
    """How many rows, from a header on, the separator splits into the same number of cells."""
    rows = [cells for _, cells in _records(text, separator, _SAMPLE_ROWS)]
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    width, count = max(widths.items(), key=lambda item: item[::-1], default=(0, 0))
    header = next((cells for cells in rows if len(cells) == width), [])
    if not count or _all_numbers(header):  # One column: prefer a separator that splits nothing.
        return 0, -count
    return count, -_SEPARATORS.index(separator)


def _table_part(records: list[_Record]) -> list[_Record]:
    """The header and its rows, without the titles above and the notes below."""
    extents = [max(i for i, cell in enumerate(cells, start=1) if cell) for _, cells in records]
    width = max(Counter(extents).items(), key=lambda item: item[::-1], default=(0, 0))[0]
    if max(extents, default=0) > 1:
        start = next(index for index, extent in enumerate(extents) if extent >= max(width, 2))
        if start and extents[start - 1] > 1 and _has_number(records[start][1]):
            start -= 1  # The header's last name is empty.
    else:  # In a lone column, the header is what stands above the first number.
        first = next((i for i, (_, cells) in enumerate(records) if _has_number(cells)), 1)
        start = max(first - 1, 0)
    table = records[start:]
    if len(table) < 2 or _all_numbers(table[0][1]):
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
    if len(body) > 1 and _holds_units(body[0][1]) and _has_number(body[1][1]):
        units = [unit.strip("()[]") for unit in body.pop(0)[1]]
        header[:] = [f"{n} ({u})" if u else n for n, u in zip_longest(header, units, fillvalue="")]
    return [table[0], *body]


def _labels(names: list[str], texts: list[list[str]], drawing: Drawing) -> set[int | None]:
    """The columns that name things. A table's `x` is its first column."""
    across, split = drawing.keys(names)

    def holds(pattern: str) -> bool:
        return any(re.fullmatch(pattern, cell) for cell in texts[across])

    # No program writes numbers both as 3.9 and as 3.10 in one column.
    versions = holds(r"\d+\.\d") and holds(r"\d+\.\d+0")
    hashes = not drawing.is_chart and holds(r"\d+e\d+")
    return {split, across if drawing.is_bar or versions or hashes else None}


def _holds_units(cells: list[str]) -> bool:
    if cells[0] or any(cell.lower() in MISSING - {"", "-"} for cell in cells):
        return False
    return all(len(cell) <= 12 and not re.search(r"\d", cell) for cell in cells)


def _is_total(rows: list[tuple[Any, ...]]) -> bool:
    """Whether the last row is named as the total, and is the sum of the others."""
    if len(rows) < 3 or not _TOTAL.fullmatch(str(rows[-1][0])):
        return False
    return any(
        isinstance(total, int | float) and math.isclose(total, sum(map(float, filter(None, parts))))
        for *parts, total in zip(*rows, strict=True)
    )


def _has_number(cells: list[str]) -> bool:
    return any(_all_numbers([cell]) for cell in cells)


def _all_numbers(cells: list[str]) -> bool:
    return bool(cells) and all(plain_number(cell.replace(",", ".")) is not None for cell in cells)
