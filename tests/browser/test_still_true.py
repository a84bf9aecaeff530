"""What a page shows stays true: as data changes, as time passes, and on the chosen branch."""

import re
from datetime import timedelta

import pytest
from playwright.sync_api import expect

from browser import host_file, host_report
from browser.pages import card, choose, clipboard, needs
from mcp_agent import claude
from measure_widget.model.times import now
from support import git

pytestmark = pytest.mark.slow
SHARED = pytest.mark.parametrize("shared", [host_file, host_report], ids=["file", "report"])


def many(site, count, name="m"):
    filings = ({"id": f"{name}{n}", "title": f"{name}{n}", "value": n} for n in range(count))
    site.project.record_many(it | {"claim": "As measured.", "query": "q"} for it in filings)


def test_typing_loses_no_letter_and_the_count_follows_the_search(page, site, show):
    many(site, 30)
    site.record("checkout metric", value=1, source="Straße")
    panel = show()
    box = panel.get_by_role("searchbox")
    page.context.new_cdp_session(page).send("Emulation.setCPUThrottlingRate", {"rate": 3})
    for delay in (110, 135):
        box.fill("")
        box.press_sequentially("checkout metric", delay=delay)
        expect(box).to_have_value("checkout metric", timeout=1)
    expect(panel).to_contain_text("1 of 31 measurements")
    box.fill("ad hoc")
    expect(panel).to_contain_text("No measurement matches")
    box.fill("STRASSE")
    expect(panel.locator("article h3")).to_have_text(["checkout metric"])


@needs("LIVE")
def test_neither_a_batch_nor_a_run_on_the_card_above_moves_the_readers_card(site, show):
    many(site, 12)
    panel = show()
    reading = card(panel, "m5")
    reading.get_by_role("button", name="Query", exact=True).click()
    card(panel, "m7").evaluate("(it) => it.scrollIntoView()")
    before = reading.bounding_box()["y"]
    site.record("m7", value=9, query="q", caveats=["Taller.", "And taller."])
    expect(card(panel, "m7")).to_contain_text("And taller.")
    assert reading.bounding_box()["y"] == pytest.approx(before, abs=2)
    many(site, 60, "batch")
    expect(card(panel, "batch59")).to_be_attached()
    expect(reading.locator("pre")).to_be_visible()
    assert reading.bounding_box()["y"] == pytest.approx(before, abs=2)


def test_an_excluded_run_is_not_the_number_and_notes_show_in_the_history(site, show):
    runs = [site.record("m", value=n, unit="files").latest.run_id for n in (10, 12, 999)]
    site.project.annotate(runs[0], note="On battery.")
    site.project.annotate(runs[2], excluded="Wrong folder")
    shown = card(show(), "m")
    expect(shown.locator(".mw-headline")).to_contain_text(re.compile(r"^12 files .*\+20%"))
    expect(shown).to_contain_text("is excluded: Wrong folder")
    shown.get_by_role("button", name="3 runs").click()
    expect(shown.locator(".mw-runs")).to_contain_text(re.compile("UTC.*Note: On battery."))


@needs("WRITABLE")
def test_the_focus_goes_to_undo_and_back_to_the_card(page, site, show):
    many(site, 2)
    panel = show()
    choose(card(panel, "m0"), "Delete")
    expect(panel.get_by_role("button", name="Undo")).to_be_focused()
    page.keyboard.press("Enter")
    expect(card(panel, "m0")).to_be_focused()
    page.keyboard.press("Control+Shift+C")
    expect(page.locator(".lm-CommandPalette-input")).to_be_focused()


@needs("WRITABLE")
def test_a_failure_on_another_branch_is_named_as_that_branchs(site, show):
    site.record("m", value=1, query="make")
    panel = show()
    with claude(site.folder) as agent:
        agent.call("report_failure", id="m", reason="No such target")
    expect(card(panel, "m")).to_contain_text("old numbers. No such target")
    git(site.folder, "switch", "-c", "fast")
    site.record("m", value=2, query="make")
    expect(card(panel, "m").locator(".mw-headline strong")).to_have_text("2")
    expect(card(panel, "m")).to_contain_text(re.compile("On main: .*No such target"))
    expect(card(panel, "m")).not_to_contain_text("Done")
    panel.get_by_role("combobox", name="Branch").select_option("main")
    expect(card(panel, "m")).not_to_contain_text("On main:")
    expect(card(panel, "m")).to_contain_text("old numbers. No such target")


