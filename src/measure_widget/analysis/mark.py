"""What a summary keeps of a run, apart from its numbers."""

from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import cycle
from typing import Any, NamedTuple, Self

from measure_widget.model.run import CI_RUNNER, Run

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class Mark(NamedTuple):
    run_id: str
    time: float
    """Seconds since the epoch."""
    commit: str | None
    changes: str | None
    """What differed from the commit: '' if nothing did, `None` if that is not known."""
    machine: str | None
    filed_on: str | None
    """Of a run with no branch: the only branch that it can stand in for, or '' for none."""

    @classmethod
    def of(cls, run: Run) -> Self:
        stamps = run.provenance
        changes = None if stamps.dirty is None else ""
        if stamps.dirty:  # With no fingerprint, its code is like no other run's.
            changes = stamps.changes or run.run_id
        was_detached = run.branch is None and stamps.commit and stamps.dirty is not None
        filed_on = "" if was_detached and stamps.origin != "import" else stamps.filed_on
        time = run.measured_at.timestamp()
        return cls(run.run_id, time, stamps.commit, changes, stamps.machine, filed_on)

    @property
    def code_state(self) -> tuple[str | None, str]:
        return self.commit, self.changes or ""

    @property
    def is_experiment(self) -> bool:
        """It had local changes. In CI those are the job's own doing, and the same each time."""
        return bool(self.changes) and not (self.machine or "").startswith(CI_RUNNER)

    @property
    def measured_at(self) -> datetime:
        return _EPOCH + timedelta(seconds=self.time)


def packed(marks: list[Mark]) -> list[tuple[Any, ...]]:
    """For JSON: a column for each field. One that never differs, as a machine may, is cut short."""
    return [it[:1] if it.count(it[0]) == len(it) else it for it in zip(*marks, strict=True)]


def unpacked(columns: list[list[Any]]) -> list[Mark]:
    run_ids, *others = columns
    return list(map(partial(tuple.__new__, Mark), zip(run_ids, *map(cycle, others), strict=False)))
