"""fab's `quality.jsonl`: one scorecard, with a run for each gated workflow run."""

from collections.abc import Iterator
from typing import Any

import msgspec

from measure_widget.importers.entry import Entry, derived_id, draft
from measure_widget.importers.source import Source
from measure_widget.model.evidence import GRADES

_ALL_PROJECTS = "fab keeps one log for all projects and branches, so these grades may mix several."

Grades = dict[str, str | None]


class FabLine(msgspec.Struct):
    ts: str
    workflow: str
    decision: str
    attempts: int
    internal: Grades
    external: Grades | None = None
    profile: str | None = None


def matches(outline: dict[str, Any], source: Source) -> bool:
    return {"ts", "workflow", "decision"} <= outline.keys()


def read(source: Source) -> Iterator[Entry]:
    return source.convert(source.records(), FabLine, _entries)


def _entries(line: FabLine) -> Iterator[Entry]:
    opinions = [_grades(line.internal), _grades(line.external or {})]
    unknown = {grade for grades in opinions for grade in grades.values()} - {*GRADES, "N/A"}
    caveats = [_ALL_PROJECTS]
    if unknown:
        caveats.append(f"Unknown grades count as N/A: {', '.join(sorted(unknown))}.")
    internal, external = (
        {name: grade if grade in GRADES else "N/A" for name, grade in grades.items()}
        for grades in opinions
    )
    fields = {
        "id": "fab-quality",
        "title": "fab quality gate",
        "claim": f"The gate's decision on {line.workflow} was: {line.decision}.",
        "source": "fab quality log",
        "caveats": caveats,
        "measured_at": line.ts,
        "scorecard": {
            "scores": internal,
            "second_opinion": external or None,
            "outcome": line.decision.strip().lower(),
        },
        # Its number lets a run with no grades count towards the rates of the outcomes.
        "table": {
            "columns": ["Workflow", "Profile", "Attempts"],
            "rows": [[line.workflow, line.profile, line.attempts]],
        },
    }
    grades = [sorted(grades.items()) for grades in opinions]
    key = derived_id("fab", line.ts, line.workflow, line.decision, line.attempts, grades)
    yield Entry(draft(key, fields))


def _grades(grades: Grades) -> dict[str, str]:
    return {name: (grade or "").strip().upper() or "N/A" for name, grade in grades.items()}
