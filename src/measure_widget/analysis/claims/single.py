"""A claim about a single number."""

import re
from collections.abc import Iterator

from measure_widget.analysis.claims.data import Column
from measure_widget.analysis.claims.figures import Figure
from measure_widget.analysis.claims.reading import Reading, changes, fits, states
from measure_widget.analysis.claims.roles import (
    PREVIOUS_RUN,
    names_baseline,
    role_of,
    stated_direction,
    subject,
)
from measure_widget.model.numbers import format_quantity

_NEAR = 3  # A figure within this factor of the value may be meant as the value.


def contradictions(
    reading: Reading, column: Column, previous: float | None
) -> Iterator[tuple[Figure, str]]:
    """Each contradicted figure, and what the data says instead."""
    value = column.values[0]
    stated = [figure for figure in reading.figures if _states_value(figure, reading, column)]
    now = format_quantity(value, column.unit)
    for figure in reading.figures:
        if figure in stated:
            continue
        role = role_of(figure)
        if role == "change":
            before = _starting_point(figure, reading, column, previous)
            if before is not None and _wrong_change(figure, reading, column, before, stated):
                yield figure, f"the value went from {format_quantity(before, column.unit)} to {now}"
        elif reading.is_given(figure) or role == "aside":
            continue
        elif role == "earlier":
            is_wrong = previous is not None and not states(figure, previous, column)
            if is_wrong and fits(figure, column, reading) and PREVIOUS_RUN.search(figure.sentence):
                yield figure, f"the previous run was {format_quantity(previous or 0, column.unit)}"
        elif not stated and _meant_as_value(figure, reading, column, previous):
            if role == "level" or _bound_fails(figure, column, role == "at_least"):
                yield figure, f"the value is {now}"
        elif role == "level" and (share := _wrong_share(figure, reading, stated)):
            yield figure, share


def _states_value(figure: Figure, reading: Reading, column: Column) -> bool:
    """The value itself, or the same fact put another way: its complement, count or share."""
    value, n = column.values[0], reading.n
    if states(figure, value * reading.per_factor(figure), column):
        return True
    whole = 100 if column.measure[0] == "percent" else 1
    is_rate = column.measure[0] in ("percent", "unknown", "count", "ratio") and 0 <= value <= whole
    if figure.kind == "percent":
        shares = [value / whole] if is_rate else []
        shares += [value / n] if n and whole == 1 else []
        return any(figure.reads_as(100 * x) for share in shares for x in (share, 1 - share))
    if figure.kind == "count" and is_rate:
        rate, out_of = value / whole, reading.denominator(figure) or n
        counts = [rate * out_of, (1 - rate) * out_of] if out_of else []
        return any(figure.reads_as(count, slack=0.02) for count in counts)
    return False


def _meant_as_value(
    figure: Figure, reading: Reading, column: Column, previous: float | None
) -> bool:
    """With no figure that states the value, is this one an attempt to?"""
    value, n = column.values[0], reading.n
    others = [previous] if previous is not None else []
    others += [value * n, value / n, n - value] if n else []
    if any(states(figure, other, column) for other in others):
        return False
    if figure.kind == "count" and reading.denominator(figure) and column.measure[0] == "percent":
        return reading.denominator(figure) == n
    if not fits(figure, column, reading, loosely=_is_near(figure, column)):
        return False
    # "163 s" may be the sum, difference or quotient of two figures that the claim gives.
    alike = [other.amount for other in reading.figures if other.kind == figure.kind]
    size = abs(value) * column.measure[1]
    results = [x for a in alike for b in alike if a != b for x in (a + b, a - b, b and a / b)]
    if figure.kind == "count":
        results += [100 * a / b for a in alike for b in alike if a < b]
    results += [sum(alike)] if len(alike) > 2 else []
    if any(abs(result - size) <= size * 0.01 for result in results):
        return False
    # A period of days, beside a value of seconds, is the window that was measured.
    return not (figure.kind == "time" and figure.amount >= 3600 and figure.amount > 20 * size)


def _is_near(figure: Figure, column: Column) -> bool:
    size = abs(column.values[0]) * (column.measure[1] if figure.kind != "count" else 1)
    return size / _NEAR <= figure.amount <= size * _NEAR


def _bound_fails(figure: Figure, column: Column, at_least: bool) -> bool:
    # "Requests over 500 ms" picks what to measure; "takes over 500 ms" says what was measured.
    if not re.search(
        r"\b(is|are|was|were|takes?|took|stays?|now|in|has|have|well|still) (\w+ ){1,2}$",
        figure.before,
    ):
        return False
    size = abs(column.values[0]) * (column.measure[1] if figure.kind != "count" else 1)
    return _is_near(figure, column) and (size < figure.amount) == at_least


def _starting_point(
    figure: Figure, reading: Reading, column: Column, previous: float | None
) -> float | None:
    """What a change is measured from: the claim's own "from", or else the previous run."""
    for other in reading.figures:
        said = other.sentence == figure.sentence and other.before.endswith("from ")
        if said and other.kind == column.measure[0]:
            return other.amount / column.measure[1]
    return None if names_baseline(figure) else previous


def _wrong_change(
    figure: Figure, reading: Reading, column: Column, before: float, stated: list[Figure]
) -> bool:
    value = column.values[0]
    follows_value = any(other.sentence == figure.sentence for other in stated)
    about = subject(figure)
    if about and not about & reading.topic and not (follows_value and " to " in figure.after):
        return False
    if figure.kind not in ("percent", "points", "ratio") and not fits(
        figure, column, reading, loosely=False
    ):
        return False
    if any(
        figure.reads_as(number, slack=0.03) for number in changes(figure, before, value, column)
    ):
        return stated_direction(figure) * (value - before) < 0 and min(before, value) >= 0
    return not reading.is_given(figure)


def _wrong_share(figure: Figure, reading: Reading, stated: list[Figure]) -> str | None:
    """In "12 of 40 (45%)", the percentage belongs to the two counts."""
    counts = [other for other in reading.figures if other.end < figure.start][-2:]
    if figure.kind != "percent" or figure.before or len(counts) < 2 or counts[0] not in stated:
        return None
    part, whole = counts
    if not (
        reading.denominator(part) == whole.amount > 0
        and re.match(r"[^,.;]*\($", reading.claim[whole.end : figure.start])
    ):
        return None
    share = 100 * part.amount / whole.amount
    if figure.reads_as(share, slack=0.02):
        return None
    return f"{part.text} of {whole.text} is {format_quantity(share, '%', 3)}"
