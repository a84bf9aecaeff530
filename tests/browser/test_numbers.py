"""Named numbers, Confirm and Compare branches, in every host that has them."""

import pytest
from playwright.sync_api import expect

from browser import host_file
from browser.pages import axe_violations, card, needs
from mcp_agent import claude
from support import git

pytestmark = pytest.mark.slow
SIZES = {"unit": "kB", "higher_is_better": False, "query": "du"}
HOSTILE = "<img src=x onerror=alert(1)> $a$"


def on_a_branch(site):
    git(site.folder, "switch", "-c", "fast")
    git(site.folder, "commit", "--allow-empty", "-m", "Change")


def test_a_named_number_has_a_row_that_opens_its_trend(site, show):
    for grown in (10, 10, 30):
        values = {f"file {n}": 10 for n in range(14)} | {HOSTILE: grown}
        site.record("m", values=values, repeats=[1, 2, 2, 3], **SIZES)
    panel = show()
    shown = card(panel, "m")
    expect(shown.get_by_role("img", name="Distribution of 4 repeats")).to_be_visible()
    rows = shown.get_by_role("list", name="Numbers").get_by_role("listitem")
    expect(rows).to_have_count(10)
    expect(rows.first).to_contain_text(f"{HOSTILE}30 kB+200% worse")
    rows.first.get_by_role("button").press("Enter")
    expect(rows.first.get_by_role("img", name="Trend of").locator(".point")).to_have_count(3)
    shown.get_by_role("button", name="Show all 15 numbers").click()
    expect(rows).to_have_count(15)
    assert axe_violations(panel) == []


def test_branches_are_compared_worst_first(site, show):
    site.record("m", values={"same": 5, "less": 10, HOSTILE: 10}, **SIZES)
    on_a_branch(site)
    site.record("m", values={"same": 5, "less": 5, HOSTILE: 20}, **SIZES)
    panel = show()
    panel.get_by_role("button", name="Compare branches").click()
    compared = panel.get_by_role("region", name="Compare branches")
    expect(compared.get_by_role("status")).to_contain_text("fast against main: 1 worse, 1 better")
    expect(compared.get_by_role("listitem")).to_contain_text([HOSTILE, "-50% better", "unchanged"])
    assert axe_violations(panel) == []


@needs("LIVE")
def test_an_open_row_and_an_open_comparison_follow_new_runs(site, show):
    site.record("m", values={"a": 10}, **SIZES)
    on_a_branch(site)
    site.record("m", values={"a": 20}, **SIZES)
    panel = show()
    card(panel, "m").get_by_role("list", name="Numbers").get_by_role("button").click()
    panel.get_by_role("button", name="Compare branches").click()
    compared = panel.get_by_role("region", name="Compare branches")
    expect(compared).to_contain_text("1 worse")
    site.record("m", values={"a": 5}, **SIZES)
    expect(compared).to_contain_text("1 better")
    expect(card(panel, "m").locator(".mw-section")).to_contain_text("-75% since the previous run")


@needs("WRITABLE")
def test_confirm_asks_the_agent_and_goes_when_the_verdict_is_settled(site, show):
    timing = SIZES | {"unit": "s"}
    site.record("m", value=100, **timing)
    on_a_branch(site)
    site.record("m", value=115, **timing)
    with claude(site.folder) as agent:
        agent.call("get_info")
        shown = card(show(), "m")
        expect(shown.get_by_role("button", name="Re-run")).to_be_visible()
        shown.get_by_role("button", name="Confirm").click()
        assert '"base_runs": 1' in agent.inbox.prompt()
        for value in (115.1, 114.9, 115, 115.2):
            agent.call("record_measurement", id="m", title="m", claim="Ran.", value=value, **timing)
        expect(shown).to_contain_text("Done")
        expect(shown).to_contain_text("against main · worse")
        expect(shown.get_by_role("button", name="Confirm")).to_have_count(0)


def test_a_file_of_one_branch_is_compared_with_the_base_that_was_asked_for(site, page):
    site.record("m", value=10, **SIZES)
    on_a_branch(site)
    site.record("m", value=20, **SIZES)
    with host_file.show(page, site, "--branch=fast", "--base=main") as panel:
        panel.get_by_role("button", name="Compare branches").click()
        expect(panel.get_by_role("region", name="Compare branches")).to_contain_text("1 worse")
