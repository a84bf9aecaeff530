"""A store of a million runs against one of ten thousand, on both engines."""

from collections.abc import Iterator
from itertools import count

import measure_widget as mw
from benchmarks import bulk
from benchmarks.results import Row
from benchmarks.sites import Site, number
from benchmarks.timing import Size, compare, timed
from measure_widget.panel.backend import Backend
from postgres import PostgresServer

SIZES = ("1,000 cards", "100,000 cards")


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
    for job, words in (("a common word", "build"), ("no match", "zzz")):
        trials = [timed(ask, each, type="page", query={"search": words}) for each in backends]
        yield compare(f"{engine}: search, {job}", 9, trials, under=0.2)


def run(size: Size) -> Iterator[Row]:
    local = [Site("small"), Site("large")]
    for site, cards in zip(local, (1_000, size(100_000, 5_000)), strict=True):
        bulk.fill(site, cards)
    with PostgresServer() as server:
        team = [Site(name, store=server.new_database()) for name in ("few", "many")]
        for source, target in zip(local, team, strict=True):
            bulk.copy_tables(source, target)
        yield from rows("SQLite", local, size(40, 5))
        yield from rows("PostgreSQL", team, size(40, 5))
