"""A data frame, or plain columns and rows, as a filing's chart or table."""

import math
import re
from collections.abc import Iterable, Sequence
from datetime import datetime, time, timedelta
from decimal import Decimal
from numbers import Number
from typing import Any, NamedTuple

from measure_widget.model import limits
from measure_widget.model.errors import FilingError, did_you_mean
from measure_widget.model.numbers import counted

MAX_ROWS = limits.SERIES * limits.POINTS

Rows = Sequence[Sequence[Any]]


class Drawing(NamedTuple):
    """A chart's columns and kind. With none of them, data is a table."""

    x: str | None = None
    y: str | Sequence[str] | None = None
    series: str | None = None
    """The column whose values split one `y`."""
    kind: str | None = None

    @property
    def is_chart(self) -> bool:
        return any(part is not None for part in self)

    @property
    def is_bar(self) -> bool:
        return self.is_chart and str(self.kind or "bar").lower() == "bar"

    def keys(self, columns: list[str]) -> tuple[int, int | None]:
        """The positions of `x` and `series`."""
        split = None if self.series is None else _position(columns, self.series, "series")
        if self.x is None:
            return int(split == 0 and len(columns) > 1), split
        return _position(columns, self.x, "x"), split


def data_fields(data: Any, drawing: Drawing) -> dict[str, Any]:
    """What `data=` stands for.

    A number is a `value`, a dict of them `values`, a list `repeats`.
    """
    if hasattr(data, "as_py"):  # A pyarrow scalar.
        data = data.as_py()
    if isinstance(data, Number) or getattr(data, "shape", None) == ():
        return {"value": data}
    if (
        isinstance(data, dict)
        and data
        and all(isinstance(it, Number | dict) for it in data.values())
    ):
        return {"values": data}
    if isinstance(data, list | tuple) and data and all(isinstance(it, Number) for it in data):
        return {"repeats": data}
    return tabular_fields(*_columns_and_rows(data), drawing)


def tabular_fields(columns: list[str], rows: Rows, drawing: Drawing) -> dict[str, Any]:
    if not rows:
        raise FilingError("data: has no rows, so there are no numbers to file.")
    if not drawing.is_chart:
        return {"table": {"columns": columns, "rows": [list(row) for row in rows]}}
    across, split = drawing.keys(columns)
    if (y := drawing.y) is None:
        others = (index for index in range(len(columns)) if index not in (across, split))
        measures = [index for index in others if _holds_numbers([row[index] for row in rows])]
    else:
        names = y if isinstance(y, Iterable) and not isinstance(y, str) else [y]
        measures = [_position(columns, name, "y") for name in names]
    if not measures or (split is not None and len(measures) > 1):
        raise FilingError(f"y: name the one column of numbers to draw, from {', '.join(columns)}.")
    if not drawing.is_bar and (empty := sum(row[across] is None for row in rows)):
        raise FilingError(
            f"The column {columns[across]!r} is missing in {counted(empty, 'row')}, and each "
            "point needs an x. Remove those rows, and say so in a caveat."
        )
    lines: dict[str, list[dict[str, Any]]] = {}
    for row in rows:
        x = _label(None) if row[across] is None and drawing.is_bar else row[across]
        for index in measures:
            name = columns[index] if split is None else _label(row[split])
            lines.setdefault(name, []).append({"x": x, "y": row[index]})
    chart = {
        "kind": drawing.kind,
        "x_label": columns[across],
        "y_label": columns[measures[0]] if len(measures) == 1 else None,
        "series": [{"name": name, "points": points} for name, points in lines.items()],
    }
    return {"chart": chart}


def _holds_numbers(cells: list[Any]) -> bool:
    kinds = set(map(type, cells)) - {type(None)}
    return bool(kinds) and bool not in kinds and all(issubclass(kind, Number) for kind in kinds)


def _label(cell: Any) -> str:
    return "(missing)" if cell is None else str(cell)


