"""Our side of the jobs that need a process with no store open yet."""

from functools import partial

import measure_widget as mw
from benchmarks.jobs.crowd import crowd


def write_together(store: str, filing: dict, writers: int, seconds: float) -> dict:
    def writer(number: int) -> partial:
        return partial(mw.open(store=store).record, **filing | {"id": f"writer-{number}"})

    return crowd(writer, writers, seconds)
