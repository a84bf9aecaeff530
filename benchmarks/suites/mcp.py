"""Each MCP tool through the official client, from the call to its reply."""

import json
import sys
from collections.abc import Iterator
from contextlib import ExitStack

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
from benchmarks.timing import Size, Trial, cold, compare, timed
from mcp_agent import connect
from measure_widget.agents.requests.reruns import Reruns

SIZES = STORES


def run(size: Size) -> Iterator[Row]:
    sites, mlflow = small_and_large(size), Mlflow(size)
    repeats, commit = size(40, 5), ("commit", bare_commit(json.dumps(number())))
    with ExitStack() as stack:

        def start(site: Site) -> object:
            return stack.enter_context(connect(site.folder, MEASURE_WIDGET_STORE=site.store))

        def restart(site: Site) -> float:
            with stack:
                return timed(lambda: start(site).tools())()

        starts = [lambda site=site: restart(site) for site in sites]
        floor = ("Python", cold(sys.executable, "-c", "pass"))
        yield compare("Start, to the list of tools", size(5, 1), starts, floor=floor)
        agents = [start(site) for site in sites]

        def both(tool: str, **arguments: object) -> list[Trial]:
            return [timed(agent.call, tool, **arguments) for agent in agents]

        def peer(job: str, *args: object) -> tuple[str, Trial]:
            return "MLflow, in process,", mlflow.timed(job, *args)

        yield compare("`get_info`", repeats, both("get_info"))
        listing = both("list_measurements", limit=50)
        yield compare("`list_measurements`, 50", repeats, listing, peer("newest", 50))
        search = both("list_measurements", search="absent")
        yield compare("`list_measurements`, a search", repeats, search, peer("search", "absent"))
        yield compare(
            "`get_measurement`, with 20 runs", repeats, both("get_measurement", id=TRACKED)
        )
        for job, filing in (("a number", number(3)), ("3 series of 50 points", chart(2))):
            trials = both("record_measurement", **filing)
            yield compare(
                f"`record_measurement`, {job}", repeats, trials, peer("record", filing), commit
            )

        def fail(site: Site, agent: object) -> float:
            Reruns(site.project).prompt(site.project.card(TRACKED))
            return timed(agent.call, "report_failure", id=TRACKED, reason="make failed.")()

        failures = [lambda pair=pair: fail(*pair) for pair in zip(sites, agents, strict=True)]
        yield compare("`report_failure`", repeats, failures)
