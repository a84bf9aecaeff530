"""Small invented files in each format, and a way to import them."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import measure_widget as mw
from importers.results import EACH
from measure_widget.importers.job import import_paths


def save(path, data, **options):
    """A list is saved as JSON Lines, and a dict as one indented document."""
    if isinstance(data, list):
        data = "".join(json.dumps(record) + "\n" for record in data)
    elif isinstance(data, dict):
        data = json.dumps(data, indent=2)
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data.encode(**options) if isinstance(data, str) else data)
    return path


def load(data, project=None, **options):
    return import_paths(project or mw.open(), [save("source.json", data)], **options)


def reasons(omissions):
    return " | ".join(f"{', '.join(it.places)}: {it.reason}" for it in omissions)


def everything(project):
    """Each measurement's times and runs, in the order of the list."""
    return [
        (row.slug, row.created_at, row.deleted_at, list(project.runs(row.slug, trashed=True)))
        for row in project.measurements()
    ]


def fab(day=1, **fields):
    return {
        "ts": f"2026-03-{day:02}T10:00:00.000Z",
        "workflow": "feature-build",
        "profile": "code",
        "decision": "approve",
        "attempts": 1,
        "internal": {"testing": "B+", "security": "A"},
    } | fields


def flow(day=1, **fields):
    return {
        "id": f"run-{day}",
        "ref": "build shop/web:app",
        "startedAt": f"2026-03-{day:02}T12:00:00+02:00",
        "duration": "2m3.004s",
        "status": "completed",
        "exitCode": 0,
    } | fields


def decision(n=1, **fields):
    return {
        "question": f"Which cache {n}?",
        "chosen": "On disk",
        "reasoning": "It outlives a restart.",
        "alternatives": [{"option": "In memory", "reason": "Lost on exit"}],
    } | fields


def contract(**fields):
    return {
        "id": "traj_one",
        "version": 1,
        "personaId": "builder",
        "projectId": None,
        "task": {"title": "Add a cache", "description": None},
        "status": "completed",
        "startedAt": "2026-03-01T10:00:00.000Z",
        "completedAt": "2026-03-01T10:01:30.500Z",
        "decisions": [decision()],
        "retrospective": {
            "summary": "Added it.",
            "approach": "Measured first.",
            "learnings": ["Keys must be stable."],
            "confidence": 0.8,
        },
    } | fields


def raw_trajectory(*events, **fields):
    shared = {
        key: value for key, value in contract().items() if key not in ("decisions", "personaId")
    }
    return shared | {"chapters": [{"id": "one", "events": list(events)}]} | fields


def sdlc(day=1, **session):
    return {
        "run_id": f"RUN-2026-03-{day:02}-001",
        "model": "small+large",
        "suite": "smoke",
        "environment": "unknown",
        "date": f"2026-03-{day:02}T10:00:00.000Z",
        "session": {
            "tokens_coverage": "full_session",
            "total_tokens": 1000 * day,
            "total_effective_tokens": 999_999,
            "input_tokens": 100,
            "cost_usd": 0.5,
        }
        | session,
        "tcs": [
            {"tc_id": "TC-1", "result": "PASS", "duration_ms": 1500, "tokens": 70, "tool_uses": 3},
            {"tc_id": "TC-2", "result": None, "duration_ms": None, "tokens": 0, "tool_uses": None},
        ],
        "summary": {"total": 2, "passed": 1, "failed": 0, "blocked": 0, "pass_rate": 50},
    }


def hyperfine(**fields):
    stats = {"mean": 0.25, "stddev": 0.01, "median": 0.24, "min": 0.2, "max": 0.3}
    result = {"command": "make", **stats, "times": [0.2, 0.25, 0.3], "exit_codes": [0, 0, 0]}
    return {"results": [result | fields]}


def hyperfine_2(primary="time_wall_clock"):
    summary = {
        "time_wall_clock": {"unit": "second", "count": 1, "mean": 0.5, "stddev": None},
        "memory_peak_resident": {"unit": "byte", "count": 1, "mean": 4096, "stddev": None},
    }
    return {
        "schema_version": 2,
        "metadata": {"start_time": "2026-03-02T08:00:00Z"},
        "primary_metric": primary,
        "results": [{"command": "make", "measurements": [{"exit_code": 0}], "summary": summary}],
    }


