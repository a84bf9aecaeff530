"""Each command that exits by itself, as a cold process, on a small and a large store."""

import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from benchmarks import peers
from benchmarks.results import Row
from benchmarks.sites import STORES, TRACKED, Mlflow, Site, chart, number, small_and_large
from benchmarks.timing import Cost, Size, Trial, cold, compare
from mcp_agent import claude
from measure_widget import Project
from measure_widget.agents.reruns import Reruns
from measure_widget.workspace.trust import query_hash

SIZES = STORES
RECORD = ("--title", "Orders", "--claim", "Orders are steady.")


def run(size: Size) -> Iterator[Row]:
    sites, mlflow = small_and_large(size), Mlflow(size)
    floor = ("Python", cold(sys.executable, "-c", "pass"))

    def row(
        shown: str,
        *more: object,
        peer: tuple[str, Trial] | None = None,
        before: Callable[[Project], object] = id,
        repeats: int = 5,
    ) -> Row:
        def trial(site: Site) -> Cost:
            before(site.project)
            return site.command(*shown.split(), *more)()

        trials = [partial(trial, site) for site in sites]
        return compare(f"`{shown}`", size(repeats, 1), trials, peer, floor)

    yield row("--help")
    yield row("list")
    yield row("list --json")
    yield row("list --search", "absent")
    describe = (peers.FOLDER / "bin/mlflow", "runs", "describe", "--run-id", mlflow.run)
    peer = cold(*describe, env=os.environ | {"MLFLOW_TRACKING_URI": mlflow.uri})
    yield row("show", TRACKED, peer=("MLflow", peer), repeats=3)
    yield row("history", TRACKED)
    yield row("check", repeats=3)

    filing, table = Path("chart.json").absolute(), Path("orders.csv").absolute()
    filing.write_text(json.dumps(chart(2)))
    table.write_text("week,orders\n" + "".join(f"{n},{500 + n % 9}\n" for n in range(1000)))
    yield row("record --value", 163, *RECORD)
    yield row("record", filing)
    yield row("record --data", table, *RECORD)
    yield row("delete", TRACKED, before=lambda project: project.restore(TRACKED))
    yield row("restore", TRACKED, before=lambda project: project.delete(TRACKED))
    yield row("projects")
    yield row("init --agent claude")
    yield row("doctor", repeats=1)

    def cancel(project: Project) -> None:
        Reruns(project).cancel(TRACKED)

    yield row("prompt", TRACKED, before=cancel)
    with ExitStack() as stack:
        for site in sites:
            with site.entered():
                stack.enter_context(claude()).call("get_info")
        yield row("sessions")
        yield row("rerun", TRACKED, before=cancel)
    yield row("schedule --every", "6h", TRACKED, "--approve", query_hash(number(1)["query"]))
