"""A single number: its headline, how it has moved, and its trend on each branch."""

from collections.abc import Iterator
from datetime import UTC, datetime

from measure_widget.analysis.baseline import against_base
from measure_widget.analysis.delta import direction
from measure_widget.analysis.durations import fitting_unit, is_seconds, spoken_range
from measure_widget.analysis.line import Line
from measure_widget.analysis.units import conversion, measure_of
from measure_widget.model.card import Card
from measure_widget.model.findings import Delta, Shift
from measure_widget.model.numbers import format_number, format_quantity, format_signed
from measure_widget.model.run import Run
from measure_widget.model.times import now
from measure_widget.panel.charts import plotly_time
from measure_widget.panel.plotting import (
    COLOURS,
    NEUTRAL,
    TONES,
    Props,
    figure,
    literal,
    number_axis,
    short_labels,
)
from measure_widget.panel.views import Figure, Headline, Text, Tone

NO_BRANCH = "no branch"
DIGITS = 6
_TONES: dict[str, Tone] = {"better": "good", "worse": "bad"}


def change_text(absolute: float, percent: float | None, unit: str | None) -> str:
    """A change in a percentage is in points, since a percentage of one is easily misread."""
    if unit == "%":
        return f"{format_signed(absolute, 2 if abs(absolute) < 1 else 3)} pp"
    if percent is None:
        return f"{format_signed(absolute)} {unit or ''}".strip()
    return f"{format_signed(percent, 2 if abs(percent) < 10 else 3)}%"


def headline(run: Run, value: float, delta: Delta | None) -> Headline:
    note = delta_text(delta, run.unit) if delta else None
    factor, unit = fitting_unit(value, run.unit)
    text = format_number(value, DIGITS) if factor == 1 else format_number(value * factor)
    return Headline(value=text, unit=unit, note=note)


def delta_text(delta: Delta, unit: str | None, base: str | None = None) -> Text:
    """Against the previous run or, if one is named, a base branch."""
    change = change_text(delta.absolute, delta.percent, unit) + (f" against {base}" if base else "")
    where = {"within_noise": "within", "unknown": "outside"}.get(delta.verdict)
    if delta.verdict == "unchanged":
        text = f"the same as {base or 'the previous run'}"
    elif delta.usual_range:
        # Seconds are named, since the headline may be in another unit of time.
        span = spoken_range(*delta.usual_range, unit if is_seconds(unit) else None)
        usual = f"{'its' if base else 'the'} usual range ({span})"
        text = f"{change} · {where or f'{delta.verdict} than'} {usual}"
    elif base:
        text = change if where else f"{change} · {delta.verdict}"
    else:
        text = f"{change} {'since' if where else f'· {delta.verdict} than'} the previous run"
    return Text(text=text, tone=_TONES.get(delta.verdict, "muted"))


def movements(run: Run, lines: list[Line], base: Run | None) -> Iterator[Text]:
    """The shown branch's latest shift, and how it stands against `base`, the default branch."""
    by_branch = {line.branch: line for line in lines}
    if (own := by_branch.get(run.branch)) and own.current_shift:
        yield shift_text(own.current_shift, run)
    base_line = by_branch.get(base.branch) if base else None
    if base and base_line and (delta := against_base(run, base, base_line)):
        against = delta_text(delta, run.unit, base.branch or NO_BRANCH)
        yield against.model_copy(update={"label": f"{run.branch or NO_BRANCH}:"})


def shift_text(shift: Shift, run: Run) -> Text:
    rise = shift.after - shift.before
    size = change_text(rise, shift.percent, shift.unit).lstrip("+-")
    tone = tone_of(rise, run.higher_is_better)
    word = {"good": "better", "bad": "worse"}.get(tone, "higher" if rise > 0 else "lower")
    if run.higher_is_better is False and (measure_of(shift.unit or "") or [None])[0] == "time":
        word = "slower" if rise > 0 else "faster"
    day = f"{shift.measured_at.day} {shift.measured_at:%b}"
    if (now() - shift.measured_at).days > 300:
        day += f" {shift.measured_at.year}"
    commit = f" ({shift.commit[:7]})" if shift.commit else ""
    return Text(text=f"{'▲' if rise > 0 else '▼'} {size} {word} since {day}{commit}", tone=tone)


def tone_of(change: float, higher_is_better: bool | None) -> Tone:
    return _TONES.get(direction(change, higher_is_better), "plain")


def trend_figure(card: Card, lines: list[Line], default_branch: str | None) -> Figure | None:
    """One line a branch, broken where the query changed. `None` for a single point."""
    run = card.latest
    recent = sorted(lines, key=lambda line: line.branch not in (run.branch, default_branch))
    shown = sorted(
        recent[: len(COLOURS)], key=lambda line: (line.branch != default_branch, line.branch or "")
    )
    names = short_labels([line.branch or NO_BRANCH for line in shown])
    _, unit = fitting_unit(run.scalar or 0, run.unit)
    traces = [_trace(*it, unit) for it in zip(shown, names, COLOURS, strict=False)]
    traces = [trace for trace in traces if trace["x"]]
    values = [y for trace in traces for y in trace["y"] if y is not None]
    if len(values) < 2:
        return None
    first = min(trace["x"][0] for trace in traces)
    marks = [
        _mark(shift.measured_at, tone_of(shift.after - shift.before, run.higher_is_better))
        for shift in card.shifts
        if shift.branch == run.branch
    ]
    label = f"Trend of {card.title}, by branch, in UTC"
    suffix = {} if unit == run.unit else {"ticksuffix": f" {unit}"}
    return figure(
        label,
        traces,
        {"type": "date", "hoverformat": "%-d %b %Y, %H:%M:%S UTC"},
        number_axis(values, unit) | {"zeroline": False, "nticks": 5} | suffix,
        130,
        shapes=[mark for mark in marks if mark["x0"] >= first],
    )


def _mark(moment: datetime, tone: Tone) -> Props:
    x = plotly_time(moment)
    line = {"color": TONES.get(tone, NEUTRAL), "width": 1.2, "dash": "3px,3px"}
    return {"type": "line", "x0": x, "x1": x, "yref": "paper", "y0": 0, "y1": 1, "line": line}


def _trace(line: Line, branch: str, colour: str, unit: str | None) -> Props:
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
    name = literal(branch)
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
