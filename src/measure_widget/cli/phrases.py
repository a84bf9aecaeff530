"""A run or a card in a few words, for a line of a table."""

from datetime import datetime

from measure_widget.analysis.durations import spoken
from measure_widget.model.findings import Delta
from measure_widget.model.numbers import format_signed
from measure_widget.model.run import Run


def result(run: Run) -> str:
    if run.scalar is not None:
        return spoken(run.scalar, run.unit)
    kinds = ("scorecard", "breakdown", "chart", "table")
    return next(kind for kind in kinds if getattr(run, kind))


def change(delta: Delta | None) -> str:
    if delta is None or delta.verdict == "unchanged":
        return delta.verdict if delta else ""
    size = f"{format_signed(delta.percent, 2)}%" if delta.percent else format_signed(delta.absolute)
    return size if delta.verdict == "unknown" else f"{size} {delta.verdict.replace('_', ' ')}"


def local_time(moment: datetime) -> str:
    local = moment.astimezone() if 1970 < moment.year < 9999 else moment
    return local.replace(tzinfo=None).isoformat(" ", "minutes")
