"""Filed data as CSV in which a spreadsheet finds no formula."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence

from measure_widget.model.numbers import plain_number
from measure_widget.model.quantities import everything
from measure_widget.model.run import Run
from measure_widget.model.table import Table
from measure_widget.panel.details import caveats, failure

BOM = "\ufeff"
"""Without it, Excel reads the file in the system's code page."""
COLUMNS = (
    *("id", "title", "run_id", "measured_at", "branch", "commit", "excluded"),
    *("part", "row", "column", "value", "unit", "claim", "caveats"),
    *("environment", "statistic"),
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
        (
            *stamp,
            *datum,
            *(("", "") if number else (run.claim, _caveats(run))),
            run.environment,
            run.statistic,
        )
        for number, datum in enumerate(_data(run))
    )


def table_csv(run: Run, table: Table) -> str:
    """The table as it was filed, with the run's caveats beside its first row."""
    rows = ([*row, "" if number else _caveats(run)] for number, row in enumerate(table.rows))
    return BOM + _csv([[*table.columns, "caveats"], *rows])


def _data(run: Run) -> Iterator[tuple[str, object, object, object, str | None]]:
    for it in everything(run):
        yield it.part, it.row, it.column, it.filed, it.unit
        if it.low is not None:
            yield "low", it.row, it.column, it.low, it.unit
            yield "high", it.row, it.column, it.high, it.unit
        for number, repeat in enumerate(it.repeats, start=1):
            yield "repeat", it.row, number, repeat, it.unit


def _caveats(run: Run) -> str:
    failed = [text.text for text in filter(None, [failure(run)])]
    return "\n".join(failed + ["Check: " * it.check + it.text for it in caveats(run).items])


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
