"""What the tools answer. Every token is the agent's to read, so empty fields are left out."""

from collections import Counter
from typing import Any

from pydantic_core import to_json

from measure_widget.model.card import Card, Unreadable
from measure_widget.model.findings import Delta, JudgedQuantity, MoreRuns
from measure_widget.model.numbers import counted
from measure_widget.model.quantities import BODIES, single_number, tracked
from measure_widget.model.run import Run, Verification
from measure_widget.project import Receipt
from measure_widget.project.judging import Standing

DATA_BYTES = 8_000
_DETACHED = (
    "This run has no branch. If it is a run of a change's base, it counts as evidence for that: "
    "the change's verdict comes with the change's own next run."
)
QUANTITIES = 20
SHIFTS = 20
_URGENCY = ("worse", "unsettled", "better", "unknown", "within_noise", "unchanged")
_DELTA = {
    "absolute",
    "percent",
    "verdict",
    "usual_range",
    "base",
    "level",
    "low",
    "high",
    "runs",
    "drift",
}


def compact(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value not in (None, [], {})}


def filed(
    receipt: Receipt, standing: Standing, verification: Verification | None
) -> dict[str, Any]:
    card, run = receipt.card, receipt.run
    reply = {"id": card.id, "run_id": run.run_id, "run_count": card.run_count, "branch": run.branch}
    reply |= _verdicts(standing)
    reply |= card.model_dump(mode="json", include={"breakdown"}, exclude_none=True)
    reply["checks"] = [check.model_dump(include={"code", "message"}) for check in run.checks]
    if verification and verification.status == "ran":  # Any other verdict takes a longer look.
        shown = {"status", "numbers_found", "numbers_total"}
        reply["verification"] = verification.model_dump(include=shown, exclude_none=True)
    notes = list(receipt.notes)
    if run.branch is None and run.provenance.commit and card.run_count > 1:
        notes.append(_DETACHED)
    return compact(reply | {"notes": notes})


def listed(card: Card | Unreadable) -> dict[str, Any]:
    if isinstance(card, Unreadable):
        return card.model_dump()
    run = card.latest
    summary = {"id": card.id, "title": card.title, **_brief(run), "run_count": card.run_count}
    return compact(
        summary
        | {"verdict": card.delta and card.delta.verdict}
        | {"metric": run.metric, "parent": run.parent, "stale": card.stale or None}
        | {"failure": run.failure, "excluded": run.excluded}
    )


def past(run: Run) -> dict[str, Any]:
    commit = run.provenance.commit
    return compact(
        {
            "run_id": run.run_id,
            **_brief(run),
            "commit": commit and commit[:10],
            "checks": [check.code for check in run.checks],
            "excluded": run.excluded,
        }
    )


def method(run: Run) -> dict[str, Any]:
    return compact(run.model_dump(include={"decisions", "retrospective"}, exclude_none=True))


def child(run: Run) -> dict[str, Any]:
    """A breakdown of a card, or reasons that were attached to it."""
    by = run.breakdown and run.breakdown.by
    return compact({"id": run.id, "title": run.title, "by": by}) | method(run)


def whole(run: Run) -> dict[str, Any]:
    dumped = run.model_dump(
        mode="json", exclude_none=True, exclude={"provenance": {"working_dir"}, "tokens": True}
    )
    if run.chart:  # A gap is `y: null`.
        dumped["chart"]["series"] = [
            it.model_dump(exclude_defaults=True) for it in run.chart.series
        ]
    return compact(dumped)


def detailed(card: Card, standing: Standing) -> dict[str, Any]:
    latest = whole(card.latest)
    if large := [
        name for name in (*BODIES, "repeats") if len(to_json(latest.get(name))) > DATA_BYTES
    ]:
        latest = {key: value for key, value in latest.items() if key not in large}
        latest["left_out"] = f"{' and '.join(large)}, for size. Pass this run_id to get all of it."
    shown = {"id", "title", "run_count", "stale", "scorecard", "breakdown"}
    reply = card.model_dump(mode="json", include=shown, exclude_none=True) | _verdicts(standing)
    shifts = sorted(card.shifts, key=lambda shift: shift.measured_at)[-SHIFTS:]
    reply["shifts"] = [shift.model_dump(mode="json", exclude_none=True) for shift in shifts]
    return compact(reply) | {"latest": latest}


def _verdicts(standing: Standing) -> dict[str, Any]:
    reply = _judged(standing.own)
    if against := _judged(standing.against_base):
        reply["against_base"] = {"branch": standing.base} | against
    if more := standing.more_runs():
        reply["more_runs"] = more.here + more.of_base
        reply["to_settle"] = _how_to_settle(more)
    return reply


def _judged(quantities: list[JudgedQuantity]) -> dict[str, Any]:
    """The single number's delta, and those of the named numbers that matter most."""
    deltas = [(it, it.delta) for it in quantities if it.delta]
    single = next((_delta(delta) for it, delta in deltas if it.name is None), None)
    named = [pair for pair in deltas if pair[0].name is not None]
    named.sort(key=lambda pair: (_URGENCY.index(pair[1].verdict), -abs(pair[1].percent or 0)))
    shown = [
        compact({"name": it.name, "value": it.value, "unit": it.unit, "delta": _delta(delta)})
        for it, delta in named[:QUANTITIES]
    ]
    rest = Counter(delta.verdict for _, delta in named[QUANTITIES:])
    return compact({"delta": single, "quantities": shown, "other_quantities": dict(rest)})


def _delta(delta: Delta) -> dict[str, Any]:
    is_exact = delta.low == delta.high
    shown = _DELTA - {"level", "low", "high"} if is_exact else _DELTA
    fields = delta.model_dump(include=shown, exclude_none=True, exclude_defaults=True)
    return {name: _rounded(value) for name, value in fields.items()}


def _rounded(value: Any) -> Any:
    """Without the dust that logarithms and conversions leave."""
    if isinstance(value, dict):
        return {name: _rounded(item) for name, item in value.items()}
    if isinstance(value, tuple):
        return list(map(_rounded, value))
    return float(f"{value:.12g}") if isinstance(value, float) else value


def _how_to_settle(more: MoreRuns) -> str:
    here = f"Run the query {counted(more.here, 'more time')} on this code, and file each run."
    if not more.of_base:
        return here
    return (
        f"First run it {counted(more.of_base, 'time')} at the base, commit {more.base_commit!r}: "
        f"use `git worktree add --detach`, and file with that path as folder. {here}"
    )


def _brief(run: Run) -> dict[str, Any]:
    return {
        "claim": run.claim,
        "value": single_number(run),
        "values": {it.name: it.value for it in tracked(run) if it.name}
        if 0 < len(run.values or ()) <= QUANTITIES
        else None,
        "environment": run.environment,
        "unit": run.unit,
        "branch": run.branch,
        "measured_at": f"{run.measured_at:%Y-%m-%dT%H:%M:%SZ}",
    }
