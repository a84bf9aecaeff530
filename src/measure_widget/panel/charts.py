"""A filed chart as a figure."""

from itertools import groupby
from typing import Any, Literal, NamedTuple

from measure_widget.model.chart import Chart, Point, Series
from measure_widget.model.numbers import distinct_digits, format_number
from measure_widget.model.times import parse_time
from measure_widget.panel.clock import Clock
from measure_widget.panel.plotting import (
    COLOURS,
    NEUTRAL,
    Props,
    axis_title,
    figure,
    hover_text,
    literal,
    number_axis,
    room_for_labels,
    short_labels,
    text_width,
)
from measure_widget.panel.views import Figure

HEIGHT = 190
MAX_HEIGHT = 1400
MARKED_POINTS = 40


class Look(NamedTuple):
    """How a kind of chart is drawn."""

    marks: Literal["bars", "lines", "markers"]
    shaded: bool = False


LOOKS = {
    "bar": Look("bars"),
    "line": Look("lines"),
    "area": Look("lines", shaded=True),
    "point": Look("markers"),
}


def categories(chart: Chart) -> list[str]:
    """Those in `x_order` first, then the rest in an order that keeps each series' own."""
    filed: list[str] = []
    for series in chart.series:
        known, unplaced, before = set(filed), list[str](), dict[str, list[str]]()
        for name in dict.fromkeys(str(point.x) for point in series.points):
            if name in known:
                before[name], unplaced = unplaced, []
            else:
                unplaced.append(name)
        filed = [it for name in filed for it in (*before.get(name, ()), name)] + unplaced
    known = set(filed)
    ordered = [name for name in map(str, chart.x_order or ()) if name in known]
    return list(dict.fromkeys([*ordered, *filed]))


def chart_figure(chart: Chart, title: str, unit: str | None) -> Figure:
    names = categories(chart) if chart.x_type == "category" else []
    look = LOOKS[chart.kind]
    points = [point for series in chart.series for point in series.points]
    ends = [end for point in points for end in (point.low, point.high) if end is not None]
    sideways = look.marks == "bars" and _too_long_for_columns(names)
    labelled = (
        look.marks == "bars"
        and not ends
        and len(chart.series) == 1
        and len(chart.series[0].points) <= (60 if sideways else 7)
    )
    order = {name: place for place, name in enumerate(names)}
    clock = Clock(chart)
    data = [
        _trace(chart, index, order, clock, unit, sideways, labelled)
        for index in range(len(chart.series))
    ]
    legend = short_labels([chart.series_name(index) for index in range(len(data))])
    for trace, name in zip(data, legend, strict=True):
        trace["name"] = literal(name)
    if look.shaded:
        data += [_shading(trace) for trace in data]
    ys = [point.y for point in points if point.y is not None]
    places = _place_axis(chart, names, sideways, clock)
    has_suffix = unit == "%" and not (sideways and labelled)
    values = number_axis(ys + ends, unit) | axis_title(chart.y_label, None if has_suffix else unit)
    if labelled:
        values |= room_for_labels(ys, 0.25 if sideways else 0.12)
    label = f"{chart.kind.capitalize()} chart of {title}"
    if not sideways:
        places |= axis_title(chart.x_label, clock.name)
        return figure(label, data, places, values, HEIGHT + 20 * ("title" in places))
    values |= {"showgrid": not labelled, "showticklabels": not labelled}
    places |= {"autorange": "reversed", "showgrid": False}
    row = max(24 if len(names) <= 20 else 17, 8 * len(data) + 8)
    made = figure(label, data, values, places, min(MAX_HEIGHT, 45 + row * len(names)))
    if places["labelalias"]:
        made.wide["yaxis"] = made.layout["yaxis"] | {"labelalias": _aliases(names, 48)}
    return made


def _aliases(names: list[str], width: int) -> dict[str, str]:
    pairs = zip(names, short_labels(names, width), strict=True)
    return {literal(name): literal(short) for name, short in pairs if short != name}


def _too_long_for_columns(names: list[str]) -> bool:
    longest = max(map(text_width, names), default=0)
    crowded = longest > 6 and longest * len(names) > 40
    return (crowded or longest > 16) and not all(map(parse_time, names))


def _place_axis(chart: Chart, names: list[str], sideways: bool, clock: Clock) -> Props:
    if chart.x_type == "time":
        return {"type": "date"} | (_bar_ticks(chart, clock) if chart.kind == "bar" else {})
    if chart.x_type == "number":
        xs = [float(point.x) for series in chart.series for point in series.points]
        years = all(1000 <= x < 10_000 for x in xs)
        whole = all(x.is_integer() for x in xs) and max(xs) - min(xs) < 6
        axis = number_axis(xs) | {"zeroline": False}
        return (
            axis | ({"exponentformat": "none"} if years else {}) | ({"dtick": 1} if whole else {})
        )
    return {
        "type": "category",
        "categoryorder": "array",
        "categoryarray": [literal(name) for name in names],
        "labelalias": _time_aliases(names, clock) or _aliases(names, 24 if sideways else 16),
    }