def _position(columns: list[str], name: str, role: str) -> int:
    """A column by its name; failing that, in any letter case and without a unit such as `(%)`."""
    if name in columns:
        return columns.index(name)
    spelling = re.compile(rf"{re.escape(str(name))}( \(.+\))?", re.IGNORECASE)
    alike = [index for index, column in enumerate(columns) if spelling.fullmatch(column)]
    if len(alike) != 1:
        advice = did_you_mean(str(name), columns) or f" There are: {', '.join(columns[:50])}."
        raise FilingError(f"{role}: the data has no column {name!r}.{advice}")
    return alike[0]


def _columns_and_rows(data: Any) -> tuple[list[str], Rows]:
    import narwhals as nw

    if isinstance(data, list) and data and all(isinstance(row, dict) for row in data):
        keys = list(dict.fromkeys(key for row in data for key in row))
        return list(map(str, keys)), [[_cell(row.get(key)) for key in keys] for row in data]
    if nw.dependencies.is_pandas_like_series(data):
        data = data.to_frame("value" if data.name is None else data.name)
    if nw.dependencies.is_pandas_like_dataframe(data):
        data = _with_index(data)
    try:
        frame = nw.from_native(data, pass_through=True, allow_series=True)
    except nw.exceptions.DuplicateError:
        raise FilingError("data: two columns have the same name. Rename one.") from None
    frame = frame.to_frame() if isinstance(frame, nw.Series) else frame
    if not isinstance(frame, nw.DataFrame):
        raise FilingError(
            "data: expected a number, a dict or list of numbers, a pandas, polars or pyarrow "
            f"table (collected, if it is lazy) or a list of dicts, not {type(data).__name__}."
        )
    if len(frame) > MAX_ROWS:
        raise FilingError(
            f"data: has {len(frame):,} rows. The limit is {limits.ROWS:,} for a table and "
            f"{limits.POINTS:,} a series for a chart. Aggregate it first."
        )
    columns = list(frame.iter_columns())
    names = [f"{it.name} (s)" if it.dtype == nw.Duration else str(it.name) for it in columns]
    return names, list(zip(*map(_cells, columns), strict=True))


def _with_index(frame: Any) -> Any:
    """A pandas index holds the labels of a `groupby`; only plain row numbers are dropped."""
    frame = frame.copy(deep=False)
    frame.columns = [
        " ".join(map(str, name)).strip() if isinstance(name, tuple) else str(name)
        for name in frame.columns
    ]
    index = frame.index
    # Whole numbers beside a lone column are all the labels that it has, such as years.
    numbered = index.names == [None] and index.dtype.kind in "iu"
    if numbered and (frame.shape[1] > 1 or list(index) == list(range(len(index)))):
        return frame
    for level in reversed(range(index.nlevels)):
        labels = index.get_level_values(level)
        unnamed = "index" if index.nlevels == 1 else f"level_{level}"
        name = unnamed if labels.name is None else str(labels.name)
        if name in frame.columns and frame[name].to_numpy().tolist() == labels.to_numpy().tolist():
            continue
        name = f"{name} (index)" if name in frame.columns else name
        frame.insert(0, name, labels, allow_duplicates=True)
    return frame


def _cells(column: Any) -> list[Any]:
    import narwhals as nw

    values = column.to_numpy() if column.dtype == nw.Float32 else column.to_list()
    cells = [
        None if null else _cell(value)
        for value, null in zip(values, column.is_null().to_list(), strict=True)
    ]
    dates = [cell for cell in cells if cell is not None]
    if all(isinstance(cell, datetime) and cell.timetz() == time() for cell in dates):
        return [cell and cell.date() for cell in cells]
    return cells


def _cell(value: Any) -> Any:
    """In a frame, NaN is how a missing value is written."""
    if isinstance(value, timedelta):
        return value.total_seconds()
    kind = type(value).__name__
    if kind in ("NAType", "NaTType"):
        return None
    if kind in ("Period", "Interval", "UUID"):
        return str(value)
    is_float = isinstance(value, float | Decimal) or kind == "float32"
    return None if is_float and math.isnan(value) else value
