"""Agent trajectories, as contract files or raw: how long a task took, and what was decided."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import msgspec

from measure_widget.analysis.durations import spoken
from measure_widget.importers.cursor import SourceError
from measure_widget.importers.entry import Entry, derived_id, draft
from measure_widget.importers.source import SkipError, Source, shaped
from measure_widget.model.identity import slugify
from measure_widget.model.numbers import counted
from measure_widget.model.times import parse_time

_DEFAULT_CONFIDENCE = 0.8


class TrajectoryAlternative(msgspec.Struct):
    option: str
    reason: str | None = None


class TrajectoryDecision(msgspec.Struct):
    question: str | None = None
    chosen: str | None = None
    reasoning: str | None = None
    alternatives: list[TrajectoryAlternative | str] | None = None


class TrajectoryRetrospective(msgspec.Struct):
    summary: str | None = None
    approach: str | None = None
    learnings: list[str] | None = None
    confidence: float | None = None
    decisions: list[TrajectoryDecision] | None = None


class TrajectoryEvent(msgspec.Struct):
    type: str
    content: Any = None
    raw: Any = None


class TrajectoryChapter(msgspec.Struct):
    events: list[TrajectoryEvent]


class TrajectoryTask(msgspec.Struct):
    title: str
    description: str | None = None


class TrajectoryTrace(msgspec.Struct, rename="camel"):
    end_ref: str | None = None


class Trajectory(msgspec.Struct, rename="camel"):
    id: str
    task: TrajectoryTask
    status: str
    started_at: str
    completed_at: str | None = None
    persona_id: str | None = None
    chapters: list[TrajectoryChapter] | None = None
    decisions: list[TrajectoryDecision] | None = None
    retrospective: TrajectoryRetrospective | None = None
    trace: TrajectoryTrace | None = msgspec.field(default=None, name="_trace")


def matches(outline: dict[str, Any], source: Source) -> bool:
    if "sourceTrajectories" in outline:
        raise SkipError("is a summary of several trajectories, not one of them")
    if {"trajectory", "files"} <= outline.keys():
        raise SkipError("is a trajectory's trace of changed lines, not the trajectory")
    if "trajectories" in outline:
        raise SkipError("is an index of trajectories, not one of them")
    return {"task", "startedAt"} <= outline.keys()


def read(source: Source) -> Iterator[Entry]:
    return source.convert(source.records(), Trajectory, partial(_entries, parent=source.attach))


def _entries(trajectory: Trajectory, parent: str | None) -> Iterator[Entry]:
    if trajectory.status == "active":
        raise SkipError("still active. Import again when it has ended")
    seconds, decisions = _seconds(trajectory), _decisions(trajectory)
    persona = f", persona {trajectory.persona_id}" if trajectory.persona_id else ""
    took = "" if seconds is None else f"took {spoken(seconds)} and "
    fields = {
        "title": trajectory.task.title,
        "claim": f"The task {took}recorded {counted(len(decisions), 'decision')}.",
        "question": trajectory.task.description,
        "source": f"trajectory {trajectory.id}{persona}",
        "value": seconds,
        "unit": "s",
        "table": {
            "columns": ["Status", "Decisions"],
            "rows": [[trajectory.status, len(decisions)]],
        },
        "decisions": decisions,
        "retrospective": _retrospective(trajectory),
        "measured_at": trajectory.completed_at or trajectory.started_at,
        "commit": trajectory.trace and trajectory.trace.end_ref,
    }
    run_id = trajectory.id
    if parent is not None:
        run_id = derived_id(trajectory.id, parent)
        fields |= {"parent": parent, "id": f"{slugify(parent)}-why-{run_id[:6]}"}
    excluded = None if trajectory.status == "completed" else "The task was not completed."
    yield Entry(draft(run_id, fields, excluded=excluded))


def _seconds(trajectory: Trajectory) -> float | None:
    if not trajectory.completed_at:
        return None
    start, end = parse_time(trajectory.started_at), parse_time(trajectory.completed_at)
    if not (start and end and start <= end):
        raise SourceError("startedAt and completedAt are not two ISO times in order")
    return (end - start).total_seconds() or None


def _decisions(trajectory: Trajectory) -> list[dict[str, Any]]:
    events = (event for chapter in trajectory.chapters or () for event in chapter.events)
    found = [
        shaped(event.raw or {"chosen": event.content}, TrajectoryDecision)
        for event in events
        if event.type == "decision"
    ]
    found += trajectory.decisions or []
    found += (trajectory.retrospective and trajectory.retrospective.decisions) or []
    first: dict[tuple[str, str], TrajectoryDecision] = {}
    for decision in found:
        first.setdefault((decision.question or "", decision.chosen or ""), decision)
    return [
        {
            "question": None if question == chosen else question,
            "chosen": chosen.strip() or "(not recorded)",
            "reasoning": decision.reasoning,
            "alternatives": [
                msgspec.to_builtins(item)
                for item in decision.alternatives or ()
                if (item if isinstance(item, str) else item.option).strip()
            ],
        }
        for (question, chosen), decision in first.items()
    ]


def _retrospective(trajectory: Trajectory) -> dict[str, Any] | None:
    if (given := trajectory.retrospective) is None:
        return None
    # The runtime writes this summary and confidence when the agent reported neither.
    rest = (given.summary or "").removesuffix(trajectory.task.title).rstrip(": ")
    assumed = rest == "Completed" and given.confidence == _DEFAULT_CONFIDENCE
    return {
        "summary": given.summary,
        "approach": given.approach,
        "learnings": given.learnings,
        "confidence": None if assumed else given.confidence,
    }