def pytest_benchmark(data=(0.001, 0.003), **commit):
    stats = {"min": 0.001, "mean": 0.002, "rounds": 40, "data": list(data), "iterations": 1}
    return {
        "machine_info": {"node": "private-host", "python_version": "3.12.1"},
        "commit_info": {"id": "abc123", "dirty": True, "branch": "speed"} | commit,
        "benchmarks": [{"name": "test_sum", "fullname": "test_a.py::test_sum", "stats": stats}],
        "datetime": "2026-03-01T10:00:00.250000",
    }


def action(*runs, tool="cargo"):
    """Each run is a list of (name, value, unit)."""
    results = [
        {
            "commit": {"id": f"commit{n}"},
            "date": 1_772_000_000_000 + n * 60_000,
            "tool": tool,
            "benches": [
                {"name": name, "value": value, "unit": unit, "extra": "90 samples"}
                for name, value, unit in benches
            ],
        }
        for n, benches in enumerate(runs)
    ]
    return {"lastUpdate": 1, "repoUrl": "", "entries": {"Suite": results}}


def point(y):
    return {"kind": "bar", "series": [{"name": "s", "points": [{"x": "now", "y": y}]}]}


def agenthub(**fields):
    return {
        "id": "Build-1",
        "createdAt": "2026-03-01T10:00:00Z",
        "title": "Build time",
        "claim": "It builds.",
        "query": "make",
        "caveats": ["Warm cache."],
        "chart": point(163),
        "sourceProvider": "Claude",
        "sourceSessionId": "session-1",
        "sourceProcessId": 7,
    } | fields


def agenthub_database(path, rows, scoped=True, journal="delete"):
    """`rows` are (project path, record). Without `scoped`, it is from before that column."""
    Path(path).unlink(missing_ok=True)
    with closing(sqlite3.connect(path)) as database, database:
        database.execute(f"PRAGMA journal_mode = {journal}")
        database.execute(
            "CREATE TABLE session_measurements (id TEXT PRIMARY KEY, sessionId TEXT, provider TEXT,"
            " createdAt DATETIME, payloadVersion INTEGER, payloadData BLOB, projectPath TEXT)"
        )
        for n, (folder, record) in enumerate(rows):
            payload = record if isinstance(record, bytes) else json.dumps(record).encode()
            database.execute(
                "INSERT INTO session_measurements VALUES (?, '', 'claude', ?, 1, ?, ?)",
                (n, "2026-03-01 10:00:00.000", payload, str(folder)),
            )
        if not scoped:
            database.execute("ALTER TABLE session_measurements DROP COLUMN projectPath")
    return Path(path)


def exported():
    run = {
        "id": "build",
        "title": "Build",
        "claim": "It builds.",
        "value": 1,
        "query": "make",
        "stale_after": "7d",
        "run_id": "one",
        "measured_at": "2026-03-01T10:00:00Z",
        "provenance": {"branch": "main"},
        "checks": [{"code": "top_n", "message": "Cut."}],
        "verification": {"status": "ran", "started_at": "2026-03-01T09:00:00Z"},
    }
    facts = {"id": "build", "created_at": "2026-02-01T10:00:00Z", "deleted_at": None}
    return {
        "format": "measure-widget",
        "format_version": 1,
        "measurements": [facts | {"runs": [run]}],
    }


def one_of_each():
    history = [{"runAt": "2026-02-01T10:00:00Z", "claim": "Was slow.", "chart": point(214)}]
    event = {"type": "decision", "raw": decision(alternatives=["None"])}
    return {
        "measure-widget": exported(),
        "agenthub": agenthub(history=history, sourceProjectPath=str(Path.cwd())),
        "fab": fab(external={"testing": "C"}),
        "flow": {"history": [flow(2, command="make", error="slow"), flow(1)]},
        "trajectory": raw_trajectory(event),
        "sdlc": sdlc(),
        "hyperfine": hyperfine_2(),
        "pytest-benchmark": pytest_benchmark(),
        "github-action-benchmark": action([("fib", 4, "ms")], [("fib", 5, "ms")]),
    } | EACH
