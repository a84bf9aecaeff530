"""What a card shows, in every host."""

import sqlite3
from contextlib import closing
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from browser.pages import axe_violations, card, choose, clipboard
from support import git

pytestmark = pytest.mark.slow

MARKUP = "<img src=x onerror=alert(1)><a href='//a.test'>$5</a> &amp; **$9** %{y}"
FITS = """(chart) => {
    const drawn = chart.querySelector(".main-svg");
    return drawn && chart.clientWidth > 0 && drawn.clientWidth === chart.clientWidth;
}"""


def bars(*names, series=("",)):
    points = [{"x": x, "y": y} for y, x in enumerate(names, start=1)]
    return {"series": [{"name": name, "points": points} for name in series]}


def toggle(scope, name):
    scope.get_by_role("button", name=name, exact=True).first.click()


def test_filed_text_stays_literal(site, show):
    labels = ["9e1042", "204817", "c0ffee", "007", "7", "constructor", "__proto__", "<b>x</b>"]
    texts = dict.fromkeys(["title", "question", "query", "source", "unit"], MARKUP)
    for value in (1, 2):
        site.record(
            "constructor",
            claim=f"Cost fell from $12 to $8. {MARKUP}",
            value=value,
            caveats=[MARKUP],
            chart=bars(*labels, series=["$5-$9 plan", "<i>%{y}&amp;"]) | {"y_label": "<br>$a$"},
            table={"columns": [MARKUP, "n"], "rows": [[MARKUP, 1]]},
            decisions=[{"question": MARKUP, "chosen": MARKUP}],
            **texts,
        )
    shown = card(show(), "constructor")
    chart = shown.locator(".mw-chart").first
    expect(chart.locator(".ytick")).to_have_text(labels[::-1])  # Listed bottom to top.
    expect(chart.locator(".bars .point")).to_have_count(2 * len(labels))
    expect(chart.locator(".legendtext")).to_have_text(["$5-$9 plan", "<i>%{y}&amp;"])
    expect(chart.locator(".xtitle")).to_have_text("<br>$a$")
    for section in ("Query", "Why this way", "2 runs"):
        toggle(shown, section)
    expect(shown.locator(".mw-runs > li")).to_have_count(2)
    expect(shown).to_have_accessible_name(MARKUP)
    expect(shown.get_by_role("note")).to_contain_text(MARKUP)
    expect(shown.locator(".mw-claim")).to_have_text(f"Cost fell from $12 to $8. {MARKUP}")
    assert shown.inner_text().count(MARKUP) >= 13
    assert not shown.locator("img, i, mjx-container, .MathJax, a[href*='a.test']").count()


def test_a_card_can_be_explored_by_keyboard_and_passes_axe(page, site, show):
    table = {"columns": ["name", "ms"], "rows": [["a", 100], ["b", None], ["c", 9], ["d", 20]]}
    site.record("ranking", chart=bars("north", "south"), caveats=["Few rows."])
    site.record("timing", value=1, claim="The first claim.", query="old", caveats=["Old caveat."])
    site.record("timing", value=2, query="select 1", table=table, stale_after="1s")
    panel = show()
    timing = card(panel, "timing")

    timing.get_by_role("button", name="ms", exact=True).press("Enter")
    expect(timing.locator("td:first-child")).to_have_text(["c", "d", "a", "b"])
    page.keyboard.press("Enter")
    expect(timing.locator("td:first-child")).to_have_text(["a", "d", "c", "b"])
    page.keyboard.press("Tab")
    expect(timing.get_by_role("button", name="Query", exact=True)).to_be_focused()
    page.keyboard.press("Space")
    timing.get_by_role("button", name="Copy: Query").click()
    expect(panel.get_by_role("status").last).to_contain_text("Copied")
    assert clipboard(page) == "select 1"

    toggle(timing, "2 runs")
    earlier = timing.locator(".mw-runs > li").last
    expect(earlier).to_contain_text("The first claim.")
    earlier.locator(".mw-run").press("Enter")
    expect(earlier.get_by_role("note")).to_contain_text("Old caveat.")
    toggle(earlier, "Query")
    expect(earlier.locator("pre")).to_have_text("old")
    toggle(card(panel, "ranking"), "Table")
    expect(card(panel, "ranking").get_by_role("cell", name="south")).to_be_visible()

    menu = timing.get_by_role("button", name="More actions")
    menu.press("Enter")
    expect(timing.get_by_role("menuitem").first).to_be_focused()
    assert axe_violations(panel) == []
    page.keyboard.press("Escape")
    expect(menu).to_be_focused()