def _time_aliases(names: list[str], clock: Clock) -> dict[str, str]:
    """Shortening a time in its middle would cut out its day and hour."""
    if not all(len(name) > 16 and parse_time(name) for name in names):
        return {}
    return {literal(name): clock.place(name).removesuffix(":00") for name in names}


def _bar_ticks(chart: Chart, clock: Clock) -> Props:
    """A few bars of whole days or months are each named, not set among other dates."""
    written = {str(point.x) for series in chart.series for point in series.points}
    if len(written) > 8 or max(map(len, written)) > len("2026-01-01"):
        return {}
    is_monthly = all(clock.place(x).endswith("-01") for x in written)
    form = "%b<br>%Y" if is_monthly else "%-d %b<br>%Y"
    days = sorted(filter(None, map(parse_time, written)))
    named = days[:1]
    for day in days[1:]:  # Names that would overlap in a sidebar are left out.
        if day - named[-1] >= (days[-1] - days[0]) / 8:
            named.append(day)
    return {"tickvals": [f"{day:%Y-%m-%d}" for day in named], "tickformat": form}


def _placed(
    chart: Chart, series: Series, order: dict[str, int], clock: Clock
) -> list[tuple[Any, Point]]:
    """The points in the order of the axis, so that a line never doubles back."""
    points: list[tuple[Any, Point]] = [(point.x, point) for point in series.points]
    if chart.x_type == "category":
        return sorted(((str(x), it) for x, it in points), key=lambda point: order[point[0]])
    if chart.x_type == "time":
        points.sort(key=lambda point: parse_time(point[0]) or 0)
        return [(clock.place(x), it) for x, it in points]
    return sorted(points, key=lambda point: point[0])


def _trace(
    chart: Chart,
    index: int,
    order: dict[str, int],
    clock: Clock,
    unit: str | None,
    sideways: bool,
    labelled: bool,
) -> Props:
    placed, look = _placed(chart, chart.series[index], order, clock), LOOKS[chart.kind]
    xs, ys = [x for x, _ in placed], [point.y for _, point in placed]
    place, value = "yx" if sideways else "xy"
    name, colour = chart.series_name(index), COLOURS[index]
    trace: Props = {place: xs, value: ys}
    if any(point.low is not None for _, point in placed):
        trace[f"error_{value}"] = _error_bars([point for _, point in placed])
    where = f"%{{{place}}} {literal(clock.name or '')}".strip()
    if order:
        trace[place] = [literal(x) for x in xs]
        if any(text_width(x) > 14 for x in xs):
            trace["customdata"], where = [hover_text(x) for x in xs], "%{customdata}"
    trace["hovertemplate"] = (
        f"{where}<br>{hover_text(name)}: <b>%{{{value}:,}}</b> {literal(unit or '')}<extra></extra>"
    )
    if look.marks == "bars":
        trace |= {"type": "bar", "orientation": "h" if sideways else "v"}
        trace["marker"] = {"color": colour, "cornerradius": 2, "line": {"width": 0}}
        if labelled:
            digits = distinct_digits([y for y in ys if y is not None])
            texts = ["" if y is None else format_number(y, digits) for y in ys]
            trace |= {"text": texts, "textposition": "outside", "cliponaxis": False}
            trace["constraintext"] = "none"
        return trace
    few = len(xs) <= MARKED_POINTS
    # A point between two gaps has no line to show it.
    marked = few or None in ys
    mode = "markers" if look.marks == "markers" else "lines+markers" if marked else "lines"
    trace |= {
        "type": "scatter",
        "mode": mode,
        "line": {"color": colour, "width": 2 if few else 1.3},
    }
    trace |= {"cliponaxis": False, "legendgroup": str(index)}
    trace["marker"] = {"color": colour, "size": (5 if few else 3) + (2 if mode == "markers" else 0)}
    return trace


def _error_bars(points: list[Point]) -> Props:
    def reach(y: float | None, end: float | None) -> float | None:
        return None if y is None or end is None else abs(end - y)

    return {
        "array": [reach(point.y, point.high) for point in points],
        "arrayminus": [reach(point.y, point.low) for point in points],
        "color": NEUTRAL,
        "thickness": 1.2,
        "width": 3,
    }


def _shading(line: Props) -> Props:
    """The area under a line. Plotly's own would be shaded across the gaps too."""
    outline: list[tuple[Any, float | None]] = []
    for gap, group in groupby(zip(line["x"], line["y"], strict=True), lambda it: it[1] is None):
        if not gap:
            points = list(group)
            outline += [(points[0][0], 0), *points, (points[-1][0], 0), (points[-1][0], None)]
    red, green, blue = bytes.fromhex(line["line"]["color"][1:])
    return {
        "type": "scatter",
        "mode": "none",
        "x": [x for x, _ in outline],
        "y": [y for _, y in outline],
        "fill": "toself",
        "fillcolor": f"rgba({red},{green},{blue},0.18)",
        "hoverinfo": "skip",
        "showlegend": False,
        "legendgroup": line["legendgroup"],
    }
