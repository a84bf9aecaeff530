"""Generated filings, and projects that hold many of them."""

import os
import random
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import chdir, contextmanager
from itertools import chain
from pathlib import Path
from typing import Any
from unittest.mock import patch

import measure_widget as mw
from benchmarks.timing import Size, Trial, Worker, cold, timed
from postgres import name_project
from support import BIN, make_repo

REGIONS = ("north", "south", "west")
STORES = ("50 cards", "10,000 cards")
TRACKED = "build-1"


def number(index: int = 0, run: int = 0) -> dict[str, Any]:
    value = round(random.Random(f"{index} {run}").gauss(160, 4), 1)
    return {
        "id": f"build-{index}",
        "title": f"Build time of package {index}",
        "claim": f"A clean build takes {value} s.",
        "value": value,
        "unit": "s",
        "higher_is_better": False,
        "query": f"make clean && time make -C packages/p{index}",
        "caveats": ["Generated for the benchmark."],
    }


def chart(index: int = 0) -> dict[str, Any]:
    """Three series of 50 points."""
    noise = random.Random(index)
    series = [
        {"name": name, "points": [{"x": x, "y": noise.randrange(500, 900)} for x in range(1, 51)]}
        for name in REGIONS
    ]
    return {
        "id": f"orders-{index}",
        "title": f"Weekly orders of product {index}",
        "claim": "Orders are steady in every region.",
        "chart": {"kind": "line", "x_label": "week", "y_label": "orders", "series": series},
        "query": f"SELECT week, region, count(*) FROM orders WHERE product = {index} GROUP BY 1, 2",
        "caveats": ["Generated for the benchmark."],
    }


def mixed(count: int) -> Iterator[dict[str, Any]]:
    """Numbers and charts by turns; the newest is a chart."""
    return (number(index) if index % 2 else chart(index) for index in reversed(range(count)))


class Site:
    """A new repository with a store of its own."""

    def __init__(
        self, name: str, filings: Iterable[dict[str, Any]] = (), store: str | None = None
    ) -> None:
        self.folder = make_repo(Path(name).absolute())
        name_project(self.folder, self.folder.name)
        self.store = store or str(self.folder.with_suffix(".sqlite"))
        self.env = os.environ | {"MEASURE_WIDGET_STORE": self.store}
        self.project = mw.open(self.folder, store=self.store)
        self.project.record_many(filings)

    @contextmanager
    def entered(self) -> Iterator[None]:
        """As the working directory and the default store."""
        with chdir(self.folder), patch.dict(os.environ, self.env):
            yield

    def command(self, *args: object, **options: Any) -> Trial:
        return cold(BIN / "measure-widget", *args, cwd=self.folder, env=self.env, **options)


def bare_commit(payload: str) -> Trial:
    """The floor of a filing: one row, made durable as our store does it."""
    database = sqlite3.connect("floor.sqlite", isolation_level=None)
    database.executescript("PRAGMA synchronous = FULL; CREATE TABLE IF NOT EXISTS runs (payload)")
    return timed(database.execute, "INSERT INTO runs VALUES (?)", [payload])


def small_and_large(size: Size) -> tuple[Site, Site]:
    """The two `STORES`. In each, the card `TRACKED` has 100 runs."""
    history = [number(1, run) for run in range(1, 100)]
    return (
        Site("small", chain(mixed(50), history)),
        Site("large", chain(mixed(size(10_000, 300)), history)),
    )


def mlflow_file(name: str) -> str:
    return f"sqlite:///{Path(name).absolute()}.db"


class Mlflow:
    """MLflow with as many runs as the large store has cards. One run has a history of 100."""

    def __init__(self, size: Size) -> None:
        self.worker, self.uri = Worker("with_mlflow"), mlflow_file("mlflow")
        self.run = self.worker.call("fill", self.uri, number(), size(10_000, 300))
        self.worker.call("log_history", self.uri, self.run, 100)

    def timed(self, job: str, *args: Any) -> Trial:
        return self.worker.timed(job, self.uri, *args)
