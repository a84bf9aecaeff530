import pytest
from playwright.sync_api import expect

from browser import host_notebook
from browser.lab import running_lab
from browser.pages import card, chromium, watched_page
from browser.site import Site
from rig import CLIENTS
from rig.scripts import measure, settled, start, write_orders

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def lab(session_env, tmp_path_factory):
    with running_lab(tmp_path_factory.mktemp("lab"), session_env) as running:
        yield running


@pytest.fixture(scope="module")
def browser(session_env):
    with chromium() as running:
        yield running


@pytest.mark.parametrize("client", CLIENTS)
def test_a_click_in_a_notebook_brings_a_second_verified_run(lab, browser, client):
    site = Site(lab)
    with (
        CLIENTS[client](site.env["HOME"], site.folder) as agent,
        watched_page(browser) as page,
        host_notebook.show(page, site) as panel,
    ):
        start(agent, orders=317).do(measure)
        orders = card(panel, "orders")
        expect(orders).to_contain_text("317")

        write_orders(site.folder, 428)
        orders.get_by_role("button", name="Re-run", exact=True).click()
        second = settled(agent, site.project, runs=2)
        assert (second.value, second.verification.status) == (428, "ran")
        expect(orders).to_contain_text("428")
        expect(orders).to_contain_text("Query ran")
        expect(panel.locator("article")).to_have_count(1)
    lab.stop_kernels()
