"""What analysis finds in the history of one branch. Every number here is finite."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from measure_widget.model.fields import Model

Verdict = Literal["better", "worse", "within_noise", "unchanged", "unsettled", "unknown"]


class Drift(Model):
    """A steady movement one way, over many runs."""

    runs: int
    before: float
    after: float
    percent: float | None


class Delta(Model):
    """What the judge says of one quantity, in the unit of its latest run.

    `absolute` and `percent` are against the previous run, or against `base` if another branch was
    named. The verdict and the interval are about `level` against `base`, which rest on all the
    runs that are evidence.
    """

    absolute: float
    percent: float | None
    verdict: Verdict
    usual_range: tuple[float, float] | None = None
    base: float
    level: float
    low: float | None = None
    high: float | None = None
    """`low` and `high` bound the change from `base` to `level`, in percent."""
    base_runs: int = 1
    runs: int = 1
    """How many runs `level` rests on."""
    more_runs: int = 0
    """If it is unsettled: how many more runs to make, on both sides together."""
    more_base_runs: int = 0
    """How many of those are runs of the base."""
    base_commit: str | None = None
    """The commit at which the base can be measured again."""
    same_code: bool = False
    """The base is earlier runs of this very code state."""
    drift: Drift | None = None
    alone: Verdict | None = None
    """Its card's verdict, if the other numbers of its job made this one more cautious."""


class MoreRuns(Model):
    """What would help to settle a card."""

    here: int
    of_base: int = 0
    base_commit: str | None = None


class JudgedQuantity(Model):
    name: str | None = None
    value: float
    unit: str | None = None
    delta: Delta | None = None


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
    name: str | None = None
    environment: str | None = None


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
    scorecard: ScorecardSummary | None = None
    breakdown: BreakdownSummary | None = None


class Change(Model):
    """One number of a run against the same number of another, in the later run's unit."""

    part: str
    """The body that it is from, such as `chart`."""
    label: str
    """The point's x, the row's key or the segment's name. Empty for a single number."""
    series: str
    """The series, column or group. Empty if there is only one."""
    kind: Literal["rose", "fell", "appeared", "vanished"]
    before: float | None = None
    after: float | None = None
    absolute: float | None = None
    percent: float | None = None
    unit: str | None = None


class Comparison(Model):
    changes: list[Change] = Field(default_factory=list)
    """What rose or fell, the largest first; then what appeared, then what vanished."""
    unchanged: int = 0
    refusal: str | None = None
    """Why the two runs are not compared, if they are not."""
