"""The range in which the next run of a line is expected to fall."""

import math
from collections.abc import Sequence
from itertools import pairwise

from measure_widget.analysis.arithmetic import difference, median

Range = tuple[float, float]

MIN_RUNS = 5
RECENT = 30
_OUTLIER = 4  # Times the deviation that four runs in five stay within.
_DRIFT = 0.4  # Steps this small, against the spread of the level, mean that the level moves.


def usual_range(values: Sequence[float], shifted_at: Sequence[int] = ()) -> Range | None:
    """From comparable values, oldest first, and the positions at which their level shifted."""
    if len(values) < MIN_RUNS:
        return None
    start = max(0, len(values) - RECENT)
    edges = [start, *(at for at in shifted_at if start < at < len(values)), len(values)]
    levels = [values[a:b] for a, b in pairwise(edges)]
    if len(levels[-1]) >= 2 * MIN_RUNS:
        del levels[:-1]  # Until then, earlier levels lend it their noise.
    deviations: list[float] = []
    for level in levels:
        centre = median(level)
        deviations += (value - centre for value in level)
    steps = [b - a for level in levels for a, b in pairwise(level)]
    # A value that keeps leaving its level and coming back is noisy, however seldom it leaves.
    flickers = sum(map(bool, steps)) >= 3
    spread, step = _spread(deviations, flickers), _spread(steps, flickers)
    if step < _DRIFT * spread:
        centre, spread = median(levels[-1][-3:]), step * 1.5
    reach = spread * (2.8 + 8 / (len(deviations) - 1))  # A short history is given more room.
    low, high = centre - reach, centre + reach
    if min(values[start:]) >= 0:
        low = max(low, 0.0)
    return (low, high) if math.isfinite(high - low) else None


def beyond(usual: Range, value: float) -> int:
    """1 above the range, -1 below it, 0 within."""
    nearest = min(max(value, usual[0]), usual[1])
    return 0 if difference(nearest, value) == 0 else 1 if value > nearest else -1


def _spread(deviations: list[float], flickers: bool) -> float:
    """Their standard deviation, without outliers."""
    sizes = sorted(map(abs, deviations))
    typical = sizes[(len(sizes) * 4 - 1) // 5 if len(sizes) > MIN_RUNS else -2]
    if not typical and flickers:
        return min(filter(None, sizes), default=0.0) / 2
    kept = [size for size in sizes if size <= _OUTLIER * typical]
    return math.hypot(*kept) / math.sqrt(max(1, len(kept) - 1))
