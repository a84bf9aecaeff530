"""Each command as a cold process, on a small and a large store."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from benchmarks import peers
from benchmarks.results import Row
from benchmarks.sites import STORES, TRACKED, Mlflow, Site, chart, number, small_and_large
from benchmarks.timing import Cost, Size, Trial, Worker, cold, compare
from mcp_agent import claude
from measure_widget import Project
from measure_widget.agents.requests.reruns import Reruns
from measure_widget.project.catalog import Catalog
from measure_widget.workspace.trust import query_hash
from support import BIN

SIZES = STORES
RECORD = ("--title", "Orders", "--claim", "Orders are steady.")


def demo_start() -> float:
    started = time.perf_counter()
    command = [BIN / "measure-widget", "demo", "--no-browser"]
    env = os.environ | {"TMPDIR": str(Path.cwd())}
    with subprocess.Popen(
        command, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    ) as lab:
        assert any(b"token=" in line for line in lab.stderr)
        seconds = time.perf_counter() - started
        lab.kill()  # It can miss a SIGTERM while it starts.
    return seconds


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
            arguments = (each(site.project) if callable(each) else each for each in more)
            return site.command(*shown.split(), *arguments)()

        trials = [partial(trial, site) for site in sites]
        return compare(f"`{shown}`", size(repeats, 1), trials, peer, floor)

    def by_trackio(line: str) -> tuple[str, Trial]:
        arguments = [*line.split(), "--project", "shop"]
        return "Trackio, 50 runs,", cold(peers.FOLDER / "bin/trackio", *arguments)

    Worker("with_trackio").call("fill", "shop", number(), 50)
    yield row("--help")
    yield row("list", peer=by_trackio("list runs"))
    yield row("list --json", peer=by_trackio("list runs --json"))
    yield row("list --search", "absent")
    yield row("show", TRACKED, peer=by_trackio("get run --run tracked"))
    describe = (peers.FOLDER / "bin/mlflow", "runs", "describe", "--run-id", mlflow.run)
    peer = cold(*describe, env=os.environ | {"MLFLOW_TRACKING_URI": mlflow.uri})
    yield row("show --json", TRACKED, peer=("MLflow", peer), repeats=3)
    yield row("history", TRACKED, peer=by_trackio("get metric --run tracked --metric value"))
    yield row("check", repeats=1)

    filing, table = Path("chart.json").absolute(), Path("orders.csv").absolute()
    filing.write_text(json.dumps(chart(2)))
    table.write_text("week,orders\n" + "".join(f"{n},{500 + n % 9}\n" for n in range(1000)))
    yield row("record --value", 163, *RECORD)
    yield row("record", filing)
    yield row("record --data", table, *RECORD)
    yield row("annotate --note", "Cold.", lambda project: project.card(TRACKED).latest.run_id)
    yield row("delete", TRACKED, before=lambda project: project.restore(TRACKED))
    yield row("restore", TRACKED, before=lambda project: project.delete(TRACKED))
    yield row("projects")
    for action, undo in (("delete", Catalog.restore), ("restore", Catalog.delete)):
        yield row(
            f"projects {action}",
            lambda project: project.key,
            before=lambda project, undo=undo: undo(Catalog(project.store), project.key),
        )
    yield row("projects attach", lambda project: project.key)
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
    yield Row("`demo`, until JupyterLab gives its URL", demo_start())
