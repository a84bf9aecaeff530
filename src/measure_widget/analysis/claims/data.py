"""A run's numbers as named columns, whichever way they were filed."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from measure_widget.analysis.breakdown import total
from measure_widget.analysis.claims.figures import kind_of
from measure_widget.analysis.scorecard import points
from measure_widget.analysis.tables import cell_number, numeric_columns
from measure_widget.model.content import Content
from measure_widget.model.table import Table

_LABEL_COLUMNS = 3
_NOT_UNITS = ("b", "min", "hour", "day", "week")  # In a name: a variant, a minimum, a period.


@dataclass
class Column:
    name: str
    unit: str | None
    labels: list[tuple[str, ...]]
    """What each value is of, in lower case."""
    values: list[float]
    kind: str = field(init=False)
    """The kind of figure that its values are; `unknown` without a unit."""
    size: float = field(init=False)

    def __post_init__(self) -> None:
        top = self.unit and self.unit.partition("/")[0].partition(" per ")[0].strip()
        self.kind, self.size = kind_of(top) if top else ("unknown", 1)


def columns(run: Content) -> Iterator[Column]:
    labels: list[tuple[str, ...]]
    if run.value is not None:
        yield Column("", run.unit, [()], [float(run.value)])
    if chart := run.chart:
        for series in chart.series:
            drawn = [point for point in series.points if point.y is not None]
            unit = _unit_in(series.name) or run.unit or _unit_in(chart.y_label or "")
            labels = [(str(point.x).lower(),) for point in drawn]
            if drawn:
                yield Column(series.name, unit, labels, [float(point.y or 0) for point in drawn])
    if run.table:
        yield from _table_columns(run.table, run.unit)
    if run.breakdown:
        parts = run.breakdown.segments
        labels = [(part.name.lower(), (part.group or part.name).lower()) for part in parts]
        yield Column("total", run.unit, [()], [total(parts)])
        yield Column("", run.unit, labels, [float(part.value) for part in parts])
        yield Column("weight", "weight", labels, [float(part.weight) for part in parts])
    if run.scorecard and (scores := points(run.scorecard)):
        yield Column("score", None, [(name.lower(),) for name in scores], list(scores.values()))


def _table_columns(table: Table, unit: str | None) -> Iterator[Column]:
    numeric = numeric_columns(table)
    keys = [i for i in range(len(table.columns)) if i not in numeric][:_LABEL_COLUMNS] or [0]
    labels = [tuple(str(row[i]).lower() for i in keys) for row in table.rows]
    for i in numeric:
        cells = zip(labels, (cell_number(row[i]) for row in table.rows), strict=True)
        filled = [(label, number) for label, number in cells if number is not None]
        name = table.columns[i]
        own = _unit_in(name) or (unit if len(numeric) == 1 else None)
        yield Column(name, own, [label for label, _ in filled], [number for _, number in filled])


def _unit_in(name: str) -> str | None:
    """`p95_ms`, `Size (MB)` and `share %` end in their units; `pct_late` starts with its own."""
    parts: list[str] = re.findall(
        r"[^\W_]+|[%$€£]", re.split(r"/|[ _](?:per|by)[ _]", name[:200])[0]
    )
    for part in (*parts[-1:], *(first for first in parts[:1] if len(first) > 1)):
        is_unit = kind_of(part)[0] in ("time", "bytes", "percent", "money")
        if is_unit and part.lower() not in _NOT_UNITS:
            return part
    return None
