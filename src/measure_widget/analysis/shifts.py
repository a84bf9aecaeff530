"""Finding lasting shifts in level.

Steps compete with the other ways in which a series moves. Once lone outliers are removed, the
series is fitted by flat levels and by levels on a common slope, each with independent noise and
with noise that wanders (AR(1)). Every step, slope and wander has a price, and the cheapest fit
wins. Its steps are then placed and confirmed on the values as they were filed. A drifting series
may also fall off a cliff over a few runs, which no single step fits: that is looked for apart.
"""

import math
from bisect import insort
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from operator import mul, sub
from typing import NamedTuple

from measure_widget.model.numbers import median

MIN_RUNS = 4
"""A level must hold for this many runs."""

# Prices are in units of -2 log likelihood.
_STEP_PRICE = 11.5
_PRICE_PER_RUN = 0.085  # A longer series offers chance more places for a step.
_WANDER_PRICE = 10.0
_SLOPE_PRICE = 13.5
_OUTLIER = 3.0  # Standard deviations from the median of five neighbours.
_CONFIRM = 4.2  # Standard errors between two levels.
_ABRUPT = 2.3  # Standard deviations, for a step on a slope.
_MAX_STEPS = 12
_PATIENCE = 3  # Steps that may be tried in a row without making the fit cheaper.
_SEASON = 30  # Runs.
_NEAR = 8  # Runs within which two cuts are one change.
_CLIFF = 4.5  # Times the spread of the middle three fifths of a level.
_SIDE = 20  # Runs looked at on either side of a cut.
_DUST = 1e-9  # Of the series' range: less than this is rounding, not noise.


class Step(NamedTuple):
    at: int
    before: float
    after: float


class _Fit(NamedTuple):
    cost: float
    cuts: list[int]
    slope: float


def find_steps(values: Sequence[float]) -> list[Step]:
    """The work is bounded by a small multiple of the number of values."""
    steps = _fitted_steps(values)
    if not steps or steps[0].at > _NEAR:
        steps[:0] = _opening_step(values)
    return steps


def _opening_step(values: Sequence[float]) -> list[Step]:
    """The first level may have been under way before it was measured, so three runs of it do."""
    at = MIN_RUNS - 1
    before, after = values[:at], values[at : at + _NEAR]
    if len(after) < MIN_RUNS:
        return []
    gap = max(min(after) - max(before), min(before) - max(after))
    spread = max(max(side) - min(side) for side in (before, after))
    return [Step(at, median(before), median(after))] if gap > _CLIFF * spread else []


def _fitted_steps(values: Sequence[float]) -> list[Step]:
    if len(values) < 2 * MIN_RUNS:
        return []
    low, high = min(values), max(values)
    span = high / 2 - low / 2
    if span <= 1e-12 * abs(high):
        return []
    raw = [(value / 2 - low / 2) / span for value in values]
    noise = _noise(raw)
    clean = _without_outliers(raw, noise)
    flat = list(_fits(clean, noise, sloped=False))
    fit = min(*flat, *_fits(clean, noise, sloped=True))
    cuts = fit.cuts
    if cuts:
        level = [value - fit.slope * i for i, value in enumerate(raw)] if fit.slope else raw
        cuts = _confirmed(level, _placed(level, cuts, noise))
        cuts = [cut for cut in cuts if not fit.slope or _is_abrupt(level, cut)]
    for cut in flat[-1].cuts:
        if all(abs(cut - other) > _NEAR for other in cuts) and _is_cliff(clean, cut):
            insort(cuts, cut)
    cuts = [cut for cut in cuts if not _is_seasonal(clean, cut, noise)]
    # On a slope, the levels are those next to the step.
    reach = MIN_RUNS if fit.slope else _SEASON
    steps = [
        Step(at, median(values[max(a, at - reach) : at]), median(values[at : min(b, at + reach)]))
        for a, at, b in _with_neighbours(cuts, len(values))
    ]
    return _without_climb([step for step in steps if step.before != step.after])


def _with_neighbours(cuts: list[int], n: int) -> list[tuple[int, int, int]]:
    return list(zip([0, *cuts], cuts, [*cuts[1:], n], strict=False))


