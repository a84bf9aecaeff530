"""A breakdown that does not add up to its parent, or whose mix hides its direction."""

import math
from collections.abc import Iterator
from itertools import combinations, islice

from measure_widget.analysis.breakdown import at_same_mix, by_group, summarize, total
from measure_widget.analysis.checks.context import Context
from measure_widget.model.evidence import Segment
from measure_widget.model.numbers import format_quantity, format_signed
from measure_widget.model.quantities import single_number
from measure_widget.model.run import Check, Run
from measure_widget.model.units import conversion, is_percent

TOLERANCE = 0.01
MATERIAL = 1e-4
"""Of the total: a smaller difference has no direction worth reversing."""
_MAX_GROUPS = 20


def segments_off_parent(run: Run, context: Context) -> Iterator[Check]:
    parent = context.parent
    if run.breakdown is None or parent is None or (value := single_number(parent)) is None:
        return
    segments = run.breakdown.segments
    factors = _factors(parent.unit, run.unit)
    parts = [segments, *by_group(run.breakdown).values()]  # The parent may be one group's.
    if not factors or any(_adds_up(part, value, factor) for part in parts for factor in factors):
        return
    mean, summed = total(segments), sum(float(segment.value) for segment in segments)
    expected = min((value * factor for factor in factors), key=lambda x: abs(x - mean))
    unit = run.unit or parent.unit
    found = f"weighted mean is {format_quantity(mean, unit)}"
    if abs(summed - expected) < abs(mean - expected) and not is_percent(unit):
        found = f"sum is {format_quantity(summed, unit)}"
    yield Check(
        code="segments_mismatch",
        message=f"The segments' {found}, but {parent.title} is "
        f"{format_quantity(value, parent.unit)}. A segment may be missing, or the data has moved.",
    )


def _factors(parent_unit: str | None, unit: str | None) -> list[float]:
    """The ways in which the parent's value may read in the breakdown's unit."""
    if factor := conversion(parent_unit, unit):
        return [factor]
    if is_percent(parent_unit):
        return [1, 0.01]
    if is_percent(unit):
        return [1, 100]
    return [] if parent_unit and unit else [1]


def _adds_up(segments: list[Segment], parent: float, factor: float) -> bool:
    """As a weighted mean; or, for a parent that is an amount, as a sum of any kind."""
    expected, rounding = parent * factor, _rounding(parent) * factor
    rounding += min(_rounding(segment.value) for segment in segments)
    candidates = (
        total(segments),
        sum(float(segment.value) for segment in segments),
        sum(float(segment.value) * segment.weight for segment in segments),
    )
    return any(
        math.isclose(found, expected, rel_tol=TOLERANCE, abs_tol=rounding) for found in candidates
    )


def _rounding(number: float) -> float:
    """Half of the last written digit, up to 2% of the number."""
    decimals = next((places for places in range(9) if round(number, places) == number), 9)
    return min(0.5 / 10.0**decimals, abs(number) * 0.02)


def simpsons_paradox(run: Run, context: Context) -> Iterator[Check]:
    if run.breakdown is None:
        return
    by = run.breakdown.by
    summary = summarize(run, context.previous)
    if summary and summary.total_before is not None and summary.rate_effect is not None:
        change = summary.total - summary.total_before
        if _reverses(change, summary.rate_effect, summary.total):
            moved, would = ("rose", "fallen") if change > 0 else ("fell", "risen")
            unit = " pp" if run.unit == "%" else f" {run.unit or ''}".rstrip()
            yield Check(
                code="simpson",
                message=f"The total {moved} ({format_signed(change)}{unit}) only because the "
                f"mix of {by} changed. At an unchanged mix it would have {would} "
                f"({format_signed(summary.rate_effect)}{unit}).",
            )
            return
    groups = islice(by_group(run.breakdown).items(), _MAX_GROUPS)
    for (one, first), (other, second) in combinations(groups, 2):
        overall, adjusted = [total(first), total(second)], at_same_mix([first, second])
        if adjusted and _reverses(overall[0] - overall[1], adjusted[0] - adjusted[1], overall[0]):
            here, there = ("higher", "lower") if overall[0] > overall[1] else ("lower", "higher")
            raw, fair = (
                " against ".join(format_quantity(number, run.unit, 3) for number in pair)
                for pair in (overall, adjusted)
            )
            yield Check(
                code="simpson",
                message=f"{one} is {here} than {other} overall ({raw}), but {there} at the same "
                f"mix of {by} ({fair}).",
            )
            return


def _reverses(overall: float, adjusted: float, size: float) -> bool:
    material = min(abs(overall), abs(adjusted)) > MATERIAL * abs(size)
    return material and (overall > 0) != (adjusted > 0)
