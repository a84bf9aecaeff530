"""Any two runs, number by number: what rose, fell, appeared and vanished."""

import math
from collections import Counter
from collections.abc import Iterator

from measure_widget.analysis.arithmetic import difference, percent_change
from measure_widget.analysis.delta import comparable, same_query
from measure_widget.analysis.scorecard import points
from measure_widget.analysis.tables import cell_number, numeric_columns
from measure_widget.model.content import Content
from measure_widget.model.findings import Change, Comparison
from measure_widget.model.table import Table

_Entry = tuple[str, str, float]
"""Series, label and number."""


def compare_runs(before: Content, after: Content) -> Comparison:
    factor = comparable(before, after)
    if factor is None:
        what = "units" if same_query(before.query, after.query) else "queries"
        return Comparison(refusal=f"The two runs have different {what}, so they are not compared.")
    named = any(run.chart and len(run.chart.series) > 1 for run in (before, after))
    # A chart usually draws the table beside it, and its numbers should be listed once.
    tables = [run.table for run in (before, after) if run.table]
    keys = _key_columns(tables) if tables and not (before.chart and after.chart) else None
    old = _keyed(_entries(before, named, keys, factor))
    new = _keyed(_entries(after, named, keys, 1))
    if not all(map(math.isfinite, old.values())):
        return Comparison(refusal="The earlier numbers are too large for the later run's unit.")
    changes = [_change(key[:2], old.get(key), new.get(key)) for key in new | old]
    found = sorted(filter(None, changes), key=_largest_first)
    return Comparison(changes=found, unchanged=len(changes) - len(found))


def _entries(run: Content, named: bool, keys: list[str] | None, factor: float) -> Iterator[_Entry]:
    """`factor` applies to what is in the run's unit, which a table's columns need not be."""
    if run.value is not None:
        yield "", "", float(run.value) * factor
    for series in run.chart.series if run.chart else ():
        for point in series.points:
            if point.y is not None:
                yield series.name if named else "", str(point.x), float(point.y) * factor
    if run.table and keys is not None:
        yield from _cells(run.table, keys, factor)
    for part in run.breakdown.segments if run.breakdown else ():
        yield part.group or "", part.name, float(part.value) * factor
    for name, score in points(run.scorecard).items() if run.scorecard else ():
        yield "", name, score


def _key_columns(tables: list[Table]) -> list[str]:
    """A row is known by its text; in a table of numbers, by its first column."""
    columns = tables[-1].columns
    numeric = {table.columns[i] for table in tables for i in numeric_columns(table)}
    keys = [name for name in columns if name not in numeric]
    if not keys and len(columns) > 1 and any(len(table.rows) > 1 for table in tables):
        return columns[:1]
    # Other text, such as a status, may change without making it another row.
    is_enough = all(len(set(_labels(table, keys[:1]))) == len(table.rows) for table in tables)
    return keys[:1] if is_enough else keys


def _labels(table: Table, keys: list[str]) -> list[str]:
    places = [table.columns.index(key) for key in keys if key in table.columns]
    return [" · ".join(str(row[i]) for i in places if row[i] is not None) for row in table.rows]


def _cells(table: Table, keys: list[str], factor: float) -> Iterator[_Entry]:
    measured = [i for i, name in enumerate(table.columns) if name not in keys]
    numeric = [i for i in numeric_columns(table) if i in measured]
    for label, row in zip(_labels(table, keys), table.rows, strict=True):
        for i in numeric:
            if (number := cell_number(row[i])) is not None:
                yield table.columns[i], label, number * (factor if len(numeric) == 1 else 1)


def _keyed(entries: Iterator[_Entry]) -> dict[tuple[str, str, int], float]:
    """Repeated labels are matched in order."""
    seen: Counter[tuple[str, str]] = Counter()
    keyed = {}
    for series, label, number in entries:
        seen[series, label] += 1
        keyed[series, label, seen[series, label]] = number
    return keyed


def _change(key: tuple[str, str], before: float | None, after: float | None) -> Change | None:
    absolute = percent = None
    if before is None or after is None:
        kind = "appeared" if before is None else "vanished"
    else:
        kind = "rose" if after > before else "fell"
        absolute, percent = difference(before, after), percent_change(before, after)
        if absolute == 0:
            return None
    return Change(
        series=key[0],
        label=key[1],
        kind=kind,
        before=before,
        after=after,
        absolute=absolute,
        percent=percent,
    )


def _largest_first(change: Change) -> tuple[int, float]:
    rank = {"appeared": 1, "vanished": 2}.get(change.kind, 0)
    return rank, -abs((change.after or 0) - (change.before or 0))