def test_search_and_the_branch_filter_choose_the_cards(site, show):
    site.record("adder", value=1, claim="We add numbers.")
    git(site.folder, "switch", "-c", "fast")
    site.record("other", value=2)
    panel = show()
    panel.get_by_role("searchbox").press_sequentially("add")
    expect(panel.locator("article h3")).to_have_text(["adder"])
    panel.get_by_role("searchbox").fill("nothing like it")
    expect(panel).to_contain_text("No measurement matches")
    panel.get_by_role("searchbox").fill("")
    expect(panel.locator("article h3")).to_have_text(["other", "adder"])
    panel.get_by_role("combobox", name="Branch").select_option("fast")
    expect(panel.locator("article h3")).to_have_text(["other"])


def test_a_chart_fits_after_being_hidden_and_at_every_width(page, site, show):
    wide = {"columns": [f"column {n}" for n in range(30)], "rows": [list(range(30))]}
    site.record("m", title="x" * 200, chart=bars("a" * 90, "b"), table=wide, query="q")
    panel = show()
    panel.evaluate("(it) => { it.style.display = 'none' }")
    for width in (900, 400, 340):
        panel.evaluate(
            "(it, width) => { it.style.cssText += `display:flex;width:${width}px` }", width
        )
        page.wait_for_function(FITS, arg=panel.locator(".mw-chart").element_handle())
        assert panel.locator(".mw-list").evaluate("(it) => it.scrollWidth <= it.clientWidth")


def test_text_is_readable_with_a_dark_system_theme_and_no_jupyter_theme(page, site, show):
    for value in (1, 2):
        site.record("m", value=value, higher_is_better=False, query=f"q{value}", caveats=["Mind."])
    panel = show()
    panel.evaluate(
        "(it) => { it.parentElement.style.cssText += "
        "'background: white; --jp-layout-color1: initial' }"
    )
    page.emulate_media(color_scheme="dark")
    expect(panel).to_have_css("color-scheme", "dark")
    assert axe_violations(panel) == []


def test_a_damaged_card_shows_an_error_in_its_own_place(site, show):
    site.record("sound", value=1)
    run_id = site.record("damaged", value=1).latest.run_id
    with closing(sqlite3.connect(site.project.store.location)) as store, store:
        store.execute("UPDATE runs SET payload = '{' WHERE run_id = ?", [run_id])
    panel = show()
    expect(card(panel, "damaged")).to_contain_text("could not be shown")
    expect(card(panel, "sound")).to_contain_text("As measured.")


def test_a_saved_chart_carries_its_claim_and_caveats(page, site, show):
    site.record("m", chart=bars("a", "b"), caveats=["<b>Few</b> rows."])
    shown, saved = card(show(), "m"), {}
    for kind in ("SVG", "PNG"):
        with page.expect_download() as download:
            choose(shown, f"Save chart as {kind}")
        saved[kind] = download.value.path().read_bytes()
    words = "".join(ElementTree.fromstring(saved["SVG"]).itertext())
    assert "As measured." in words
    assert "<b>Few</b> rows." in words
    assert saved["PNG"].startswith(b"\x89PNG")


def test_a_long_list_loads_as_it_scrolls_and_draws_only_what_is_near(site, show):
    site.project.record_many(
        {"id": f"m{n}", "title": f"M {n}", "claim": "C", "chart": bars("a", "b")}
        for n in range(120)
    )
    panel = show()
    while not card(panel, "m0").count():
        panel.locator("article").last.evaluate("(it) => it.scrollIntoView()")
    card(panel, "m0").scroll_into_view_if_needed()
    expect(card(panel, "m0").locator(".bars .point")).to_have_count(2)
    expect(card(panel, "m119").locator(".mw-chart")).to_have_count(0)
    assert panel.locator("article").count() == 120
    card(panel, "m119").evaluate("(it) => it.scrollIntoView()")
    expect(card(panel, "m119").locator(".bars .point")).to_have_count(2)
