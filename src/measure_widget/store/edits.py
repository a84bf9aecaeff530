"""The log of edits. An edit of the measurement itself is filed under the run id ''."""

import uuid
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any

from measure_widget.model.edit import Edit
from measure_widget.model.times import now
from measure_widget.store.codec import placeholders
from measure_widget.store.database import Database
from measure_widget.store.measurements import MeasurementRow

OF_MEASUREMENT = ""


def load_edits(
    store: Database, measurement: MeasurementRow, run_ids: Sequence[str]
) -> defaultdict[str, list[Edit]]:
    """By run id, oldest first."""
    rows = store.query(
        "SELECT run_id, payload FROM shown_edits "
        f"WHERE measurement_id = ? AND run_id IN ({placeholders(run_ids)})",
        measurement.id,
        *run_ids,
    )
    edits = defaultdict(list)
    for run_id, payload in rows:
        with suppress(ValueError):  # A damaged edit must not take its run with it.
            edits[run_id].append(Edit.model_validate_json(payload))
    for log in edits.values():
        log.sort(key=lambda edit: (edit.at, edit.id))
    return edits


def insert_edits(
    store: Database, measurement: MeasurementRow, run_id: str, edits: Iterable[Edit]
) -> None:
    for edit in edits:
        store.insert_later(
            "INSERT INTO edits VALUES (?, ?, ?, ?, ?, 0) ON CONFLICT DO NOTHING",
            *(measurement.project, measurement.id, run_id, edit.id, edit.model_dump_json()),
        )


def new_edits(fields: dict[str, Any], after: Iterable[datetime]) -> list[Edit]:
    """Edits made now. They come after those times, even if another machine's clock was ahead."""
    at = max([now(), *(moment + timedelta(microseconds=1) for moment in after)])
    return [
        Edit.model_construct(id=uuid.uuid4().hex, at=at, field=name, value=value)
        for name, value in fields.items()
    ]
