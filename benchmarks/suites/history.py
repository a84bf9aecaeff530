"""A long history must not slow filing or listing."""

from collections.abc import Iterator
from itertools import count

import measure_widget as mw
from benchmarks.results import Row
from benchmarks.sites import Site, number
from benchmarks.timing import Size, compare, timed

SIZES = ("200 runs", "10,000 runs")


def run(size: Size) -> Iterator[Row]:
    projects = [
        Site(name, (number(0, run) for run in range(runs))).project
        for name, runs in (("short", 200), ("long", size(10_000, 1_000)))
    ]
    repeats, later = size(40, 5), count(10_000)

    def file(project: mw.Project, **fields: object) -> None:
        project.record(**number(0, next(later)), **fields)

    yield compare("Filing", repeats, [timed(file, each) for each in projects], growth=1.5)
    yield compare("Listing", repeats, [timed(each.cards) for each in projects], growth=1.5)
    newest = [timed(each.history, "build-0", limit=20) for each in projects]
    yield compare("The newest 20 runs", repeats, newest)
    whole = [timed(each.history, "build-0") for each in projects]
    yield compare("The whole history", 3, whole)

    def exclude_next(project: mw.Project, runs: Iterator[mw.Run]) -> None:
        project.annotate(next(runs).run_id, excluded="A cold cache.")

    excluding = [timed(exclude_next, each, iter(each.history("build-0"))) for each in projects]
    yield compare("Excluding an old run", 3, excluding)
    backfills = [
        timed(file, each, measured_at="2020-01-01T00:00Z", branch="main", commit="abc1234")
        for each in projects
    ]
    yield compare("Back-filling one run", 3, backfills)
