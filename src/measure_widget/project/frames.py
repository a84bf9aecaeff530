"""What `data=` stands for: a number, some numbers, or a data frame."""

import math
from collections.abc import Iterable, Sequence
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from enum import Enum
from numbers import Number
from typing import Any

from measure_widget.model import limits
from measure_widget.model.errors import FilingError
from measure_widget.model.units import conversion
from measure_widget.project.drawing import MAX_ROWS, Column, Drawing, tabular_fields


class _Nanoseconds(int):
    """A duration that is finer than a `timedelta`."""


def data_fields(data: Any, drawing: Drawing, unit: str | None) -> dict[str, Any]:
    """A number is a `value`, a dict of them `values`, a list `repeats`. `unit` is the filing's."""
    if hasattr(data, "as_py"):  # A pyarrow scalar.
        data = data.as_py()
    if _is_number(data):
        numbers, fields = _in_one_unit([data], unit)
        return fields | {"value": numbers[0]}
    if isinstance(data, dict) and data:
        if all(isinstance(it, dict) or _is_number(it) for it in data.values()):
            numbers, fields = _in_one_unit(list(data.values()), unit)
            return fields | {"values": dict(zip(data, numbers, strict=True))}
    elif isinstance(data, list | tuple) and data and all(map(_is_number, data)):
        numbers, fields = _in_one_unit(data, unit)
        return fields | {"repeats": numbers}
    columns = [_with_unit(column, unit) for column in _columns(data, drawing)]
    return tabular_fields(columns, drawing)


def _is_number(value: Any) -> bool:
    return isinstance(value, Number) or getattr(value, "shape", None) == () or _is_duration(value)


def _is_duration(value: Any) -> bool:
    return isinstance(value, timedelta | _Nanoseconds) or type(value).__name__ in (
        "timedelta64",
        "MonthDayNano",
    )


def _seconds(duration: Any) -> float:
    if isinstance(duration, _Nanoseconds):
        return duration / 1e9
    if type(duration).__name__ == "MonthDayNano":  # An Arrow interval.
        if duration.months:
            raise FilingError(
                "data: holds an interval of months, which has no fixed length. Give it in days."
            )
        return float(duration.days * 86_400 + duration.nanoseconds / 1e9)
    if hasattr(duration, "to_timedelta64"):  # pandas' own `total_seconds` drops nanoseconds.
        duration = duration.to_timedelta64()
    if isinstance(duration, timedelta):
        return duration.total_seconds()
    return float(duration / type(duration)(1, "s"))


def _in_one_unit(numbers: Sequence[Any], unit: str | None) -> tuple[list[Any], dict[str, Any]]:
    """Durations become seconds, or numbers of the filing's unit. Also gives the fields to add."""
    if not any(map(_is_duration, numbers)):
        return list(numbers), {}
    if not all(map(_is_duration, numbers)):
        raise FilingError("data: mixes durations with other numbers. Give each its own unit.")
    if (size := conversion(unit or "s", "s")) is None:
        raise FilingError(
            f"unit: data is a duration, and {unit!r} is no unit of time. Use s or ms."
        )
    return [_in_unit(it, size) for it in numbers], {} if unit else {"unit": "s"}


def _in_unit(duration: Any, size: float) -> float:
    return float(f"{_seconds(duration) / size:.15g}")


def _with_unit(column: Column, unit: str | None) -> Column:
    """A column of durations is in the filing's unit if that is one of time, and else in seconds."""
    if not any(map(_is_duration, column.cells)):
        return column
    size = conversion(unit, "s")
    cells = [_in_unit(it, size or 1) if _is_duration(it) else it for it in column.cells]
    return column._replace(name=f"{column.name} ({unit if size else 's'})", cells=cells)