def _noise(values: list[float]) -> float:
    """The standard deviation, from the smaller differences, which steps and outliers leave be."""
    sizes = sorted(map(abs, map(sub, values[1:], values)))
    kept = len(sizes) * 4 // 5
    return max(sum(sizes[:kept]) / kept / 0.79, _DUST)


def _without_outliers(values: list[float], noise: float) -> list[float]:
    limit, last = _OUTLIER * noise, len(values) - 5
    clean = values.copy()
    jumps = [i for i, jump in enumerate(map(sub, values[1:], values)) if abs(jump) > limit * 0.7]
    for i in {near for jump in jumps for near in (jump, jump + 1)}:
        start = min(max(i - 2, 0), last)
        _, low, middle, high, _ = sorted(values[start : start + 5])
        # At either end, a steep climb would pass for an outlier.
        if abs(values[i] - middle) > limit + (0 if start == i - 2 else (high - low) * 1.5):
            clean[i] = middle
    return clean


def _fits(values: list[float], noise: float, sloped: bool) -> Iterator[_Fit]:
    """Fits with more and more cuts, each made where it helps most."""
    price = _STEP_PRICE + _PRICE_PER_RUN * len(values)
    edges, best = [0, len(values)], _Fit(math.inf, [], 0.0)
    while True:
        cuts = edges[1:-1]
        residuals, slope, leverage = _residuals(values, edges, sloped)
        cost = _misfit(residuals) + price * len(cuts) + _SLOPE_PRICE * sloped
        yield (fit := _Fit(cost, cuts, slope))
        best = min(best, fit)
        if len(cuts) in (_MAX_STEPS, len(best.cuts) + _PATIENCE):
            return
        gain, cut = _best_cut(residuals, edges, leverage)
        if gain <= price / 2 * noise**2:
            return
        insort(edges, cut)


def _residuals(
    values: list[float], edges: list[int], sloped: bool
) -> tuple[list[float], float, float]:
    """What least squares leaves over; the slope; and the sum of squared times that set it."""
    residuals: list[float] = []
    for a, b in pairwise(edges):
        part = values[a:b]
        mean = sum(part) / (b - a)
        residuals += [value - mean for value in part]
    if not sloped:
        return residuals, 0.0, math.inf
    times = [t / 2 for a, b in pairwise(edges) for t in range(a - b + 1, b - a, 2)]
    leverage = math.hypot(*times) ** 2
    slope = sum(map(mul, residuals, times)) / leverage
    return [r - slope * t for r, t in zip(residuals, times, strict=True)], slope, leverage


def _misfit(residuals: list[float]) -> float:
    """-2 log likelihood, as independent or as wandering noise, whichever is cheaper."""
    n = len(residuals)
    squares = math.hypot(*residuals) ** 2 + n * _DUST**2
    inner = squares - residuals[0] ** 2 - residuals[-1] ** 2
    lagged = sum(map(mul, residuals, residuals[1:]))
    carried = min(max(0.0, lagged / (inner + _DUST**2)), 1.0)
    left = max(1 + (carried * inner - 2 * lagged) * carried / squares, _DUST)
    return n * math.log(squares) + min(0.0, n * math.log(left) + _WANDER_PRICE)


def _best_cut(residuals: list[float], edges: list[int], leverage: float) -> tuple[float, int]:
    """The cut that most lowers the sum of squares, and by how much."""
    sums = list(accumulate(residuals, initial=0.0))
    best, at, tilt = 0.0, 0, 0.25 / leverage
    for a, b in pairwise(edges):
        share = 1 / (b - a)
        for cut in range(a + MIN_RUNS, b - MIN_RUNS + 1):
            pairs, total = (cut - a) * (b - cut), sums[cut]
            if (gain := total * total / (pairs * (share - pairs * tilt))) > best:
                best, at = gain, cut
    return best, at


