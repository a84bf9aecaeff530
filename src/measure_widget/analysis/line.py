"""The history of one branch in one environment, folded into a summary of bounded size.

The store keeps each line, so filing and judging cost the same however long the history is.
A line numbers its runs from 1, and holds the newest `WINDOW` of them. Every `STRIDE` runs, the
shifts that have enough runs after them are made final, so the result is the same however the runs
were batched.
"""

import math
import zlib
from bisect import bisect_left
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import compress
from typing import NamedTuple, Self

from pydantic_core import from_json, to_json

from measure_widget.analysis.arithmetic import percent_change
from measure_widget.analysis.likeness import method_of, same_machine, same_statistic
from measure_widget.analysis.nature import is_timed, own_error
from measure_widget.analysis.scorecard import Tally
from measure_widget.analysis.shifts import find_steps
from measure_widget.model.findings import Shift
from measure_widget.model.quantities import Quantity, tracked
from measure_widget.model.run import CI_RUNNER, Run
from measure_widget.model.units import conversion

WINDOW = 150
STRIDE = 50
MAX_SHIFTS = 100
MAX_NAMES = 5_000
_SLACK = 8  # How far the place of one shift may differ between two windows.
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class Mark(NamedTuple):
    """What a line keeps of a run, apart from its numbers."""

    run_id: str
    time: float
    """Seconds since the epoch."""
    commit: str | None
    changes: str | None
    """What differed from the commit: '' if nothing did, `None` if that is not known."""
    machine: str | None
    filed_on: str | None
    """Of a run with no branch: the only branch that it can stand in for, or '' for none."""

    @classmethod
    def of(cls, run: Run) -> Self:
        stamps = run.provenance
        changes = None if stamps.dirty is None else ""
        if stamps.dirty:  # With no fingerprint, its code is like no other run's.
            changes = stamps.changes or run.run_id
        was_detached = run.branch is None and stamps.commit and stamps.dirty is not None
        filed_on = "" if was_detached and stamps.origin != "import" else stamps.filed_on
        time = run.measured_at.timestamp()
        return cls(run.run_id, time, stamps.commit, changes, stamps.machine, filed_on)

    @property
    def code_state(self) -> tuple[str | None, str]:
        return self.commit, self.changes or ""

    @property
    def is_experiment(self) -> bool:
        """It had local changes. In CI those are the job's own doing, and the same each time."""
        return bool(self.changes) and not (self.machine or "").startswith(CI_RUNNER)

    @property
    def measured_at(self) -> datetime:
        return _EPOCH + timedelta(seconds=self.time)


class Jump(NamedTuple):
    """A shift, as a stretch keeps it."""

    number: int
    mark: Mark
    before: float
    after: float


@dataclass
class Stretch:
    """The values of one quantity since its method last changed, in its newest unit."""

    method: str
    unit: str | None
    statistic: str | None
    numbers: list[int] = field(default_factory=list)
    """Those of the runs that the values are from."""
    values: list[float] = field(default_factory=list)
    errors: list[float] = field(default_factory=list)
    """The standard error that each run gave for its value, or 0."""
    final: list[Jump] = field(default_factory=list)

    def factor_to(self, method: str, unit: str | None, statistic: str | None) -> float | None:
        """What turns its values into that unit, or `None` if they are not of the same thing."""
        if method != self.method or not same_statistic(statistic, self.statistic):
            return None
        if unit == self.unit:
            return 1
        factor = conversion(self.unit, unit)
        sizes = [*self.values, *self.errors, *(x for jump in self.final for x in jump[2:])]
        fits = factor and math.isfinite(max(map(abs, sizes), default=0) * factor)
        return factor if fits else None

    def convert(self, factor: float) -> None:
        self.values = [value * factor for value in self.values]
        self.errors = [error * factor for error in self.errors]
        self.final = [
            jump._replace(before=jump.before * factor, after=jump.after * factor)
            for jump in self.final
        ]

    def holds(self, number: int) -> bool:
        at = bisect_left(self.numbers, number)
        return self.numbers[at : at + 1] == [number]


