"""A window, or a chart's last period, that had not ended when it was measured."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from heapq import nlargest
from itertools import pairwise

from measure_widget.analysis.checks.context import Context
from measure_widget.analysis.words import MONTHS
from measure_widget.model.chart import Chart
from measure_widget.model.run import Check, Run
from measure_widget.model.times import parse_time

_SLACK = timedelta(minutes=5)
_LENGTHS = {"hour": timedelta(hours=1), "day": timedelta(days=1), "week": timedelta(weeks=1)}
_MONTHS = {"month": 1, "quarter": 3, "year": 12}
_MONTH_NUMBERS = {form: i for i, name in enumerate(MONTHS, 1) for form in (name, name[:3])}
_LOOKED_AT = 8
_NAMED = r"(?i)(\d{4})(?:[- ]?(?:w(\d\d?)|q([1-4])))?"


def unfinished_period(run: Run, context: Context) -> Iterator[Check]:
    if run.sample and (end := parse_time(run.sample.window_end)):
        written = str(run.sample.window_end)
        period = {len("2026-03"): "month", len("2026-03-31"): "day"}.get(len(written))
        if period and end < run.measured_at + _LENGTHS["day"]:
            end = _after(end, period)
        if _is_ahead(end, run, by_date=bool(period)):
            yield Check(
                code="partial_window",
                message=f"The window runs to {written}, and had not ended when this was measured.",
            )
            return
    if run.chart and (last := _last_period(run.chart)):
        label, start, period = last
        if start <= run.measured_at and _is_ahead(_after(start, period), run, period != "hour"):
            yield Check(
                code="partial_window",
                message=f"The last {period} ({label}) was still in progress when this was "
                "measured, so it is not like the others.",
            )


def _is_ahead(end: datetime, run: Run, by_date: bool) -> bool:
    """A date names no time zone: it must be unfinished both in UTC and on the filer's clock."""
    now = run.measured_at
    if by_date:
        now = max(now, now.astimezone().replace(tzinfo=UTC))
    return end - _SLACK > now


def _after(start: datetime, period: str) -> datetime:
    if period in _LENGTHS:
        return start + _LENGTHS[period]
    years, month = divmod(start.month - 1 + _MONTHS[period], 12)
    return start.replace(year=start.year + years, month=month + 1)


def _last_period(chart: Chart) -> tuple[str, datetime, str] | None:
    """The label, start and kind of the last period, if the points are evenly spaced periods."""
    if chart.kind == "point" or not _start(str(chart.series[0].points[0].x)):
        return None
    if re.search(r"(?i)\bend(ing|ed)?\b|as of|snapshot|_end\b", chart.x_label or ""):
        return None
    labels = {str(p.x) for series in chart.series for p in series.points if p.y is not None}
    # ISO labels sort by time, so few need parsing; others are parsed if there are not many.
    newest = nlargest(_LOOKED_AT if max(labels, default="")[:4].isdigit() else 120, labels)
    starts = {start: label for label in newest if (start := _start(label))}
    if len(starts) < max(2, len(newest)):
        return None
    last = max(starts)
    label = starts[last]
    # Two dates alone say little about what lies between them.
    needed = 1 if len(label) < len("2026-03-31") else 2
    for period in (*_LENGTHS, *_MONTHS):
        if all(_can_start(start, period) for start in starts):
            steps = sum(_after(a, period) == b for a, b in pairwise(sorted(starts)))
            if steps >= max(needed, len(starts) // 2):
                return label, last, period
    return None


def _can_start(moment: datetime, period: str) -> bool:
    if period == "hour":
        return not (moment.minute or moment.second)
    return not (moment.hour or moment.minute) and (period in _LENGTHS or moment.day == 1)


def _start(label: str) -> datetime | None:
    """Of an ISO time, or of a named period such as 2026-W14, Q2 2026 or May 2026."""
    if not label[:4].isdigit():
        name, _, year = label.lower().partition(" ")
        if name in _MONTH_NUMBERS:
            return parse_time(f"{year}-{_MONTH_NUMBERS[name]:02}")
        return _start(f"{year}-{name}") if year.isdigit() and len(year) == 4 else None
    if not (named := re.fullmatch(_NAMED, label)):
        return parse_time(label)
    year, week, quarter = named.groups()
    try:
        if week:
            return datetime.fromisocalendar(int(year), int(week), 1).replace(tzinfo=UTC)
        return datetime(int(year), 3 * int(quarter or 1) - 2, 1, tzinfo=UTC)
    except ValueError:
        return None