def _placed(values: list[float], cuts: list[int], noise: float) -> list[int]:
    """Move each cut to the median of where it could be, with outliers given little say."""
    edges = [0, *cuts, len(values)]
    for index, at in enumerate(cuts, start=1):
        a, b = edges[index - 1], edges[index + 1]
        before, after = median(values[a:at]), median(values[at:b])
        places = range(max(a + 1, at - _NEAR), min(b - 1, at + _NEAR) + 1)
        scale = max(noise, abs(after - before) / 8)
        votes = (
            min(((value - after) / scale) ** 2, 10) - min(((value - before) / scale) ** 2, 10)
            for value in values[places[0] : places[-1]]
        )
        odds = list(accumulate(math.exp(x / 2) for x in accumulate(votes, initial=0.0)))
        edges[index] = next(p for p, x in zip(places, odds, strict=True) if x >= odds[-1] / 2)
    return edges[1:-1]


def _confirmed(values: list[float], cuts: list[int]) -> list[int]:
    """Drop the weakest cut until each stands out from the noise of its own two levels."""
    while cuts:
        strength, weakest = min(
            (_contrast(values[a:at], values[at:b]), at)
            for a, at, b in _with_neighbours(cuts, len(values))
        )
        if strength >= _CONFIRM:
            break
        cuts.remove(weakest)
    return cuts


def _contrast(left: list[float], right: list[float]) -> float:
    """Student's t, with no value counted as further from its level than the other level is."""
    if min(len(left), len(right)) < MIN_RUNS:
        return 0.0
    centres = median(left), median(right)
    size = abs(centres[1] - centres[0])
    means, squares = [], 0.0
    for part, centre in zip((left, right), centres, strict=True):
        low, high = centre - size, centre + size
        held = [low if value < low else high if value > high else value for value in part]
        means.append(mean := sum(held) / len(held))
        squares += math.dist(held, [mean] * len(held)) ** 2
    variance = squares / (len(left) + len(right) - 2) * (1 / len(left) + 1 / len(right))
    return abs(means[1] - means[0]) / (math.sqrt(variance) + _DUST)


def _jump(values: list[float], at: int) -> float:
    return median(values[at : at + MIN_RUNS]) - median(values[at - MIN_RUNS : at])


def _is_abrupt(values: list[float], at: int) -> bool:
    """A step that merely bends a straight line to fit a curve shows no jump from close by."""
    nearby = values[max(0, at - _SIDE) : at + _SIDE]
    places = range(max(at - _SIDE, MIN_RUNS), min(at + _SIDE, len(values) - MIN_RUNS) + 1, 2)
    usual = median(_jump(values, place) for place in places)
    return abs(_jump(values, at) - usual) > _ABRUPT * _noise(nearby)


def _is_cliff(values: list[float], at: int) -> bool:
    """Two levels far apart for their spread, though the change may have taken a few runs."""
    if not _NEAR <= at <= len(values) - _NEAR:
        return False
    sides = sorted(values[max(0, at - _SIDE) : at]), sorted(values[at : at + _SIDE])
    spread = sum(side[-1 - len(side) // 5] - side[len(side) // 5] for side in sides) / 2
    return abs(median(sides[1]) - median(sides[0])) > _CLIFF * spread


def _is_seasonal(values: list[float], at: int, noise: float) -> bool:
    """Jumps like this one keep coming, and the level over a whole season stays as it was."""
    size = _jump(values, at)
    if abs(size) < 5 * noise:
        return False
    before, after = values[max(0, at - _SEASON) : at], values[at : at + _SEASON]
    lasting = (sum(after) / len(after) - sum(before) / len(before)) / size > 0.6
    if lasting and min(len(before), len(after)) >= _SIDE:
        return False
    return sum(jump / size > 0.6 for jump in map(sub, values[1:], values)) >= 4


def _without_climb(steps: list[Step]) -> list[Step]:
    """Quick steps, all one way, are a climb in whole numbers. A far larger one stays."""
    sizes = [step.after - step.before for step in steps]
    if len(steps) < 4 or min(sizes) < 0 < max(sizes):
        return steps
    if median(b.at - a.at for a, b in pairwise(steps)) > 3 * MIN_RUNS:
        return steps
    usual = median(map(abs, sizes))
    return [step for step, size in zip(steps, sizes, strict=True) if abs(size) > 3 * usual]
