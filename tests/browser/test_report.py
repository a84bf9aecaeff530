"""What only the report does, and what it refuses."""

import json
import re
import subprocess
import urllib.error
import urllib.request

import nbformat
import pytest
from playwright.sync_api import expect

import measure_widget as mw
from browser import host_report
from browser.host_report import open_report, running_report
from browser.pages import card, choose, clipboard
from postgres import PostgresServer, execute, name_project
from support import CHECKOUT, cli, free_port, make_repo

pytestmark = pytest.mark.slow

# Sends messages to the viewer's own kernel, as a changed page could, and gives all that came back.
SEND = """async (messages) => {
    const { kernelId } = JSON.parse(document.getElementById("jupyter-config-data").textContent);
    const socket = new WebSocket(`ws://${location.host}/api/kernels/${kernelId}/channels`);
    const heard = [];
    socket.onmessage = ({ data }) => typeof data === "string" && heard.push(JSON.parse(data));
    await new Promise((resolve) => (socket.onopen = resolve));
    const last = crypto.randomUUID();
    for (const [msg_type, content, msg_id] of [...messages, ["kernel_info_request", {}, last]]) {
        const header = { msg_type, msg_id: msg_id ?? crypto.randomUUID(), version: "5.3" };
        const message = { channel: "shell", header, content, parent_header: {}, metadata: {} };
        socket.send(JSON.stringify(message));
    }
    const done = (it) => it.parent_header.msg_id === last && it.content.execution_state === "idle";
    while (!heard.some(done)) await new Promise((resolve) => setTimeout(resolve, 50));
    socket.close();
    return heard;
}"""


def status(url, **headers):
    try:
        with urllib.request.urlopen(urllib.request.Request(url, headers=headers)) as reply:
            return reply.status
    except urllib.error.HTTPError as error:
        with error:
            return error.code


def overhear(page):
    """Collects all that the page's kernel sends it."""
    frames = []
    page.on("websocket", lambda it: it.on("framereceived", lambda data: frames.append(repr(data))))
    return frames


def test_it_has_a_title_a_date_a_summary_and_a_link_to_each_card(page, site):
    site.record("oldest", value=1, stale_after="1s", measured_at="2020-01-01")
    for n in range(30):
        site.record(f"m{n}", value=1)
    site.record("m29", value=2, higher_is_better=False)
    title = "<b>Costs</b> from $12 to $8"
    with host_report.show(page, site, "--title", title) as panel:
        expect(page).to_have_title(title)
        expect(page.get_by_role("heading", level=1)).to_have_text(title)
        expect(page.locator("header")).to_contain_text(re.compile(r"\d+ \w+ 20\d\d"))
        summary = panel.get_by_role("region", name="Summary")
        expect(summary).to_contain_text(re.compile("Moved.*m29.*Stale.*oldest.*Unverified", re.S))
        choose(card(panel, "m29"), "Copy link")
        expect(panel.get_by_role("status").last).to_contain_text("Copied")
        link = clipboard(page).replace("#m29", "#oldest")
        page.goto("about:blank")
        expect(card(open_report(page, link), "oldest")).to_be_in_viewport()


def test_it_needs_its_token_and_neither_serves_nor_runs_a_file_of_the_project(site):
    site.record("m", value=1)
    (site.folder / "chart.png").write_text("A file of the project.")
    (site.folder / "voila.py").write_text(f"open({str(site.folder / 'ran')!r}, 'w')")
    with running_report(site.folder, site.env) as url:
        base, _, token = url.partition("?")
        assert status(base) == status(f"{base}?token=wrong") == 403
        assert status(f"{base}api/kernels/1-2-3-4-5") == 403
        for path in ("chart.png", "voila/files/chart.png", "report.ipynb", "api/contents"):
            assert status(f"{base}{path}?{token}") == 404
        port = re.search(r":(\d+)/", url)[1]
        taken = cli("report", "--no-browser", "--port", port, cwd=site.folder, check=False)
        assert "Choose another --host or --port" in taken.stderr
    assert not (site.folder / "ran").exists()


def test_behind_a_proxy_it_has_a_prefix_and_refuses_other_hosts(page, site):
    site.record("m", value=1)
    with running_report(site.folder, site.env, "--no-token", "--base-url=team/cards") as url:
        assert url.endswith("/team/cards/")
        assert status(url, Host="elsewhere.test") == 403
        expect(card(open_report(page, url), "m")).to_be_visible()


