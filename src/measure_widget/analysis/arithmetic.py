"""Arithmetic that stays finite for any filed number. `statistics` is too slow to import."""

import math
from collections.abc import Sequence


def finite(number: float) -> float | None:
    return number if math.isfinite(number) else None


def difference(before: float, after: float) -> float | None:
    """`after - before`, without the dust that converting a unit leaves."""
    return 0.0 if math.isclose(before, after, rel_tol=1e-12) else finite(float(after) - before)


def percent_change(before: float, after: float) -> float | None:
    change = difference(before, after)
    return finite(change / abs(before) * 100) if before and change is not None else None


def shares(weights: Sequence[float]) -> list[float]:
    """Weights, not all zero, scaled to add up to 1."""
    top = 2.0 ** (math.frexp(max(weights))[1] - 1)  # A power of two divides exactly.
    whole = math.fsum(weight / top for weight in weights)
    return [weight / top / whole for weight in weights]


def weighted_mean(values: Sequence[float], weights: Sequence[float]) -> float:
    half = math.fsum(v / 2 * share for v, share in zip(values, shares(weights), strict=True))
    return float(min(max(half * 2, min(values)), max(values)))
