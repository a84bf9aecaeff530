"""From a click on Re-run in a notebook to the agent."""

import time
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import Locator

from benchmarks.results import Row
from benchmarks.screens import lab_and_browser, last_input, new_page, out_of_step
from benchmarks.timing import Size, medians
from browser import host_notebook
from browser.site import Site
from mcp_agent import claude
from rig import ClaudeCode, Codex, Shell, Tool
from support import cli

FILING = {
    "id": "readme",
    "title": "Lines of the README",
    "claim": "It has one line.",
    "value": 1,
    "query": "wc -l < README.md",
}


def click(panel: Locator) -> None:
    button = panel.get_by_role("button", name="Re-run", exact=True)
    button.wait_for()
    out_of_step(0.3)
    button.click()


def to_an_inbox(site: Site, panel: Locator, repeats: int) -> float:
    with claude(site.folder) as agent:
        agent.record(**FILING)

        def trial() -> float:
            click(panel)
            agent.inbox.prompt()
            arrived = time.time()
            agent.record(**FILING)
            return arrived - last_input(panel.page)

        return medians(repeats, trial)[0]


def to_a_model(site: Site, panel: Locator, client: type, repeats: int) -> float:
    arrivals = []

    def measure(_prompt: str) -> Iterator[object]:
        arrivals.append(time.time())
        yield Shell(FILING["query"])
        yield Tool("record_measurement", FILING)

    with client(Path.home(), site.folder) as agent:
        cli("init", "--agent", agent.name, cwd=site.folder, env=agent.env)
        agent.start().do(measure)
        agent.on(FILING["query"], measure)

        def trial() -> float:
            done = agent.model.finished.total()
            out_of_step(1)
            click(panel)
            agent.wait(lambda: agent.model.finished.total() > done)
            return arrivals[-1] - last_input(panel.page)

        return medians(repeats, trial)[0]


def run(size: Size) -> Iterator[Row]:
    with lab_and_browser() as (lab, browser):
        site = Site(lab)
        with host_notebook.show(new_page(browser), site) as panel:
            delivery = to_an_inbox(site, panel, size(15, 3))
            yield Row("To a socket that stands in for Claude Code's inbox", delivery, under=0.3)
            for name, client in (("Claude Code", ClaudeCode), ("Codex", Codex)):
                seconds = to_a_model(site, panel, client, size(5, 1))
                yield Row(f"Through the real {name}, until it asks its model", seconds)
