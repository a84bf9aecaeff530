"""Timing what appears in a browser. The page and this process read the same clock."""

import os
import random
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, Page

from browser.lab import Lab, running_lab
from browser.pages import PATIENCE_MS, chromium

CHART = ".js-plotly-plot .scatterlayer .trace"


@contextmanager
def lab_and_browser() -> Iterator[tuple[Lab, Browser]]:
    with running_lab(Path.cwd(), dict(os.environ)) as lab, chromium() as browser:
        yield lab, browser


def new_page(browser: Browser) -> Page:
    """With an empty cache. Unlike the tests' pages, it does not report its requests to us."""
    page = browser.new_page(
        viewport={"width": 1100, "height": 1000}, permissions=["clipboard-write"]
    )
    page.set_default_timeout(PATIENCE_MS)
    page.add_init_script(path=Path(__file__).with_name("stopwatch.js"))
    return page


def watch(page: Page, selector: str, count: int = 1, text: str = "") -> Callable[[], float]:
    """Starts looking. The function returned waits, and gives the time at which it was painted."""
    start = "(wanted) => ({ at: stopwatch.until(...wanted) })"
    watcher = page.evaluate_handle(start, [selector, count, text])
    return lambda: watcher.evaluate("({ at }) => at")


def response(
    page: Page, act: Callable[[], object], selector: str, count: int = 1, text: str = ""
) -> float:
    """From the last click or key of `act` to its result on the screen."""
    painted = watch(page, selector, count, text)
    act()
    seconds = painted() - last_input(page)
    assert seconds > 0, f"{selector} does not tell before from after."
    return seconds


def last_input(page: Page) -> float:
    return page.evaluate("stopwatch.input")


def out_of_step(seconds: float) -> None:
    """Waits a random part of a polling period, lest every sample fall on the same part."""
    time.sleep(random.uniform(0, seconds))


def heap_megabytes(page: Page) -> float:
    tools = page.context.new_cdp_session(page)
    tools.send("HeapProfiler.collectGarbage")
    return tools.send("Runtime.getHeapUsage")["usedSize"] / 1e6


def card(id: str) -> str:
    return f'article[data-measurement-id="{id}"]'
