"""The rows of a check as Markdown, short enough for a pull request."""

from collections.abc import Iterator

from measure_widget.analysis.durations import spoken
from measure_widget.analysis.gate import conclusion, is_news, row_label
from measure_widget.analysis.phrases import interval_text, judged_change
from measure_widget.hosts.export.gfm import details, escape, table
from measure_widget.model.check_row import CheckRow
from measure_widget.model.numbers import counted

ROWS_SHOWN = 40
_COLUMNS = ("Result", "Measurement", "Base", "New", "Change", "Interval", "Why")
_RESULTS = {"not_judged": "skip", "unsettled": "unsettled"}


def check_markdown(rows: list[CheckRow], branch: str | None, base: str | None) -> str:
    """What passed, and what was not judged, is folded away."""
    parts = [escape(conclusion(rows, branch, base))]
    if news := list(filter(is_news, rows)):
        parts += _table(news)
    rest = [row for row in rows if not is_news(row)]
    for label, is_judged in (("passed", True), ("not judged", False)):
        if folded := [row for row in rest if (row.status != "not_judged") == is_judged]:
            is_all = len(folded) == len(rows) and not is_judged
            parts.append(details(f"{len(folded):,} {label}", "\n\n".join(_table(folded)), is_all))
    return "\n\n".join(parts)


def _table(rows: list[CheckRow]) -> Iterator[str]:
    yield table(_COLUMNS, map(_row, rows[:ROWS_SHOWN]), right=(2, 3, 4))
    if len(rows) > ROWS_SHOWN:
        yield f"And {counted(len(rows) - ROWS_SHOWN, 'more row')}, which `check --json` gives."


def _row(row: CheckRow) -> list[str]:
    result = "FAIL" if row.failed else _RESULTS.get(row.status, "pass")
    numbers = ["", "" if row.value is None else spoken(row.value, row.unit), "", ""]
    if delta := row.delta:
        numbers = [
            spoken(delta.base, row.unit),
            spoken(delta.level, row.unit) + (f" ({delta.runs} runs)" if delta.runs > 1 else ""),
            judged_change(delta, row.unit),
            interval_text(delta, row.unit),
        ]
    return [result, f"{row_label(row)} ({row.id})", *numbers, row.reason]
