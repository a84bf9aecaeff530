"""Each action of the panel in a notebook, from the click or key to its result on the screen."""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import chdir
from functools import partial
from statistics import median

from playwright.sync_api import Browser, Locator

from benchmarks.results import Row
from benchmarks.screens import CHART, card, lab_and_browser, last_input, new_page, response
from benchmarks.sites import STORES, TRACKED, Site, number, small_and_large
from benchmarks.timing import Size
from browser.lab import Lab, command
from browser.pages import choose

SIZES = STORES
TABLE = {
    "id": "table",
    "title": "Orders by shop",
    "claim": "The shops are alike.",
    "table": {"columns": ["shop", "orders"], "rows": [[f"s{n}", n * 7 % 997] for n in range(1000)]},
}
Timings = Iterator[tuple[str, float]]


def finding(panel: Locator) -> Timings:
    page, box = panel.page, panel.get_by_role("searchbox")
    yield "Search", response(page, lambda: box.fill("p47 build"), card("build-47"))
    yield "Clear the search", response(page, lambda: box.fill(""), card("table"))
    branch = panel.get_by_label("Branch", exact=True)
    yield "Filter by branch", response(page, lambda: branch.select_option("side"), card("table"), 0)
    response(page, lambda: branch.select_option(""), card("table"))
    more = panel.get_by_role("button", name="Show more")
    shown = panel.locator("article").count()
    yield "Show more", response(page, lambda: more.dispatch_event("click"), "article", shown + 1)


def reading(panel: Locator) -> Timings:
    page, tracked, table = panel.page, panel.locator(card(TRACKED)), panel.locator(card("table"))
    for job, scope, button, result, count in (
        ("Show a table's 1,000 rows", table, "Show all", "tbody tr", 1000),
        ("Sort them", table, "orders", "th[aria-sort=ascending]", 1),
        ("Open the query", tracked, "Query", ".mw-section pre", 1),
        ("Open the runs", tracked, "100 runs", ".mw-runs > li", 1),
        ("Show earlier runs", tracked, "Show earlier runs", ".mw-runs > li", 11),
    ):
        click = scope.get_by_role("button", name=button).first.click
        yield job, response(page, click, f".mw-panel {result}", count)
    first, second = tracked.get_by_label("Compare").all()[:2]
    first.check()
    yield "Compare two runs", response(page, second.check, ".mw-runs .mw-section table")
    for button in (tracked.get_by_role("button", name=name) for name in ("100 runs", "Query")):
        button.first.click()
    for name in ("Show 10 rows", "orders"):
        table.get_by_role("button", name=name).click()
    table.get_by_role("button", name="orders").click()


def changing(panel: Locator) -> Timings:
    page, tracked = panel.page, panel.locator(card(TRACKED))

    def press(name: str, scope: Locator = panel) -> None:
        scope.get_by_role("button", name=name, exact=True).click()

    yield "Copy prompt", response(page, lambda: press("Copy prompt", tracked), ".mw-activity")
    cancel = partial(press, "Cancel", tracked)
    yield "Cancel it", response(page, cancel, ".mw-activity", text="Cancelled")
    yield "Dismiss it", response(page, lambda: press("Dismiss", tracked), ".mw-activity", 0)
    yield "Open a dialog", response(page, lambda: choose(tracked, "note…"), "dialog[open] input")
    panel.get_by_label("Note", exact=True).fill("A cold cache.")
    yield "Save a note", response(page, lambda: press("Save"), "dialog[open]", 0)
    for job, item, field, text, button in (
        ("Exclude a run", "Exclude run", "Reason", "On battery.", "Exclude"),
        ("Ask for a breakdown", "Break down", "Break it down", "device", "Copy prompt"),
        ("Turn on a schedule", "Schedule", "Every", "6h", "Turn on"),
        ("Define a metric", "Define as metric", "Name", f"m{time.time_ns()}", "Define"),
    ):
        choose(tracked, item)
        dialog = panel.locator("dialog[open]")
        dialog.get_by_label(field).fill(text)
        yield job, response(page, partial(press, button, dialog), "dialog[open]", 0)
    choose(tracked, "Include run")
    choose(tracked, "Schedule")
    press("Turn off")
    cancel()
    press("Dismiss", tracked)
    yield "Delete", response(page, lambda: choose(tracked, "Delete"), card(TRACKED), 0)
    yield "Undo", response(page, lambda: press("Undo"), card(TRACKED))
    yield (
        "Open the trash",
        response(page, lambda: choose(panel, "Trash", "Panel actions"), "dialog[open]"),
    )
    press("Close")


def saving(panel: Locator) -> Timings:
    page, chart = panel.page, panel.locator(card("orders-0"))
    for item in ("Save chart as PNG", "Save chart as SVG", "Save data as CSV"):
        with page.expect_download():
            choose(chart, item)
        yield item, time.time() - last_input(page)
    copy = partial(choose, chart, "Copy as Markdown")
    yield "Copy as Markdown", response(page, copy, ".mw-notice")
    panel.get_by_role("status").get_by_role("button", name="Dismiss").click()


def opened(lab: Lab, browser: Browser, site: Site) -> Locator:
    side = {"measured_at": "2020-01-01T00:00Z", "branch": "side", "commit": "abc1234"}
    site.project.record(**number(5), **side)
    site.project.record(**TABLE)
    page = new_page(browser)
    cell = f"import measure_widget as mw\nmw.Panel(mw.open(store={site.store!r}))"
    lab.open_notebook(page, site.folder / "cards.ipynb", [cell])
    command(page, "notebook:run-all-cells")
    page.locator(CHART).first.wait_for(state="attached")
    return page.locator(".mw-panel")


def run(size: Size) -> Iterator[Row]:
    with lab_and_browser() as (lab, browser):
        with chdir(lab.root):
            sites = small_and_large(size)
        panels = [opened(lab, browser, site) for site in sites]
        for actions in (finding, reading, changing, saving):
            samples = defaultdict(list)
            for panel in panels * size(5, 1):
                for job, seconds in actions(panel):
                    samples[job].append(seconds)
            for job, taken in samples.items():
                yield Row(job, median(taken[1::2]), small=median(taken[::2]))
