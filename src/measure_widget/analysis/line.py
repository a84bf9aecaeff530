"""One branch's history, folded into a summary of bounded size.

The store keeps each line, so filing and listing cost the same however long the history is.
"""

from pydantic import Field

from measure_widget.analysis.delta import comparable, delta
from measure_widget.model.fields import Model
from measure_widget.model.findings import Findings, TrendPoint
from measure_widget.model.run import Run

WINDOW = 150


class Line(Model):
    """Give it the branch's runs in order with `add`, then call `settle`."""

    branch: str | None
    points: list[TrendPoint] = Field(default_factory=list)
    """The newest `WINDOW` single numbers, once settled."""
    findings: Findings = Field(default_factory=Findings)

    def add(self, run: Run, previous: Run | None) -> None:
        """Take in a run that is not excluded. `previous` is the last such run before it."""
        if (value := run.scalar) is None:
            return
        factor = comparable(previous, run) if previous and previous.scalar is not None else None
        if factor not in (None, 1):
            self._convert(factor or 1, run.unit)
        self.points.append(
            TrendPoint(
                run.run_id,
                run.measured_at.timestamp(),
                float(value),
                run.provenance.commit,
                run.unit,
                after_break=factor is None and bool(self.points),
            )
        )

    def settle(self, latest: Run) -> None:
        """Work out the findings. `latest` is the branch's newest run, and may be excluded."""
        current = self.points[self._last_break() :]
        on_line = bool(current) and current[-1].run_id == latest.run_id
        values = [point.value for point in current] if on_line else []
        self.findings.delta = delta(values, latest.higher_is_better)
        del self.points[:-WINDOW]

    def _last_break(self) -> int:
        breaks = (i for i in reversed(range(len(self.points))) if self.points[i].after_break)
        return next(breaks, 0)

    def _convert(self, factor: float, unit: str | None) -> None:
        start = self._last_break()
        self.points[start:] = [
            point._replace(value=point.value * factor, unit=unit) for point in self.points[start:]
        ]
