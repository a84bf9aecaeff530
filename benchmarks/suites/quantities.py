"""A card of many named numbers, with a full window of history, on main and on a branch."""

import random
from collections.abc import Iterator
from typing import Any

from benchmarks.results import Row
from benchmarks.sites import Site
from benchmarks.timing import Size, compare, timed
from measure_widget.hosts.export.formats import Export
from measure_widget.panel.backend import Backend
from measure_widget.project import Selection
from support import git

SIZES = ("100 values", "1,000 values")
_noise = random.Random(0)


def suite(count: int) -> dict[str, Any]:
    values = {f"test_case[{n}]": (10 + n) * _noise.gauss(1, 0.02) for n in range(count)}
    facts = {"id": "suite", "title": "Suite", "claim": "Timed.", "query": "make bench"}
    return facts | {"values": values, "unit": "ms", "higher_is_better": False}


def run(size: Size) -> Iterator[Row]:
    counts, repeats = (100, size(1_000, 200)), size(9, 3)
    sites = [Site(f"of-{n}", (suite(n) for _ in range(size(160, 20)))) for n in counts]
    pairs = list(zip(sites, counts, strict=True))

    def file(site: Site, count: int) -> None:
        site.project.record(**suite(count))

    yield compare("`record`", repeats, [timed(file, *pair) for pair in pairs], under=0.2)
    for site, count in pairs:
        git(site.folder, "switch", "-c", "change")
        git(site.folder, "commit", "--allow-empty", "-m", "Change")
        file(site, count)
    yield compare(
        "`check`, in Python", repeats, [timed(it.project.check, base="main") for it in sites]
    )
    commands = [it.command("check", "--base", "main") for it in sites]
    yield compare("`check --base`, cold", repeats, [lambda it=it: it().seconds for it in commands])

    latest = [it.project.card("suite").latest.run_id for it in sites]
    section = {"type": "section", "id": "suite", "key": "number:test_case[7]", "on_card": True}
    for job, requests in {
        "The panel's first page": [{"type": "page"}] * 2,
        "Opening one number's trend": [section | {"run_id": id} for id in latest],
        "Compare branches": [{"type": "branches"}] * 2,
    }.items():
        backends = [Backend(it.project) for it in sites]
        assert all("result" in it.handle(ask) for it, ask in zip(backends, requests, strict=True))
        yield compare(
            job,
            repeats,
            [timed(it.handle, ask) for it, ask in zip(backends, requests, strict=True)],
        )

    def shifts(site: Site) -> object:
        return site.project.card("suite").shifts

    def export(site: Site) -> None:
        with site.folder.with_suffix(".html").open("wb") as stream:
            Export(site.project, Selection()).write("html", stream)

    yield compare("Every number's shifts", 3, [timed(shifts, it) for it in sites])
    yield compare("The HTML export", 1, [timed(export, it) for it in sites])
