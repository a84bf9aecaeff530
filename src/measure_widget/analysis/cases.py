"""Gathering, for each quantity of a run, the numbers on both sides of its change."""

from bisect import bisect_right
from functools import cached_property
from itertools import count, islice, takewhile
from typing import NamedTuple

from measure_widget.analysis.baseline import Baseline, LineRun, Sides, together
from measure_widget.analysis.likeness import method_of, same_machine
from measure_widget.analysis.line import Line
from measure_widget.analysis.mark import Mark
from measure_widget.analysis.nature import bounds, is_noisy, is_timed, starts_noisy
from measure_widget.analysis.noise import Side, split_at_jump
from measure_widget.analysis.stretch import Stretch
from measure_widget.model.quantities import Quantity, tracked
from measure_widget.model.run import Run

BASE_RUNS = 64


class Case(NamedTuple):
    """All that the judge needs to know of one quantity."""

    quantity: Quantity
    base: Side
    new: Side
    noisy: bool
    on_machine: bool
    """Its noise is that of a timing, whatever its runs have shown."""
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
    number = own.number_of(run.run_id)
    if number is None or not (quantities := tracked(run)):
        return []
    gatherer = _Gatherer(run, LineRun(own, number, own.mark(number)), baseline)
    return [case for case in map(gatherer.case, quantities) if case]


class _Column(NamedTuple):
    """A quantity's stretch on one line, and what turns its values into the judged run's unit."""

    stretch: Stretch
    factor: float


class _Picks(NamedTuple):
    """The runs of one side that hold a quantity: the newest `BASE_RUNS` of them."""

    places: list[tuple[int, int]]
    """For each, its line's `id` and its position in that line's stretch."""
    last: Mark
    together: int


class _Gatherer:
    """A run's quantities were mostly measured in the same runs, so those are picked only once."""

    def __init__(self, run: Run, point: LineRun, baseline: Baseline) -> None:
        self._run, self._point, self._baseline = run, point, baseline
        self._method, self._is_own = method_of(run), baseline.branch is None
        self._sides: dict[bool, tuple[Sides, Sides]] = {}
        self._lines: dict[int, list[Line]] = {}
        self._picks: dict[object, _Picks | None] = {}

    def case(self, quantity: Quantity) -> Case | None:
        timed = is_timed(quantity.unit)
        if timed not in self._sides:
            self._sides[timed] = self._baseline.sides(self._point, timed)
        alone, pooled = self._sides[timed]
        if not alone.base:
            return None
        columns: dict[int, _Column | None] = {}
        judged = self._side(alone.new, quantity, columns)
        earlier = self._side(alone.base, quantity, columns)
        if not (judged and earlier):
            return None
        (new, _), (base, mark) = judged, earlier
        on_machine = starts_noisy(self._run, quantity)
        noisy = is_noisy(on_machine, base.values, quantity.value)
        # If all the runs are of one code state, each stands by itself.
        if noisy and len(pooled.new) > 1 and (other := self._side(pooled.base, quantity, columns)):
            (new, _), (base, mark) = self._side(pooled.new, quantity, columns) or judged, other
        elif noisy and self._is_own and together(mark, self._point.mark):
            base, new = split_at_jump(base, new)
        elif len(pooled.new) > 1 and set(base.values[1 - len(pooled.new) :]) == {quantity.value}:
            # Finding the same again does not undo the change that this code made.
            base, mark = self._side(pooled.base, quantity, columns) or earlier
        if not on_machine and len(set(new.values)) == 1:  # It was only read again.
            new = Side([quantity.value], 1, new.error)
        history = self._history(columns[id(self._point.line)], timed) if self._is_own else []
        previous = history[-2] if len(history) > 1 else base.values[-1]
        return Case(
            quantity,
            base,
            new,
            noisy,
            on_machine,
            previous if self._is_own else None,
            history,
            bounds(self._run, quantity, base.values + new.values),
            None if mark.changes else mark.commit,
            self._is_own and together(mark, self._point.mark),
        )

    def _side(
        self, points: list[LineRun], quantity: Quantity, columns: dict[int, _Column | None]
    ) -> tuple[Side, Mark] | None:
        """The quantity's values at those points, and the last run that has one."""
        if id(points) not in self._lines:
            self._lines[id(points)] = list({id(it.line): it.line for it in points}.values())
        found = {}
        for line in self._lines[id(points)]:
            if id(line) not in columns:
                columns[id(line)] = self._column(line, points, quantity)
            if column := columns[id(line)]:
                found[id(line)] = column
        key = id(points), *((line, tuple(it.stretch.numbers)) for line, it in found.items())
        if key not in self._picks:
            self._picks[key] = _pick(points, found)
        if (picks := self._picks[key]) is None:
            return None
        tables = {line: _scaled(it.stretch.values, it.factor) for line, it in found.items()}
        last_line, last_at = picks.places[-1]
        error = found[last_line].stretch.errors[last_at] * found[last_line].factor
        return Side(
            [tables[line][at] for line, at in picks.places], picks.together, error
        ), picks.last

    def _column(self, line: Line, points: list[LineRun], quantity: Quantity) -> _Column | None:
        """The stretch of the line's last point, if that is alike: none reaches across a break."""
        if not (stretches := line.stretches.get(line.key_of(quantity))):
            return None
        numbers = (it.number for it in reversed(points) if it.line is line)
        stretch = next((it for n in numbers for it in stretches if it.holds(n)), None)
        statistic = None if quantity.name else self._run.statistic
        factor = stretch and stretch.factor_to(self._method, quantity.unit, statistic)
        return _Column(stretch, factor) if stretch and factor else None

    def _history(self, own: _Column | None, timed: bool) -> list[float]:
        """In the order of measuring, up to the judged run."""
        assert own
        line, number, mark = self._point
        values = _scaled(own.stretch.values, own.factor)
        values = values[: bisect_right(own.stretch.numbers, number)]
        if not (timed and self._has_other_machines):
            return values
        machines = (line.mark(number).machine for number in own.stretch.numbers)
        return [
            it for it, at in zip(values, machines, strict=False) if same_machine(at, mark.machine)
        ]

    @cached_property
    def _has_other_machines(self) -> bool:
        machines = {mark.machine for mark in self._point.line.marks}
        return not all(same_machine(it, self._point.mark.machine) for it in machines)


def _pick(points: list[LineRun], columns: dict[int, _Column]) -> _Picks | None:
    positions = {
        line: dict(zip(column.stretch.numbers, count())) for line, column in columns.items()
    }
    held = (it for it in reversed(points) if it.number in positions.get(id(it.line), ()))
    newest_first = list(islice(held, BASE_RUNS))
    if not newest_first:
        return None
    last = newest_first[0].mark
    with_last = takewhile(lambda it: together(it.mark, last), newest_first[1:])
    places = [(id(it.line), positions[id(it.line)][it.number]) for it in reversed(newest_first)]
    return _Picks(places, last, 1 + len(list(with_last)))


def _scaled(values: list[float], factor: float) -> list[float]:
    return values if factor == 1 else [value * factor for value in values]