@dataclass
class Line:
    """Give it the runs that count, in order, with `add`."""

    branch: str | None
    environment: str | None = None
    count: int = 0
    marks: list[Mark] = field(default_factory=list)
    stretches: dict[str, list[Stretch]] = field(default_factory=dict)
    """By the quantity's name, which is '' for the single number. The longest unseen is first."""
    tally: Tally | None = None

    def to_json(self) -> str:
        stretches = {name: list(map(vars, each)) for name, each in self.stretches.items()}
        return to_json(vars(self) | {"stretches": stretches}).decode()

    @classmethod
    def from_json(cls, text: str) -> Self:
        line = cls(**from_json(text, cache_strings="keys"))
        line.marks = list(map(Mark._make, line.marks))
        for name, stored in line.stretches.items():
            line.stretches[name] = [Stretch(**each) for each in stored]  # type: ignore[arg-type]
            for stretch in line.stretches[name]:
                stretch.final = [Jump(n, Mark(*mark), a, b) for n, mark, a, b in stretch.final]
        line.tally = line.tally and Tally.model_validate(line.tally)
        return line

    @property
    def first(self) -> int:
        """The number of the oldest run that it still holds."""
        return self.count - len(self.marks) + 1

    def mark(self, number: int) -> Mark:
        return self.marks[number - self.first]

    def number_of(self, run_id: str) -> int | None:
        ages = (age for age, mark in enumerate(reversed(self.marks)) if mark.run_id == run_id)
        return next((self.count - age for age in ages), None)

    def numbered(self) -> list[tuple[int, Mark]]:
        return list(enumerate(self.marks, start=self.first))

    def key_of(self, quantity: Quantity) -> str:
        """A chart's only point is its single number, unless it is what is left of several bars."""
        if quantity.name is None and quantity.row is not None:
            return str(quantity.row) if str(quantity.row) in self.stretches else ""
        return quantity.name or ""

    def add(self, run: Run) -> None:
        self.count += 1
        self.marks.append(Mark.of(run))
        del self.marks[:-WINDOW]
        method = method_of(run)
        for quantity in tracked(run):
            self._add_value(quantity, method, run)
        if self.tally and self.tally.method != method:
            self.tally = None
        if run.scorecard:
            self.tally = self.tally or Tally(method=method)
            self.tally.add(run.scorecard)
        if self.count > WINDOW - STRIDE:
            for name in list(self.stretches):
                self._age(name)
        while len(self.stretches) > MAX_NAMES:
            del self.stretches[next(iter(self.stretches))]

    def shifts(self, name: str | None) -> list[Shift]:
        """Of one quantity, oldest first."""
        stretches = self.stretches.get(name or "", ())
        return [shift for stretch in stretches for shift in self._shifts(name, stretch)]

    def current_shift(self, name: str | None) -> Shift | None:
        """The shift that led to the quantity's present level."""
        stretches = self.stretches.get(name or "")
        shifts = self._shifts(name, stretches[-1]) if stretches else []
        return shifts[-1] if shifts else None

    def _add_value(self, quantity: Quantity, method: str, run: Run) -> None:
        name, unit = self.key_of(quantity), quantity.unit
        statistic = None if quantity.name else run.statistic
        stretches = self.stretches[name] = self.stretches.pop(name, [])
        factor = stretches[-1].factor_to(method, unit, statistic) if stretches else None
        if factor is None:
            stretches.append(Stretch(method, unit, statistic))
        elif factor != 1:
            stretches[-1].convert(factor)
        stretch = stretches[-1]
        stretch.unit, stretch.statistic = unit, statistic or stretch.statistic
        stretch.numbers.append(self.count)
        stretch.values.append(quantity.value)
        stretch.errors.append(own_error(run, quantity))

    def _age(self, name: str) -> None:
        """Forget what has left the window and, if it is this name's turn, make shifts final."""
        stretches, first = self.stretches[name], self.first
        is_due = self._last_stride(name) == self.count
        for stretch in stretches:
            if stretch.numbers and stretch.numbers[0] < first:
                del stretch.numbers[0], stretch.values[0], stretch.errors[0]
            if is_due:
                jumps = self._open_jumps(stretch, since=self.count - STRIDE)
                stretch.final += (jump for jump in jumps if jump.number <= self.count - STRIDE)
        if is_due:
            room = MAX_SHIFTS
            for stretch in reversed(stretches):
                stretch.final = stretch.final[max(0, len(stretch.final) - room) :]
                room -= len(stretch.final)
            self.stretches[name] = [it for it in stretches if it.numbers or it.final]
            if not self.stretches[name] or (name and not stretches[-1].numbers):
                del self.stretches[name]

    def _last_stride(self, name: str) -> int:
        """The run at which its shifts were last made final. Names take turns at that work."""
        return self.count - (self.count + zlib.crc32(name.encode())) % STRIDE

    def _open_jumps(self, stretch: Stretch, since: int) -> list[Jump]:
        """The shifts in the window that were not made final at the stride `since`."""
        numbers, values = stretch.numbers, stretch.values
        if len({mark.machine for mark in self.marks}) > 1 and numbers and is_timed(stretch.unit):
            machine = self.mark(numbers[-1]).machine
            alike = [same_machine(self.mark(number).machine, machine) for number in numbers]
            numbers, values = list(compress(numbers, alike)), list(compress(values, alike))
        start = since - STRIDE - _SLACK if since > WINDOW - STRIDE else 0
        jumps = []
        for step in find_steps(values):
            jump = Jump(numbers[step.at], self.mark(numbers[step.at]), step.before, step.after)
            if jump.number > start and not (stretch.final and _repeats(jump, stretch.final[-1])):
                jumps.append(jump)
        return jumps

    def _shifts(self, name: str | None, stretch: Stretch) -> list[Shift]:
        jumps = stretch.final + self._open_jumps(stretch, self._last_stride(name or ""))
        return [
            Shift(
                name=name,
                branch=self.branch,
                environment=self.environment,
                run_id=jump.mark.run_id,
                commit=jump.mark.commit,
                measured_at=jump.mark.measured_at,
                before=jump.before,
                after=jump.after,
                unit=stretch.unit,
                percent=percent_change(jump.before, jump.after),
            )
            for jump in jumps
        ]


def _repeats(jump: Jump, final: Jump) -> bool:
    """A final shift may be found again, a few runs from where it was."""
    starts_elsewhere = abs(jump.before - final.after) > abs(jump.after - final.after)
    return jump.number <= final.number or (
        jump.number - _SLACK <= final.number and starts_elsewhere
    )
