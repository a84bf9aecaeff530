"""The rows of runs. They are ordered by when they were measured, then by when they were filed."""

from collections.abc import Iterator, Sequence, Set
from itertools import chain

from measure_widget.model.run import Run
from measure_widget.store.codec import Order, order_of, page_bounds, placeholders, readable
from measure_widget.store.database import Database, Row
from measure_widget.store.measurements import MeasurementRow

_CHUNK = 200
_STORED = "run_id, payload, edited"


def stored_runs(
    store: Database,
    measurement: MeasurementRow,
    branch: str | None = None,
    limit: int | None = None,
    offset: int = 0,
) -> Iterator[list[Row]]:
    """The newest `limit` runs after skipping `offset`, oldest first, as `readable` takes them.

    They come in chunks, so that a long history neither fills memory nor holds a lock.
    """
    is_short = min(measurement.run_count, _CHUNK + 1 if limit is None else limit) <= _CHUNK
    rows = store.query(
        f"SELECT {_STORED if is_short else 'id'} FROM shown_runs WHERE measurement_id = ? "
        f"{'' if branch is None else 'AND branch = ?'} "
        "ORDER BY ordered_at DESC, place DESC LIMIT ? OFFSET ?",
        measurement.id,
        *([] if branch is None else [branch]),
        *page_bounds(limit, offset),
    )[::-1]
    return iter([rows]) if is_short else in_chunks(store, [id for (id,) in rows], _STORED)


def in_chunks(store: Database, ids: Sequence[int], columns: str) -> Iterator[list[Row]]:
    for start in range(0, len(ids), _CHUNK):
        chunk = ids[start : start + _CHUNK]
        sql = f"SELECT id, {columns} FROM runs WHERE id IN ({placeholders(chunk)})"
        found = {row[0]: row[1:] for row in store.query(sql, *chunk)}
        yield [found[id] for id in chunk if id in found]


def load_runs(
    store: Database,
    measurement: MeasurementRow,
    branch: str | None = None,
    limit: int | None = None,
    offset: int = 0,
) -> Iterator[Run]:
    chunks = stored_runs(store, measurement, branch, limit, offset)
    return readable(measurement.slug, chain.from_iterable(chunks))


def first_stored(store: Database, measurement: MeasurementRow) -> str:
    """The id of the run that this store had first."""
    first = "SELECT MIN(id) FROM shown_runs WHERE measurement_id = ?"
    return str(store.query(f"SELECT run_id FROM runs WHERE id = ({first})", measurement.id)[0][0])


def in_order(store: Database, measurement: MeasurementRow, run_ids: Set[str]) -> list[str]:
    """Those runs of a measurement, oldest first."""
    if len(run_ids) <= 1:
        return list(run_ids)
    sql = "SELECT run_id FROM shown_runs WHERE measurement_id = ? ORDER BY ordered_at, place"
    return [run_id for (run_id,) in store.query(sql, measurement.id) if run_id in run_ids]


def find_run(store: Database, project: int, run_id: str) -> Run | None:
    row = store.one(
        f"SELECT m.slug, {_STORED} FROM shown_runs r "
        "JOIN measurements m ON m.id = r.measurement_id "
        "WHERE r.project_id = ? AND r.run_id = ?",
        project,
        run_id,
    )
    return next(readable(row[0], [row[1:]]), None) if row else None


def known_runs(store: Database, project: int, run_ids: Sequence[str]) -> dict[str, tuple[str, str]]:
    """Of those that are stored: their measurement's id, and their payload."""
    rows = store.query(
        "SELECT r.run_id, m.slug, r.payload FROM shown_runs r "
        "JOIN measurements m ON m.id = r.measurement_id "
        f"WHERE r.project_id = ? AND r.run_id IN ({placeholders(run_ids)})",
        project,
        *run_ids,
    )
    return {run_id: (slug, payload) for run_id, slug, payload in rows}


def purged_runs(store: Database, project: int, run_ids: Sequence[str]) -> set[str]:
    sql = f"SELECT run_id FROM purged WHERE project_id = ? AND run_id IN ({placeholders(run_ids)})"
    return {run_id for (run_id,) in store.query(sql, project, *run_ids)}


def run_before(
    store: Database, measurement: MeasurementRow, branch: str, order: Order, environment: str | None
) -> Run | None:
    """The branch's last run before that place that is not excluded. `None` is any environment."""
    rows = store.query(
        f"""
        SELECT {_STORED} FROM shown_runs
        WHERE measurement_id = ? AND branch = ? AND (ordered_at, place) < (?, ?) AND excluded = 0
        {"" if environment is None else "AND environment = ?"}
        ORDER BY ordered_at DESC, place DESC LIMIT 1
        """,
        measurement.id,
        branch,
        *order,
        *([] if environment is None else [environment]),
    )
    return next(readable(measurement.slug, rows), None)


def insert_run(
    store: Database, measurement: MeasurementRow, run: Run, payload: str, edited: str | None
) -> None:
    store.insert_later(
        "INSERT INTO runs (measurement_id, project_id, run_id, payload, edited, ordered_at, place, "
        "branch, environment, excluded) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        *(measurement.id, measurement.project, run.run_id, payload, edited, *_summarised(run)),
    )


def update_run(store: Database, project: int, run: Run, payload: str, edited: str | None) -> None:
    """After an edit; or when a fuller copy of the run has arrived."""
    store.query(
        "UPDATE runs SET payload = ?, edited = ?, ordered_at = ?, place = ?, branch = ?, "
        "environment = ?, excluded = ? WHERE project_id = ? AND run_id = ?",
        *(payload, edited, *_summarised(run), project, run.run_id),
    )


def _summarised(run: Run) -> tuple[int, int, str, str, int]:
    return *order_of(run), run.branch or "", run.environment or "", int(run.excluded is not None)


def count_on_branch(store: Database, project: int, slug: str, branch: str) -> int:
    measurement = "SELECT id FROM shown_measurements WHERE project_id = ? AND slug = ?"
    sql = f"SELECT COUNT(*) FROM shown_runs WHERE measurement_id = ({measurement}) AND branch = ?"
    return int(store.query(sql, project, slug, branch)[0][0])
