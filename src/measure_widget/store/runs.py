"""Reading runs. They are ordered by when they were measured, then by when they were filed."""

from collections.abc import Iterator
from datetime import datetime
from itertools import islice

from measure_widget.model.run import Run
from measure_widget.store.codec import page_bounds, readable, to_ticks
from measure_widget.store.database import Database

_CHUNK = 200


def run_keys(
    store: Database, measurement: int, branch: str | None, limit: int | None = None, offset: int = 0
) -> list[int]:
    """The newest `limit` runs after skipping `offset`, oldest first. Reads the index alone."""
    on_branch = "" if branch is None else "AND branch = ?"
    rows = store.query(
        f"SELECT seq FROM runs WHERE measurement_id = ? {on_branch} "
        "ORDER BY measured_at DESC, seq DESC LIMIT ? OFFSET ?",
        measurement,
        *([] if branch is None else [branch]),
        *page_bounds(limit, offset),
    )
    return [seq for (seq,) in reversed(rows)]


def load_runs(store: Database, measurement: int, keys: list[int]) -> Iterator[tuple[int, Run]]:
    """In chunks, so that a long history neither fills memory nor holds a lock."""
    remaining = iter(keys)
    while chunk := list(islice(remaining, _CHUNK)):
        rows = store.query(
            "SELECT seq, run_id, payload FROM runs "
            f"WHERE measurement_id = ? AND seq IN ({', '.join('?' * len(chunk))})",
            measurement,
            *chunk,
        )
        found = {row[0]: row[1:] for row in rows}
        yield from ((seq, run) for seq in chunk if seq in found for run in readable([found[seq]]))


def find_run(store: Database, project: int, run_id: str) -> Run | None:
    sql = "SELECT run_id, payload FROM runs WHERE project_id = ? AND run_id = ?"
    return next(readable(store.query(sql, project, run_id)), None)


def stored_ids(store: Database, project: int, run_ids: list[str]) -> set[str]:
    marks = ", ".join("?" * len(run_ids)) or "NULL"
    sql = f"SELECT run_id FROM runs WHERE project_id = ? AND run_id IN ({marks})"
    return {run_id for (run_id,) in store.query(sql, project, *run_ids)}


def run_before(store: Database, measurement: int, branch: str, moment: datetime) -> Run | None:
    """The branch's last run up to that time that is not excluded."""
    rows = store.query(
        """
        SELECT run_id, payload FROM runs
        WHERE measurement_id = ? AND branch = ? AND measured_at <= ? AND excluded = 0
        ORDER BY measured_at DESC, seq DESC LIMIT 1
        """,
        measurement,
        branch,
        to_ticks(moment),
    )
    return next(readable(rows), None)
