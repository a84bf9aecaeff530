"""A data frame, or plain columns and rows, as a filing's chart or table."""

import math
import re
from collections.abc import Sequence
from datetime import datetime, time, timedelta
from typing import Any

from measure_widget.model import limits
from measure_widget.model.errors import FilingError, did_you_mean

MAX_ROWS = limits.SERIES * limits.POINTS

Rows = Sequence[Sequence[Any]]


def data_fields(
    data: Any, x: str | None, y: str | Sequence[str] | None, series: str | None, kind: str | None
) -> dict[str, Any]:
    """What `data=` stands for. A number is a `value`."""
    if isinstance(data, int | float) or getattr(data, "shape", None) == ():
        return {"value": data}
    return tabular_fields(*_columns_and_rows(data), x, y, series, kind)


def tabular_fields(
    columns: list[str],
    rows: Rows,
    x: str | None,
    y: str | Sequence[str] | None,
    series: str | None,
    kind: str | None,
) -> dict[str, Any]:
    """A chart if an axis or a kind is named, else a table. `series` splits one `y` column."""
    if not (x or y or series or kind):
        return {"table": {"columns": columns, "rows": [list(row) for row in rows]}}
    if not rows:
        raise FilingError("data: has no rows, so there are no numbers to file.")
    split = _position(columns, series, "series") if series else None
    across = _position(columns, x, "x") if x else int(split == 0 and len(columns) > 1)
    if y:
        measures = [_position(columns, name, "y") for name in ([y] if isinstance(y, str) else y)]
    else:
        others = (index for index in range(len(columns)) if index not in (across, split))
        measures = [i for i in others if not any(isinstance(row[i], str | bool) for row in rows)]
    if not measures or (series and len(measures) > 1):
        raise FilingError(f"y: name the one column of numbers to draw, from {', '.join(columns)}.")
    lines: dict[str, list[dict[str, Any]]] = {}
    for row in rows:
        for index in measures:
            name = columns[index] if split is None else _label(row[split])
            lines.setdefault(name, []).append({"x": row[across], "y": row[index]})
    chart = {
        "kind": kind,
        "x_label": columns[across],
        "y_label": columns[measures[0]] if len(measures) == 1 else None,
        "series": [{"name": name, "points": points} for name, points in lines.items()],
    }
    return {"chart": chart}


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
    frame = nw.from_native(data, pass_through=True, allow_series=True)
    frame = frame.to_frame() if isinstance(frame, nw.Series) else frame
    if not isinstance(frame, nw.DataFrame):
        raise FilingError(
            "data: expected a number, a pandas, polars or pyarrow table (collected, if it is "
            f"lazy) or a list of dicts, not {type(data).__name__}."
        )
    if len(frame) > MAX_ROWS:
        raise FilingError(
            f"data: has {len(frame):,} rows. The limit is {limits.ROWS:,} for a table and "
            f"{limits.POINTS:,} a series for a chart. Aggregate it first."
        )
    columns = [_cells(frame.get_column(name)) for name in frame.columns]
    return list(map(str, frame.columns)), list(zip(*columns, strict=True))


def _with_index(frame: Any) -> Any:
    """A pandas index holds the labels of a `groupby`; only plain row numbers are dropped."""
    frame = frame.copy(deep=False)
    frame.columns = [
        " ".join(map(str, name)).strip() if isinstance(name, tuple) else str(name)
        for name in frame.columns
    ]
    unnamed = frame.index.names == [None]
    if (unnamed and frame.index.dtype.kind in "iu") or set(frame.index.names) <= set(frame.columns):
        return frame
    return frame.reset_index()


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
    if type(value).__name__ in ("Period", "Interval", "UUID"):
        return str(value)
    is_float = isinstance(value, float) or type(value).__name__ == "float32"
    return None if is_float and math.isnan(value) else value
