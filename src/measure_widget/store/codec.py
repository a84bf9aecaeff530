"""Runs, times and bounds as the database takes them."""

import warnings
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta

from pydantic import ValidationError

from measure_widget.model.errors import MeasureError
from measure_widget.model.fields import VALIDATED
from measure_widget.model.run import Run, Verification
from measure_widget.model.times import now
from measure_widget.store.database import Row

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_TICK = timedelta(microseconds=1)
_PENDING_FOR = timedelta(hours=1)


class DamageWarning(UserWarning):
    """Something stored cannot be read, and was left out of a result."""


def to_ticks(moment: datetime) -> int:
    return (moment - _EPOCH) // _TICK


def from_ticks(ticks: int) -> datetime:
    return _EPOCH + ticks * _TICK


def page_bounds(limit: int | None, offset: int) -> tuple[int, int]:
    """The values for `LIMIT ? OFFSET ?`."""
    if offset < 0 or (limit or 0) < 0:
        raise MeasureError("limit and offset cannot be negative.")
    return 2**62 if limit is None else min(limit, 2**62), min(offset, 2**62)


def encode(run: Run) -> str:
    return run.model_dump_json(exclude_defaults=True)


def decode(payload: str) -> Run:
    run = Run.model_validate_json(payload, context=VALIDATED)
    # The server that was to settle it has been killed.
    if run.verification.status == "pending" and now() - run.measured_at > _PENDING_FOR:
        run.verification = Verification()
    return run


def readable(rows: Iterable[Row]) -> Iterator[Run]:
    """The runs of `(run_id, payload)` rows, warning of each damaged one."""
    for run_id, payload in rows:
        try:
            yield decode(payload)
        except ValidationError:
            message = f"Run {run_id} is damaged in the store, and was left out."
            warnings.warn(message, DamageWarning, stacklevel=2)
