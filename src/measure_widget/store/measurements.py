"""The rows of measurements."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from measure_widget.store.codec import placeholders, rank, to_ticks
from measure_widget.store.database import Database
from measure_widget.store.projects import ProjectRow

_COLUMNS = """id, project_id, slug, created_at, place, named_by_title, deleted_at, run_count,
    branch, folder, identity, parent, shifts"""


@dataclass
class MeasurementRow:
    id: int
    project: int
    slug: str
    """The id that users know it by."""
    created_at: int
    place: int
    """Its rank among those that were created at the same time."""
    named_by_title: int
    """Whether we made its id from its title. Another store may then use that id for another."""
    deleted_at: int | None
    run_count: int
    branch: str
    folder: str | None
    identity: str
    parent: str | None
    """These four are those of its latest run."""
    shifts: str


def find_measurement(store: Database, project: int, slug: str) -> MeasurementRow | None:
    return next(iter(_rows(store, "project_id = ? AND slug = ?", project, slug)), None)


def all_measurements(store: Database, project: int) -> list[MeasurementRow]:
    """Oldest first, those in the trash too."""
    return _rows(store, "project_id = ? ORDER BY created_at, place", project)


def changed_since(store: Database, project: int, revision: int) -> list[tuple[MeasurementRow, int]]:
    """Each with the revision of its last change."""
    sql = f"SELECT revision, {_COLUMNS} FROM shown_measurements "
    rows = store.query(f"{sql} WHERE project_id = ? AND revision > ?", project, revision)
    return [(MeasurementRow(*row[1:]), row[0]) for row in rows]


def with_identity(store: Database, project: int, identity: str) -> list[MeasurementRow]:
    """Those whose latest run has this title and query: the newest first, and the trash last."""
    rows = _rows(store, "project_id = ? AND identity = ?", project, identity)
    return sorted(rows, key=lambda row: (row.deleted_at is not None, -row.id))


def with_label(store: Database, project: int, labels: Collection[str]) -> list[MeasurementRow]:
    where = f"""
        id IN (
            SELECT measurement_id FROM labels
            WHERE project_id = ? AND label IN ({placeholders(labels)})
        ) ORDER BY created_at, place
    """
    return _rows(store, where, project, *labels)


def create_measurement(
    store: Database,
    project: ProjectRow,
    slug: str,
    created_at: datetime,
    named_by_title: bool,
    serial: int | None = None,
) -> MeasurementRow:
    """An empty row, for a summary to describe. Without `serial`, it is the last of its time."""
    moment = to_ticks(created_at)
    rows = store.query(
        f"""
        INSERT INTO measurements (
            project_id, slug, created_at, named_by_title, revision, place,
            identity, run_count, branch, shifts, search
        ) VALUES (
            ?, ?, ?, ?, ?,
            ? + (
                SELECT (COALESCE(MAX(place), 0) >> 32 << 32) * ? FROM shown_measurements
                WHERE project_id = ? AND created_at = ?
            ),
            '', 0, '', '[]', ''
        ) RETURNING {_COLUMNS}
        """,
        *(project.id, slug, moment, int(named_by_title), project.revision),
        *(rank(serial or 1, slug), int(serial is None), project.id, moment),
    )
    return MeasurementRow(*rows[0])


def purge_measurement(store: Database, row: MeasurementRow) -> None:
    """Its runs leave a marker, so that they do not come back from another store unasked."""
    store.query(
        "INSERT INTO purged SELECT project_id, run_id FROM shown_runs WHERE measurement_id = ? "
        "ON CONFLICT DO NOTHING",
        row.id,
    )
    for table in ("runs", "edits", "branches", "lines"):
        store.query(f"DELETE FROM {table} WHERE measurement_id = ?", row.id)
    sql = "DELETE FROM labels WHERE project_id = ? AND measurement_id = ?"
    store.query(sql, row.project, row.id)
    store.query("DELETE FROM measurements WHERE id = ?", row.id)
    store.query("UPDATE projects SET purge_revision = revision WHERE id = ?", row.project)


def _rows(store: Database, where: str, *values: object) -> list[MeasurementRow]:
    rows = store.query(f"SELECT {_COLUMNS} FROM shown_measurements WHERE {where}", *values)
    return [MeasurementRow(*row) for row in rows]
