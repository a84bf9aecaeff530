"""A single number: its headline, how it has moved, and its trend on each branch."""

from collections.abc import Iterator
from datetime import UTC, datetime

from measure_widget.analysis.line import Line
from measure_widget.analysis.units import conversion
from measure_widget.model.card import Card
from measure_widget.model.findings import Delta, Shift
from measure_widget.model.numbers import format_number, format_quantity, format_signed
from measure_widget.model.run import Run
from measure_widget.panel.charts import plotly_time
from measure_widget.panel.plotting import (
    COLOURS,
    NEUTRAL,
    TONES,
    Props,
    figure,
    literal,
    number_axis,
    shortened,
)
from measure_widget.panel.views import Figure, Headline, Text, Tone

NO_BRANCH = "no branch"
DIGITS = 6
_VERDICTS: dict[str, tuple[str, Tone]] = {
    "better": ("better than the previous run", "good"),
    "worse": ("worse than the previous run", "bad"),
    "within_noise": ("within the usual range", "muted"),
    "unknown": ("since the previous run", "muted"),
}


def change_text(absolute: float, percent: float | None, unit: str | None) -> str:
    """A change in a percentage is in points, since a percentage of one is easily misread."""
    if unit == "%":
        return f"{format_signed(absolute)} pp"
    if percent is None:
        return f"{format_signed(absolute)} {unit or ''}".strip()
    return f"{format_signed(percent, 2)}%"


def headline(run: Run, value: float, delta: Delta | None) -> Headline:
    note = None
    if delta and delta.verdict == "unchanged":
        note = Text(text="unchanged since the previous run", tone="muted")
    elif delta:
        words, tone = _VERDICTS[delta.verdict]
        if delta.usual_range:
            low, high = (format_number(end, 3) for end in delta.usual_range)
            inside = delta.verdict == "within_noise"
            words += f"{'' if inside else ' · usual range'} ({low} to {high})"
        change = change_text(delta.absolute, delta.percent, run.unit)
        note = Text(text=f"{change} · {words}", tone=tone)
    return Headline(value=format_number(value, DIGITS), unit=run.unit, note=note)


def movements(card: Card, lines: list[Line], default_branch: str | None) -> Iterator[Text]:
    """The shown branch's latest shift, and how it stands against the default branch."""
    run = card.latest
    if shifts := current_shifts(card, lines):
        yield shift_text(shifts[-1], run)


def current_shifts(card: Card, lines: list[Line]) -> list[Shift]:
    """Those of the shown branch since its query or unit last changed."""
    branch = card.latest.branch
    points = next((line.points for line in lines if line.branch == branch), [])
    start = max((point.time for point in points if point.after_break), default=float("-inf"))
    return [
        shift
        for shift in card.shifts
        if shift.branch == branch and shift.measured_at.timestamp() > start
    ]


def shift_text(shift: Shift, run: Run) -> Text:
    rise = shift.after - shift.before
    percent = rise / abs(shift.before) * 100 if shift.before else None
    size = change_text(rise, percent, run.unit).lstrip("+-−")
    tone = tone_of(rise, run.higher_is_better)
    verdict = {"good": " (better)", "bad": " (worse)"}.get(tone, "")
    commit = f", from {shift.commit[:7]}" if shift.commit else ""
    day = f"{shift.measured_at.day} {shift.measured_at:%b}"
    if shift.measured_at.year != run.measured_at.year:
        day += f" {shift.measured_at.year}"
    moved = f"▲ {size} higher" if rise > 0 else f"▼ {size} lower"
    return Text(text=f"{moved}{verdict} since {day}{commit}", tone=tone)


def tone_of(change: float, higher_is_better: bool | None) -> Tone:
    if higher_is_better is None or not change:
        return "plain"
    return "good" if (change > 0) == higher_is_better else "bad"


def trend_figure(card: Card, lines: list[Line], default_branch: str | None) -> Figure | None:
    """One line a branch, broken where the query changed. `None` for a single point."""
    run = card.latest
    recent = sorted(lines, key=lambda line: line.branch not in (run.branch, default_branch))
    shown = sorted(
        recent[: len(COLOURS)], key=lambda line: (line.branch != default_branch, line.branch or "")
    )
    traces = [_trace(line, run.unit, colour) for line, colour in zip(shown, COLOURS, strict=False)]
    traces = [trace for trace in traces if trace["x"]]
    values = [y for trace in traces for y in trace["y"] if y is not None]
    if len(values) < 2:
        return None
    first = min(trace["x"][0] for trace in traces)
    marks = [
        _mark(shift.measured_at, tone_of(shift.after - shift.before, run.higher_is_better))
        for shift in current_shifts(card, lines)
    ]
    label = f"Trend of {card.title}, by branch, in UTC"
    return figure(
        label,
        traces,
        {"type": "date", "hoverformat": "%-d %b %Y, %H:%M:%S UTC", "tickangle": 0, "nticks": 5},
        number_axis(values, run.unit) | {"zeroline": False, "nticks": 5},
        130,
        shapes=[mark for mark in marks if mark["x0"] >= first],
    )


def _mark(moment: datetime, tone: Tone) -> Props:
    x = plotly_time(moment)
    line = {"color": TONES.get(tone, NEUTRAL), "width": 1.2, "dash": "3px,3px"}
    return {"type": "line", "x0": x, "x1": x, "yref": "paper", "y0": 0, "y1": 1, "line": line}


def _trace(line: Line, unit: str | None, colour: str) -> Props:
    rows: list[tuple[str | None, float | None, str, str]] = []
    for point in line.points:
        # A unit that cannot be converted has no place on this axis.
        if (factor := conversion(point.unit, unit)) is None:
            continue
        x, y = plotly_time(datetime.fromtimestamp(point.time, UTC)), point.value * factor
        hover = literal(f"{format_quantity(y, unit, DIGITS)}  {(point.commit or '')[:7]}".strip())
        if point.after_break and rows:
            rows.append((x, None, "", "circle"))
            rows.append((x, y, f"{hover}<br>The query or unit changed here", "diamond-open"))
        else:
            rows.append((x, y, hover, "circle"))
    name = literal(shortened(line.branch or NO_BRANCH))
    marker: Props = {"color": colour, "size": 5 if len(rows) < 60 else 3}
    if any(row[1] is None for row in rows):
        marker["symbol"] = [row[3] for row in rows]
        marker["size"] = [marker["size"] if row[3] == "circle" else 9 for row in rows]
    return {
        "type": "scatter",
        "mode": "lines+markers",
        "name": name,
        "x": [row[0] for row in rows],
        "y": [row[1] for row in rows],
        "customdata": [row[2] for row in rows],
        "hovertemplate": f"%{{customdata}}<br>{name} · %{{x}}<extra></extra>",
        "line": {"color": colour, "width": 1.6},
        "marker": marker,
    }
