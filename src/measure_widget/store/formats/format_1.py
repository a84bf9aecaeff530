"""Format 1: runs, changed in place, and their summaries."""

from measure_widget.store.database import Database

# Times are microseconds since the epoch. A run with no branch is on the branch ''.
_TABLES = """
CREATE TABLE measure_format (version INTEGER NOT NULL);
INSERT INTO measure_format VALUES (0);

CREATE TABLE projects (
    id {serial},
    key TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    remotes TEXT NOT NULL DEFAULT '',
    revision BIGINT NOT NULL DEFAULT 0,
    purge_revision BIGINT NOT NULL DEFAULT 0,
    card_count BIGINT NOT NULL DEFAULT 0,
    deleted_at BIGINT
);

CREATE TABLE measurements (
    id {serial},
    project_id BIGINT NOT NULL,
    slug TEXT NOT NULL,
    identity TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    deleted_at BIGINT,
    revision BIGINT NOT NULL,
    run_count BIGINT NOT NULL,
    branch TEXT NOT NULL,
    parent TEXT,
    shifts TEXT NOT NULL,
    search TEXT NOT NULL,
    UNIQUE (project_id, slug)
);
CREATE INDEX measurements_order ON measurements (project_id, created_at, id);
CREATE INDEX measurements_identity ON measurements (project_id, identity);
CREATE INDEX measurements_revision ON measurements (project_id, revision);
CREATE INDEX measurements_parent ON measurements (project_id, parent) WHERE parent IS NOT NULL;
CREATE INDEX measurements_trash ON measurements (project_id, deleted_at)
    WHERE deleted_at IS NOT NULL;

CREATE TABLE lines (
    measurement_id BIGINT NOT NULL,
    branch TEXT NOT NULL,
    project_id BIGINT NOT NULL,
    latest_seq BIGINT NOT NULL,
    latest_at BIGINT NOT NULL,
    stale_at BIGINT,
    findings TEXT NOT NULL,
    state TEXT NOT NULL,
    PRIMARY KEY (measurement_id, branch)
);
CREATE INDEX lines_branch ON lines (project_id, branch, measurement_id);
CREATE INDEX lines_stale ON lines (project_id, stale_at) WHERE stale_at IS NOT NULL;

CREATE TABLE runs (
    measurement_id BIGINT NOT NULL,
    seq BIGINT NOT NULL,
    project_id BIGINT NOT NULL,
    run_id TEXT NOT NULL,
    branch TEXT NOT NULL,
    measured_at BIGINT NOT NULL,
    excluded INTEGER NOT NULL,
    payload TEXT NOT NULL,
    PRIMARY KEY (measurement_id, seq),
    UNIQUE (project_id, run_id)
);
CREATE INDEX runs_line ON runs (measurement_id, branch, measured_at, seq);

CREATE TABLE filers (
    project_id BIGINT NOT NULL,
    tag TEXT NOT NULL,
    measurement_id BIGINT NOT NULL,
    PRIMARY KEY (project_id, tag, measurement_id)
)
"""


def upgrade(store: Database) -> None:
    store.script(_TABLES)
