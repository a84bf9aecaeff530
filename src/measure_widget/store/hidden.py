"""The rows of a large batch, which no reader sees until the batch is shown.

They are written in short turns, each row with its batch's id. The `shown_` views leave out every
batch that is listed in `batches`, so deleting that one row shows them all at once.
"""

import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from measure_widget.model.times import now
from measure_widget.store.codec import placeholders, to_ticks
from measure_widget.store.database import Database

_PAUSE_SECONDS = 0.03  # Longer than a waiting writer sleeps.
_ABANDONED_AFTER = timedelta(minutes=5)
_SWEPT = 2_000


class OvertakenError(Exception):
    """The project changed in a way that a batch cannot take in. It must be worked out again."""


def open_batch(store: Database, project: int) -> int:
    batch = 1 + secrets.randbits(62)  # Shown rows keep it, so it must never be used again.
    store.query("INSERT INTO batches VALUES (?, ?, ?)", batch, project, to_ticks(now()))
    return batch


@contextmanager
def turn(store: Database, batch: int) -> Iterator[None]:
    """One short transaction of the batch, after which others get the lock."""
    with store.transaction(hurried=True):
        sql = "UPDATE batches SET active_at = ? WHERE id = ? AND active_at > 0 RETURNING id"
        if not store.query(sql, to_ticks(now()), batch):
            raise OvertakenError
        yield
    time.sleep(_PAUSE_SECONDS)


def show_batch(store: Database, project: int, batch: int) -> None:
    """Open panels then reload."""
    sql = "DELETE FROM batches WHERE id = ? AND project_id = ? AND active_at > 0 RETURNING id"
    if not store.query(sql, batch, project):
        raise OvertakenError
    store.query("UPDATE projects SET purge_revision = revision WHERE id = ?", project)


def abandon_batch(store: Database, batch: int) -> None:
    with store.transaction():
        store.query("UPDATE batches SET active_at = 0 WHERE id = ?", batch)


def sweep(store: Database) -> None:
    """Remove the rows of batches that were given up, or whose process was killed."""
    limit = to_ticks(now() - _ABANDONED_AFTER)
    for batch, project in store.query(
        "SELECT id, project_id FROM batches WHERE active_at < ?", limit
    ):
        abandon_batch(store, batch)
        while _sweep_some(store, project, batch):
            time.sleep(_PAUSE_SECONDS)


def _sweep_some(store: Database, project: int, batch: int) -> bool:
    def some(table: str, column: str) -> list[object]:
        sql = f"SELECT {column} FROM {table} WHERE batch = ? AND batch <> 0 LIMIT {_SWEPT}"
        return [value for (value,) in store.query(sql, batch)]

    def delete(table: str, column: str, values: list[object], where: str = "") -> None:
        sql = f"DELETE FROM {table} WHERE {column} IN ({placeholders(values)}) {where}"
        store.query(sql, *values)

    with store.transaction(hurried=True):
        if not store.one("SELECT 1 FROM batches WHERE id = ?", batch):  # It was shown after all.
            return False
        if ids := some("runs", "id"):
            delete("runs", "id", ids)
        elif ids := some("edits", "edit_id"):
            delete("edits", "edit_id", ids, f"AND batch = {batch} AND batch <> 0")
        elif ids := some("measurements", "id"):
            delete("lines", "measurement_id", ids)
            delete("branches", "measurement_id", ids)
            delete("labels", "measurement_id", ids, f"AND project_id = {project}")
            delete("measurements", "id", ids)
        else:
            delete("batches", "id", [batch])
    return bool(ids)
