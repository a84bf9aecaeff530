"""An offline Chromium, and pages that fail a test if they reach outside or raise an error."""

import os
import shutil
from contextlib import contextmanager
from urllib.parse import urlsplit

from playwright.sync_api import expect, sync_playwright

from support import CHECKOUT

OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
PATIENCE_MS = 60_000
expect.set_options(timeout=PATIENCE_MS)


def needs(*abilities):
    """Run a test only in hosts that are `LIVE`, or `WRITABLE`."""

    def mark(test):
        test.needs = abilities
        return test

    return mark


@contextmanager
def chromium():
    path = os.environ.get("CHROMIUM") or shutil.which("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=OFFLINE)
        yield browser
        browser.close()


@contextmanager
def watched_page(browser, **options):
    options = {"viewport": {"width": 1100, "height": 1000}} | options
    context = browser.new_context(permissions=["clipboard-read", "clipboard-write"], **options)
    context.set_default_timeout(PATIENCE_MS)
    requested, dialogs = [], []
    context.on("request", lambda request: requested.append(urlsplit(request.url)))
    page = context.new_page()
    page.on("dialog", lambda dialog: (dialogs.append(dialog.type), dialog.accept()))
    try:
        yield page
    finally:
        context.close()
    assert {url.hostname for url in requested} <= {"127.0.0.1", None}
    assert "alert" not in dialogs


def card(panel, id):
    return panel.locator(f'article[data-measurement-id="{id}"]')


def choose(scope, item, menu="More actions"):
    scope.get_by_role("button", name=menu, exact=True).first.click()
    scope.get_by_role("menuitem", name=item).click()


def clipboard(page):
    return page.evaluate("navigator.clipboard.readText()")


def axe_violations(panel):
    panel.page.evaluate((CHECKOUT / "js/node_modules/axe-core/axe.min.js").read_text())
    found = panel.evaluate("async (element) => (await axe.run(element)).violations")
    return [(it["id"], [node["html"] for node in it["nodes"]]) for it in found]
