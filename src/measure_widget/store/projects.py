"""The rows of projects, and the trash."""

from datetime import datetime
from typing import NamedTuple

from measure_widget.model.errors import StoreError
from measure_widget.model.fields import Model
from measure_widget.model.times import now
from measure_widget.store import schema
from measure_widget.store.codec import from_ticks, to_ticks
from measure_widget.store.database import Database
from measure_widget.store.formats import require_known_format


class ProjectRow(NamedTuple):
    id: int
    revision: int
    remotes: str
    """One a line."""
    deleted_at: int | None
    repository: str | None
    """What tells its repository from another at the same path, as JSON."""


class ProjectInfo(Model):
    key: str
    name: str
    measurements: int
    runs: int
    """Those of trashed measurements too."""
    updated_at: datetime | None
    deleted_at: datetime | None
    missing: bool = False
    """Its folder is gone, or holds another repository."""


def find_project(store: Database, key: str) -> ProjectRow | None:
    sql = "SELECT id, revision, remotes, deleted_at, repository FROM projects WHERE key = ?"
    row = store.one(sql, key)
    return ProjectRow(*row) if row else None


def begin_change(store: Database, key: str, name: str) -> ProjectRow:
    """Raise the project's revision. That locks its row, so revisions commit in order."""
    rows = store.query(
        """
        INSERT INTO projects (key, name, revision) VALUES (?, ?, 1)
        ON CONFLICT (key) DO UPDATE SET revision = projects.revision + 1
        RETURNING id, revision, remotes, deleted_at, repository,
            (SELECT MAX(version) FROM measure_format), (SELECT MAX(summaries) FROM measure_format)
        """,
        key,
        name,
    )
    *project, version, summaries = rows[0]
    require_known_format(store, version)
    if summaries != schema.SUMMARIES:
        store.close()  # Opening it again rebuilds them.
        raise StoreError(
            f"Another version of measure-widget has rebuilt the summaries of {store.location}. "
            "Nothing was changed. Try again, and use one version on all machines."
        )
    return ProjectRow(*project)


def list_projects(store: Database) -> list[ProjectInfo]:
    rows = store.query(
        """
        SELECT key, name, card_count, deleted_at,
            (SELECT COALESCE(SUM(run_count), 0) FROM shown_measurements WHERE project_id = p.id),
            (
                SELECT MAX(latest_at) FROM branches WHERE measurement_id IN (
                    SELECT id FROM shown_measurements WHERE project_id = p.id
                )
            )
        FROM projects p ORDER BY name, key
        """
    )
    return [
        ProjectInfo(
            key=key,
            name=name,
            measurements=cards,
            runs=int(runs),
            updated_at=updated and from_ticks(updated),
            deleted_at=deleted and from_ticks(deleted),
        )
        for key, name, cards, deleted, runs, updated in rows
    ]


def add_remote(store: Database, project: ProjectRow, remote: str) -> None:
    remotes = "\n".join(dict.fromkeys([*project.remotes.splitlines(), remote]))
    store.query("UPDATE projects SET remotes = ? WHERE id = ?", remotes, project.id)


def set_repository(store: Database, project: ProjectRow, repository: str | None) -> None:
    store.query("UPDATE projects SET repository = ? WHERE id = ?", repository, project.id)


def rename_project(store: Database, project: ProjectRow, key: str, name: str) -> None:
    store.query("UPDATE projects SET key = ?, name = ? WHERE id = ?", key, name, project.id)


def trash_project(store: Database, project: ProjectRow, trashed: bool) -> None:
    moment = to_ticks(now()) if trashed else None
    store.query("UPDATE projects SET deleted_at = ? WHERE id = ?", moment, project.id)
    store.query(
        "UPDATE measurements SET revision = ? WHERE project_id = ?", project.revision, project.id
    )


def purge_project(store: Database, project: ProjectRow) -> None:
    summaries = ("branches", "lines", "labels")
    for table in ("runs", "edits", "purged", "batches", "measurements", *summaries):
        store.query(f"DELETE FROM {table} WHERE project_id = ?", project.id)
    store.query("DELETE FROM projects WHERE id = ?", project.id)
