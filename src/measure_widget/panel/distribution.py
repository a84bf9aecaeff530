"""The repeats behind a number, drawn as a distribution."""

import math
from collections import Counter

from measure_widget.analysis.durations import fitting_unit
from measure_widget.model.numbers import counted, format_number, format_quantity
from measure_widget.model.quantities import Quantity
from measure_widget.panel.plotting import (
    COLOURS,
    NEUTRAL,
    Props,
    axis_title,
    figure,
    literal,
    number_axis,
)
from measure_widget.panel.views import Figure

_DOTS = 40  # Up to this many repeats are drawn one by one.
_BINS = 40


def distribution_figure(quantity: Quantity, title: str) -> Figure | None:
    """With a line at the filed number."""
    factor, unit = fitting_unit(quantity.value, quantity.unit)
    repeats = sorted(float(repeat) * factor for repeat in quantity.repeats)
    if len(repeats) < 2 or not math.isfinite(repeats[-1] - repeats[0]):
        return None
    is_few = len(repeats) <= _DOTS or not _bin_width(repeats)
    trace = _dots(repeats[:_DOTS], unit) if is_few else _histogram(repeats, unit)
    at = quantity.value * factor
    line = {"color": NEUTRAL, "width": 1.5, "dash": "3px,3px"}
    mark = {"type": "line", "x0": at, "x1": at, "yref": "paper", "y0": 0, "y1": 1, "line": line}
    across = number_axis(repeats, unit) | {
        "zeroline": False,
        "showline": True,
        "nticks": 5,
        "automargin": False,
    }
    if unit != "%":
        across["ticksuffix"] = literal(f" {unit}") if unit and len(unit) <= 8 else ""
    across |= axis_title(counted(len(repeats), "repeat"))
    up: Props = {"type": "linear", "visible": False}
    if is_few:
        up["range"] = [0, max(trace["y"]) + 1]
    label = f"Distribution of {counted(len(repeats), 'repeat')} of {title}"
    return figure(
        label,
        [trace],
        across,
        up,
        90 if is_few else 120,
        shapes=[mark],
        margin={"l": 4, "r": 10, "t": 8, "b": 40},
    )


def _bin_width(repeats: list[float]) -> float:
    return (repeats[-1] - repeats[0]) / _BINS


def _bins(repeats: list[float]) -> list[int]:
    width = _bin_width(repeats) or 1
    return [min(int((repeat - repeats[0]) / width), _BINS - 1) for repeat in repeats]


def _dots(repeats: list[float], unit: str | None) -> Props:
    """Those that would hide each other are stacked."""
    stacked: Counter[int] = Counter()
    heights = []
    for place in _bins(repeats):
        stacked[place] += 1
        heights.append(stacked[place])
    return {
        "type": "scatter",
        "mode": "markers",
        "x": repeats,
        "y": heights,
        "customdata": [literal(format_quantity(repeat, unit, 6)) for repeat in repeats],
        "hovertemplate": "%{customdata}<extra></extra>",
        "cliponaxis": False,
        "marker": {"color": COLOURS[0], "size": 7, "opacity": 0.75},
    }


def _histogram(repeats: list[float], unit: str | None) -> Props:
    width, counts = _bin_width(repeats), Counter(_bins(repeats))
    starts = [repeats[0] + place * width for place in counts]
    spans = (f"{format_number(it)} to {format_quantity(it + width, unit)}" for it in starts)
    return {
        "type": "bar",
        "x": [start + width / 2 for start in starts],
        "y": list(counts.values()),
        "width": width * 0.9,
        "customdata": list(map(literal, spans)),
        "hovertemplate": "%{y} from %{customdata}<extra></extra>",
        "marker": {"color": COLOURS[0], "line": {"width": 0}},
    }
