"""The numbers in a table."""

from measure_widget.model.numbers import plain_number
from measure_widget.model.table import Table


def cell_number(cell: object) -> float | None:
    number = plain_number(cell) if isinstance(cell, str) else cell
    return float(number) if isinstance(number, int | float) and number is not bool(number) else None


def numeric_columns(table: Table) -> list[int]:
    """Those in which at least half of the filled cells are numbers."""
    numeric = []
    for index, cells in enumerate(zip(*table.rows, strict=True)):
        filled = [cell for cell in cells if cell not in (None, "")]
        if 2 * sum(cell_number(cell) is not None for cell in filled) >= len(filled) > 0:
            numeric.append(index)
    return numeric