def _columns(data: Any, drawing: Drawing) -> list[Column]:
    import narwhals as nw

    if isinstance(data, list) and data and all(isinstance(row, dict) for row in data):
        keys = dict.fromkeys(key for row in data for key in row)
        named = {str(key): [row.get(key) for row in data] for key in keys}
        return [Column(name, list(map(_cell, it)), _members(it)) for name, it in named.items()]
    if is_series := nw.dependencies.is_pandas_like_series(data):
        data = data.to_frame("value" if data.name is None else data.name)
    is_numbered = False
    if nw.dependencies.is_pandas_like_dataframe(data):
        is_numbered = data.index.names == [None] and data.index.dtype.kind in "iu"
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
    columns = list(map(_column, frame.iter_columns()))
    return _numbered(columns, drawing) if is_numbered and not is_series else columns


def _with_index(frame: Any) -> Any:
    """A pandas index holds labels, such as those of a `groupby`. It becomes the first columns."""
    frame = frame.copy(deep=False)
    frame.columns = [
        " ".join(map(str, name)).strip() if isinstance(name, tuple) else str(name)
        for name in frame.columns
    ]
    index = frame.index
    for level in reversed(range(index.nlevels)):
        labels = index.get_level_values(level)
        unnamed = "index" if index.nlevels == 1 else f"level_{level}"
        name = unnamed if labels.name is None else str(labels.name)
        is_taken = name in frame.columns
        if not (is_taken and labels.name is not None and list(frame[name]) == list(labels)):
            frame.insert(0, f"{name} (index)" if is_taken else name, labels, allow_duplicates=True)
    return frame


def _numbered(columns: list[Column], drawing: Drawing) -> list[Column]:
    """The first column is an index of whole numbers with no name. It may only count the rows."""
    index, *others = columns
    if not drawing.is_chart:
        return others if index.cells == list(range(len(index.cells))) else columns
    if drawing.x is not None:
        return columns if drawing.x == index.name else others
    _, split = drawing.keys([column.name for column in others])
    for at, column in enumerate(others):
        if at != split and any(isinstance(cell, str | date | time) for cell in column.cells):
            return [column, *others[:at], *others[at + 1 :]]
    return columns


def _column(series: Any) -> Column:
    import narwhals as nw

    values = series.to_numpy() if series.dtype == nw.Float32 else series.to_list()
    if series.dtype == nw.Duration("ns") and series.implementation.is_polars():
        values = [_Nanoseconds(it or 0) for it in series.dt.total_nanoseconds().to_list()]
    nulls = series.is_null().to_list()
    cells = [None if null else _cell(value) for value, null in zip(values, nulls, strict=True)]
    if all(isinstance(it, datetime) and it.timetz() == time() for it in cells if it is not None):
        cells = [cell and cell.date() for cell in cells]
    return Column(str(series.name), cells, _members(values) or _order(series))


def _members(values: Iterable[Any]) -> list[Any] | None:
    """Those of the enumeration that the values are from, if they are."""
    first = next(iter(values), None)
    return list(map(_cell, type(first))) if isinstance(first, Enum) else None


def _order(series: Any) -> list[Any] | None:
    import narwhals as nw

    if not nw.is_ordered_categorical(series):
        return None
    if isinstance(series.dtype, nw.Enum):
        return list(map(_cell, series.dtype.categories))
    return list(map(_cell, series.to_arrow().dictionary.to_pylist()))


def _cell(value: Any) -> Any:
    """In a frame, NaN is how a missing value is written."""
    kind = type(value).__name__
    if kind in ("NAType", "NaTType"):
        return None
    if kind == "Period":  # A week prints as its first and its last day.
        return str(value).partition("/")[0]
    if isinstance(value, Enum):
        return value.value if isinstance(value.value, str) else value.name
    if kind in ("Interval", "UUID"):
        return str(value)
    if isinstance(value, dict) and value.keys() == {"left", "right"}:  # An Interval, in Arrow.
        return f"{value['left']} to {value['right']}"
    is_float = isinstance(value, float | Decimal) or kind == "float32"
    return None if is_float and math.isnan(value) else value
