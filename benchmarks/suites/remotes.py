"""`push` and `pull` against a bare repository on this machine, as cold processes."""

from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.results import Row
from benchmarks.sites import Site, number
from benchmarks.timing import Size
from measure_widget.model.run import Verification
from measure_widget.project import Filer
from support import git

SIZES = ("10,000 runs", "100,000 runs")
CARDS = 100
TARGETS = {"`push` of one more": 1, "`pull` of one more": 1, "What that adds to the remote": 10}


def figures(runs: int, repeats: int) -> dict[str, float]:
    remote = Path(f"remote-{runs}.git").absolute()
    git(".", "init", "--bare", remote)
    first, second = Site(f"first-{runs}"), Site(f"second-{runs}")
    for site in (first, second):
        git(site.folder, "remote", "add", "origin", remote)
    filings = (number(card, run) for card in range(CARDS) for run in range(runs // CARDS))
    first.project.file_many(filings, Filer("cli", verification=Verification(status="ran")))
    found = {
        "The first `push`": first.command("push", "--yes")().seconds,
        "The first `pull`": second.command("pull")().seconds,
    }

    def kilobytes() -> float:
        return sum(path.stat().st_size for path in remote.rglob("*") if path.is_file()) / 1000

    samples = []
    for later in range(runs, runs + repeats):
        before = kilobytes()
        first.project.record(**number(0, later))
        pushed, pulled = first.command("push")(), second.command("pull")()
        samples.append((pushed.seconds, pulled.seconds, kilobytes() - before))
    assert sum(card.run_count for card in second.project.cards(None)) == runs + repeats
    return found | dict(zip(TARGETS, map(median, zip(*samples, strict=True)), strict=True))


def run(size: Size) -> Iterator[Row]:
    few, many = (figures(runs, size(7, 2)) for runs in (size(10_000, 500), size(100_000, 5_000)))
    for job, figure in many.items():
        unit = "KB" if job.endswith("remote") else "s"
        yield Row(job, figure, unit, small=few[job], under=TARGETS.get(job))
