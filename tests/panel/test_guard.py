"""No request of any kind reads or changes a card outside the panel's selection."""

import io
import json

import pytest

from measure_widget.agents.requests.reruns import Reruns
from measure_widget.hosts.export.extras import EXTRAS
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
    backend = Backend(project, selection, extras=EXTRAS)
    args = {"run": run_id, "id": "b", "note": "n", "reason": "r", "name": "n", "every": "1d"}
    requests = [
        {"type": "act", "name": name, "query": {"id": "b"}} | how
        for name in [*BUTTONS, *(extra.name for extra in EXTRAS)]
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
    backend = Backend(project, Selection(branch="fast"), read_only=True, extras=EXTRAS)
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
