"""The exported HTML file, and exporting from a panel."""

import pytest
from playwright.sync_api import expect

from browser import host_file
from browser.pages import card, choose, clipboard, needs, watched_page
from support import git

pytestmark = pytest.mark.slow

CHART = {"series": [{"points": [{"x": "north", "y": 1234}, {"x": "south", "y": 2}]}]}


def test_it_is_readable_without_javascript(browser, site):
    claim = "</script><script>alert(1)</script><!--"
    site.record("m", claim=claim, chart=CHART, caveats=["Few rows."], query="select 1")
    with watched_page(browser, java_script_enabled=False) as page:
        page.goto(host_file.export(site).as_uri())
        expect(card(page, "m")).to_contain_text(claim)
        expect(page.get_by_role("note")).to_contain_text("Few rows.")
        expect(page.get_by_role("cell", name="1234")).to_be_visible()
        page.get_by_text("Query", exact=True).click()
        expect(page.get_by_text("select 1")).to_be_visible()


def test_a_chart_answers_the_pointer(page, site):
    site.record("m", chart=CHART)
    with host_file.show(page, site) as panel:
        panel.locator(".bars .point").first.hover(force=True)
        expect(panel.locator(".hovertext")).to_contain_text("1,234")


def test_a_branch_shows_its_own_run_and_history_says_where_it_ends(page, site):
    filings = ({"id": "m", "title": "M", "claim": "On main.", "value": n} for n in range(101))
    site.project.record_many(filings)
    git(site.folder, "switch", "-c", "fast")
    site.record("m", claim="On fast.", value=1)
    with host_file.show(page, site) as panel:
        expect(panel.locator(".mw-claim")).to_have_text("On fast.")
        panel.get_by_role("combobox", name="Branch").select_option("main")
        expect(panel.locator(".mw-claim")).to_have_text("On main.")
        panel.get_by_role("button", name="102 runs").click()
        for shown in range(10, 101, 10):
            expect(panel.locator(".mw-runs > li")).to_have_count(shown)
            panel.get_by_role("button", name="Show earlier runs").click()
        expect(panel).to_contain_text("This file holds the newest 100 runs")


@pytest.mark.parametrize(("count", "charts"), [(15, 15), (110, 0)])
def test_printing_takes_every_card_not_only_those_on_the_screen(page, site, count, charts):
    site.project.record_many(
        {"title": f"M {n}", "claim": "C", "chart": CHART, "caveats": ["Mind."]}
        for n in range(count)
    )
    with host_file.show(page, site) as panel:
        panel.locator(".bars").first.wait_for()
        expect(panel.locator("article")).to_have_count(count)
        printed = page.evaluate("""() => {
            dispatchEvent(new Event("beforeprint"));
            const visible = (selector) =>
                [...document.querySelectorAll(selector)].filter((it) => it.checkVisibility());
            const counts = [visible("[role=note]").length, visible(".mw-chart .bars").length];
            dispatchEvent(new Event("afterprint"));
            return counts;
        }""")
        assert printed == [count, charts]
        expect(panel).to_be_visible()


@needs("LIVE")
def test_the_panel_exports_what_it_shows(page, site, show):
    site.record("kept", chart=CHART, caveats=["Few rows."], query="select 1")
    site.record("other", value=1)
    panel = show()
    choose(card(panel, "kept"), "Copy as Markdown")
    expect(panel.get_by_role("status").last).to_contain_text("Copied")
    assert all(it in clipboard(page) for it in ("### kept", "> - Few rows.", "select 1"))
    panel.get_by_role("searchbox").fill("kept")
    expect(panel.locator("article")).to_have_count(1)
    with page.expect_download() as download:
        choose(panel, "HTML page", menu="Export")
    download.value.save_as(saved := site.folder / download.value.suggested_filename)
    page.goto(saved.as_uri())
    expect(page.locator(".mw-panel article h3")).to_have_text(["kept"])
    expect(page.locator(".bars .point")).to_have_count(2)
