"""The panel in each host, beside Trackio's dashboard."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from itertools import count

from playwright.sync_api import Browser, Locator, Page

from benchmarks.results import Row
from benchmarks.screens import (
    CHART,
    card,
    heap_megabytes,
    lab_and_browser,
    new_page,
    out_of_step,
    watch,
)
from benchmarks.sites import chart, mixed, number
from benchmarks.timing import Size, Worker, medians
from browser import host_file, host_notebook, host_report, host_sidebar
from browser.lab import Lab
from browser.site import Site
from support import free_port

LIVE = {"notebook": host_notebook, "sidebar": host_sidebar, "report": host_report}
TRACKIO_CHART = ".plot canvas"
SCROLL = """async (panel, cards) => {
  const articles = panel.getElementsByTagName("article");
  for (let at = 0; at < cards; at += 3) {
    await stopwatch.until("article", at + 1);
    articles[at].scrollIntoView();
  }
  await stopwatch.until("article", cards);
}"""


def opening(browser: Browser, url: str, selector: str) -> float:
    with new_page(browser) as page:
        page.add_init_script(f"setTimeout(() => (window.drawn = stopwatch.until({selector!r})))")
        page.goto(url)
        page.wait_for_function("'drawn' in window")
        return page.evaluate("async () => (await drawn) - performance.timeOrigin / 1000")


def first_chart(lab: Lab, browser: Browser, trackio: Worker, url: str, size: Size) -> Iterator[Row]:
    site, charts = Site(lab), [chart(index) for index in range(50)]
    site.project.record_many(charts)
    trackio.call("log_charts", "charts", [each["chart"] for each in charts])
    path = host_file.export(site)
    with host_report.running_report(site.folder, site.env) as report:
        file, voila, peer = medians(
            size(5, 1),
            partial(opening, browser, path.as_uri(), CHART),
            partial(opening, browser, report, CHART),
            partial(opening, browser, f"{url}?project=charts", TRACKIO_CHART),
        )
    yield Row("HTML file: to the first of 50 charts", file, peer=("Trackio", peer), faster=2)
    yield Row("HTML file: its size", path.stat().st_size / 1e6, "MB", under=1)
    yield Row("Report: to the first of 50 charts", voila, peer=("Trackio", peer))


def arrival(page: Page, selector: str, matches: int, file: Callable[[], object]) -> float:
    out_of_step(1)
    painted, started = watch(page, selector, matches), time.time()
    file()
    return painted() - started


def updates(lab: Lab, browser: Browser, trackio: Worker, url: str, size: Size) -> Iterator[Row]:
    fresh = count()

    def ours(site: Site, page: Page) -> float:
        filing = number(next(fresh))
        return arrival(page, card(filing["id"]), 1, partial(site.project.record, **filing))

    def theirs() -> float:
        plots = dashboard.locator(".plot-container").count()
        log = partial(trackio.call, "log", f"build-{next(fresh)}")
        return arrival(dashboard, ".plot-container", plots + 1, log)

    with ExitStack() as stack:
        trials = []
        for host in LIVE.values():
            site, page = Site(lab), stack.enter_context(new_page(browser))
            stack.enter_context(host.show(page, site))
            trials.append(partial(ours, site, page))
        trackio.call("start_run", "live")
        trackio.call("log", "first")
        time.sleep(1)  # Its project exists once its first batch is written.
        dashboard = stack.enter_context(new_page(browser))
        dashboard.goto(f"{url}?project=live")
        dashboard.locator(".plot-container").wait_for()
        *times, peer = medians(size(9, 2), *trials, theirs)
    for name, seconds in zip(LIVE, times, strict=True):
        job = f"{name.title()}: from a filing elsewhere to its card"
        yield Row(job, seconds, peer=("Trackio", peer), faster=4)


def heaps(lab: Lab, browser: Browser, cards: int) -> Iterator[Row]:
    site = Site(lab)
    site.project.record_many(mixed(cards))

    def scrolled(panel: Locator) -> float:
        panel.evaluate(SCROLL, cards)
        return heap_megabytes(panel.page)

    with new_page(browser) as page, host_file.show(page, site) as panel:
        yield Row("HTML file: heap after scrolling 1,000 cards", scrolled(panel), "MB", under=60)
    with new_page(browser) as page:
        host_sidebar.open_lab(page, site)
        floor = ("JupyterLab alone", heap_megabytes(page))
    with new_page(browser) as page, host_sidebar.show(page, site) as panel:
        job = "Sidebar: heap after scrolling 1,000 cards"
        yield Row(job, scrolled(panel), "MB", floor=floor, under=60)


def run(size: Size) -> Iterator[Row]:
    port = free_port()
    trackio = Worker("with_trackio")
    url = trackio.call("dashboard", port)
    with lab_and_browser() as (lab, browser):
        yield from first_chart(lab, browser, trackio, url, size)
        yield from updates(lab, browser, trackio, url, size)
        lab.stop_kernels()
        yield from heaps(lab, browser, size(1000, 120))
