"""What only a notebook has: cells, a kernel, and a file that is saved."""

import pytest
from playwright.sync_api import expect

from browser.host_notebook import run_notebook
from browser.lab import command
from browser.pages import axe_violations, card
from mcp_agent import connect, until
from support import git

pytestmark = pytest.mark.slow

LOAD = "%load_ext measure_widget"


def test_an_agent_files_a_chart_and_then_a_second_run_from_a_worktree(page, site):
    def filing(*ys):
        points = [{"x": x, "y": y} for x, y in zip("abc", ys, strict=False)]
        return {"id": "sizes", "query": "du -s *", "chart": {"series": [{"points": points}]}}

    panel = run_notebook(page, site, LOAD, "%measurements")
    expect(panel).to_contain_text("No measurements yet")
    with connect(site.folder) as agent:
        agent.record(claim="Two folders.", **filing(3, 4))
    shown = card(panel, "sizes")
    expect(shown.locator(".bars .point")).to_have_count(2)

    worktree = site.folder.with_name("shop-split")
    git(site.folder, "worktree", "add", "-b", "split", worktree)
    with connect(worktree) as agent:
        agent.record(claim="Three folders.", **filing(3, 2, 2))
    expect(shown.locator(".bars .point")).to_have_count(3)
    expect(panel.get_by_role("option")).to_have_text(["All branches", "main", "split"])
    shown.get_by_role("button", name="2 runs").click()
    expect(shown.locator(".mw-runs > li")).to_contain_text(["split @", "main @"])
    assert panel.locator("article").count() == 1


def test_the_panel_updates_while_a_cell_runs_and_says_why_a_search_waits(page, site):
    site.record("adder", value=1, claim="We add.")
    wait = "import os, time\nwhile not os.path.exists('go'): time.sleep(0.05)"
    panel = run_notebook(page, site, "import measure_widget as mw\nmw.Panel()", wait)
    expect(card(panel, "adder")).to_be_visible()
    site.record("newcomer", value=2)
    expect(card(panel, "newcomer")).to_be_visible()

    cells = page.locator(".jp-Notebook .jp-Cell").count()
    panel.get_by_role("searchbox").click()
    page.keyboard.type("add")
    expect(panel).to_contain_text("Waiting for the kernel")
    (site.folder / "go").touch()
    expect(panel.locator("article h3")).to_have_text(["adder"])
    expect(panel).not_to_contain_text("Waiting for the kernel")
    expect(panel.get_by_role("searchbox")).to_have_value("add")
    assert page.locator(".jp-Notebook .jp-Cell").count() == cells


def test_a_measured_cell_shows_its_card_and_the_saved_notebook_needs_no_kernel(page, site):
    cell = '%%measure "Unit cost" --claim "Cost fell from $12 to $8" --caveat "List prices."\n4 * 2'
    panel = run_notebook(page, site, LOAD, cell, cell).last
    shown = card(panel, "unit-cost")
    expect(page.locator(".mw-panel article")).to_have_count(2)
    expect(shown).to_contain_text("cards.ipynb")
    assert not shown.get_by_role("button", name="Copy prompt").count()
    assert site.project.card("unit-cost").run_count == 1

    path = site.folder / "cards.ipynb"
    command(page, "docmanager:save")
    until(lambda: "text/html" in path.read_text())
    assert path.stat().st_size < 10_000
    assert str(site.folder) not in path.read_text()
    page.reload()
    expect(page.locator(".mw-panel article")).to_have_count(2)
    expect(page.locator("article")).to_have_count(2)

    site.lab.stop_kernels()
    page.reload()
    saved = page.locator(".jp-OutputArea-output").last
    expect(saved).to_be_visible()
    expect(saved).to_contain_text("Cost fell from $12 to $8")
    expect(saved).to_contain_text("List prices.")


def test_the_panel_follows_the_jupyter_theme(page, site):
    for value in (1, 2):
        site.record("m", value=value, higher_is_better=True, caveats=["Mind."])
    panel = run_notebook(page, site, LOAD, "%measurements")
    tick = panel.locator(".ytick text").first
    expect(tick).to_have_css("fill", "rgb(89, 99, 110)")
    command(page, "apputils:change-theme", theme="JupyterLab Dark")
    try:
        expect(tick).to_have_css("fill", "rgb(169, 177, 188)")
        expect(page.locator("#jupyterlab-splash")).to_have_count(0)
        assert axe_violations(panel) == []
        assert page.evaluate("window.Plotly") is None
    finally:
        command(page, "apputils:change-theme", theme="JupyterLab Light")
        expect(panel).to_have_css("color-scheme", "light")


def test_more_cards_load_when_the_end_of_the_panel_is_below_the_window(page, site):
    for number in range(20):
        site.record(f"m{number}", value=number)
    panel = run_notebook(page, site, LOAD + "\n" * 15 + "%measurements")
    expect(card(panel, "m19")).to_be_attached()
    page.locator(".jp-Cell-inputArea").first.evaluate("(it) => it.scrollIntoView()")
    panel.locator(".mw-list").evaluate("(it) => it.scrollTo(0, it.scrollHeight)")
    expect(card(panel, "m0")).to_be_attached()
