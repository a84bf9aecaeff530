"""No request of any kind reads or changes a card outside the panel's selection."""

import base64
import gzip
import io
import json
import random
import re

import pytest

import measure_widget as mw
from measure_widget.agents.requests.reruns import Reruns
from measure_widget.hosts.export.extras import export_buttons
from measure_widget.hosts.export.formats import Export
from measure_widget.panel.backend import BUTTONS, Backend
from measure_widget.project import Selection
from support import git

SECRET = "walrus"


def everything(project):
    stream = io.BytesIO()
    Export(project, Selection()).write("json", stream)
    return stream.getvalue(), Reruns(project).file.read().model_dump()


@pytest.mark.parametrize("trashed", [False, True])
@pytest.mark.parametrize("selection", [Selection(ids=["a"]), Selection(search="shown")], ids=str)
def test_a_writable_panel_reaches_nothing_outside_its_selection(
    project, record, selection, trashed
):
    record("a", value=1, claim="Shown.", query="make")
    hidden = record("b", value=1, title=SECRET, claim=SECRET, query=SECRET, stale_after="1s")
    Reruns(project).prompt(hidden)
    if trashed:
        project.delete("b")
    before, run_id = everything(project), hidden.latest.run_id
    backend = Backend(project, selection, extras=export_buttons())
    args = {"run": run_id, "id": "b", "note": "n", "reason": "r", "name": "n", "every": "1d"}
    requests = [
        {"type": "act", "name": name, "query": {"id": "b"}} | how
        for name in [*BUTTONS, *(extra.name for extra in export_buttons())]
        for how in ({"id": "b", "args": args}, {"args": args}, {"args": args | {"id": ""}})
    ]
    requests += [
        {"type": "page", "query": {"id": "b"}},
        {"type": "changes", "since": 0},
        {"type": "runs", "id": "b"},
        {"type": "branches", "branch": "main", "base": "other"},
        *({"type": "section", "id": id, "run_id": run_id, "key": "numbers"} for id in "ab"),
        *({"type": "compare", "id": id, "run_ids": [run_id, run_id]} for id in "ab"),
    ]
    for request in requests:
        reply = json.dumps(backend.handle(request))
        assert SECRET not in reply, request
        assert "unexpectedly" not in reply, request
    assert everything(project) == before
    assert backend.handle({"type": "page"})["result"]["header"]["activity"] == {}


def test_a_panel_of_one_branch_holds_no_number_of_another(project, record, repo):
    main = record(value=4711, values={"a": 4711}).latest
    git(repo, "switch", "-c", "fast")
    own = record(value=1, values={"a": 1}).latest
    backend = Backend(project, Selection(branch="fast"), read_only=True, extras=export_buttons())
    for request in (
        {"type": "page", "query": {"branch": "main"}},
        {"type": "runs", "id": "m"},
        {"type": "branches", "branch": "fast", "base": "main"},
        {"type": "compare", "id": "m", "run_ids": [main.run_id, own.run_id]},
        {"type": "section", "id": "m", "run_id": own.run_id, "key": "number:a", "on_card": True},
        *({"type": "act", "name": name, "id": "m"} for name in ("export_csv", "export_md")),
    ):
        reply = json.dumps(backend.handle(request))
        assert ("4,711" not in reply, ",4711" not in reply, "4711.0" not in reply) == (True,) * 3


def unpacked(text):
    """With the compressed parts of an exported page written out."""
    parts = re.findall(r"id=.{1,2}data-(?:cards|runs|branches).{1,2}>([\w+/=]+)<", text)
    return text + "".join(gzip.decompress(base64.b64decode(it)).decode() for it in parts)


@pytest.mark.parametrize("seed", range(9))
def test_no_byte_that_is_sent_holds_anything_outside_the_selection(project, repo, seed):
    rng, ids = random.Random(seed), [f"zq{n}id" for n in range(5)]
    (repo / "inner-folder").mkdir()
    chosen = rng.sample(ids, 2)
    selection = [Selection(ids=chosen), Selection(search="picked"), Selection(branch="ours")][
        seed % 3
    ]
    secrets, filed = {"inner-folder", str(repo)}, set()
    for step in range(25):
        id, branch = rng.choice(ids), rng.choice(["ours", "zqbranch"])
        git(repo, "switch", "-C", branch)
        segments = [{"name": "all", "value": 1, "weight": 1}]
        explains = {"parent": rng.choice([it for it in ids if it != id])}
        explains["breakdown"] = {"by": "os", "segments": segments}
        words = {
            "title": f"T{id}",
            "claim": f"zq{step}claim",
            "query": "picked" if id in chosen else id,
        }
        fields = words | {"value": 700 + step + 0.5} | (explains if step % 2 else {})
        mw.open(repo / "inner-folder").record(id=id, **fields)
        is_in = branch == "ours" if selection.branch else id in chosen
        filed |= {id} if is_in else set()
        secrets |= set() if is_in else {f"zq{step}claim", f"{700 + step}.5"}
    secrets |= (set(ids) - filed) | ({"zqbranch"} if selection.branch else set())

    backend = Backend(project, selection, read_only=True, summary=True, extras=export_buttons())
    requests = [{"type": "changes", "since": 1}, {"type": "branches"}]
    for branch in (None, "ours"):
        query = {"branch": branch}
        requests.append({"type": "page", "query": query})
        for id in filed:
            requests.append({"type": "runs", "id": id})
            requests += [
                {"type": "act", "name": it.name, "id": id, "query": query}
                for it in export_buttons()
            ]
    sent = "".join(unpacked(json.dumps(backend.handle(request))) for request in requests)
    assert all(id in sent for id in filed)
    assert '[null,{"id":' in sent
    assert [secret for secret in secrets if secret in sent] == []