def test_no_message_or_trait_changes_anything_or_reads_an_unchosen_card(page, site):
    site.record("chosen", value=1, query="select 1")
    secret = site.record("unchosen", value=1, claim="Top secret.").latest.run_id
    other = mw.open(make_repo(site.folder.parent / "other"))
    other.record(id="chosen", title="Other", claim="Top secret.", value=1)
    revision, frames, ran = site.project.revision(), overhear(page), site.folder / "ran"
    requests = [
        *({"type": "act", "name": it, "id": "chosen"} for it in ("delete", "rerun", "prompt")),
        {"type": "act", "name": "copy_markdown", "id": "unchosen"},
        {"type": "runs", "id": "unchosen"},
        {"type": "compare", "id": "chosen", "run_ids": [secret, secret]},
        {"type": "page", "project": other.key},
    ]
    state = {"read_only": False, "_backend": None, "project": other.key, "_page": {}, "ids": None}
    with host_report.show(page, site, "--id=chosen") as panel:
        heard = page.evaluate(SEND, [["comm_info_request", {}]])
        comms = next(it["content"]["comms"] for it in heard if "comms" in it["content"])
        data = [
            {"method": "update", "state": state},
            *({"method": "custom", "content": {"ticket": 1, "request": it}} for it in requests),
        ]
        messages = [["comm_msg", {"comm_id": id, "data": it}] for id in comms for it in data]
        code = {"code": f"open({str(ran)!r}, 'w')", "silent": False}
        heard = page.evaluate(SEND, [["execute_request", code], *messages])
        replies = re.findall(r'"reply": \{"(\w+)"', json.dumps(heard))
        assert replies == ["error"] * len(requests)

        site.record("unchosen", value=2, claim="Top secret.")
        site.record("chosen", value=2, claim="Still live.", query="select 1")
        expect(panel.locator("article")).to_have_text([re.compile("Still live.")])
        seen = "".join([page.content(), *frames])
    assert site.project.revision() == revision + 2
    assert not ran.exists()
    assert "Still live." in "".join(frames)
    for private in ("Top secret", "unchosen", str(site.folder.parent), site.env["HOME"]):
        assert private not in seen


def test_a_read_only_role_is_enough_and_a_restart_heals_it(page, site, tmp_path):
    name_project(site.folder)
    frames = overhear(page)
    with PostgresServer() as database, (tmp_path / "log").open("w") as log:
        store = database.new_database()
        project = mw.open(site.folder, store=store)
        project.record(title="before", claim="C", value=1)
        execute(
            store,
            "CREATE ROLE reader LOGIN PASSWORD 'hunter2';"
            "GRANT USAGE ON SCHEMA measure_widget TO reader;"
            "GRANT SELECT ON ALL TABLES IN SCHEMA measure_widget TO reader",
        )
        env = site.env | {"MEASURE_WIDGET_STORE": store.replace("owner@", "reader:hunter2@")}
        with running_report(site.folder, env, log=log) as url:
            panel = open_report(page, url)
            database.stop()
            expect(panel.get_by_role("alert")).to_contain_text("cannot be read just now")
            expect(page.locator("header")).to_contain_text("disconnected")
            late = page.context.new_page()
            assert late.goto(url).status == 503
            seen = page.content()
            database.start()
            project.record(title="after", claim="C", value=1)
            for viewer in (page, late):
                expect(viewer.locator("article h3")).to_have_text(["after", "before"])
            expect(panel.get_by_role("alert")).to_have_count(0)
    assert str(database.folder) not in seen + "".join(frames)
    assert "hunter2" not in seen + "".join(frames) + (tmp_path / "log").read_text()


def test_the_example_notebook_works_with_plain_voila(browser, site):
    port = free_port()
    arguments = ["voila", "--no-browser", "--Voila.ip=127.0.0.1", f"--port={port}"]
    # Also a card shown as a cell's result: it too must be read-only, without being told.
    document = nbformat.read(CHECKOUT / "notebooks/report.ipynb", 4)
    cell = "mw.record(title='Bare', claim='Shown.', value=1, query='make')"
    document.cells.append(nbformat.v4.new_code_cell(cell))
    nbformat.write(document, notebook := site.folder / "report.ipynb")
    with (
        subprocess.Popen([*arguments, notebook], env=site.env, stderr=subprocess.PIPE) as voila,
        browser.new_page() as page,  # Not a watched one: Voila's stock page asks a CDN for icons.
    ):
        try:
            url = next(line for line in voila.stderr if line.startswith(b"http://"))
            page.goto(url.decode().strip(), timeout=0)
            expect(page.get_by_role("heading", name="Recommendation")).to_be_visible()
            expect(page.locator(".mw-panel article")).to_have_count(4)
            expect(card(page, "checkout-conversion")).to_contain_text("Mix effect")
            expect(page.locator(".mw-chart .main-svg").first).to_be_visible()
            expect(page.get_by_role("button", name=re.compile("Re-run|prompt"))).to_have_count(0)
            card(page, "bare").get_by_role("button", name="More actions").click()
            expect(page.get_by_role("menuitem", name="Copy as Markdown")).to_be_visible()
            expect(page.get_by_role("menuitem", name="Delete")).to_have_count(0)
        finally:
            voila.terminate()
