"""Gathering, for each quantity of a run, the numbers on both sides of its change."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from measure_widget.analysis.baseline import Baseline, Point, Sides, together
from measure_widget.analysis.likeness import method_of, same_machine
from measure_widget.analysis.line import Line, Stretch
from measure_widget.analysis.nature import bounds, is_noisy, is_timed, starts_noisy
from measure_widget.analysis.noise import Side
from measure_widget.model.quantities import Quantity, tracked
from measure_widget.model.run import Run

BASE_RUNS = 64


class Case(NamedTuple):
    """All that the judge needs to know of one quantity."""

    quantity: Quantity
    base: Side
    new: Side
    noisy: bool
    previous: float | None
    """The run before it on its own line. `None` against another branch."""
    history: list[float]
    """Its own line's values up to this run, in which a drift would show."""
    bounds: tuple[float, float]
    base_commit: str | None
    """Where the base can be measured again: `None` if it had local changes, or no commit."""
    same_code: bool
    """The base is only earlier runs of this very code state."""


def gather(run: Run, own: Line, baseline: Baseline) -> list[Case]:
    """A case for each quantity that has something to be compared with."""
    number = next((n for n, mark in reversed(own.numbered()) if mark.run_id == run.run_id), None)
    if number is None:
        return []

    @cache
    def sides(pooled: bool, timed: bool) -> Sides:
        return baseline.sides(own, number, pooled, timed)

    method, is_own = method_of(run), baseline.branch is None
    cases = (_case(run, quantity, method, sides, is_own) for quantity in tracked(run))
    return [case for case in cases if case]


def _case(
    run: Run, quantity: Quantity, method: str, sides: Callable[[bool, bool], Sides], is_own: bool
) -> Case | None:
    timed = is_timed(quantity.unit)
    base, new = sides(False, timed)
    values = _Values(quantity, method, None if quantity.name else run.statistic, new[-1])
    base, earlier = values.of(base)
    if not base:
        return None
    noisy = is_noisy(starts_noisy(run, quantity), earlier, quantity.value)
    latest = [quantity.value]
    if noisy and len(sides(True, timed).new) > 1:
        other_code, before = values.of(sides(True, timed).base)
        if other_code:  # Else all the runs are of one code state, and each stands by itself.
            base, earlier = other_code, before
            new, latest = values.of(sides(True, timed).new)
    history = values.history() if is_own else []
    previous = values.previous(timed) if is_own else None
    return Case(
        quantity,
        Side(earlier[-BASE_RUNS:], _together(base[-BASE_RUNS:]), values.error(base[-1])),
        Side(latest, len(latest), values.error(new[-1])),
        noisy,
        earlier[-1] if is_own and previous is None else previous,
        history,
        bounds(run, quantity, earlier + latest),
        None if base[-1].mark.changes else base[-1].mark.commit,
        is_own and together(base[-1].mark, new[-1].mark),
    )


def _together(points: list[Point]) -> int:
    """How many of the last runs were made together."""
    count = 1
    while count < len(points) and together(points[-count - 1].mark, points[-1].mark):
        count += 1
    return count


class _Values:
    """One quantity's values on any line, in the unit of the run that is judged."""

    def __init__(self, quantity: Quantity, method: str, statistic: str | None, run: Point) -> None:
        self._name, self._run = quantity.name or "", run
        self._likeness = method, quantity.unit, statistic
        self._found: dict[int, tuple[Stretch, float, dict[int, float]] | None] = {}
        self._read(run.line, [run])

    def of(self, points: list[Point]) -> tuple[list[Point], list[float]]:
        """The points that have a comparable value, and those values."""
        lines = {id(point.line): point.line for point in points}
        tables = {key: self._read(line, points) for key, line in lines.items()}
        kept = [it for it in points if it.number in tables[id(it.line)]]
        return kept, [tables[id(it.line)][it.number] for it in kept]

    def error(self, point: Point) -> float:
        found = self._found[id(point.line)]
        return found[0].errors[found[0].numbers.index(point.number)] * found[1] if found else 0

    def history(self) -> list[float]:
        own = self._read(self._run.line, [])
        return [value for number, value in own.items() if number <= self._run.number]

    def previous(self, timed: bool) -> float | None:
        line, own = self._run.line, self._read(self._run.line, [])
        for number in reversed(own):
            is_alike = not timed or same_machine(line.mark(number).machine, self._run.mark.machine)
            if number < self._run.number and is_alike:
                return own[number]
        return None

    def _read(self, line: Line, points: list[Point]) -> dict[int, float]:
        """By run number, from the stretch of the line's last point: none reaches across a break."""
        if id(line) not in self._found:
            stretches = line.stretches.get(self._name, [])
            numbers = (it.number for it in reversed(points) if it.line is line)
            stretch = next((it for n in numbers for it in stretches if it.holds(n)), None)
            factor = stretch and stretch.factor_to(*self._likeness)
            self._found[id(line)] = None
            if stretch and factor:
                values = stretch.values if factor == 1 else [x * factor for x in stretch.values]
                table = dict(zip(stretch.numbers, values, strict=True))
                self._found[id(line)] = stretch, factor, table
        found = self._found[id(line)]
        return found[2] if found else {}
