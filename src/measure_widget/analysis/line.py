"""The history of one branch in one environment, folded into a summary of bounded size.

The store keeps each line, so filing and judging cost the same however long the history is.
A line numbers its runs from 1, and holds the newest `WINDOW` of them. Every `STRIDE` runs, the
shifts that have enough runs after them are made final, so the result is the same however the runs
were batched.
"""

import zlib
from dataclasses import dataclass, field
from itertools import compress
from typing import Self

from pydantic_core import from_json, to_json

from measure_widget.analysis.arithmetic import percent_change
from measure_widget.analysis.likeness import method_of, same_machine
from measure_widget.analysis.mark import Mark, packed, unpacked
from measure_widget.analysis.nature import is_timed, own_error
from measure_widget.analysis.scorecard import Tally
from measure_widget.analysis.shifts import find_steps
from measure_widget.analysis.stretch import Jump, Stretch
from measure_widget.model.findings import Shift
from measure_widget.model.quantities import Quantity, tracked
from measure_widget.model.run import Run

WINDOW = 150
STRIDE = 50
MAX_SHIFTS = 100
MAX_NAMES = 5_000
_SLACK = 8  # How far the place of one shift may differ between two windows.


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
        stretches = {name: [it.packed() for it in each] for name, each in self.stretches.items()}
        return to_json(vars(self) | {"marks": packed(self.marks), "stretches": stretches}).decode()

    @classmethod
    def from_json(cls, text: str) -> Self:
        stored = from_json(text)
        stretches = stored["stretches"].items()
        return cls(
            stored["branch"],
            stored["environment"],
            stored["count"],
            unpacked(stored["marks"]),
            {name: list(map(Stretch.unpacked, each)) for name, each in stretches},
            stored["tally"] and Tally.model_validate(stored["tally"]),
        )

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
