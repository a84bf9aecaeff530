"""Our side of the jobs that need a process with no store open yet."""

from collections.abc import Callable
from itertools import count

import measure_widget as mw
from benchmarks.jobs.crowd import crowd
from benchmarks.sites import number


def write_together(store: str, writers: int, seconds: float) -> dict:
    def writer(card: int) -> Callable[[], object]:
        project, runs = mw.open(store=store), count()
        return lambda: project.record(**number(card, next(runs)))

    return crowd(writer, writers, seconds)
