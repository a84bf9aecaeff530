"""What only the sidebar does."""

import secrets
from types import SimpleNamespace

import nbformat
import pytest
from playwright.sync_api import expect

import measure_widget as mw
from browser.host_sidebar import cards_in, open_lab
from browser.lab import command, running_lab
from browser.pages import axe_violations, card, choose, watched_page
from postgres import PostgresServer, name_project
from support import git, make_repo

pytestmark = pytest.mark.slow

KERNEL = {"name": "python3", "display_name": "Python 3"}


def sidebar(page):
    return page.locator("#measure-widget-sidebar")


def neighbour(site, id):
    """Another project beside the site's, with one card and a name that no other test has."""
    project = mw.open(make_repo(site.folder.parent / f"other-{secrets.token_hex(3)}"))
    project.record(id=id, title=id, claim="Elsewhere.", value=1)
    return project


def browse(page, site, folder):
    command(page, "filebrowser:go-to-path", path=f"/{folder.relative_to(site.lab.root)}")


def is_counting(response):
    return response.url.partition("?")[0].endswith("/watch") and response.json()["result"]["runs"]


def test_it_stays_closed_and_its_tab_counts_new_runs(page, site):
    site.record("old", value=1)
    with page.expect_response(is_counting):
        tab = open_lab(page, site)
    site.record("old", value=2)
    site.record("new", value=1)
    expect(tab).to_have_attribute("data-unseen", "2")
    expect(sidebar(page)).to_be_hidden()
    tab.click()
    expect(sidebar(page).locator("article h3")).to_have_text(["new", "old"])
    expect(tab).not_to_have_attribute("data-unseen", "2")
    assert site.lab.api("kernels") == []


def test_it_follows_the_file_browser_and_the_document_until_a_project_is_pinned(page, site):
    site.record("here", value=1)
    other = neighbour(site, "there")
    git(site.folder, "worktree", "add", site.folder.parent / "tree")
    open_lab(page, site).click()
    titles = sidebar(page).locator("article h3")
    expect(titles).to_have_text(["here"])
    browse(page, site, other.checkout.top)
    expect(titles).to_have_text(["there"])
    readme = site.folder.parent.relative_to(site.lab.root) / "tree/README.md"
    command(page, "docmanager:open", path=str(readme))
    expect(titles).to_have_text(["here"])

    picker = sidebar(page).get_by_role("combobox", name="Project")
    picker.select_option(label=other.name)
    expect(titles).to_have_text(["there"])
    browse(page, site, site.folder)
    other.record(id="later", title="later", claim="Still pinned.", value=1)
    expect(titles).to_have_text(["later", "there"])
    picker.select_option(label="Follow the open folder")
    expect(titles).to_have_text(["here"])


def test_the_main_area_is_a_grid_and_the_layout_comes_back(page, site):
    other = neighbour(site, "one")
    other.record(id="two", title="two", claim="Elsewhere.", value=1)
    page.set_viewport_size({"width": 1900, "height": 900})
    open_lab(page, site, workspace := secrets.token_hex(4))
    command(page, "apputils:activate-command-palette")
    page.locator(".lm-CommandPalette-input").fill("Show Measurements")
    page.locator('.lm-CommandPalette-item[data-command="measure-widget:show"]').click()
    sidebar(page).get_by_role("combobox", name="Project").select_option(label=other.name)
    with page.expect_response(lambda it: "measure-widget-main" in (it.request.post_data or "")):
        sidebar(page).get_by_role("button", name="Open in the main area").click()

    page.goto(f"{site.lab.url}lab/workspaces/{workspace}")
    wide = cards_in(page.locator("#measure-widget-main"))
    for view in (wide, sidebar(page)):
        expect(view.locator("article h3")).to_have_text(["two", "one"])
        expect(card(view, "one")).to_be_visible()
    assert card(wide, "one").bounding_box()["y"] == card(wide, "two").bounding_box()["y"]


def test_a_card_is_inserted_and_the_sidebar_works_while_a_cell_runs(page, site):
    site.record("first", value=1, claim="Inserted.")
    site.lab.open_notebook(page, site.folder / "busy.ipynb", ["import time; time.sleep(600)"])
    command(page, "measure-widget:show")
    choose(card(sidebar(page), "first"), "Insert into the notebook")
    expect(card(page.locator(".jp-Notebook"), "first")).to_contain_text("Inserted.")

    command(page, "notebook:run-all-cells")
    expect(page.locator(".jp-InputPrompt").first).to_have_text("[*]:")
    site.record("second", value=2)
    card(sidebar(page), "second").get_by_role("button", name="More actions").click()
    page.locator(".jp-Cell").first.focus()  # As the notebook does by itself; the menu stays open.
    sidebar(page).get_by_role("menuitem", name="Delete").click()
    expect(sidebar(page).locator("article h3")).to_have_text(["first"])
    expect(page.locator(".jp-InputPrompt").first).to_have_text("[*]:")


