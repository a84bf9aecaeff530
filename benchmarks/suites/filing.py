"""One durable filing: from a warm Python, and as a cold process."""

import json
import sys
from collections.abc import Iterator

import measure_widget as mw
from benchmarks import peers
from benchmarks.results import Row
from benchmarks.sites import Site, bare_commit, chart, mlflow_file, number
from benchmarks.timing import Size, Worker, cold, medians, timed

TRACKIO_SCRIPT = """
import trackio
trackio.init(project="cold", config={"claim": "A build takes 163 s.", "query": "make"},
             auto_log_gpu=False, auto_log_cpu=False)
trackio.log({"value": 163})
trackio.finish()
"""


def run(size: Size) -> Iterator[Row]:
    site = Site("shop")
    uri = mlflow_file("mlflow")
    mlflow, trackio = Worker("with_mlflow"), Worker("with_trackio", cwd=site.folder)

    for job, filing, target in (("A number", number(), 2), ("3 series of 50 points", chart(), 3)):
        commit = bare_commit(json.dumps(filing))
        with site.entered():
            ours, by_mlflow, by_trackio, floor = medians(
                size(100, 10),
                timed(mw.record, **filing),
                mlflow.timed("record", uri, filing),
                trackio.timed("record", "warm", filing),
                commit,
            )
        job = f"{job}, `mw.record`"
        yield Row(job, ours, peer=("MLflow", by_mlflow), floor=("commit", floor), faster=target)
        yield Row(job, ours, peer=("Trackio", by_trackio), floor=("commit", floor))

    flags = ["--title", "Build", "--claim", "A build takes 163 s.", "--value", 163, "--unit", "s"]
    ours, peer, floor = medians(
        size(15, 3),
        site.command("record", *flags, "--query", "make"),
        cold(peers.PYTHON, "-c", TRACKIO_SCRIPT, cwd=site.folder),
        cold(sys.executable, "-c", "pass"),
    )
    job = "`measure-widget record`, cold"
    yield Row(
        job, ours.seconds, peer=("Trackio", peer.seconds), floor=("Python", floor.seconds), faster=2
    )
    yield Row(
        f"{job}: peak memory",
        ours.megabytes,
        "MB",
        peer=("Trackio", peer.megabytes),
        floor=("Python", floor.megabytes),
        under=60,
    )
