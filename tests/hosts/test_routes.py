"""The sidebar's routes, on a real server under a JupyterHub-like prefix."""

import json
import os
import sqlite3
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

import measure_widget as mw
from browser.lab import running_lab
from filings import number
from support import isolated_env, make_repo

pytestmark = pytest.mark.slow

ROUTES = ["panel", "watch", "unwatch", "projects", "manage", "cell"]
PAGE = {"path": "shop", "request": {"type": "page"}}
CONFIG = """
from jupyter_server.auth import Authorizer

class ByHeader(Authorizer):
    def is_authorized(self, handler, user, action, resource):
        return f"{action} {resource}" not in handler.request.headers.get("Deny", "")

c.ServerApp.authorizer_class = ByHeader
c.ServerApp.base_url = "/user/ada/"
"""


@pytest.fixture(scope="module")
def lab(session_env, tmp_path_factory):
    folder = tmp_path_factory.mktemp("routes")
    (folder / "config.py").write_text(CONFIG)
    env = isolated_env(folder) | {"MEASURE_WIDGET_STORE": str(folder / "store.sqlite")}
    with running_lab(folder, env, f"--config={folder / 'config.py'}") as running:
        for repo in (running.root / "shop", running.root / ".hidden", folder / "outside"):
            mw.open(make_repo(repo), store=env["MEASURE_WIDGET_STORE"]).record(**number())
        yield running


def post(lab, route, body, **headers):
    headers = {"Authorization": f"token {lab.token}"} | headers
    data = None if body is None else json.dumps(body).encode()
    request = urllib.request.Request(f"{lab.url}measure-widget/{route}", data, headers)
    try:
        with urllib.request.urlopen(request) as reply:
            return json.load(reply)
    except urllib.error.HTTPError as error:
        with error:
            return error.code


def test_the_routes_are_under_the_base_url(lab):
    assert lab.url.endswith("/user/ada/")
    assert [card["id"] for card in post(lab, "panel", PAGE)["result"]["cards"]] == ["build-time"]


def test_an_unauthenticated_or_unauthorised_client_is_refused(lab):
    for route, body in [*((route, PAGE) for route in ROUTES), ("plotly", None)]:
        assert post(lab, route, body, Authorization="token wrong") == 403
        assert post(lab, route, body, Deny="read measurements") == 403
    assert post(lab, "panel", PAGE, Deny="read contents") == 403


def test_a_cookie_needs_its_xsrf_token(lab):
    with urllib.request.urlopen(f"{lab.url}lab?token={lab.token}") as reply:
        cookies = [it.partition(";")[0] for it in reply.headers.get_all("Set-Cookie")]
    xsrf = next(it for it in cookies if it.startswith("_xsrf=")).partition("=")[2]
    browser = {"Authorization": "", "Cookie": "; ".join(cookies)}
    assert post(lab, "panel", PAGE, **browser) == 403
    assert "result" in post(lab, "panel", PAGE, **browser, **{"X-XSRFToken": xsrf})


@pytest.mark.parametrize("denied", ["write measurements", "execute measurements"])
def test_a_read_only_client_reads_and_can_change_nothing(lab, denied):
    assert post(lab, "panel", PAGE, Deny=denied)["result"]["header"]["read_only"]
    for name in ("delete", "rerun", "prompt"):
        act = PAGE | {"request": {"type": "act", "name": name, "id": "build-time"}}
        assert post(lab, "panel", act, Deny=denied) == {"error": "This view is read-only."}
    entry = post(lab, "projects", {}, Deny=denied)["result"]["projects"][0]
    assert entry["actions"] == []
    delete = {"request": {"name": "delete", "id": entry["id"]}}
    assert post(lab, "manage", delete, Deny=denied) == 403


def test_only_a_folder_that_jupyter_serves_or_a_stored_project_is_opened(lab):
    outside = str(lab.root.parent / "outside")
    for path in ("../outside", "shop/../../outside", outside, ".hidden", "shop/README.md", "a\0"):
        assert post(lab, "panel", PAGE | {"path": path}) == 404
    assert "no longer in the store" in post(lab, "panel", PAGE | {"project": outside})["error"]
    assert post(lab, "panel", ["not", "an", "object"]) == 400
    assert "not understood" in post(lab, "panel", {"request": 7})["error"]


def test_a_cell_opens_the_shown_project_from_the_notebooks_folder(lab):
    os.environ.update(lab.env)
    for folder in ("shop", ""):
        body = {"path": "shop", "id": "build-time", "notebook_folder": folder}
        source = post(lab, "cell", body)["result"]
        assert str(lab.root) not in source
        os.chdir(lab.root / folder)
        assert eval(source.splitlines()[-1], {"mw": mw}).latest.value == 1


def test_a_locked_store_does_not_hold_up_the_server(lab):
    store = sqlite3.connect(lab.env["MEASURE_WIDGET_STORE"], isolation_level=None)
    with ThreadPoolExecutor(8) as threads, closing(store):
        store.execute("BEGIN EXCLUSIVE")
        waiting = [threads.submit(post, lab, "panel", PAGE) for _ in range(8)]
        for _ in range(20):
            assert lab.api("contents/shop")["type"] == "directory"
        assert not any(reply.done() for reply in waiting)
        store.execute("ROLLBACK")
        assert all("result" in reply.result() for reply in waiting)
