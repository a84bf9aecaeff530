"""A run's numbers as named columns, whichever way they were filed."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from measure_widget.analysis.claims.figures import kind_of
from measure_widget.analysis.scorecard import points
from measure_widget.analysis.tables import cell_number, numeric_columns
from measure_widget.analysis.words import words
from measure_widget.model.content import Content
from measure_widget.model.table import Table
from measure_widget.model.times import parse_time

_MONTHS = "january february march april may june july august september october november december"
_DAYS = "monday tuesday wednesday thursday friday saturday sunday"


@dataclass
class Column:
    name: str
    unit: str | None
    labels: list[tuple[str, ...]]
    """What each value is of."""
    values: list[float]

    @cached_property
    def measure(self) -> tuple[str, float]:
        """Its kind of figure, and its unit's size. The kind is `unknown` without a unit."""
        if self.unit is None:
            return "unknown", 1
        return kind_of(re.split(r"/| per ", self.unit)[0].strip())

    def named_in(self, text: str) -> list[int]:
        """The positions of the values whose labels are mentioned in a lower-case text."""
        labels = {label for row in self.labels for label in row}
        named = {label for label in labels if _mentions(text, label)}
        return [at for at, row in enumerate(self.labels) if not named.isdisjoint(row)]


def columns(run: Content) -> Iterator[Column]:
    if run.value is not None:
        yield Column("", run.unit, [()], [float(run.value)])
    if chart := run.chart:
        for series in chart.series:
            drawn = [point for point in series.points if point.y is not None]
            unit = _unit_in(series.name) or _unit_in(chart.y_label or "") or run.unit
            labels: list[tuple[str, ...]] = [(str(point.x).lower(),) for point in drawn]
            if drawn:
                yield Column(series.name, unit, labels, [float(point.y or 0) for point in drawn])
    if run.table:
        yield from _table_columns(run.table, run.unit)
    if run.breakdown:
        parts = run.breakdown.segments
        labels = [(part.name.lower(), (part.group or part.name).lower()) for part in parts]
        yield Column("", run.unit, labels, [float(part.value) for part in parts])
        yield Column("weight", "weight", labels, [float(part.weight) for part in parts])
    if run.scorecard and (scores := points(run.scorecard)):
        labels = [(" ".join(words(name)),) for name in scores]
        yield Column("score", None, labels, list(scores.values()))


def _table_columns(table: Table, unit: str | None) -> Iterator[Column]:
    numeric = numeric_columns(table)
    keys = [i for i in range(len(table.columns)) if i not in numeric][:3] or [0]
    labels = [tuple(str(row[i]).lower() for i in keys) for row in table.rows]
    for i in numeric:
        cells = zip(labels, (cell_number(row[i]) for row in table.rows), strict=True)
        filled = [(label, number) for label, number in cells if number is not None]
        name = table.columns[i]
        own = _unit_in(name) or (unit if len(numeric) == 1 else None)
        yield Column(name, own, [label for label, _ in filled], [number for _, number in filled])


def _unit_in(name: str) -> str | None:
    """`p95_ms`, `Size (MB)` and `share %` name their units."""
    parts = re.findall(r"[^\W_]+|[%$€£]", re.split(r"/|[ _]per[ _]|[ _]by[ _]", name[:200])[0])
    for part in (*parts[-1:], *(part for part in parts[:1] if len(part) > 1)):
        if kind_of(part)[0] in ("time", "bytes", "percent", "money") and part.lower() not in (
            "min",
            "day",
            "week",
            "hour",
        ):
            return part
    return None


def _mentions(text: str, label: str) -> bool:
    """By the label itself, its last part, or its spoken form: "March" for 2026-03, "Monday"."""
    if len(label) > 200:
        return False
    forms = [label, label.rpartition("/")[2], label.replace("_", " ").replace("-", " ")]
    if label[4:5] == "-" and (moment := parse_time(label)):
        month = _MONTHS.split()[moment.month - 1]
        if moment.day == 1:
            forms += [month, month[:3]]
        forms += [f"{name} {moment.day}" for name in (month, month[:3])]
        forms += [f"{moment.day} {name}" for name in (month, month[:3])]
    elif len(label) == 3:
        forms += [name for name in f"{_MONTHS} {_DAYS}".split() if name.startswith(label)]
    return any(
        form and form in text and re.search(rf"(?<![\w.,]){re.escape(form)}(?!\w|[.,]\d)", text)
        for form in forms
    )
