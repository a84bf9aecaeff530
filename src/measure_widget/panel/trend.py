"""One quantity's trend on each branch, as a figure."""

from collections.abc import Iterator
from functools import partial

from measure_widget.analysis.durations import fitting_unit
from measure_widget.analysis.likeness import same_machine
from measure_widget.analysis.line import Line
from measure_widget.analysis.mark import Mark
from measure_widget.analysis.nature import is_timed
from measure_widget.model.findings import Delta, Shift
from measure_widget.model.numbers import format_quantity
from measure_widget.model.quantities import Quantity
from measure_widget.model.times import utc_text
from measure_widget.model.units import conversion, with_unit
from measure_widget.panel.clock import plotly_time
from measure_widget.panel.movement import DIGITS, NO_BRANCH, tone_of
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
from measure_widget.panel.tables import table_view
from measure_widget.panel.views import Cell, Figure, TableBlock

_Row = tuple[str | None, float | None, str, str]
"""A point's x and y, what hovering over it says, and its symbol."""


def trend_figure(
    quantity: Quantity, title: str, lines: list[Line], shifts: list[Shift], delta: Delta | None
) -> Figure | None:
    """A trace for each line, broken where the query changed. `None` for a single point."""
    names = short_labels([_line_name(line) for line in lines])
    factor, unit = fitting_unit(quantity.value, quantity.unit)
    traces = [
        _trace(list(_rows(line, line.key_of(quantity), unit)), name, colour)
        for line, name, colour in zip(lines, names, COLOURS, strict=False)
    ]
    traces = [trace for trace in traces if trace["x"]]
    values = [y for trace in traces for y in trace["y"] if y is not None]
    if len(values) < 2:
        return None
    first = min(trace["x"][0] for trace in traces)
    marks = (_shift_mark(shift, quantity.higher_is_better) for shift in shifts)
    shapes = [mark for mark in marks if mark["x0"] >= first]
    label = f"Trend of {title}, by branch, in UTC"
    if delta and delta.usual_range:
        shapes.append(_band(*(end * factor for end in delta.usual_range)))
        label += ". The band is the usual range"
    suffix = {}
    if unit != quantity.unit:
        suffix["ticksuffix"] = f" {unit}"
    elif quantity.name and unit and unit != "%" and len(unit) <= 6:  # No headline is near it.
        suffix["ticksuffix"] = literal(f" {unit}")
    made = figure(
        label,
        traces,
        {"type": "date", "hoverformat": "%-d %b %Y, %H:%M:%S UTC"},
        number_axis(values, unit) | {"zeroline": False, "nticks": 5} | suffix,
        130,
        shapes=shapes,
    )
    made.table = partial(_table, quantity, f"Trend of {title}", lines, unit)
    return made


def _table(quantity: Quantity, label: str, lines: list[Line], unit: str | None) -> TableBlock:
    points = [
        (line.mark(number), _line_name(line), value * factor)
        for line in lines
        for stretch in line.stretches.get(line.key_of(quantity), ())
        if (factor := conversion(stretch.unit, unit))
        for number, value in zip(stretch.numbers, stretch.values, strict=True)
    ]
    points.sort(key=lambda point: point[0].time)
    rows = [
        [utc_text(mark.measured_at), name, Cell(text=(mark.commit or "")[:7]), value]
        for mark, name, value in points
    ]
    table = table_view(label, ["Run", "Branch", "Commit", with_unit("Value", unit)], rows)
    table.is_timeline = True
    return table


def _line_name(line: Line) -> str:
    return " · ".join(filter(None, [line.branch or NO_BRANCH, line.environment]))


def _band(low: float, high: float) -> Props:
    across = {"xref": "paper", "x0": 0, "x1": 1}
    look = {"layer": "below", "fillcolor": "rgba(139,149,163,0.18)", "line": {"width": 0}}
    return {"type": "rect", "y0": low, "y1": high, **across, **look}


def _shift_mark(shift: Shift, higher_is_better: bool | None) -> Props:
    x, tone = plotly_time(shift.measured_at), tone_of(shift.after - shift.before, higher_is_better)
    line = {"color": TONES.get(tone, NEUTRAL), "width": 1.2, "dash": "3px,3px"}
    return {"type": "line", "x0": x, "x1": x, "yref": "paper", "y0": 0, "y1": 1, "line": line}


def _rows(line: Line, key: str, unit: str | None) -> Iterator[_Row]:
    previous: Mark | None = None
    for stretch in line.stretches.get(key, ()):
        # A unit that cannot be converted has no place on this axis.
        if (factor := conversion(stretch.unit, unit)) is None:
            continue
        for number, value in zip(stretch.numbers, stretch.values, strict=True):
            mark, y = line.mark(number), value * factor
            x = plotly_time(mark.measured_at)
            hover = literal(
                f"{format_quantity(y, unit, DIGITS)}  {(mark.commit or '')[:7]}".strip()
            )
            why = None
            if previous and number == stretch.numbers[0]:
                why = "The query, unit or statistic changed here"
            elif previous and is_timed(unit) and not same_machine(previous.machine, mark.machine):
                why = literal(f"On another machine: {mark.machine}")
            if why:
                yield x, None, "", "circle"
                yield x, y, f"{hover}<br>{why}", "diamond-open"
            else:
                yield x, y, hover, "circle"
            previous = mark


def _trace(rows: list[_Row], line_name: str, colour: str) -> Props:
    name = literal(line_name)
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
