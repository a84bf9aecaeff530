"""A run's numbers, whichever way they were filed. This is the one place that takes a body apart.

A filing's unit and direction describe its `value`, its `values` and its breakdown. They describe
the chart only if there is no `value`, and a table's one column of numbers only if the table stands
alone. A series, axis or column whose name ends in a unit, such as `p95_ms`, has that unit.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple

from measure_widget.model import limits
from measure_widget.model.chart import Chart
from measure_widget.model.content import Content
from measure_widget.model.evidence import GRADES
from measure_widget.model.fields import Cell
from measure_widget.model.numbers import median
from measure_widget.model.table import cell_number
from measure_widget.model.units import conversion, unit_in
from measure_widget.model.values import Value

Role = Literal["tracked", "compared", "label", "context", "text"]
"""What is done with a number.

`tracked`: it has a trend and a verdict.
`compared`: two runs can be compared by it, with no verdict.
`label`: it names a table's row.
`context`: it is a weight, or a score that was overruled.
`text`: it is no number, but a word or a gap that was filed among them.
"""
_BARE = Value.model_construct()


class Quantity(NamedTuple):
    part: str
    """Which body it is from: value, values, chart, table, breakdown, weight or scorecard."""
    role: Role
    value: float
    filed: Cell
    """As it was written, such as a letter grade."""
    unit: str | None = None
    higher_is_better: bool | None = None
    name: str | None = None
    """What a tracked number is followed by. The run's single number has none."""
    row: Cell = None
    """A point's x, a table row's number, or the name of a value, segment or dimension."""
    column: str | None = None
    """A point's series, a table's column, a segment's group, or whose score it is."""
    labels: tuple[str, ...] = ()
    """The words that say what its row is of."""
    low: float | None = None
    high: float | None = None
    repeats: Sequence[float] = ()


def everything(run: Content) -> Iterator[Quantity]:
    """All that was filed as data, in order: the text and gaps among the numbers too."""
    for body in BODIES.values():
        yield from body(run)


def quantities(run: Content) -> Iterator[Quantity]:
    return (it for it in everything(run) if it.role != "text")


def tracked(run: Content) -> list[Quantity]:
    """Those that have a trend and a verdict. Their names differ."""
    found = [*_value(run), *_values(run)]
    if run.chart and _is_tracked(run.chart):
        found += (it for it in _chart(run) if it.role == "tracked")
    return found


def single_number(run: Content) -> float | None:
    """`value`; or the y of a chart of one point, if that is the run's only number."""
    if run.value is None and not run.values and run.chart and run.chart.size == 1:
        return run.chart.series[0].points[0].y
    return run.value


def observed(run: Content) -> Iterator[float]:
    """The numbers that a query's output should hold: not a median that we took ourselves."""
    for quantity in quantities(run):
        yield from quantity.repeats
        if not quantity.repeats or quantity.value != median(quantity.repeats):
            yield quantity.value


def bodies(run: Content) -> list[str]:
    """The names of the fields in which the run has data."""
    return [name for name in BODIES if getattr(run, name) not in (None, {})]


def has_too_many_bars(run: Content) -> bool:
    chart = run.chart
    return bool(chart and chart.x_type == "category" and chart.size > limits.TRACKED_POINTS)


def why_untracked(run: Content) -> str:
    """Why none of a run's numbers has a verdict."""
    if has_too_many_bars(run):
        return f"a chart of over {limits.TRACKED_POINTS} points has no trends"
    return "no value, values or category chart"


def chart_unit(run: Content) -> str | None:
    """The unit of the chart's y axis."""
    named = unit_in(run.chart.y_label or "") if run.chart else None
    return named if run.value is not None else run.unit or named


def _value(run: Content) -> Iterator[Quantity]:
    if run.value is not None:
        yield Quantity(
            "value",
            "tracked",
            float(run.value),
            filed=run.value,
            unit=run.unit,
            higher_is_better=run.higher_is_better,
            low=run.low,
            high=run.high,
            repeats=run.repeats or (),
        )


def _values(run: Content) -> Iterator[Quantity]:
    for name, given in (run.values or {}).items():
        number = (given.value or 0) if isinstance(given, Value) else given
        own = given if isinstance(given, Value) else _BARE
        direction = run.higher_is_better if own.higher_is_better is None else own.higher_is_better
        yield Quantity(
            "values",
            "tracked",
            float(number),
            filed=number,
            unit=own.unit or run.unit,
            higher_is_better=direction,
            name=name,
            row=name,
            labels=(name,),
            low=own.low,
            high=own.high,
            repeats=own.repeats or (),
        )


