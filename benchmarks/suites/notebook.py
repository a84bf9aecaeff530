"""From running a cell in a new kernel and a new page to its charts, imports included."""

import json
import time
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from benchmarks.results import Row
from benchmarks.screens import CHART, lab_and_browser, new_page, watch
from benchmarks.sites import chart, mixed
from benchmarks.timing import Size, medians
from browser.lab import command
from browser.site import Site

PANEL = "%load_ext measure_widget\n%measurements"
FIGURES = """
import json
import plotly.graph_objects as go
for chart in json.load(open("charts.json")):
    go.Figure([
        go.Scatter(name=s["name"], x=[p["x"] for p in s["points"]], y=[p["y"] for p in s["points"]])
        for s in chart["series"]
    ]).show()
"""


class Load(NamedTuple):
    first: float
    last: float
    megabytes: float


def run(size: Size) -> Iterator[Row]:
    with lab_and_browser() as (lab, browser):
        site = Site(lab)
        site.project.record_many(mixed(size(10_000, 300)))
        charts = [chart(index)["chart"] for index in range(50)]
        (site.folder / "charts.json").write_text(json.dumps(charts))

        def load(cell: str, figures: int) -> Load:
            with new_page(browser) as page:
                lab.open_notebook(page, site.folder / "cards.ipynb", [cell])
                page.wait_for_timeout(1000)  # JupyterLab is still starting its extensions.
                first, last = watch(page, CHART), watch(page, CHART, 3 * figures)
                started = time.time()
                command(page, "notebook:run-all-cells")
                times = first() - started, last() - started
                sent = page.evaluate("stopwatch.received") / 1e6
            lab.stop_kernels()
            return Load(*times, sent)

        ours, peer = medians(size(3, 1), partial(load, PANEL, 1), partial(load, FIGURES, 50))
    name = "50 `fig.show()`"
    yield Row("To the first chart, of 10,000 cards", ours.first, peer=(name, peer.first), faster=4)
    yield Row("The same, against the last of the 50 figures", ours.first, peer=(name, peer.last))
    yield Row("Sent by the kernel", ours.megabytes, "MB", peer=(name, peer.megabytes), under=1)
