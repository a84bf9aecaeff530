"""Format 2: runs that never change, a log of edits, and summaries that can be rebuilt.

The facts are `runs.payload`, `edits`, `purged`, and a measurement's id, creation time, place and
`named_by_title`. Every other column, and `branches`, `lines` and `labels`, is a summary of those.
Times are microseconds since the epoch. '' stands for no branch, no environment and no run.
Readers use the `shown_` views, which leave out the batches that are still being written.
"""

from typing import Any

from pydantic_core import from_json, to_json

from measure_widget.model.edit import RUN_FIELDS, TRASHED, Edit
from measure_widget.model.identity import looks_made_from
from measure_widget.model.imported import with_stated_fields
from measure_widget.store.codec import from_ticks, rank
from measure_widget.store.database import Database

_TABLES = """
ALTER TABLE measure_format ADD summaries INTEGER NOT NULL DEFAULT 0;
DROP TABLE lines;
DROP TABLE filers;
DROP INDEX runs_line;
DROP INDEX measurements_order;
DROP INDEX measurements_identity;
DROP INDEX measurements_revision;
DROP INDEX measurements_parent;
DROP INDEX measurements_trash;
ALTER TABLE runs RENAME TO old_runs;
ALTER TABLE measurements RENAME TO old_measurements;
ALTER TABLE projects ADD repository TEXT;

CREATE TABLE batches (
    id BIGINT PRIMARY KEY,
    project_id BIGINT NOT NULL,
    active_at BIGINT NOT NULL
);

CREATE TABLE measurements (
    id {serial},
    project_id BIGINT NOT NULL,
    batch BIGINT NOT NULL DEFAULT 0,
    slug TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    place BIGINT NOT NULL,
    named_by_title INTEGER NOT NULL,
    deleted_at BIGINT,
    revision BIGINT NOT NULL,
    run_count BIGINT NOT NULL,
    branch TEXT NOT NULL,
    folder TEXT,
    identity TEXT NOT NULL,
    parent TEXT,
    search TEXT NOT NULL,
    shifts TEXT NOT NULL,
    UNIQUE (project_id, slug, batch)
);
CREATE INDEX measurements_order ON measurements (project_id, created_at, place);
CREATE INDEX measurements_identity ON measurements (project_id, identity);
CREATE INDEX measurements_revision ON measurements (project_id, revision);
CREATE INDEX measurements_parent ON measurements (project_id, parent) WHERE parent IS NOT NULL;
CREATE INDEX measurements_trash ON measurements (project_id, deleted_at)
    WHERE deleted_at IS NOT NULL;
CREATE INDEX measurements_batch ON measurements (batch) WHERE batch <> 0;

CREATE TABLE runs (
    id {serial},
    measurement_id BIGINT NOT NULL,
    project_id BIGINT NOT NULL,
    batch BIGINT NOT NULL DEFAULT 0,
    run_id TEXT NOT NULL,
    ordered_at BIGINT NOT NULL,
    place BIGINT NOT NULL,
    branch TEXT NOT NULL,
    environment TEXT NOT NULL,
    excluded INTEGER NOT NULL,
    edited TEXT,
    payload TEXT NOT NULL,
    UNIQUE (project_id, run_id, batch)
);
CREATE INDEX runs_batch ON runs (batch) WHERE batch <> 0;
CREATE INDEX runs_order ON runs (measurement_id, ordered_at, place);
CREATE INDEX runs_branch ON runs (measurement_id, branch, ordered_at, place);

CREATE TABLE edits (
    project_id BIGINT NOT NULL,
    measurement_id BIGINT NOT NULL,
    run_id TEXT NOT NULL,
    edit_id TEXT NOT NULL,
    payload TEXT NOT NULL,
    batch BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (measurement_id, run_id, edit_id, batch)
);
CREATE INDEX edits_batch ON edits (batch, edit_id) WHERE batch <> 0;

CREATE TABLE purged (
    project_id BIGINT NOT NULL,
    run_id TEXT NOT NULL,
    PRIMARY KEY (project_id, run_id)
);

CREATE TABLE branches (
    measurement_id BIGINT NOT NULL,
    branch TEXT NOT NULL,
    project_id BIGINT NOT NULL,
    latest_run TEXT NOT NULL,
    latest_at BIGINT NOT NULL,
    stale_at BIGINT,
    search TEXT NOT NULL,
    findings TEXT NOT NULL,
    quantities TEXT NOT NULL,
    PRIMARY KEY (measurement_id, branch)
);
CREATE INDEX branches_name ON branches (project_id, branch, measurement_id);
CREATE INDEX branches_stale ON branches (project_id, stale_at) WHERE stale_at IS NOT NULL;

CREATE TABLE lines (
    measurement_id BIGINT NOT NULL,
    branch TEXT NOT NULL,
    environment TEXT NOT NULL,
    project_id BIGINT NOT NULL,
    latest_at BIGINT NOT NULL,
    state TEXT NOT NULL,
    PRIMARY KEY (measurement_id, branch, environment)
);

CREATE TABLE labels (
    project_id BIGINT NOT NULL,
    label TEXT NOT NULL,
    measurement_id BIGINT NOT NULL,
    PRIMARY KEY (project_id, label, measurement_id)
);

CREATE VIEW shown_measurements AS
    SELECT * FROM measurements WHERE batch = 0 OR batch NOT IN (SELECT id FROM batches);
CREATE VIEW shown_runs AS
    SELECT * FROM runs WHERE batch = 0 OR batch NOT IN (SELECT id FROM batches);
CREATE VIEW shown_edits AS
    SELECT * FROM edits WHERE batch = 0 OR batch NOT IN (SELECT id FROM batches)
"""
_KEPT = """project_id, slug, created_at, deleted_at, revision, run_count, branch, identity, parent,
    search, shifts"""
