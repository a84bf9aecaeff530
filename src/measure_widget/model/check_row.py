"""What `check` says of one quantity."""

from typing import Literal

from measure_widget.model.fields import Model
from measure_widget.model.findings import Delta, Verdict

Status = Literal["worse", "unsettled", "better", "ok", "not_judged"]


class CheckRow(Model):
    id: str
    title: str
    name: str | None = None
    """The quantity's. The single number has none."""
    branch: str | None
    commit: str | None = None
    environment: str | None = None
    failed: bool = False
    status: Status = "not_judged"
    measured: bool = False
    """Whether its run was made at the code that is judged."""
    stale: bool = False
    reason: str
    value: float | None = None
    unit: str | None = None
    higher_is_better: bool | None = None
    base: float | None = None
    """The number that it was compared with."""
    verdict: Verdict = "unknown"
    low: float | None = None
    high: float | None = None
    """`low` and `high` bound the change, in percent."""
    more_runs: int = 0
    delta: Delta | None = None
