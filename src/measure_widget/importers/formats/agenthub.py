"""AgentHub: the rows of `session_metadata.sqlite`, and its queue files."""

import os
import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import msgspec

from measure_widget.importers.cursor import MAX_RECORD, SourceError
from measure_widget.importers.entry import Entry, Finite, clean, derived_id, draft
from measure_widget.importers.inputs import DATABASE
from measure_widget.importers.source import Records, SkipError, Source, parse
from measure_widget.model import limits
from measure_widget.model.times import parse_time

_EARLIER = "AgentHub keeps only the latest query and caveats. This run may have had others."
_REPEATED = "A series repeats an x, so this {kind} chart is drawn as points."
_CLIENTS = {"claude": "claude-code", "codex": "codex"}
_BUSY_SECONDS = 10
_PATH_CHARS = 1_024


class HubPoint(msgspec.Struct):
    x: str
    y: Finite


class HubSeries(msgspec.Struct):
    points: list[HubPoint]
    name: str = ""


class HubChart(msgspec.Struct, rename="camel"):
    series: list[HubSeries]
    kind: str = "bar"
    x_label: str | None = None
    y_label: str | None = None
    x_order: list[str] | None = None


class HubTable(msgspec.Struct):
    columns: list[str]
    rows: list[list[str]]


class HubResult(msgspec.Struct, rename="camel", kw_only=True):
    claim: str
    chart: HubChart | None = None
    table: HubTable | None = None
    branch_name: str | None = None


class HubEarlierResult(HubResult, kw_only=True):
    run_at: str


class HubRecord(HubResult, kw_only=True):
    id: str
    title: str
    created_at: str
    updated_at: str | None = None
    question: str | None = None
    query: str | None = None
    source: str | None = None
    caveats: list[str] | None = None
    history: list[HubEarlierResult] | None = None
    worktree_path: str | None = None
    source_provider: str | None = None
    source_session_id: str | None = None
    source_project_path: str | None = None
    project_path: str | None = None
    """The database's column, which is not in the record itself."""


def matches(outline: dict[str, Any], source: Source) -> bool:
    return source.head.startswith(DATABASE) or {"claim", "createdAt"} <= outline.keys()


def read(source: Source) -> Iterator[Entry]:
    records = _rows(source) if source.head.startswith(DATABASE) else source.records()
    return source.convert(records, HubRecord, _entries)


def _rows(source: Source) -> Records:
    if not source.path.is_file():
        raise SourceError("a database cannot be read from a pipe. Give its path")
    path = source.path.resolve()
    # Even a reader would leave two files beside a closed database that is in WAL mode.
    at_rest = source.head[18:19] == b"\2" and not Path(f"{path}-wal").exists()
    address = f"{path.as_uri()}?mode=ro&immutable={int(at_rest)}"
    try:
        with closing(sqlite3.connect(address, timeout=_BUSY_SECONDS, uri=True)) as database:
            database.text_factory = bytes
            yield from _measurements(database, source)
    except (sqlite3.Error, UnicodeError) as error:
        raise SourceError(f"the database cannot be read: {error}") from None


def _measurements(database: sqlite3.Connection, source: Source) -> Records:
    """Reads each row with its own statement, so that the running app never waits for us."""
    columns = database.execute(
        "SELECT c.name FROM sqlite_master t, pragma_table_info(t.name) c "
        "WHERE t.type = 'table' AND t.name = 'session_measurements'"
    ).fetchall()
    if not columns:
        raise SkipError("is a database with no AgentHub measurements")
    folder = "CAST(projectPath AS TEXT)" if (b"projectPath",) in columns else "NULL"
    order = "SELECT rowid FROM session_measurements ORDER BY createdAt, id"
    select = (
        f"SELECT payloadVersion, {folder}, substr(CAST(payloadData AS BLOB), 1, {MAX_RECORD}) "
        "FROM session_measurements WHERE rowid = ?"
    )
    for (row,) in database.execute(order).fetchall():
        for version, path, payload in database.execute(select, (row,)).fetchall():
            try:
                yield f"row {row}", _record(version, path, payload or b"")
            except SourceError as error:
                source.failed.add(str(error), f"row {row}")


def _record(version: object, folder: bytes | None, payload: bytes) -> Any:
    if version != 1:
        raise SourceError("its payloadVersion is not 1, the only one that is known")
    record = parse(payload)
    if isinstance(record, dict):
        record["projectPath"] = None if folder is None else folder.decode(errors="replace")
    return record


def _entries(record: HubRecord) -> Iterator[Entry]:
    path = record.source_project_path if record.project_path is None else record.project_path
    path = clean(path or "").strip()
    if len(path) > _PATH_CHARS:
        raise SourceError(f"its project path is over the limit of {_PATH_CHARS:,} characters")
    folder = path and os.path.normpath(os.path.expanduser(path))  # noqa: PTH111 - never raises
    usable = record.id.strip() and record.id.isprintable() and len(record.id) <= limits.NAME_CHARS
    shared = {
        "id": record.id if usable else derived_id(record.id),
        "title": record.title,
        "question": record.question,
        "query": record.query,
        "source": record.source,
    }
    results: list[tuple[HubResult, str]] = [(run, run.run_at) for run in record.history or ()]
    seen: Counter[str] = Counter()
    for result, time in [*results, (record, record.updated_at or record.created_at)]:
        latest = result is record
        fields = shared | _fields(result, (record.caveats or []) if latest else [_EARLIER])
        # A run must be known again after it has moved from the queue to a row, then to history.
        key = derived_id(record.id, parse_time(time), result.claim, *_data(result))
        seen[key] += 1
        provider = (record.source_provider or "").lower()
        filed = draft(
            derived_id(key, seen[key]),
            fields | {"measured_at": time},
            client=_CLIENTS.get(provider, provider) if latest else None,
            session=record.source_session_id if latest else None,
            working_dir=(record.worktree_path or record.source_project_path) if latest else None,
        )
        filed.created_at = parse_time(record.created_at)
        yield Entry(filed, folder)


def _fields(result: HubResult, caveats: list[str]) -> dict[str, Any]:
    chart = msgspec.to_builtins(result.chart)
    if result.chart and result.chart.kind != "point" and any(map(_repeats, result.chart.series)):
        caveats = [*caveats, _REPEATED.format(kind=result.chart.kind)]
        chart["kind"] = "point"
    return {
        "claim": result.claim,
        "caveats": caveats,
        "chart": chart,
        "table": msgspec.to_builtins(result.table),
        "branch": result.branch_name,
    }


def _data(result: HubResult) -> Iterator[object]:
    for series in result.chart.series if result.chart else ():
        yield from (point.y for point in series.points)
    for row in result.table.rows if result.table else ():
        yield from row


def _repeats(series: HubSeries) -> bool:
    return len({parse_time(point.x) or point.x for point in series.points}) < len(series.points)
