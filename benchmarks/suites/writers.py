"""Sixteen processes filing numbers at once, on each engine."""

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks.results import RATE, Row
from benchmarks.sites import Site, mlflow_file, number
from benchmarks.timing import Size, Worker, medians
from postgres import PostgresServer, name_project

WRITERS = 16


class Throughput(NamedTuple):
    rate: float
    longest: float


def run(size: Size) -> Iterator[Row]:
    ours, mlflow = Worker("ours", sys.executable, cwd=Site("shop").folder), Worker("with_mlflow")
    # MLflow records no git state. This shows how much of our time that takes.
    name_project(".", "plain")
    without_git = Worker("ours", sys.executable)

    def write(worker: Worker, *args: object) -> Throughput:
        return Throughput(**worker.call("write_together", *args, WRITERS, size(3, 1)))

    with PostgresServer() as server:
        for engine, store, uri in (
            ("SQLite", str(Path("crowd.sqlite").absolute()), mlflow_file("mlflow")),
            (
                "PostgreSQL",
                server.new_database(),
                server.new_database().replace("postgresql:", "postgresql+psycopg2:"),
            ),
        ):
            trials = [partial(write, worker, store) for worker in (ours, without_git)]
            trials.append(partial(write, mlflow, uri, number()))
            we, plain, they = medians(size(3, 1), *trials, warm_up=False)
            yield Row(f"{engine}: filings", we.rate, RATE, peer=("MLflow", they.rate), faster=5)
            yield Row(
                f"{engine}: the same, outside git", plain.rate, RATE, peer=("MLflow", they.rate)
            )
            yield Row(f"{engine}: the longest wait", we.longest, peer=("MLflow", they.longest))
