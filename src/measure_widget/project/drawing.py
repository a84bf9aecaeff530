"""Columns of data as a filing's chart or table."""

import re
from collections.abc import Iterable, Sequence
from numbers import Number
from typing import Any, NamedTuple

from measure_widget.model import limits
from measure_widget.model.errors import FilingError, did_you_mean
from measure_widget.model.numbers import counted

MAX_ROWS = limits.SERIES * limits.POINTS


class Column(NamedTuple):
    name: str
    cells: Sequence[Any]
    order: list[Any] | None = None
    """Its categories, if they have an order of their own."""


class Drawing(NamedTuple):
    """A chart's columns and kind. With none of them, data is a table."""

    x: str | None = None
    y: str | Sequence[str] | None = None
    series: str | None = None
    """The column whose values split one `y`."""
    kind: str | None = None
    x_label: str | None = None
    y_label: str | None = None
    x_type: str | None = None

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


def tabular_fields(columns: list[Column], drawing: Drawing) -> dict[str, Any]:
    if not (columns and columns[0].cells):
        raise FilingError("data: has no rows, so there are no numbers to file.")
    if drawing.is_chart:
        return {"chart": _chart(columns, drawing)}
    rows = zip(*(column.cells for column in columns), strict=True)
    return {"table": {"columns": [it.name for it in columns], "rows": list(map(list, rows))}}


def _chart(columns: list[Column], drawing: Drawing) -> dict[str, Any]:
    at, split_at = drawing.keys([column.name for column in columns])
    across, split = columns[at], None if split_at is None else columns[split_at]
    measures = _measures(columns, drawing)
    if not drawing.is_bar and (empty := sum(cell is None for cell in across.cells)):
        raise FilingError(
            f"The column {across.name!r} is missing in {counted(empty, 'row')}, and each "
            "point needs an x. Remove those rows, and say so in a caveat."
        )
    xs = [_label(None) if cell is None else cell for cell in across.cells]
    ordered = (split.order if split else None) or []
    lines: dict[str, list[dict[str, Any]]] = {_label(it): [] for it in ordered}
    for row, x in enumerate(xs):
        for measure in measures:
            name = _label(split.cells[row]) if split else measure.name
            lines.setdefault(name, []).append({"x": x, "y": measure.cells[row]})
    filled = set(xs) if across.order else ()
    order = [it for it in across.order or () if it in filled]
    if split and not order and (drawing.is_bar or isinstance(xs[0], str)):
        order = list({str(x): x for x in xs}.values())  # As the rows have them, not the series.
    zones = {str(getattr(getattr(x, "tzinfo", None), "key", "")) for x in xs}
    return {
        "kind": drawing.kind,
        "x_label": drawing.x_label or across.name,
        "y_label": drawing.y_label or (measures[0].name if len(measures) == 1 else None),
        "x_order": order or None,
        "x_type": drawing.x_type or ("category" if across.order and _is_unsorted(order) else None),
        "time_zone": zones.pop() if len(zones) == 1 else None,
        "series": [{"name": name, "points": points} for name, points in lines.items() if points],
    }


def _is_unsorted(order: list[Any]) -> bool:
    """Numbers in an order of their own have no place on a number axis."""
    return all(isinstance(it, int | float) for it in order) and order != sorted(order)


def _measures(columns: list[Column], drawing: Drawing) -> list[Column]:
    names = [column.name for column in columns]
    keys = drawing.keys(names)
    if (y := drawing.y) is None:
        measures = [it for at, it in enumerate(columns) if at not in keys and _holds_numbers(it)]
    else:
        wanted = y if isinstance(y, Iterable) and not isinstance(y, str) else [y]
        measures = [columns[_position(names, name, "y")] for name in wanted]
    if not measures or (drawing.series is not None and len(measures) > 1):
        raise FilingError(f"y: name the one column of numbers to draw, from {', '.join(names)}.")
    return measures


def _holds_numbers(column: Column) -> bool:
    kinds = set(map(type, column.cells)) - {type(None)}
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
