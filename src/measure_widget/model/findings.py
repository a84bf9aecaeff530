"""What analysis finds in the history of one branch. Every number here is finite."""

from datetime import datetime
from typing import Literal, NamedTuple

from pydantic import Field

from measure_widget.model.fields import Model

Verdict = Literal["better", "worse", "within_noise", "unchanged", "unknown"]


class Delta(Model):
    """Against the previous run of the same branch, in the latest run's unit.

    With a `usual_range`, the verdict is against that range, whatever the sign of `absolute`.
    """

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
    unit: str | None = None
    percent: float | None = None


class Dimension(Model):
    n: int
    overall: float
    recent: float
    trend: Literal["up", "down", "steady"]


class ScorecardSummary(Model):
    dimensions: dict[str, Dimension]
    """Declining ones first."""
    runs: int = 0
    outcomes: dict[str, float] = Field(default_factory=dict)
    """Each outcome's share of the runs, from 0 to 1; the most common first."""
    second_opinions: int = 0
    drifted: int = 0
    """Second opinions that differ by more than one letter on some dimension."""


class SegmentEffect(Model):
    """One segment's part in a change. Shares run from 0 to 1; `None` means it was not there."""

    name: str
    group: str | None
    share_before: float | None
    share: float | None
    value_before: float | None
    value: float | None
    mix_effect: float | None
    rate_effect: float | None


class GroupTotal(Model):
    name: str
    total: float
    adjusted: float | None
    """Its total if every group had the same mix of the segments that they all have."""


class BreakdownSummary(Model):
    """`total_before + mix_effect + rate_effect == total`, when there is a run to compare with."""

    total: float
    mix_effect: float | None
    rate_effect: float | None
    total_before: float | None = None
    segments: list[SegmentEffect] = Field(default_factory=list)
    groups: list[GroupTotal] = Field(default_factory=list)


class Findings(Model):
    delta: Delta | None = None
    shifts: list[Shift] = Field(default_factory=list)
    scorecard: ScorecardSummary | None = None
    breakdown: BreakdownSummary | None = None


class Change(Model):
    """One number of a run against the same number of another, in the later run's unit."""

    label: str
    """The point's x, the row's key or the segment's name. Empty for a single number."""
    series: str
    """The series, column or group. Empty if there is only one."""
    kind: Literal["rose", "fell", "appeared", "vanished"]
    before: float | None
    after: float | None
    absolute: float | None
    percent: float | None


class Comparison(Model):
    changes: list[Change] = Field(default_factory=list)
    """What rose or fell, the largest first; then what appeared, then what vanished."""
    unchanged: int = 0
    refusal: str | None = None
    """Why the two runs are not compared, if they are not."""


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