_CHUNK = 200


def upgrade(store: Database) -> None:
    store.script(_TABLES)
    measurements = store.query(
        """
        SELECT id, project_id, slug, deleted_at,
            ROW_NUMBER() OVER (PARTITION BY project_id, created_at ORDER BY id)
        FROM old_measurements ORDER BY id
        """
    )
    for old_id, project, slug, deleted_at, serial in measurements:
        id = store.query(
            f"INSERT INTO measurements (place, named_by_title, {_KEPT}) "
            f"SELECT 0, 0, {_KEPT} FROM old_measurements WHERE id = ? RETURNING id",
            old_id,
        )[0][0]
        title, newest = _move_runs(store, old_id, id, project)
        sql = "UPDATE measurements SET place = ?, named_by_title = ? WHERE id = ?"
        store.query(sql, rank(serial, slug), int(looks_made_from(title, slug)), id)
        if deleted_at:
            edit = Edit.given("", from_ticks(max(deleted_at, newest)), TRASHED, True)
            _add_edit(store, project, id, "", edit)
    store.script("DROP TABLE old_runs; DROP TABLE old_measurements")


def _move_runs(store: Database, old_id: int, measurement: int, project: int) -> tuple[str, int]:
    """Returns the title of the run that was filed first, and the time of the newest."""
    sql = "SELECT seq FROM old_runs WHERE measurement_id = ? ORDER BY measured_at, seq"
    order = [seq for (seq,) in store.query(sql, old_id)]
    title, newest = "", 0
    for start in range(0, len(order), _CHUNK):
        chunk = order[start : start + _CHUNK]
        rows = store.query(
            "SELECT seq, run_id, measured_at, branch, excluded, payload FROM old_runs "
            f"WHERE measurement_id = ? AND seq IN ({', '.join('?' * len(chunk))}) "
            "ORDER BY measured_at, seq",
            old_id,
            *chunk,
        )
        for serial, (seq, run_id, newest, branch, excluded, payload) in enumerate(rows, start + 1):
            edited, environment = {}, None
            if run := _parsed(payload):  # A damaged one is kept as it is.
                title = str(run.get("title")) if seq == 1 else title
                edited = {name: run.pop(name) for name in RUN_FIELDS if name in run}
                run.pop("id", None)
                environment = run.get("environment")
                payload = to_json(run | {"serial": serial}).decode()
            at = from_ticks(newest)
            for name, value in edited.items():
                _add_edit(store, project, measurement, run_id, Edit.given(run_id, at, name, value))
            store.insert_later(
                "INSERT INTO runs (measurement_id, project_id, run_id, ordered_at, place, branch, "
                "environment, excluded, payload) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                *(measurement, project, run_id, newest, rank(serial, run_id)),
                *(branch, environment or "", excluded, payload),
            )
    return title, newest


def _parsed(payload: str) -> dict[str, Any] | None:
    try:
        run = from_json(payload)
    except (ValueError, TypeError):
        return None
    return with_stated_fields(run) if isinstance(run, dict) else None


def _add_edit(store: Database, project: int, measurement: int, run_id: str, edit: Edit) -> None:
    sql = "INSERT INTO edits VALUES (?, ?, ?, ?, ?, 0)"
    store.insert_later(sql, project, measurement, run_id, edit.id, edit.model_dump_json())
