"""Each Python call, on a small and a large store."""

import json
from collections.abc import Callable, Iterator
from itertools import count

import pandas as pd
from IPython.core.interactiveshell import InteractiveShell

import measure_widget as mw
from benchmarks.results import Row
from benchmarks.sites import (
    STORES,
    TRACKED,
    Mlflow,
    Site,
    bare_commit,
    chart,
    number,
    small_and_large,
)
from benchmarks.timing import Size, Trial, compare, timed

SIZES = STORES


def run(size: Size) -> Iterator[Row]:
    sites, mlflow = small_and_large(size), Mlflow(size)
    commit = ("commit", bare_commit(json.dumps(number())))
    repeats, fresh = size(40, 5), count(1_000_000)

    def both(call: Callable[[mw.Project], object]) -> list[Trial]:
        return [timed(call, site.project) for site in sites]

    def peer(job: str, *args: object) -> tuple[str, Trial]:
        return "MLflow", mlflow.timed(job, *args)

    opening = [timed(mw.open, site.folder, store=site.store) for site in sites]
    yield compare("`mw.open`", repeats, opening)
    newest = both(lambda project: project.cards(limit=50))
    yield compare("`mw.Panel`", repeats, both(lambda project: mw.Panel(project).close()))
    no_points = ("MLflow, without the points,", mlflow.timed("newest", 50))
    yield compare("`cards`, the newest 50: half are charts", repeats, newest, no_points)
    for site in sites:
        site.project.record_many(number(next(fresh)) for _ in range(50))
    yield compare("`cards`, the newest 50: numbers", repeats, newest, peer("newest", 50), faster=3)
    yield compare(
        "`cards`, a search with no match",
        repeats,
        both(lambda project: project.cards(search="absent")),
        peer("search", "absent"),
    )
    yield compare("`card`", repeats, both(lambda p: p.card(TRACKED)), peer("get", mlflow.run))
    yield compare(
        "`history`, 100 runs",
        repeats,
        both(lambda project: project.history(TRACKED)),
        peer("history", mlflow.run),
    )
    yield compare("`card.figure`", repeats, both(lambda p: p.card("orders-0").figure()))

    for job, filing in (("a number", number(3)), ("3 series of 50 points", chart(2))):
        filings = [timed(site.project.record, **filing) for site in sites]
        yield compare(f"`record`, {job}", repeats, filings, peer("record", filing), commit)
    yield compare(
        "`record`, a new card",
        repeats,
        both(lambda project: project.record(**number(next(fresh)))),
        peer("record", number()),
        commit,
    )
    frame = pd.DataFrame({"week": range(150), "orders": range(500, 650)})
    words = {"title": "Orders", "claim": "Orders rise.", "x": "week", "y": "orders", "kind": "line"}
    frames = both(lambda project: project.record(data=frame, **words))
    yield compare("`record`, a data frame of 150 rows", repeats, frames, floor=commit)
    shell = InteractiveShell.instance()
    shell.run_line_magic("load_ext", "measure_widget")

    def magic(site: Site) -> None:
        with site.entered():
            shell.run_cell_magic("measure", "Sum --claim Added.", "1 + 1")

    yield compare("`%%measure`", repeats, [timed(magic, site) for site in sites], floor=commit)
    batch = [number(index) for index in range(100, 2100, 2)]
    batches = both(lambda project: project.record_many(batch))
    yield compare("`record_many`, 1,000 numbers", size(5, 1), batches)
