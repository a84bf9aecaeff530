"""A table whose cells keep their types."""

import reprlib
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from measure_widget.model import limits
from measure_widget.model.fields import Cell, Filed, Text
from measure_widget.model.numbers import plain_number


class Table(Filed):
    columns: list[Text] = Field(min_length=1, max_length=limits.COLUMNS)
    rows: list[Annotated[list[Cell], Field(max_length=limits.COLUMNS)]] = Field(
        max_length=limits.ROWS
    )

    @model_validator(mode="before")
    @classmethod
    def _rows_from_objects(cls, data: Any) -> Any:
        rows = data.get("rows") if isinstance(data, dict) else None
        if not (isinstance(rows, list) and rows and all(isinstance(row, dict) for row in rows)):
            return data
        keys = list(dict.fromkeys(key for row in rows for key in row))
        columns = data.get("columns") or keys
        if not isinstance(columns, list) or len(columns) > limits.COLUMNS:
            return data | {"columns": columns}
        for key in keys:
            if key not in columns:
                raise ValueError(f"a row has the key {reprlib.repr(key)}, which is not a column")
        cells = [[row.get(name) if name in keys else None for name in columns] for row in rows]
        return data | {"columns": columns, "rows": cells}

    @model_validator(mode="after")
    def _rectangular(self) -> Self:
        for index, row in enumerate(self.rows):
            if len(row) != len(self.columns):
                raise ValueError(
                    f"rows[{index}] has {len(row)} cells, but there are {len(self.columns)} "
                    "columns. Use null for an empty cell"
                )
        return self

    def measures_and_keys(self) -> tuple[list[int], list[int]]:
        """The positions of the columns of numbers, and of those that name the rows.

        A column holds numbers if at least half of its filled cells do. If all do, the rows are
        named by the first.
        """
        measures, keys = [], []
        for index, cells in enumerate(zip(*self.rows, strict=True)):
            filled = [cell for cell in cells if cell not in (None, "")]
            if 2 * sum(cell_number(cell) is not None for cell in filled) >= len(filled) > 0:
                measures.append(index)
            else:
                keys.append(index)
        if not keys and len(measures) > 1 and len(self.rows) > 1:
            return measures[1:], measures[:1]
        return measures, keys


def cell_number(cell: object) -> float | None:
    number = plain_number(cell) if isinstance(cell, str) else cell
    return float(number) if isinstance(number, int | float) and number is not bool(number) else None
