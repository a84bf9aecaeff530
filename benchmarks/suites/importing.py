"""Moving many runs in and out, as cold processes."""

import json
from collections.abc import Iterator
from pathlib import Path

from benchmarks.results import Row
from benchmarks.sites import Site, number
from benchmarks.timing import Cost, Size

SIZES = ("10,000 runs", "100,000 runs")
CARDS = 100


def benchmark_history(runs: int) -> Path:
    """The data.js of github-action-benchmark."""
    entries = [
        {
            "commit": {"id": f"{run:040x}"},
            "date": 1_700_000_000_000 + run * 3_600_000,
            "tool": "cargo",
            "benches": [
                {"name": f"bench_{card}", "value": number(card, run)["value"], "unit": "ns/iter"}
                for card in range(CARDS)
            ],
        }
        for run in range(runs // CARDS)
    ]
    path = Path(f"data-{runs}.js").absolute()
    path.write_text(f"window.BENCHMARK_DATA = {json.dumps({'entries': {'Rust': entries}})}")
    return path


def costs(runs: int) -> dict[str, Cost]:
    history, archive = benchmark_history(runs), Path(f"archive-{runs}.json").absolute()
    first, second = Site(f"first-{runs}"), Site(f"second-{runs}")
    found = {
        "`import` of a benchmark history": first.command("import", history)(),
        "`import` of it again": first.command("import", history)(),
        "`export` as JSON": first.command("export", "-o", archive)(),
        "`import` of that export": second.command("import", archive)(),
        "`projects copy`": first.command("projects", "copy", "--to", f"{first.store}.copy")(),
    }
    assert sum(card.run_count for card in second.project.cards(None)) == runs
    return found


def run(size: Size) -> Iterator[Row]:
    few, many = costs(size(10_000, 500)), costs(size(100_000, 5_000))
    for job, cost in many.items():
        target = 30 if job.startswith("`import`") else None
        yield Row(job, cost.seconds, small=few[job].seconds, under=target)
        yield Row(f"{job}: peak memory", cost.megabytes, "MB", small=few[job].megabytes)
