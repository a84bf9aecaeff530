"""Whether a quantity should fail a CI job, given what the judge said of it."""

from collections import Counter

from measure_widget.analysis.arithmetic import percent_change
from measure_widget.analysis.baseline import FEW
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

    A `threshold`, in percent, is the least change that counts. While there are too few runs to
    know the noise, it also decides what the judge left open.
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
    if threshold is not None and delta.base_runs < FEW and leaning in ("worse", "better"):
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
    machines = {it.machine for line in alike for it in line.marks if it.run_id != run.run_id}
    is_elsewhere = not any(same_machine(it, run.provenance.machine) for it in machines)
    if machines and is_elsewhere and any(is_timed(it.unit) for it in tracked(run)):
        return f"timed{where} only on another kind of machine ({min(map(str, machines))})"
    return f"no comparable run{where}"


def is_news(row: CheckRow) -> bool:
    """Whether a reader should see the row without asking for it."""
    is_drifting = row.status == "ok" and bool(row.delta and row.delta.drift)
    return row.failed or row.status in ("unsettled", "better") or is_drifting


def row_label(row: CheckRow) -> str:
    return " · ".join(filter(None, [row.title, row.name, row.environment]))


def conclusion(rows: list[CheckRow], branch: str | None, base: str | None) -> str:
    """One line, such as `fast against main: 1 worse, 2 better, 40 not judged.`"""
    counts = Counter(row.status for row in rows)
    parts = [f"{counts[status]:,} {words}" for status, words in _COUNTED.items() if counts[status]]
    if drifting := sum(bool(row.delta and row.delta.drift) for row in rows):
        parts.append(f"{drifting:,} drifting")
    if stale := sum(row.stale for row in rows):
        parts.append(f"{stale:,} stale")
    against = base if base and base != branch else "earlier runs"
    return f"{branch or 'This code'} against {against}: {', '.join(parts) or 'nothing to compare'}."