def test_projects_are_deleted_restored_purged_and_attached(page, site):
    site.record("here", value=1)
    moved, junk = neighbour(site, "moved"), neighbour(site, "junk")
    junk.record(id="junk", title="junk", claim="Again.", value=2)
    moved.checkout.top.rename(site.folder.parent / "away")
    open_lab(page, site)
    command(page, "measure-widget:projects")
    dialog = sidebar(page).get_by_role("dialog")

    def row(project):
        return sidebar(page).get_by_role("listitem", name=project.name)

    def press(scope, name):
        scope.get_by_role("button", name=name, exact=True).click()

    expect(row(moved)).to_contain_text("folder is gone")
    assert axe_violations(sidebar(page)) == []
    for undo in ("Restore", "Delete for good…"):
        press(row(junk), "Delete…")
        expect(dialog).to_contain_text("1 measurement, 2 runs")
        assert junk.count() == 1
        press(dialog, "Delete")
        expect(row(junk)).to_contain_text("in the trash")
        assert junk.count() == 0
        press(row(junk), undo)
    press(dialog, "Delete for good")
    expect(row(junk)).to_have_count(0)

    press(row(moved), "Open")
    expect(sidebar(page).locator("article h3")).to_have_text(["moved"])
    press(sidebar(page), "Projects")
    press(row(moved), "Re-attach…")
    expect(dialog).to_contain_text(f"{site.folder}, and is merged with the 1 measurement there")
    press(dialog, "Attach")
    expect(sidebar(page).locator("article h3")).to_have_text(["moved", "here"])


def test_it_loads_in_notebook_7(page, site):
    site.record("m", value=1)
    notebook = nbformat.v4.new_notebook(metadata={"kernelspec": KERNEL})
    nbformat.write(notebook, site.folder / "seven.ipynb")
    path = site.folder.relative_to(site.lab.root) / "seven.ipynb"
    page.goto(f"{site.lab.url}notebooks/{path}?token={site.lab.token}")
    page.locator('.jp-Notebook-ExecutionIndicator[data-status="idle"]').wait_for()
    page.get_by_role("menuitem", name="View", exact=True).click()
    page.locator(".lm-Menu-item", has_text="Right Sidebar").click()
    page.locator(".lm-Menu-item", has_text="Show Measurements").click()
    expect(card(sidebar(page), "m")).to_be_visible()
    site.record("live", value=1)
    expect(card(sidebar(page), "live")).to_be_visible()
    expect(sidebar(page).get_by_role("button", name="Projects")).to_be_in_viewport(ratio=1)


def test_under_a_base_url_it_recovers_from_a_database_restart(browser, server_env, tmp_path):
    with PostgresServer() as database:
        env = server_env | {"MEASURE_WIDGET_STORE": database.new_database()}
        with (
            running_lab(tmp_path, env, "--ServerApp.base_url=/user/ada/") as lab,
            watched_page(browser) as page,
        ):
            folder = make_repo(lab.root / "shop")
            name_project(folder)
            project = mw.open(folder, store=env["MEASURE_WIDGET_STORE"])
            site = SimpleNamespace(lab=lab, folder=folder)
            points = [{"x": "a", "y": 1}, {"x": "b", "y": 2}]
            project.record(title="before", claim="C", chart={"series": [{"points": points}]})
            open_lab(page, site).click()
            expect(card(sidebar(page), "before").locator(".bars .point")).to_have_count(2)
            database.stop()
            expect(sidebar(page).get_by_role("alert")).to_contain_text("Cannot reach the store")
            database.start()
            expect(sidebar(page).get_by_role("alert")).to_have_count(0)
            project.record(title="after", claim="C", value=1)
            expect(card(sidebar(page), "after")).to_be_visible()

            browse(page, site, lab.root)
            expect(sidebar(page).get_by_role("alert")).to_contain_text("by its name")
            expect(sidebar(page).locator("article")).to_have_count(0)
            sidebar(page).get_by_role("combobox", name="Project").select_option(label="shop")
            expect(card(sidebar(page), "after")).to_be_visible()


def test_the_badge_outlasts_a_reload(page, site):
    site.record("old", value=1)
    with page.expect_response(is_counting):
        tab = open_lab(page, site)
    site.record("new", value=1)
    expect(tab).to_have_attribute("data-unseen", "1")
    page.reload()
    expect(tab).to_have_attribute("data-unseen", "1")


def test_a_card_is_inserted_into_the_notebook_that_is_open_now(page, site):
    site.record("m", value=1)
    open_lab(page, site).click()
    expect(card(sidebar(page), "m")).to_be_visible()
    for name in ("one.ipynb", "two.ipynb"):
        notebook = nbformat.v4.new_notebook(metadata={"kernelspec": KERNEL})
        nbformat.write(notebook, site.folder / name)
        command(page, "docmanager:open", path=str((site.folder / name).relative_to(site.lab.root)))
        page.wait_for_function(f"jupyterapp.shell.currentWidget?.title.label === '{name}'")
        expect(page.locator(".jp-Notebook:visible .jp-Cell")).to_have_count(1)
        choose(card(sidebar(page), "m"), "Insert into the notebook")
        expect(page.locator(".jp-Notebook:visible")).to_contain_text("card('m')")
        assert page.evaluate("jupyterapp.shell.currentWidget.title.label") == name


def test_an_open_project_can_be_purged(page, site):
    site.record("here", value=1)
    junk, errors = neighbour(site, "junk"), []
    page.on("pageerror", errors.append)
    open_lab(page, site)
    command(page, "measure-widget:projects")
    row, dialog = sidebar(page).get_by_role("listitem", name=junk.name), page.get_by_role("dialog")
    row.get_by_role("button", name="Open").click()
    expect(card(sidebar(page), "junk")).to_be_visible()
    sidebar(page).get_by_role("button", name="Projects").click()
    for name in ("Delete", "Delete for good"):
        row.get_by_role("button", name=f"{name}…").click()
        dialog.get_by_role("button", name=name).click()
    expect(sidebar(page).locator("article h3")).to_have_text(["here"])
    assert not [error for error in errors if "call stack" in str(error)]
