"""Runs, times and bounds as the database takes them."""

import warnings
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from functools import cache
from typing import Any

from pydantic import ValidationError
from pydantic_core import to_json

from measure_widget.model.edit import RUN_FIELDS, Edit, winners
from measure_widget.model.errors import MeasureError
from measure_widget.model.fields import VALIDATED
from measure_widget.model.run import Run, Verification
from measure_widget.model.times import now
from measure_widget.store.database import Row

NOT_IN_PAYLOAD = {"id", *RUN_FIELDS}
"""A measurement's id may differ between stores, and the other fields come from edits."""
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_TICK = timedelta(microseconds=1)
_PENDING_FOR = timedelta(hours=1)

Order = tuple[int, int]
"""A run's place among its measurement's: a time, then a rank among the runs of that time."""


class DamageWarning(UserWarning):
    """Something stored cannot be read, and was left out of a result."""


def to_ticks(moment: datetime) -> int:
    return (moment - _EPOCH) // _TICK


def from_ticks(ticks: int) -> datetime:
    return _EPOCH + ticks * _TICK


def rank(serial: int, name: str) -> int:
    """Orders by serial number. Two stores may give out the same one, and then the name decides."""
    return serial << 32 | zlib.crc32(name.encode())


def serial_of(rank: int) -> int:
    return rank >> 32


def order_of(run: Run) -> Order:
    return to_ticks(run.ordered_at or run.measured_at), rank(run.serial, run.run_id)


def page_bounds(limit: int | None, offset: int) -> tuple[int, int]:
    """The values for `LIMIT ? OFFSET ?`."""
    if offset < 0 or (limit or 0) < 0:
        raise MeasureError("limit and offset cannot be negative.")
    return 2**62 if limit is None else min(limit, 2**62), min(offset, 2**62)


def placeholders(values: Iterable[object]) -> str:
    """What goes in the brackets of `IN (…)`."""
    return ", ".join("?" for _ in values) or "NULL"


def encode(run: Run) -> str:
    return run.model_dump_json(exclude_defaults=True, exclude=NOT_IN_PAYLOAD)


def encode_edited(edits: Sequence[Edit]) -> str | None:
    """The fields that a run's edits give it, as a JSON object."""
    if not edits:
        return None
    held = winners(edits)
    fields = {name: held[name].value for name in RUN_FIELDS if name in held}
    fields = {name: value for name, value in fields.items() if value is not None}
    return to_json(fields).decode() if fields else None


def whole_json(slug: str, payload: str, edited: str | None) -> str:
    """A run with its id and its edited fields, and with any field that we do not know."""
    end = f",{edited[1:]}" if edited else "}"
    return f'{{"id":{to_json(slug).decode()},{payload[1:-1]}{end}'


def decode(slug: str, payload: str, edited: str | None) -> Run:
    text = whole_json(slug, payload, edited)
    run: Run = _validator()(text, context=VALIDATED, extra="ignore")
    # The server that was to settle it has been killed.
    if edited and run.verification.status == "pending" and now() - run.measured_at > _PENDING_FOR:
        run.verification = Verification()
    return run


@cache
def _validator() -> Callable[..., Any]:
    """`Run.model_validate_json`, without the Python around it: a history has thousands of runs."""
    Run.model_rebuild()
    return Run.__pydantic_validator__.validate_json


def readable(slug: str, rows: Iterable[Row]) -> Iterator[Run]:
    """The runs of `(run_id, payload, edited)` rows, warning of each damaged one."""
    for run_id, payload, edited in rows:
        try:
            yield decode(slug, payload, edited)
        except ValidationError:
            warn_of_damage(run_id)


def warn_of_damage(run_id: str) -> None:
    message = f"Run {run_id} is damaged in the store, and was left out."
    warnings.warn(message, DamageWarning, stacklevel=3)
