"""A run as a trajectory contract file, for tools that read why work was done as it was."""

from datetime import datetime
from typing import Any

from measure_widget.model.evidence import Decision, Retrospective
from measure_widget.model.run import Run


def trajectory_contract(run: Run, project_name: str) -> dict[str, Any]:
    """Every key of the contract is there. A run whose start is unknown starts when it ends."""
    started = run.verification.started_at
    known_start = started and started.tzinfo and started < run.measured_at
    return {
        "id": run.run_id if run.run_id.startswith("traj_") else f"traj_{run.run_id}",
        "version": 1,
        "personaId": run.provenance.client or "measure-widget",
        "projectId": project_name,
        "task": {"title": run.title, "description": _description(run)},
        "status": "completed",
        "startedAt": _time(started if started and known_start else run.measured_at),
        "completedAt": _time(run.measured_at),
        "decisions": [_decision(decision) for decision in run.decisions],
        "retrospective": run.retrospective and _retrospective(run.retrospective),
    }


def _description(run: Run) -> str:
    """The contract has no field for caveats, and a claim never travels without them."""
    excluded = [f"Left out of trends: {run.excluded}"] if run.excluded else []
    caveats = [*excluded, *run.caveats, *(check.message for check in run.checks)]
    lines = [run.question, run.claim, *(f"Caveat: {caveat}" for caveat in caveats)]
    return "\n".join(filter(None, lines))


def _decision(decision: Decision) -> dict[str, Any]:
    return {
        "question": decision.question or "",
        "chosen": decision.chosen,
        "reasoning": decision.reasoning or "",
        "alternatives": [item.model_dump(exclude_none=True) for item in decision.alternatives],
    }


def _retrospective(retrospective: Retrospective) -> dict[str, Any]:
    texts = {"summary": retrospective.summary or "", "approach": retrospective.approach or ""}
    return retrospective.model_dump() | texts


def _time(moment: datetime) -> str:
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")
