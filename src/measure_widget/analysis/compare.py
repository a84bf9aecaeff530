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
    with_table = not (before.chart and after.chart)
    old = _keyed(_entries(before, named, with_table, factor))
    new = _keyed(_entries(after, named, with_table, 1))
    if not all(map(math.isfinite, old.values())):
        return Comparison(refusal="The earlier numbers are too large for the later run's unit.")
    changes = [_change(key[:2], old.get(key), new.get(key)) for key in new | old]
    found = sorted(filter(None, changes), key=_largest_first)
    return Comparison(changes=found, unchanged=len(changes) - len(found))


def _entries(run: Content, named: bool, with_table: bool, factor: float) -> Iterator[_Entry]:
    """`factor` applies to what is in the run's unit, which a table's columns need not be."""
    if run.value is not None:
        yield "", "", float(run.value) * factor
    for series in run.chart.series if run.chart else ():
        for point in series.points:
            if point.y is not None:
                yield series.name if named else "", str(point.x), float(point.y) * factor
    if run.table and with_table:
        yield from _cells(run.table, factor)
    for part in run.breakdown.segments if run.breakdown else ():
        yield part.group or "", part.name, float(part.value) * factor
    for name, score in points(run.scorecard).items() if run.scorecard else ():
        yield "", name, score


def _cells(table: Table, factor: float) -> Iterator[_Entry]:
    """A row is known by its text; in a table of numbers, by its first column."""
    numeric = numeric_columns(table)
    keys = [i for i in range(len(table.columns)) if i not in numeric]
    if not keys and len(numeric) > 1 and len(table.rows) > 1:
        keys = [numeric.pop(0)]
    if len({tuple(row[i] for i in keys[:1]) for row in table.rows}) == len(table.rows):
        del keys[1:]  # Other text, such as a status, may change without making it another row.
    for row in table.rows:
        label = " · ".join(str(row[i]) for i in keys if row[i] is not None)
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
