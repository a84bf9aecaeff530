"""Updates and actions, in every host that has them."""

import pytest
from playwright.sync_api import expect

from browser.pages import axe_violations, card, choose, clipboard, needs
from mcp_agent import claude
from support import git

pytestmark = pytest.mark.slow


@needs("LIVE")
def test_an_update_neither_moves_nor_closes_what_is_being_read(site, show):
    for number in range(10):
        site.record(f"m{number}", value=number, query="select 1")
    panel = show()
    reading = card(panel, "m4")
    reading.get_by_role("button", name="Query", exact=True).click()
    reading.evaluate("(it) => it.scrollIntoView()")
    before = reading.bounding_box()

    site.record("m9", value=10, query="select 1", caveats=["This makes the card taller."])
    site.record("newcomer", value=1)
    site.record("m4", value=44, query="select 1")
    expect(reading.locator(".mw-headline strong")).to_have_text("44")
    expect(card(panel, "newcomer")).to_be_attached()
    expect(reading.locator("pre")).to_be_visible()
    after = reading.bounding_box()
    assert (after["x"], after["y"]) == pytest.approx((before["x"], before["y"]), abs=2)

    reading.get_by_role("button", name="2 runs").click()
    expect(reading.get_by_role("checkbox")).to_have_count(2)
    for box in reading.get_by_role("checkbox").all():
        box.check()
    expect(reading.get_by_role("table", name="Changes")).to_contain_text("+40")


@needs("WRITABLE")
def test_from_the_empty_state_to_a_card_the_trash_and_back(site, show):
    panel = show()
    expect(panel).to_contain_text("measure-widget init")
    site.record("m", value=1)
    choose(card(panel, "m"), "Delete")
    expect(card(panel, "m")).to_have_count(0)
    panel.get_by_role("button", name="Undo").click()

    choose(card(panel, "m"), "Add a note")
    panel.get_by_role("textbox", name="Note").fill("On battery.")
    assert axe_violations(panel) == []
    panel.page.keyboard.press("Enter")
    expect(card(panel, "m")).to_contain_text("Note: On battery.")

    choose(card(panel, "m"), "Delete")
    expect(card(panel, "m")).to_have_count(0)
    choose(panel, "Trash", menu="Panel actions")
    panel.get_by_role("dialog").get_by_role("button", name="Restore").click()
    expect(card(panel, "m")).to_be_visible()


@needs("WRITABLE")
def test_a_rerun_goes_through_its_states(page, site, show):
    site.record("m", value=1, query="make all")
    panel = show()
    shown = card(panel, "m")
    shown.get_by_role("button", name="Copy prompt", exact=True).click()
    expect(panel).to_contain_text("Prompt copied")
    assert "make all" in clipboard(page)
    shown.get_by_role("button", name="Cancel").click()
    expect(shown).to_contain_text("Cancelled")

    with claude(site.folder) as agent:
        agent.call("get_info")
        expect(panel).to_contain_text("Claude Code · main")
        shown.get_by_role("button", name="Re-run", exact=True).dblclick()
        assert "make all" in agent.inbox.prompt()
        expect(shown).to_contain_text("Waiting for agent")
        agent.call("report_failure", id="m", reason="make: no such target")
        expect(shown).to_contain_text("old numbers. make: no such target")
        assert agent.inbox.messages.empty()

        git(site.folder, "switch", "-c", "fast")
        expect(panel).to_contain_text("Claude Code · fast")
        shown.get_by_role("button", name="Re-run", exact=True).click()
        panel.get_by_role("radio", name="Claude Code · fast").check()
        panel.get_by_role("button", name="Send", exact=True).click()
        assert "make all" in agent.inbox.prompt()
        agent.record(id="m", value=2, query="make all")
        expect(shown).to_contain_text("Done")
        expect(shown.locator(".mw-headline strong")).to_have_text("2")
    expect(panel).to_contain_text("No agent linked")
