"""MLflow's client, straight on its database: no server, no artifacts, one batch a run."""

import logging
import sqlite3
import time
import uuid
from contextlib import closing
from functools import cache, partial

import mlflow.store.tracking.sqlalchemy_store  # noqa: F401  Once here, not in every writer.
from mlflow import MlflowClient
from mlflow.entities import Metric

from benchmarks.jobs.crowd import crowd

logging.getLogger("mlflow").setLevel(logging.WARNING)
EXPERIMENT = "0"
client = cache(MlflowClient)
prepared: set[str] = set()


def record(uri: str, filing: dict) -> str:
    stamp = int(time.time() * 1000)
    metrics = [
        Metric(series["name"], point["y"], stamp, step)
        for series in filing.get("chart", {}).get("series", [])
        for step, point in enumerate(series["points"])
    ] or [Metric("value", filing["value"], stamp, 0)]
    tags = {name: filing[name] for name in ("claim", "query")} | {"caveat": filing["caveats"][0]}
    run = client(uri).create_run(EXPERIMENT, tags=tags, run_name=filing["title"]).info.run_id
    client(uri).log_batch(run, metrics)
    client(uri).set_terminated(run)
    return run


def fill(uri: str, filing: dict, count: int) -> str:
    """Logs one run and copies its rows, since logging every run would take minutes."""
    first = record(uri, filing)
    with closing(sqlite3.connect(uri.removeprefix("sqlite:///"))) as database, database:
        database.row_factory = sqlite3.Row
        copies = [uuid.uuid4().hex for _ in range(count - 1)]
        for table in ("runs", "tags", "metrics", "latest_metrics"):
            sql = f"SELECT * FROM {table} WHERE run_uuid = ?"
            for row in map(dict, database.execute(sql, [first]).fetchall()):
                database.executemany(
                    f"INSERT INTO {table} VALUES ({', '.join(f':{name}' for name in row)})",
                    (row | {"run_uuid": copy} for copy in copies),
                )
        database.execute("UPDATE runs SET start_time = start_time - rowid")
    return first


def newest(uri: str, count: int) -> None:
    assert len(client(uri).search_runs([EXPERIMENT], max_results=count)) == count


def search(uri: str, word: str) -> None:
    client(uri).search_runs([EXPERIMENT], f"tags.claim ILIKE '%{word}%'", max_results=50)


def get(uri: str, run: str) -> None:
    client(uri).get_run(run)


def log_history(uri: str, run: str, count: int) -> None:
    client(uri).log_batch(run, [Metric("history", step, step, step) for step in range(count)])


def history(uri: str, run: str) -> None:
    assert client(uri).get_metric_history(run, "history")


def write_together(uri: str, filing: dict, writers: int, seconds: float) -> dict:
    def writer(_: int) -> partial:
        return partial(record, uri, filing)

    if uri not in prepared:  # One process creates the schema, before the crowd arrives.
        prepared.add(uri)
        crowd(writer, 1, 0.01)
    return crowd(writer, writers, seconds)
