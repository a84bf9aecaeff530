"""Working out a large batch in a scratch store, so that the real one stays free meanwhile.

A measurement is copied in when the batch first opens it. `store/landing.py` takes the result back.
"""

from array import array
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass

from measure_widget.store import measurements, runs
from measure_widget.store.codec import encode_edited, placeholders, readable
from measure_widget.store.database import Database, Row
from measure_widget.store.edits import OF_MEASUREMENT, load_edits
from measure_widget.store.hidden import OvertakenError
from measure_widget.store.measurements import MeasurementRow
from measure_widget.store.projects import begin_change
from measure_widget.store.sqlite import Scratch
from measure_widget.store.summary import Summary
from measure_widget.store.writer import Writer

COLUMNS = {
    "measurements": "slug, created_at, place, named_by_title, deleted_at, run_count, branch, "
    "folder, identity, parent, shifts, search",
    "runs": "run_id, payload, edited, ordered_at, place, branch, environment, excluded",
    "edits": "run_id, edit_id, payload",
    "lines": "branch, environment, latest_at, state",
    "branches": "branch, latest_run, latest_at, stale_at, search, findings, quantities",
    "labels": "label",
}
"""What is copied of each table, in either direction. The ids differ between the two stores."""
WITH_BATCH = ("measurements", "runs", "edits")
# In the scratch store, `batch` says where a row is from.
NEW, COPIED, EDITED = 0, 1, 2
_SET_UP = (
    f"""
    CREATE TRIGGER mark_edited AFTER UPDATE OF edited ON runs WHEN old.batch = {COPIED}
    BEGIN UPDATE runs SET batch = {EDITED} WHERE id = old.id; END
    """,
    f"CREATE INDEX runs_edited ON runs (batch) WHERE batch = {EDITED}",
    "CREATE INDEX labels_of ON labels (measurement_id)",
)


@dataclass
class Original:
    """A measurement of the real store, as far as the scratch store has taken it in."""

    row: MeasurementRow
    revision: int
    runs: "array[int]"
    """The ids of its runs' rows."""


class AsideWriter(Writer):
    def __init__(self, scratch: Database, real: Database, real_project: int) -> None:
        super().__init__(scratch, begin_change(scratch, "", ""))
        self.real, self.real_project = real, real_project
        self.originals: dict[str, Original] = {}
        for statement in _SET_UP:
            scratch.query(statement)

    def read(self, slug: str) -> Summary | None:
        summary = super().read(slug)
        if summary is None and self._copy_in(slug):
            return super().read(slug)
        return summary

    def with_identity(self, identity: str) -> list[MeasurementRow]:
        for row in measurements.with_identity(self.real, self.real_project, identity):
            self.read(row.slug)
        return super().with_identity(identity)

    def with_label(self, labels: Collection[str]) -> list[MeasurementRow]:
        real = measurements.with_label(self.real, self.real_project, labels)
        rows = {row.slug: row for row in real + super().with_label(labels)}
        return sorted(rows.values(), key=lambda row: (row.created_at, row.place))

    def known_runs(self, run_ids: Sequence[str]) -> dict[str, tuple[str, str]]:
        ours = super().known_runs(run_ids)
        real = runs.known_runs(self.real, self.real_project, run_ids)
        if any(slug in self.originals and id not in ours for id, (slug, _) in real.items()):
            raise OvertakenError  # Someone else is importing the same runs.
        return real | ours

    def purged_runs(self, run_ids: Sequence[str]) -> set[str]:
        return runs.purged_runs(self.real, self.real_project, run_ids)

    def catch_up(self, row: MeasurementRow, revision: int) -> None:
        """Take in what others have filed to a measurement, or edited, since it was copied in."""
        self.make_room()
        original, summary = self.originals[row.slug], self.change(row.slug)
        ids = self._run_ids(row)
        for run_id, payload, *_ in self._real_runs(sorted(set(ids) - set(original.runs))):
            if super().known_runs([run_id]):
                raise OvertakenError
            edits = load_edits(self.real, row, [run_id])[run_id]
            for run in readable(row.slug, [(run_id, payload, encode_edited(edits))]):
                summary.add_run(run, payload, edits)
        sql = "SELECT run_id, edit_id FROM shown_edits WHERE measurement_id = ?"
        unseen = set(self.real.query(sql, row.id)) - set(self.store.query(sql, summary.row.id))
        for run_id in {run_id for run_id, _ in unseen}:
            theirs = load_edits(self.real, row, [run_id])[run_id]
            edits = [edit for edit in theirs if (run_id, edit.id) in unseen]
            if run_id == OF_MEASUREMENT:
                summary.add_own_edits(edits)
            elif known := super().known_runs([run_id]):
                log = load_edits(self.store, summary.row, [run_id])[run_id]
                summary.add_edits(run_id, known[run_id][1], known[run_id][1], log, edits)
        self.originals[row.slug] = Original(row, revision, ids)

    def _copy_in(self, slug: str) -> bool:
        with self.real.snapshot():  # Its summaries must be those of exactly these runs and edits.
            if not (row := measurements.find_measurement(self.real, self.real_project, slug)):
                return False
            sql = f"SELECT revision, {COLUMNS['measurements']} FROM measurements WHERE id = ?"
            revision, *values = self.real.query(sql, row.id)[0]
            tables = {
                table: self._real_rows(table, row) for table in ("lines", "branches", "edits")
            }
            ids = self._run_ids(row)
        id = insert_measurement(self.store, self.project.id, COPIED, values)
        for table, rows in (*tables.items(), ("runs", self._real_runs(ids))):
            for copied in rows:
                insert_row(self.store, table, self.project.id, id, COPIED, copied)
        self.originals[slug] = Original(row, revision, ids)
        return True

    def _real_rows(self, table: str, row: MeasurementRow) -> list[Row]:
        source = f"shown_{table}" if table in WITH_BATCH else table
        sql = f"SELECT {COLUMNS[table]} FROM {source} WHERE measurement_id = ?"
        return self.real.query(sql, row.id)

    def _run_ids(self, row: MeasurementRow) -> "array[int]":
        sql = "SELECT id FROM shown_runs WHERE measurement_id = ? ORDER BY ordered_at, place"
        return array("q", (id for (id,) in self.real.query(sql, row.id)))

    def _real_runs(self, ids: Sequence[int]) -> Iterator[Row]:
        for chunk in runs.in_chunks(self.real, ids, COLUMNS["runs"]):
            yield from chunk


@contextmanager
def writing_aside(real: Database, project: int) -> Iterator[AsideWriter]:
    """`project` is 0 if the real store does not have it yet."""
    with closing(Scratch()) as scratch, scratch.transaction():
        yield AsideWriter(scratch, real, project)


def insert_measurement(store: Database, project: int, batch: int, values: Sequence[object]) -> int:
    """Its revision is 0, so that a later change to it shows."""
    sql = f"INSERT INTO measurements (revision, project_id, batch, {COLUMNS['measurements']}) "
    sql += f"VALUES (0, ?, ?, {placeholders(values)}) RETURNING id"
    return int(store.query(sql, project, batch, *values)[0][0])


def insert_row(
    store: Database, table: str, project: int, measurement: int, batch: int, row: Sequence[object]
) -> None:
    names, values = f"project_id, measurement_id, {COLUMNS[table]}", [project, measurement, *row]
    if table in WITH_BATCH:
        names, values = f"{names}, batch", [*values, batch]
    sql = f"INSERT INTO {table} ({names}) VALUES (?{', ?' * (len(values) - 1)})"
    store.insert_later(f"{sql} ON CONFLICT DO NOTHING", *values)
