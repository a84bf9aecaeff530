"""Filed data as tables whose numbers line up and sort as numbers."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile
from typing import Any

from measure_widget.model.chart import KINDS, Chart, Point
from measure_widget.model.numbers import format_number, plain_number
from measure_widget.model.quantities import bodies, quantities
from measure_widget.model.run import Run
from measure_widget.model.table import Table
from measure_widget.model.times import parse_time
from measure_widget.model.units import unit_in, with_unit
from measure_widget.panel.charts import categories
from measure_widget.panel.views import Block, Cell, Column, TableBlock, Text

DIGITS = 6


def table_view(label: str, columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> TableBlock:
    """Cells are text, numbers, booleans, `None`, or finished `Cell`s."""
    written = [_column([row[index] for row in rows]) for index in range(len(columns))]
    return TableBlock(
        label=label,
        columns=[
            Column(name=name, numeric=_mostly_numbers(cells))
            for name, cells in zip(columns, written, strict=True)
        ],
        rows=[list(row) for row in zip(*written, strict=True)],
    )


def filed_table(run: Run, table: Table) -> Iterator[Block]:
    """With the filing's unit, if nothing else on the card is in it."""
    units = {it.column: it.unit for it in quantities(run) if it.part == "table"}
    names = [with_unit(name, units.get(name)) for name in table.columns]
    if run.unit and bodies(run) == ["table"] and run.unit not in units.values():
        yield Text(label="Unit:", text=run.unit, tone="muted")
    view = table_view(run.title, names, table.rows)
    view.is_timeline = _is_timeline([row[0] for row in table.rows])
    yield view


def _is_timeline(labels: Sequence[object]) -> bool:
    times = list(takewhile(bool, map(parse_time, labels)))
    return len(times) == len(labels) and all(a and b and a <= b for a, b in pairwise(times))


def chart_table(chart: Chart, label: str, unit: str | None) -> TableBlock:
    """A column a series; or a row a point where an x can repeat."""
    names = [chart.series_name(index) for index in range(len(chart.series))]
    x_label = chart.x_label or "x"
    if KINDS[chart.kind].repeats_x:
        points = [
            [name, point.x, _y(point)]
            for name, series in zip(names, chart.series, strict=True)
            for point in series.points
        ]
        return table_view(label, ["Series", x_label, with_unit(chart.y_label or "y", unit)], points)
    names = [name if unit_in(name) else with_unit(name, unit) for name in names]
    named = chart.x_type == "category"
    ys = [{str(p.x) if named else p.x: _y(p) for p in series.points} for series in chart.series]
    xs: list[Any] = categories(chart) if named else list({x: None for y in ys for x in y})
    if chart.x_type == "time":
        xs.sort(key=lambda x: parse_time(x) or 0)
    table = table_view(label, [x_label, *names], [[x, *(y.get(x) for y in ys)] for x in xs])
    table.is_timeline = _is_timeline(xs)
    return table


def _y(point: Point) -> Cell | float | None:
    if point.y is None or point.low is None or point.high is None:
        return point.y
    y, low, high = (format_number(it, DIGITS) for it in (point.y, point.low, point.high))
    return Cell(text=f"{y} ({low} to {high})", value=point.y)


def _mostly_numbers(cells: list[str | Cell]) -> bool:
    numbers = sum(isinstance(cell, Cell) and cell.value is not None for cell in cells)
    return numbers * 2 > sum(cell != "" for cell in cells)


def _decimals(numbers: list[float]) -> int:
    """For six digits of the largest number and three of the smallest, if they have that many."""
    texts = {abs(number): format_number(number, DIGITS) for number in numbers if number}
    plain = {size: text for size, text in texts.items() if "e" not in text}
    if not plain:
        return 0
    written = max(len(text.partition(".")[2]) for text in plain.values())
    largest, smallest = (math.floor(math.log10(pick(plain))) for pick in (max, min))
    decimals = min(written, max(DIGITS - 1 - largest, 2 - smallest, 2))
    # A share that is nearly whole must not read as whole.
    nearly = (it for size, it in plain.items() if round(size, decimals) in (1, 100))
    return max([decimals, *(len(text.partition(".")[2]) for text in nearly)])


def _column(cells: list[Any]) -> list[str | Cell]:
    numbers = [cell for cell in cells if type(cell) in (int, float)]
    decimals = _decimals(numbers)
    # Years, ports and the like read wrongly with a separator.
    separator = "," if any(abs(number) >= 10_000 for number in numbers) else ""

    def write(cell: Any) -> str | Cell:
        if cell is None:
            return ""
        if isinstance(cell, bool):
            return str(cell).lower()
        if isinstance(cell, str):
            number = plain_number(cell)
            return cell if number is None else Cell(text=cell, value=number)
        if isinstance(cell, Cell):
            return cell
        text = format_number(cell, DIGITS)
        if isinstance(cell, int) and not decimals:
            text = f"{cell:{separator}}"
        elif "e" not in text:
            text = f"{cell:{separator}.{decimals}f}"
        return Cell(text=text, value=cell)

    return [write(cell) for cell in cells]