def _is_tracked(chart: Chart) -> bool:
    size = chart.size
    return size == 1 or (chart.x_type == "category" and size <= limits.TRACKED_POINTS)


def _chart(run: Content) -> Iterator[Quantity]:
    if (chart := run.chart) is None:
        return
    names = iter(_point_names(run, chart))
    is_single = run.value is None and single_number(run) is not None
    for index, series in enumerate(chart.series):
        unit = chart_unit(run)
        if len(chart.series) > 1 or not unit:
            unit = unit_in(series.name) or unit
        # The filing's direction is about numbers of its own kind.
        is_alike = run.value is None if run.unit is None else conversion(unit, run.unit)
        higher_is_better = run.higher_is_better if is_alike else None
        column = chart.series_name(index)
        for point in series.points:
            name = next(names, None)
            role: Role = "tracked" if name is not None or is_single else "compared"
            yield Quantity(
                "chart",
                "text" if point.y is None else role,
                math.nan if point.y is None else float(point.y),
                filed=point.y,
                unit=unit,
                higher_is_better=higher_is_better,
                name=None if is_single else name,
                row=point.x,
                column=column,
                labels=(str(point.x),),
                low=point.low,
                high=point.high,
            )


def _point_names(run: Content, chart: Chart) -> list[str | None]:
    """Each point's name, or `None` if it has no trend. Empty if none has one."""
    if chart.x_type != "category" or not _is_tracked(chart):
        return []
    prefixes = [f"{chart.series_name(index)} / " for index in range(len(chart.series))]
    names = [
        (prefix if len(prefixes) > 1 else "") + str(point.x)
        for prefix, series in zip(prefixes, chart.series, strict=True)
        for point in series.points
    ]
    # A point that is named like one of `values` draws it. Points that share a name are a cloud.
    uses = Counter([*names, *(run.values or ())])
    return [name if uses[name] == 1 and name else None for name in names]


def _table(run: Content) -> Iterator[Quantity]:
    if (table := run.table) is None:
        return
    measures, keys = table.measures_and_keys()
    is_alone = len(measures) == 1 and run.value is None and not (run.values or run.chart)
    units = [unit_in(name) or (run.unit if is_alone else None) for name in table.columns]
    for number, row in enumerate(table.rows, start=1):
        labels = tuple(str(row[index]) for index in keys if row[index] is not None)
        for index, cell in enumerate(row):
            value = cell_number(cell)
            role: Role = "compared" if index in measures else "label"
            yield Quantity(
                "table",
                "text" if value is None else role,
                math.nan if value is None else value,
                filed=cell,
                unit=units[index] if index in measures else None,
                row=number,
                column=table.columns[index],
                labels=labels,
            )


def _breakdown(run: Content) -> Iterator[Quantity]:
    for segment in run.breakdown.segments if run.breakdown else ():
        value = Quantity(
            "breakdown",
            "compared",
            float(segment.value),
            filed=segment.value,
            unit=run.unit,
            row=segment.name,
            column=segment.group,
            labels=(segment.name,),
        )
        yield value
        weight = segment.weight
        yield value._replace(
            part="weight", role="context", value=float(weight), filed=weight, unit=None
        )


def _scorecard(run: Content) -> Iterator[Quantity]:
    if (card := run.scorecard) is None:
        return
    second = card.second_opinion or {}
    for column, scores in (("score", card.scores), ("second_opinion", second)):
        for name, score in scores.items():
            value = GRADES.get(score, math.nan) if isinstance(score, str) else float(score)
            role: Role = "context" if column == "score" and name in second else "compared"
            role = "text" if score == "N/A" else role
            yield Quantity("scorecard", role, value, score, row=name, column=column, labels=(name,))
    if card.outcome:
        yield Quantity("scorecard", "text", math.nan, card.outcome, column="outcome")


BODIES: dict[str, Callable[[Content], Iterator[Quantity]]] = {
    "value": _value,
    "values": _values,
    "chart": _chart,
    "table": _table,
    "breakdown": _breakdown,
    "scorecard": _scorecard,
}
