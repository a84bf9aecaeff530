"""A cell is run again and again. What it files again is left out, if that tells nothing new."""

from datetime import timedelta
from hashlib import sha256

from pydantic_core import to_json

from measure_widget.analysis.baseline import TOGETHER_SECONDS
from measure_widget.model.content import Content
from measure_widget.model.filing import Filing
from measure_widget.model.run import Provenance, Run
from measure_widget.model.times import parse_duration


def back_fill_id(filing: Filing, provenance: Provenance) -> str:
    """The same whenever the same run is back-filled."""
    facts = [filing.model_dump(exclude_defaults=True), provenance.folder, provenance.filed_on]
    return sha256(to_json(facts)).hexdigest()[:32]


def is_repeat(run: Run, earlier: Run, is_back_filled: bool) -> bool:
    if _state(run) != _state(earlier) or any(
        getattr(run, name) != getattr(earlier, name) for name in Content.__pydantic_fields__
    ):
        return False
    age = run.measured_at - earlier.measured_at
    if is_back_filled:
        return not age
    limits = [timedelta(seconds=TOGETHER_SECONDS)]
    limits += [parse_duration(run.stale_after) / 2] if run.stale_after else []
    return earlier.excluded is None and abs(age) < min(limits)


def repeat_note(id: str, is_back_filled: bool) -> str:
    if is_back_filled:
        return f"{id!r} has this back-filled run already, so it was not added again."
    return f"{id!r} has just had this very result, for the same code, so no run was added."


def _state(run: Run) -> tuple[object, ...]:
    stamps = run.provenance
    return stamps.commit, stamps.dirty, stamps.changes, stamps.machine
