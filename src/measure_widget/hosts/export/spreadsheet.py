"""Filed data as CSV in which a spreadsheet finds no formula."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence

from measure_widget.model.numbers import plain_number
from measure_widget.model.run import Run
from measure_widget.model.table import Table
from measure_widget.panel.charts import series_name
from measure_widget.panel.details import caveats

BOM = "\ufeff"
"""Without it, Excel reads the file in the system's code page."""
COLUMNS = (
    *("id", "title", "run_id", "measured_at", "branch", "commit", "excluded"),
    *("part", "row", "column", "value", "unit", "claim", "caveats"),
)
# A spreadsheet that splits at semicolons or tabs starts a cell after each, and after a line break.
_FORMULA = re.compile(r'^(?=\s*[-=+@＝＋－＠])|(?<=[;\t\r\n])(?="*[-=+@＝＋－＠])')


def header_csv() -> str:
    return BOM + _csv([COLUMNS])


def run_csv(run: Run) -> str:
    """One row a filed number or cell. The first one carries the run's claim and caveats."""
    time = run.measured_at.isoformat().replace("+00:00", "Z")
    stamp = (run.id, run.title, run.run_id, time, run.branch, run.provenance.commit, run.excluded)
    return _csv(
        (*stamp, *datum, *(("", "") if number else (run.claim, _caveats(run))))
        for number, datum in enumerate(_data(run))
    )


def table_csv(run: Run, table: Table) -> str:
    """The table as it was filed, with the run's caveats beside its first row."""
    rows = ([*row, "" if number else _caveats(run)] for number, row in enumerate(table.rows))
    return BOM + _csv([[*table.columns, "caveats"], *rows])


def _data(run: Run) -> Iterator[tuple[str, object, object, object, str | None]]:
    if run.value is not None:
        yield "value", None, None, run.value, run.unit
    if chart := run.chart:
        unit = run.unit if run.value is None else None
        for index, series in enumerate(chart.series):
            name = series_name(chart, index)
            yield from (("chart", point.x, name, point.y, unit) for point in series.points)
    if table := run.table:
        for number, row in enumerate(table.rows, start=1):
            cells = zip(table.columns, row, strict=True)
            yield from (("table", number, name, cell, None) for name, cell in cells)
    for segment in run.breakdown.segments if run.breakdown else ():
        yield "breakdown", segment.name, segment.group, segment.value, run.unit
        yield "weight", segment.name, segment.group, segment.weight, None
    if card := run.scorecard:
        for name, scores in (("score", card.scores), ("second_opinion", card.second_opinion)):
            for dimension, score in (scores or {}).items():
                yield "scorecard", dimension, name, score, None
        if card.outcome:
            yield "scorecard", None, "outcome", card.outcome, None


def _caveats(run: Run) -> str:
    return "\n".join("Check: " * item.check + item.text for item in caveats(run).items)


def _csv(rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(map(_cell, row) for row in rows)
    return text.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str) and _FORMULA.search(value) and plain_number(value) is None:
        return _FORMULA.sub("'", value)
    return value
