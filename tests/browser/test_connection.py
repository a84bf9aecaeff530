"""A page that is no longer live says so, recovers if it can, and leaves no process behind."""

import json
import re
import subprocess
import sys

import psutil
import pytest
from playwright.sync_api import expect

from browser.host_notebook import run_notebook
from browser.host_report import open_report, running_report
from browser.lab import command
from browser.pages import card, choose, watched_page
from browser.proxy import is_listening, tls_proxy
from mcp_agent import claude, until
from support import free_port

pytestmark = pytest.mark.slow
LOAD = "%load_ext measure_widget"
CHART = {"series": [{"points": [{"x": "north", "y": 3}, {"x": "south", "y": 2}]}]}


def test_after_a_kernel_restart_the_panel_says_so_and_its_stopwatch_stops(page, site):
    site.record("m", value=1, query="make")
    panel = run_notebook(page, site, LOAD, "%measurements")
    with claude(site.folder) as agent:
        agent.call("get_info")
        card(panel, "m").get_by_role("button", name="Re-run", exact=True).click()
        expect(panel).to_contain_text("Waiting for agent")
        page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
        expect(panel.get_by_role("alert")).to_contain_text("no longer updates")
        expect(panel).not_to_contain_text("Waiting for agent")


def test_a_notebook_is_saved_as_it_was_on_the_screen(page, site):
    boxed = "import ipywidgets, measure_widget as mw\nipywidgets.HBox([mw.Panel(ids=['a'])])"
    filing = "for v in (11, 999): c = mw.record(id='a', title='Sum', claim='Filed below.', value=v)"
    exclude = "_ = mw.open().annotate(c.latest.run_id, excluded='Wrong')"
    panels = run_notebook(page, site, f"{LOAD}\n%measurements", boxed, f"{filing}\n{exclude}")
    expect(panels).to_contain_text(["is excluded: Wrong"] * 2)
    path = site.folder / "cards.ipynb"

    def is_saved():
        command(page, "docmanager:save")
        page.wait_for_timeout(200)
        return path.read_text().count("is excluded: Wrong") == 2

    until(is_saved)
    site.lab.stop_kernels()
    page.reload()
    saved = page.locator(".jp-OutputArea-output:visible")
    expect(saved).to_contain_text([re.compile(r"Filed below.*11.*As of \d+ \w+ 20\d\d", re.S)] * 2)


def kernel_of(page):
    """The process that serves the page."""
    config = page.evaluate("document.getElementById('jupyter-config-data').textContent")
    children = psutil.Process().children(recursive=True)
    running = (it for it in children if it.status() != psutil.STATUS_ZOMBIE)
    return next(it for it in running if json.loads(config)["kernelId"] in " ".join(it.cmdline()))


def test_behind_tls_the_report_outlives_a_restart_and_ends_its_kernels(browser, site, tmp_path):
    site.record("before", value=1)
    port, env = free_port(), site.env | {"MEASURE_WIDGET_REPORT_TOKEN": "fixed"}
    options = (f"--port={port}", "--base-url=/cards/", "--title=Week 12")
    with (
        tls_proxy(tmp_path, port) as proxy,
        watched_page(browser, ignore_https_errors=True) as page,
    ):
        with running_report(site.folder, env, *options):
            panel = open_report(page, f"{proxy}/cards/?token=fixed#&branch=main")
            site.record("live", value=1)
            expect(card(panel, "live")).to_be_visible()
            expect(page.locator("header")).to_contain_text("updates by itself")
        expect(panel.get_by_role("alert")).to_contain_text("Disconnected")
        expect(page.locator("header")).not_to_contain_text("updates by itself")
        site.record("after", value=1)
        with running_report(site.folder, env, *options):
            expect(card(panel, "after")).to_be_visible()
            expect(panel.get_by_role("combobox", name="Branch")).to_have_value("main")
            with page.expect_download() as download:
                choose(panel, "Markdown", menu="Export")
            assert download.value.path().read_text().startswith("## Week 12")
            kernel = kernel_of(page)
            page.goto("about:blank")
            until(lambda: not kernel.is_running())


def test_a_report_that_was_offline_catches_up(page, site):
    site.record("before", value=1)
    with running_report(site.folder, site.env) as url:
        panel = open_report(page, url)
        page.context.set_offline(True)
        expect(panel.get_by_role("alert")).to_contain_text("Disconnected")
        site.record("meanwhile", value=1)
        page.context.set_offline(False)
        expect(panel.get_by_role("alert")).to_have_count(0)
        site.record("after", value=1)
        expect(panel.locator("article h3")).to_have_text(["after", "meanwhile", "before"])


MARIMO = """import marimo
app = marimo.App()

@app.cell
def _():
    import measure_widget as mw
    mw.Panel()
    return
"""


def test_in_marimo_the_panel_is_styled_live_and_usable(browser, site):
    site.record("m", chart=CHART)
    (site.folder / "app.py").write_text(MARIMO)
    port = free_port()
    arguments = [sys.executable, "-m", "marimo", "run", "app.py", "--headless", f"--port={port}"]
    env = site.env | {"MARIMO_SKIP_UPDATE_CHECK": "1"}
    with (
        subprocess.Popen(arguments, cwd=site.folder, env=env) as marimo,
        browser.new_page() as page,  # Not a watched one: marimo's page asks for fonts elsewhere.
    ):
        try:
            until(lambda: is_listening(port))
            page.goto(f"http://127.0.0.1:{port}")
            panel = page.locator(".mw-panel")
            expect(panel).to_have_css("display", "flex")
            page.reload()  # Another visitor, to the same process.
            expect(card(panel, "m").locator(".bars .point")).to_have_count(2)
            expect(panel.locator(".main-svg").first).to_have_css("position", "absolute")
            site.record("live", value=1)
            choose(card(panel, "live"), "Delete")
            expect(panel.locator("article h3")).to_have_text(["m"])
            marimo.kill()
            expect(panel.get_by_role("alert")).to_contain_text("Disconnected")
        finally:
            marimo.terminate()


def test_every_panel_keeps_up_while_a_later_cell_runs(page, site):
    site.record("m", value=100)
    filing = "_ = mw.record(id='m', title='m', claim='As measured.', value=990)"
    cells = ["import measure_widget as mw, time", *["mw.Panel()"] * 3, filing, "time.sleep(600)"]
    page.set_viewport_size({"width": 900, "height": 2400})
    panels = run_notebook(page, site, *cells)
    expect(panels.locator(".mw-headline strong")).to_have_text(["990"] * 3)
