"""Whether a figure states a number of the data, or a change between two of them."""

import re
from collections.abc import Iterator, Sequence

from measure_widget.analysis.claims.data import Column
from measure_widget.analysis.claims.figures import Figure

DERIVED = 0.02
"""How far off a worked-out figure may be: it is often worked out from rounded ones."""

# KB, MB and GB are written for powers of 1,000 and of 1,024 alike.
_BINARY = [1.024**power for power in (0, -1, 1, -2, 2, -3, 3, -4, 4)]
# Where the data names no unit, it may be in any of these.
_SIZES: dict[str, Sequence[float]] = {
    "time": (1, 1e-3, 60, 3600, 86_400, 1e-6, 1e-9),
    "bytes": [1000**power * drift for power in range(5) for drift in _BINARY],
}
_SCALED = re.compile(r"(?i)cents?$|pence|thousand|million|billion|^\W?[km]\b")


def scales(figure: Figure, column: Column) -> Sequence[float]:
    """What a value of the column may be multiplied by, to read in the figure's terms."""
    kind = column.kind
    if figure.kind == kind != "count":
        return [column.size * drift for drift in _BINARY] if kind == "bytes" else [column.size]
    if figure.kind in _SIZES:
        return _SIZES[figure.kind] if kind in ("unknown", "count") else ()
    if figure.kind in ("percent", "points"):
        return () if kind in _SIZES else (1, 100)
    if kind == "percent" and figure.step < 1:
        return 1, 0.01
    return (1, 0.01, 1e3, 1e6, 1e9) if _SCALED.search(column.unit or "") else (1,)


def states(figure: Figure, number: float, column: Column, slack: float = 0.0) -> bool:
    return any(figure.reads_as(number * factor, slack) for factor in scales(figure, column))


def in_terms_of(column: Column, figure: Figure) -> float:
    """The figure's size. Beside data with no unit, "40 ms" is taken as 40."""
    return figure.written if column.kind == "unknown" and figure.kind in _SIZES else figure.amount


def states_change(figure: Figure, before: float, after: float, column: Column) -> bool:
    """As a difference, a percentage or a ratio, taken either way round."""
    if figure.kind in ("percent", "points", "ratio"):
        return any(figure.reads_as(x, DERIVED) for x in _relative(figure, before, after, column))
    return states(figure, after - before, column, DERIVED)


def _relative(figure: Figure, before: float, after: float, column: Column) -> Iterator[float]:
    gap = after - before
    ratios = [after / before, before / after] if before and after else []
    if figure.kind == "ratio":
        yield from ratios
        if figure.after.startswith(" more"):  # "2x more" is also said of three times as much.
            yield from (ratio - 1 for ratio in ratios)
        return
    if figure.kind == "percent":
        yield from (100 * gap / base for base in (before, after) if base)
        if figure.after.startswith((" of", " as")):
            yield from (100 * ratio for ratio in ratios)
    if column.kind not in _SIZES and max(before, after) <= 1:
        yield 100 * gap
    if column.kind == "percent" or figure.kind == "points":
        yield gap
