"""What the tools answer. Every token is the agent's to read, so empty fields are left out."""

from typing import Any

from pydantic_core import to_json

from measure_widget.model.card import Card, Unreadable
from measure_widget.model.run import Run, Verification
from measure_widget.project import Receipt

DATA_BYTES = 8_000
_DATA = ("chart", "table", "breakdown")
_FINDINGS = {"delta", "shifts", "scorecard", "breakdown"}


def compact(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value not in (None, [], {})}


def filed(receipt: Receipt, verification: Verification | None) -> dict[str, Any]:
    card, run = receipt.card, receipt.run
    reply = {"id": card.id, "run_count": card.run_count, "branch": run.branch}
    reply |= card.model_dump(mode="json", include={"delta", "breakdown"}, exclude_none=True)
    reply["checks"] = [check.model_dump(include={"code", "message"}) for check in run.checks]
    if verification and verification.status == "ran":  # Any other verdict takes a longer look.
        shown = {"status", "numbers_found", "numbers_total"}
        reply["verification"] = verification.model_dump(include=shown, exclude_none=True)
    return compact(reply | {"notes": receipt.notes})


def listed(card: Card | Unreadable) -> dict[str, Any]:
    if isinstance(card, Unreadable):
        return card.model_dump()
    run = card.latest
    summary = {"id": card.id, "title": card.title, **_brief(run), "run_count": card.run_count}
    return compact(
        summary | {"metric": run.metric, "parent": run.parent, "stale": card.stale or None}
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
        dumped["chart"]["series"] = [series.model_dump() for series in run.chart.series]
    return compact(dumped)


def detailed(card: Card) -> dict[str, Any]:
    latest = whole(card.latest)
    if large := [name for name in _DATA if len(to_json(latest.get(name))) > DATA_BYTES]:
        latest = {key: value for key, value in latest.items() if key not in large}
        latest["left_out"] = f"{' and '.join(large)}, for size. Pass this run_id to get all of it."
    shown = {"id", "title", "run_count", "stale", *_FINDINGS}
    return compact(card.model_dump(mode="json", include=shown, exclude_none=True)) | {
        "latest": latest
    }


def _brief(run: Run) -> dict[str, Any]:
    return {
        "claim": run.claim,
        "value": run.scalar,
        "unit": run.unit,
        "branch": run.branch,
        "measured_at": f"{run.measured_at:%Y-%m-%dT%H:%M:%SZ}",
    }
