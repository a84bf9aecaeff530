"""Whether a measurement should fail a CI job."""

from typing import Literal

from measure_widget.analysis.arithmetic import percent_change
from measure_widget.analysis.delta import direction
from measure_widget.analysis.usual import MIN_RUNS, beyond
from measure_widget.model.findings import Delta
from measure_widget.model.run import Run

Status = Literal["worse", "better", "ok", "not_judged"]


def judge(run: Run, delta: Delta | None, threshold: float | None) -> tuple[Status, str]:
    """The status of a run, given its delta against its own branch or a base, and the reason.

    A `threshold`, in percent, is the least change that counts. It also stands in for the usual
    range while the history is too short to have one.
    """
    value = run.scalar
    if run.excluded is not None:
        return "not_judged", "the latest run is excluded"
    if value is None:
        return "not_judged", "not a single number"
    if delta is None:
        return "not_judged", "no comparable run"
    if run.higher_is_better is None:
        return "not_judged", "higher_is_better is not set"
    if usual := delta.usual_range:
        change, where = float(beyond(usual, value)), "beyond the usual range"
        percent = percent_change(usual[0] / 2 + usual[1] / 2, value)
        if not change:
            return "ok", "within the usual range"
    elif threshold is None:
        return "not_judged", f"a usual range needs {MIN_RUNS} runs to compare with"
    else:
        change, percent, where = delta.absolute, delta.percent, f"by more than {threshold:g}%"
    if not change or (threshold is not None and percent is not None and abs(percent) <= threshold):
        return "ok", f"within {threshold:g}%"
    if direction(change, run.higher_is_better) == "worse":
        return "worse", f"worse {where}"
    return "better", f"better {where}"
