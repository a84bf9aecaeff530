"""Writing a batch of any size: all or nothing, and without making other writers wait."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from measure_widget.project.batch import Batch
from measure_widget.store import hidden
from measure_widget.store.database import DisconnectedError, TooSlowError

if TYPE_CHECKING:
    from measure_widget.project.service import Project

T = TypeVar("T")

SMALL = 3_000
"""A batch of up to this many runs is first tried in one plain transaction."""
_LOCK_SECONDS = 0.7
_MOST_LOSSES = 3


def write_batch(project: "Project", work: Callable[[Batch], T], size: int, dry_run: bool) -> T:
    """`work` adds about `size` runs. It may be called again, and must then start afresh."""
    if project.store.in_transaction:
        return _write_at_once(project, work, dry_run, seconds=None)
    if not (dry_run or project.store.read_only):
        hidden.sweep(project.store)
    if size <= SMALL:
        with suppress(TooSlowError, DisconnectedError):
            return _write_at_once(project, work, dry_run, _LOCK_SECONDS)
    losses = 0
    while True:
        try:
            return _write_aside(project, work, dry_run)
        except hidden.OvertakenError:
            pass
        except DisconnectedError:  # As when this process was suspended, and has gone on.
            if (losses := losses + 1) == _MOST_LOSSES:
                raise
        hidden.sweep(project.store)


def _write_at_once(
    project: "Project", work: Callable[[Batch], T], dry_run: bool, seconds: float | None
) -> T:
    with project.writing(dry_run, hurried=True) as batch:
        project.store.limit(seconds)
        result = work(batch)
    return result  # noqa: RET504 - a dry run leaves the block by an exception


def _write_aside(project: "Project", work: Callable[[Batch], T], dry_run: bool) -> T:
    from measure_widget.store.aside import writing_aside
    from measure_widget.store.landing import Landing

    row = project.scope.stored()
    with writing_aside(project.store, row.id if row else 0) as aside:
        result = work(Batch(aside, project.checkout))
        aside.save()
        if not dry_run and (aside.has_written or (row and row.deleted_at)):
            Landing(aside, row.revision if row else 0).land(partial(project.scope.restoring, True))
    return result
