"""Whether a quantity should fail a CI job, given what the judge said of it."""

from collections import Counter

from measure_widget.analysis.arithmetic import percent_change
from measure_widget.analysis.judge import direction
from measure_widget.analysis.likeness import same_machine
from measure_widget.analysis.line import Line
from measure_widget.analysis.nature import is_timed
from measure_widget.analysis.phrases import drift_text, more_runs_text
from measure_widget.model.check_row import CheckRow, Status
from measure_widget.model.findings import Delta
from measure_widget.model.quantities import Quantity, tracked
from measure_widget.model.run import Run

_COUNTED: dict[Status, str] = {
    "worse": "worse",
    "unsettled": "unsettled",
    "better": "better",
    "ok": "with no real change",
    "not_judged": "not judged",
}


def status_of(delta: Delta, quantity: Quantity, threshold: float | None) -> tuple[Status, str]:
    """The status, and the reason for it.

    A `threshold`, in percent, is the least change that counts. It also decides what the judge
    left unsettled, unless that is within the usual range.
    """
    if quantity.higher_is_better is None:
        return "not_judged", "higher_is_better is not set"
    status, reason = _status(delta, quantity.higher_is_better, threshold)
    if delta.alone and status == "unsettled":
        reason += f" ({delta.alone} alone, but among a job's numbers some stray)"
    elif delta.alone and reason == "within noise":
        reason += " for a job of this size"
    return status, f"{reason}; {drift_text(delta.drift, quantity.unit)}" if delta.drift else reason


def _status(delta: Delta, higher_is_better: bool, threshold: float | None) -> tuple[Status, str]:
    leaning = direction(delta.level - delta.base, higher_is_better)
    percent = percent_change(delta.base, delta.level)
    if delta.verdict == "unchanged":
        return "ok", "unchanged"
    if threshold is not None and percent is not None and abs(percent) <= threshold:
        return "ok", f"within {threshold:g}%"
    if delta.verdict in ("worse", "better"):
        return delta.verdict, delta.verdict
    if delta.verdict == "within_noise":
        return "ok", "within noise"
    usual = delta.usual_range
    is_unusual = not usual or not usual[0] <= delta.level <= usual[1]
    if threshold is not None and is_unusual and leaning in ("worse", "better"):
        return leaning, f"{leaning} by more than {threshold:g}%"
    looks = f"looks {leaning}" if leaning in ("worse", "better") else "could be noise"
    return "unsettled", f"{looks}; needs {more_runs_text(delta)}"


def why_uncompared(run: Run, lines: list[Line], base: str | None) -> str:
    """Why a quantity has no baseline among the lines of its base, or else of its own branch."""
    where = f" on {base}" if base else ""
    if not lines:
        return f"not measured on {base}" if base else "no comparable run"
    alike = [line for line in lines if line.environment == run.environment]
    if not alike:
        return f"not measured{where} in this environment"
    if machine := other_machine(run, alike):
        return f"timed{where} only on another kind of machine ({machine})"
    return f"no comparable run{where} up to the merge base" if base else "no comparable run"


def other_machine(run: Run, lines: list[Line]) -> str | None:
    """The lines' kind of machine, if that keeps all their runs from being compared with it."""
    machines = {it.machine for line in lines for it in line.marks if it.run_id != run.run_id}
    is_elsewhere = not any(same_machine(it, run.provenance.machine) for it in machines)
    is_timing = any(is_timed(it.unit) for it in tracked(run))
    return min(map(str, machines)) if machines and is_elsewhere and is_timing else None


def is_news(row: CheckRow) -> bool:
    """Whether a reader should see the row without asking for it."""
    is_drifting = row.status == "ok" and bool(row.delta and row.delta.drift)
    return row.failed or row.status in ("unsettled", "better") or is_drifting


def worst_first(row: CheckRow) -> tuple[bool, int, float]:
    """A key to sort rows by. The largest gain leads those that got better."""
    harm = 0.0
    if row.delta and row.status != "not_judged":
        harm = (row.delta.level - row.delta.base) / (abs(row.delta.base) or 1e-300)
        harm = -harm if row.higher_is_better else harm
    return (
        not row.failed,
        list(_COUNTED).index(row.status),
        harm if row.status == "better" else -harm,
    )


def row_label(row: CheckRow) -> str:
    return " · ".join(filter(None, [row.title, row.name, row.environment]))


def conclusion(rows: list[CheckRow], branch: str | None, base: str | None) -> str:
    """One line, such as `fast against main: 1 worse, 2 better, 40 not judged.`"""
    counts = Counter(row.status for row in rows)
    parts = [f"{counts[status]:,} {words}" for status, words in _COUNTED.items() if counts[status]]
    also = {
        "drifting": sum(bool(row.delta and row.delta.drift) for row in rows),
        "stale": sum(row.stale for row in rows),
    }
    among = " and ".join(f"{count:,} {word}" for word, count in also.items() if count)
    end = f"; of these, {among}." if among else "."
    against = base if base and base != branch else "earlier runs"
    found = ", ".join(parts) or "nothing to compare"
    return f"{branch or 'This code'} against {against}: {found}{end}"
