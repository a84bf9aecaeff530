"""What analysis finds in the history of one branch."""

from datetime import datetime
from typing import Literal, NamedTuple

from pydantic import Field

from measure_widget.model.fields import Model

Verdict = Literal["better", "worse", "within_noise", "unchanged", "unknown"]


class Delta(Model):
    """Against the previous run of the same branch, in the latest run's unit."""

    absolute: float
    percent: float | None
    verdict: Verdict
    usual_range: tuple[float, float] | None = None


class Shift(Model):
    """A lasting change of level. The run is the first one at the new level."""

    branch: str | None
    run_id: str
    before: float
    after: float
    commit: str | None
    measured_at: datetime


class Dimension(Model):
    n: int
    overall: float
    recent: float
    trend: Literal["up", "down", "steady"]


class ScorecardSummary(Model):
    dimensions: dict[str, Dimension]


class BreakdownSummary(Model):
    total: float
    mix_effect: float | None
    rate_effect: float | None


class Findings(Model):
    delta: Delta | None = None
    shifts: list[Shift] = Field(default_factory=list)
    scorecard: ScorecardSummary | None = None
    breakdown: BreakdownSummary | None = None


class TrendPoint(NamedTuple):
    run_id: str
    time: float
    """Seconds since the epoch."""
    value: float
    commit: str | None
    unit: str | None
    """Points since the last break have been converted to the newest one's unit."""
    after_break: bool
    """The query or unit changed here, so nothing is compared with earlier points."""