@needs("WRITABLE")
def test_a_schedule_says_what_holds_it_up_and_can_always_be_turned_off(site, show):
    site.record("m", value=1, query="make")
    panel = show()
    shown, dialog = card(panel, "m"), panel.get_by_role("dialog")

    def turn_on():
        choose(shown, "Schedule")
        dialog.get_by_role("button", name="Turn on").click()
        expect(shown).to_contain_text(re.compile(r"next at .* UTC, but no agent is linked on main"))

    turn_on()
    choose(shown, "Schedule")
    dialog.get_by_role("textbox").fill("")
    dialog.get_by_role("button", name="Turn off").click()
    expect(shown).not_to_contain_text("Scheduled")
    turn_on()
    site.record("m", value=2)
    shown.get_by_role("button", name="Turn off").click()
    expect(shown).not_to_contain_text("Schedule")


@SHARED
def test_the_summary_goes_stale_with_its_card(page, site, shared):
    site.record("m", value=1, stale_after="1h", measured_at=now() - timedelta(minutes=50))
    page.clock.install()
    with shared.show(page, site) as panel:
        summary = panel.get_by_role("region", name="Summary")
        expect(summary).to_contain_text("Stale: none")
        page.clock.fast_forward("11:00")
        expect(card(panel, "m")).to_contain_text("stale")
        expect(summary).to_contain_text("Stale (1)")


def printed(page):
    """The text that is on the page when the browser prints it."""
    page.emulate_media(media="print")
    text = page.evaluate("""() => {
        dispatchEvent(new Event("beforeprint"));
        const text = document.body.innerText;
        const cut = [...document.querySelectorAll(".mw-table")].some(
            (it) => it.scrollWidth > it.clientWidth + 1);
        dispatchEvent(new Event("afterprint"));
        return cut ? "A table is cut." : text;
    }""")
    page.emulate_media(media="screen")
    return text


@SHARED
def test_the_branch_reaches_the_summary_the_link_and_the_printout(page, site, shared):
    many(site, 105)
    timing = {"unit": "files", "higher_is_better": False}
    for value in (500, 1000):
        site.record("build", value=value, **timing)
    git(site.folder, "switch", "-c", "slow")
    site.record("build", value=5000, **timing)
    with shared.show(page, site) as panel:
        summary = panel.get_by_role("region", name="Summary")
        expect(summary).to_contain_text(re.compile("on slow: 5,000.*on main: 1,000", re.S))
        panel.get_by_role("combobox", name="Branch").select_option("main")
        expect(summary).not_to_contain_text("5,000")
        text = printed(page)
        assert ("1,000" in text, "5,000" in text, "on the branch main" in text) == (
            True,
            False,
            True,
        )
        choose(card(panel, "build"), "Copy link")
        expect(panel.get_by_role("status").last).to_contain_text("Copied")
        link = clipboard(page)
        page.goto("about:blank")
        page.goto(link)
        expect(page.locator("article[aria-current] .mw-headline strong")).to_have_text("1,000")


@SHARED
def test_links_lead_to_their_cards_one_after_another(page, site, shared):
    many(site, 160)
    page.set_viewport_size({"width": 390, "height": 700})
    with shared.show(page, site):
        address, meant = page.url, page.locator("article[aria-current]")
        page.goto("about:blank")
        for id in ("m10", "m3", "m159"):
            page.goto(f"{address}#{id}")
            expect(meant).to_have_attribute("data-measurement-id", id)
            expect(meant).to_be_in_viewport(ratio=0.9)
        page.go_back()
        expect(meant).to_have_attribute("data-measurement-id", "m3")
        page.goto(f"{address}#gone")
        expect(page.get_by_text("this link names is not here.")).to_be_in_viewport()


@SHARED
def test_a_printout_has_every_card_row_and_column_and_no_relative_time(page, site, shared):
    many(site, 130)
    rows = [[1_000_000 + 13 * row + at for at in range(13)] for row in range(30)]
    site.record("wide", table={"columns": [f"column {at}" for at in range(13)], "rows": rows})
    with shared.show(page, site) as panel:
        if shared.LIVE:
            expect(panel.locator("article")).to_have_count(131)
        text = printed(page)
    assert (text.count("As measured."), "1,000,389" in text) == (131, True)
    assert not re.search("just now|min ago", text)
