"""Taking a batch that was worked out aside into the real store: all of it at once, or none.

Its new rows are sent hidden, in short turns. The last transaction only shows them, and replaces
the summaries of the measurements that were there before.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, suppress

from measure_widget.model.errors import StoreError
from measure_widget.store import hidden, measurements
from measure_widget.store.aside import (
    COLUMNS,
    EDITED,
    NEW,
    WITH_BATCH,
    AsideWriter,
    insert_measurement,
    insert_row,
)
from measure_widget.store.codec import placeholders
from measure_widget.store.database import Row
from measure_widget.store.hidden import OvertakenError
from measure_widget.store.measurements import MeasurementRow
from measure_widget.store.writer import Writer

_TURN_SECONDS = 0.2
_PAGE = 100
_OF_NEW = f"(SELECT batch FROM measurements WHERE id = measurement_id) = {NEW}"
_REPLACED = ["revision", *COLUMNS["measurements"].split(", ")]
_REPLACE_MEASUREMENT = f"""
    INSERT INTO measurements (id, project_id, {", ".join(_REPLACED)})
    VALUES (?, ?, {placeholders(_REPLACED)})
    ON CONFLICT (id) DO UPDATE SET {", ".join(f"{name} = excluded.{name}" for name in _REPLACED)}
"""

Locking = Callable[[], AbstractContextManager[Writer]]
"""Opens a write transaction on the project, in the real store."""


class Landing:
    def __init__(self, aside: AsideWriter, revision: int) -> None:
        """`revision` is the real project's, from before the batch read anything."""
        self._aside, self._scratch, self._real = aside, aside.store, aside.real
        self._seen, self._project = revision, aside.real_project
        sql = "SELECT slug, id FROM measurements WHERE batch <> ? AND revision > 0"
        self._changed: dict[str, int] = dict(self._scratch.query(sql, NEW))
        """The measurements that were there before, with their ids in the scratch store."""
        sql = "SELECT COUNT(*) FROM measurements WHERE batch = ? AND deleted_at IS NULL"
        self._new_cards: int = self._scratch.query(sql, NEW)[0][0]
        self._last_run = aside.last_run
        self._old_ids = {id: aside.originals[slug].row.id for slug, id in self._changed.items()}
        """Their ids in the real store, by those."""

    def land(self, locking: Locking) -> None:
        with locking() as writer:
            if self._project not in (0, writer.project.id):
                raise OvertakenError
            self._project = writer.project.id
            self._aside.notes += writer.notes
            batch = hidden.open_batch(self._real, self._project)
        try:
            self._send(batch)
            while True:
                self._catch_up()  # Most of it without the lock.
                if self._show(batch, locking):
                    break
        except BaseException:
            with suppress(StoreError):
                hidden.abandon_batch(self._real, batch)
            raise
        with suppress(StoreError):  # The batch stands.
            self._real.refresh_statistics()

    def _send(self, batch: int) -> None:
        steps, is_sent = self._sending(batch), False
        while not is_sent:
            with hidden.turn(self._real, batch):
                end = time.monotonic() + _TURN_SECONDS
                is_sent = not any(time.monotonic() > end for _ in steps)

    def _sending(self, batch: int) -> Iterator[None]:
        """Sends one row at each step."""
        ids = dict(self._old_ids)
        for id, *values in self._rows("measurements", "id", f"batch = {NEW}"):
            ids[id] = insert_measurement(self._real, self._project, batch, values)
            yield
        for table in ("runs", "edits", "lines", "branches", "labels"):
            wanted = f"batch = {NEW}" if table in WITH_BATCH else _OF_NEW
            for id, *values in self._rows(table, "measurement_id", wanted):
                insert_row(self._real, table, self._project, ids[id], batch, values)
                yield

    def _rows(self, table: str, id: str, where: str) -> Iterator[Row]:
        sql = f"SELECT rowid, {id}, {COLUMNS[table]} FROM {table} "
        sql += f"WHERE rowid > ? AND {where} ORDER BY rowid LIMIT {_PAGE}"
        last = 0
        while page := self._scratch.query(sql, last):
            last = page[-1][0]
            yield from (row[1:] for row in page)

    def _revisions(self) -> tuple[int, bool]:
        """The project's revision, and whether `changed_since` may miss a change up to it."""
        sql = "SELECT revision, purge_revision FROM projects WHERE id = ?"
        if not (row := self._real.one(sql, self._project)):
            raise OvertakenError
        return row[0], row[1] > self._seen

    def _catch_up(self) -> None:
        revision, must_read_all = self._revisions()
        since = -1 if must_read_all else self._seen
        missing = set(self._changed if must_read_all else ())
        for row, changed_at in measurements.changed_since(self._real, self._project, since):
            missing.discard(row.slug)
            if (original := self._aside.originals.get(row.slug)) is None:
                if measurements.find_measurement(self._scratch, self._aside.project.id, row.slug):
                    raise OvertakenError  # Both made a measurement of that id.
            elif row.slug in self._changed and changed_at != original.revision:
                if _head(row) != _head(original.row):
                    raise OvertakenError
                self._aside.catch_up(row, changed_at)
        if missing:
            raise OvertakenError
        self._aside.save()
        self._seen = revision

    def _show(self, batch: int, locking: Locking) -> bool:
        with locking() as writer:
            if self._revisions()[1]:  # That is too much to catch up with under the lock.
                return False
            self._catch_up()
            hidden.show_batch(self._real, writer.project.id, batch)
            self._replace_summaries(writer)
            writer.last_run = self._last_run
        return True

    def _replace_summaries(self, writer: Writer) -> None:
        real, scratch, project, ids = self._real, self._scratch, self._project, self._old_ids
        cards = self._new_cards
        for slug, id in self._changed.items():
            is_listed = scratch.one(
                "SELECT 1 FROM measurements WHERE id = ? AND deleted_at IS NULL", id
            )
            cards += bool(is_listed) - (self._aside.originals[slug].row.deleted_at is None)
        real.query("UPDATE projects SET card_count = card_count + ? WHERE id = ?", cards, project)
        old = list(ids.values())
        for start in range(0, len(old), _PAGE):
            chunk = old[start : start + _PAGE]
            for table in ("lines", "branches"):
                sql = f"DELETE FROM {table} WHERE measurement_id IN ({placeholders(chunk)})"
                real.query(sql, *chunk)
        for id, real_id in ids.items():
            for table in ("lines", "branches", "labels"):
                sql = f"SELECT {COLUMNS[table]} FROM {table} WHERE measurement_id = ?"
                for row in scratch.query(sql, id):
                    insert_row(real, table, project, real_id, NEW, row)
        for id, real_id in ids.items():
            sql = f"SELECT {COLUMNS['measurements']} FROM measurements WHERE id = ?"
            row = real_id, project, writer.project.revision, *scratch.query(sql, id)[0]
            real.insert_later(_REPLACE_MEASUREMENT, *row)
        sets = ", ".join(f"{name} = ?" for name in COLUMNS["runs"].split(", "))
        sql = f"UPDATE runs SET {sets} WHERE project_id = ? AND run_id = ?"
        for run in scratch.query(f"SELECT {COLUMNS['runs']} FROM runs WHERE batch = {EDITED}"):
            real.query(sql, *run, project, run[0])


def _head(row: MeasurementRow) -> tuple[int, int, int, int]:
    return row.id, row.created_at, row.place, row.named_by_title
