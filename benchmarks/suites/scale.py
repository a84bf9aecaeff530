"""A store of a million runs against one of ten thousand, on both engines."""

from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import count
from multiprocessing import get_context
from pathlib import Path

import measure_widget as mw
from benchmarks.results import Row
from benchmarks.sites import Site, number
from benchmarks.timing import Size, compare, timed
from measure_widget.panel.backend import Backend
from postgres import PostgresServer, execute

SIZES = ("1,000 cards", "100,000 cards")
RUNS_EACH = 10


def fill(folder: Path, store: str, cards: int) -> None:
    filings = (number(card, run) for card in range(cards) for run in range(RUNS_EACH))
    mw.open(folder, store=store).record_many(filings)


def ask(backend: Backend, **request: object) -> None:
    reply = backend.handle(request)
    assert "result" in reply, reply


def rows(engine: str, sites: list[Site], repeats: int) -> Iterator[Row]:
    projects = [site.project for site in sites]
    backends = [Backend(project) for project in projects]
    fresh = count(1_000_000)

    def open_card(backend: Backend) -> None:
        ask(backend, type="page", query={"id": "build-500"})
        ask(backend, type="runs", id="build-500")

    def file(project: mw.Project, card: int | None) -> None:
        project.record(**number(card or next(fresh), next(fresh)))

    for job, trials in {
        "the first page": [timed(ask, each, type="page") for each in backends],
        "opening a card and its runs": [timed(open_card, each) for each in backends],
        "filing to a card": [timed(file, each, 400) for each in projects],
        "filing a new card": [timed(file, each, None) for each in projects],
    }.items():
        yield compare(f"{engine}: {job}", repeats, trials, growth=1.5)
    for job, words in (("a common word", "build"), ("an old card", "p7 time"), ("no match", "zzz")):
        trials = [timed(ask, each, type="page", query={"search": words}) for each in backends]
        yield compare(f"{engine}: search, {job}", 9, trials, under=0.2)


def run(size: Size) -> Iterator[Row]:
    with PostgresServer() as server:
        engines = {
            "SQLite": [Site("small"), Site("large")],
            "PostgreSQL": [Site(name, store=server.new_database()) for name in ("few", "many")],
        }
        with ProcessPoolExecutor(2, get_context("spawn")) as pool:
            fills = [
                pool.submit(fill, sites[place].folder, sites[place].store, cards)
                for place, cards in ((1, size(100_000, 2_000)), (0, 1_000))
                for sites in engines.values()
            ]
            for each in fills:
                each.result()
        for site in engines["PostgreSQL"]:
            execute(site.store, "VACUUM ANALYZE")  # Else autovacuum does it during the timings.
        execute(server.url(), "CHECKPOINT")
        for engine, sites in engines.items():
            yield from rows(engine, sites, size(40, 5))
