"""Compare branches: every quantity of one branch against another, as `check` judges them."""

import math

from measure_widget.analysis.arithmetic import percent_change
from measure_widget.analysis.durations import spoken
from measure_widget.analysis.gate import conclusion, row_label
from measure_widget.analysis.phrases import interval_text, judged_change
from measure_widget.model.check_row import CheckRow
from measure_widget.model.errors import MeasureError
from measure_widget.panel.protocol import BranchComparison
from measure_widget.panel.views import ChangeBar, ChangeRow, Text, Tone
from measure_widget.project import Project
from measure_widget.project.checking import Checking

MAX_ROWS = 1_000
_TONES: dict[str, Tone] = {"worse": "bad", "better": "good", "unsettled": "warn"}


def default_pair(project: Project, branch: str | None, base: str | None) -> tuple[str, str]:
    """Fills in the default branch as the base, and the branch that was measured last."""
    recent = project.branches(recent_first=True)
    default = project.default_branch()
    if base is None:
        base = default if default in recent else next(reversed(recent), None)
        branch = None if branch == base else branch
    branch = branch or next((name for name in recent if name != base), None)
    if not (branch and base):
        raise MeasureError("There is nothing to compare until two branches have been measured.")
    return branch, base


def compared_rows(project: Project, branch: str, base: str) -> list[CheckRow]:
    return Checking(project, base, branch).comparison()


def branch_comparison(project: Project, branch: str, base: str) -> BranchComparison:
    if branch == base:
        same = Text(text="Choose two different branches.", tone="muted")
        return BranchComparison(branch=branch, base=base, conclusion=same, rows=[], total=0)
    rows = compared_rows(project, branch, base)
    tone = _TONES.get(rows[0].status, "plain") if rows else "muted"
    return BranchComparison(
        branch=branch,
        base=base,
        conclusion=Text(text=conclusion(rows, branch, base), tone=tone),
        rows=[_row(row) for row in rows[:MAX_ROWS]],
        total=len(rows),
    )


def _row(row: CheckRow) -> ChangeRow:
    view = ChangeRow(
        label=row_label(row),
        value="" if row.value is None else spoken(row.value, row.unit),
        verdict=Text(text=row.reason, tone=_TONES.get(row.status, "muted")),
    )
    if delta := row.delta:
        view.base, view.value = spoken(delta.base, row.unit), spoken(delta.level, row.unit)
        view.change, view.interval = judged_change(delta, row.unit), interval_text(delta, row.unit)
        percent = percent_change(delta.base, delta.level)
        if percent is not None and delta.low is not None and delta.high is not None:
            low, at, high = (_place(it) for it in (delta.low, percent, delta.high))
            view.bar = ChangeBar(low=low, at=at, high=high)
        elif delta.level != delta.base:  # From zero.
            end = _place(math.copysign(100, delta.level))
            view.bar = ChangeBar(low=end, at=end, high=end)
    return view


def _place(percent: float) -> float:
    """From 0 to 100 along the bar, whose ends are ±100%. The root keeps small changes visible."""
    return round(50 + math.copysign(5 * math.sqrt(min(abs(percent), 100)), percent), 1)
