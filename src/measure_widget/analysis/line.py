"""One branch's history, folded into a summary of bounded size.

The store keeps each line, so filing and listing cost the same however long the history is.
Shifts are looked for in the newest `WINDOW` points. Every `STRIDE` points, those that have enough
runs after them are fixed for good, so the result is the same however the runs were batched.
"""

import math
from datetime import UTC, datetime, timedelta

from pydantic import Field

from measure_widget.analysis.arithmetic import percent_change
from measure_widget.analysis.breakdown import summarize
from measure_widget.analysis.delta import comparable, delta
from measure_widget.analysis.scorecard import Tally
from measure_widget.analysis.shifts import Step, find_steps
from measure_widget.analysis.usual import Range, usual_range
from measure_widget.model.fields import Model
from measure_widget.model.findings import Findings, Shift, TrendPoint
from measure_widget.model.run import Run

WINDOW = 150
STRIDE = 50
MAX_SHIFTS = 100
_SLACK = 8  # How far the place of one shift may differ between two windows.
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class Line(Model):
    """Give it the branch's runs in order with `add`, then call `settle`."""

    branch: str | None
    points: list[TrendPoint] = Field(default_factory=list)
    """The newest `WINDOW` single numbers."""
    findings: Findings = Field(default_factory=Findings)
    stretch: int = 0
    """How many points there have been since the last break."""
    fixed: int = 0
    """How many of `findings.shifts` can no longer change."""
    closed: int = 0
    """How many of `findings.shifts` lie before the last break."""
    tally: Tally | None = None

    @property
    def current_shift(self) -> Shift | None:
        """The shift that led to the present level."""
        return self.findings.shifts[-1] if len(self.findings.shifts) > self.closed else None

    def add(self, run: Run, previous: Run | None) -> None:
        """Take in a run that is not excluded. `previous` is the last such run before it."""
        factor = comparable(previous, run) if previous else None
        if factor is None:
            self.tally = None
        if run.scorecard:
            self.tally = self.tally or Tally()
            self.tally.add(run.scorecard)
        if run.breakdown:
            self.findings.breakdown = summarize(run, previous)
        if self.stretch and not (factor == 1 or (factor and self._convert(factor, run.unit))):
            self._break()
        if (value := run.scalar) is None:
            return
        points, moment = self.points, run.measured_at.timestamp()
        after_break = bool(points) and not self.stretch
        points.append(
            TrendPoint(
                run.run_id, moment, float(value), run.provenance.commit, run.unit, after_break
            )
        )
        del points[:-WINDOW]
        self.stretch += 1
        if self.stretch >= WINDOW and self.stretch % STRIDE == 0:
            self._find_shifts(fix=True)

    def settle(self, latest: Run) -> None:
        """Work out the findings. `latest` is the branch's newest run, and may be excluded."""
        findings = self.findings
        self._find_shifts()
        findings.delta = None
        if self.stretch > 1 and self.points[-1].run_id == latest.run_id:
            before, after = (point.value for point in self.points[-2:])
            findings.delta = delta(before, after, latest.higher_is_better, self.usual(skip=1))
        findings.scorecard = self.tally.summary() if self.tally else None
        if latest.breakdown is None or latest.excluded is not None:
            findings.breakdown = summarize(latest, None)

    def usual(self, skip: int = 0) -> Range | None:
        """The usual range of the present level, leaving out the newest `skip` points."""
        points = self._comparable_points()
        starts = {shift.run_id for shift in self.findings.shifts}
        return usual_range(
            [point.value for point in points[: len(points) - skip]],
            [at for at, point in enumerate(points) if point.run_id in starts],
        )

    def _comparable_points(self) -> list[TrendPoint]:
        return self.points[-self.stretch :] if self.stretch else []

    def _break(self) -> None:
        self._find_shifts()
        self.fixed = self.closed = len(self.findings.shifts)
        self.stretch = 0

    def _find_shifts(self, fix: bool = False) -> None:
        """Replace the shifts that are not fixed. With `fix`, only by those that can be."""
        shifts, points = self.findings.shifts, self._comparable_points()
        del shifts[self.fixed :]
        # Positions are those in `points`. What lies before `start` was fixed at the last stride.
        since_stride = STRIDE if fix else self.stretch % STRIDE
        has_fixed = self.stretch - since_stride >= WINDOW
        start = WINDOW - since_stride - STRIDE if has_fixed else 0
        end = WINDOW - STRIDE if fix else WINDOW
        last = shifts[-1] if shifts else None
        for step in find_steps([point.value for point in points]):
            if not start - _SLACK <= step.at < end:
                continue
            # A fixed shift may be found again a few runs from where it was.
            since = points[max(0, step.at - _SLACK) :]
            if not (last and any(p.run_id == last.run_id for p in since) and _repeats(step, last)):
                shifts.append(self._shift(step, points[step.at]))
        if fix:
            self.fixed = len(shifts)
        if (extra := self.fixed - MAX_SHIFTS) > 0:
            del shifts[:extra]
            self.fixed, self.closed = MAX_SHIFTS, max(0, self.closed - extra)

    def _shift(self, step: Step, point: TrendPoint) -> Shift:
        return Shift(
            branch=self.branch,
            run_id=point.run_id,
            before=step.before,
            after=step.after,
            commit=point.commit,
            measured_at=_EPOCH + timedelta(seconds=point.time),
            unit=point.unit,
            percent=percent_change(step.before, step.after),
        )

    def _convert(self, factor: float, unit: str | None) -> bool:
        """Put the stretch in another unit, unless a number would overflow."""
        points, shifts = self._comparable_points(), self.findings.shifts[self.closed : self.fixed]
        numbers = [p.value for p in points] + [x for s in shifts for x in (s.before, s.after)]
        if not math.isfinite(max(map(abs, numbers)) * factor):
            return False
        self.points[-len(points) :] = [
            TrendPoint(run_id, time, value * factor, commit, unit, after_break)
            for run_id, time, value, commit, _, after_break in points
        ]
        for shift in shifts:
            shift.before, shift.after, shift.unit = (
                shift.before * factor,
                shift.after * factor,
                unit,
            )
        return True


def _repeats(step: Step, shift: Shift) -> bool:
    """Whether the step adds nothing: it does not start from the level that the shift reached."""
    return abs(step.before - shift.after) > abs(step.after - shift.after)
