"""Exporting a whole project, as cold processes."""

from collections.abc import Iterator

from benchmarks.results import Row
from benchmarks.sites import STORES, small_and_large
from benchmarks.timing import Size, medians

SIZES = STORES


def run(size: Size) -> Iterator[Row]:
    sites = small_and_large(size)
    for name in ("cards.html", "cards.md", "cards.csv", "cards.json"):
        few, many = (site.command("export", "-o", name) for site in sites)
        small, large = medians(3, few)[0], many()
        job = f"`export -o {name}`"
        yield Row(job, large.seconds, small=small.seconds)
        yield Row(f"{job}: peak memory", large.megabytes, "MB", small=small.megabytes)
