import json
import sqlite3
import subprocess
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from measure_widget.panel.backend import BUTTONS, PAGE_BYTES, PAGE_CARDS, Backend, Extra
from measure_widget.panel.views import Outcome
from measure_widget.project import Selection
from support import CHECKOUT


def ids(result):
    return [card["id"] for card in result["cards"]]


def many(project, count, **fields):
    project.record_many(
        {"id": f"m{n}", "title": f"M {n}", "claim": "C", "value": n} | fields for n in range(count)
    )


def test_pages_go_newest_first_and_new_cards_do_not_shift_them(project, record, ask):
    many(project, PAGE_CARDS + 2)
    first = ask("page")
    record("newer", value=1)
    second = ask("page", after=ids(first)[-1])
    assert ids(first) + ids(second) == [f"m{n}" for n in reversed(range(PAGE_CARDS + 2))]
    assert (first["more"], second["more"]) == (True, False)


def test_a_page_of_large_cards_stays_small(project, ask):
    many(project, 6, table={"columns": ["n"], "rows": [[n] for n in range(1000)]})
    page = ask("page")
    assert page["more"]
    assert len(json.dumps(page, separators=(",", ":"))) < PAGE_BYTES + 5_000


def test_changes_name_what_was_filed_and_what_left_the_search(project, record, ask):
    record("kept", value=1, claim="about cats")
    record("left", value=1, claim="about cats")
    record("deleted", value=1, claim="about cats")
    since = project.revision()
    record("kept", value=2, claim="about cats")
    record("left", value=2, claim="about dogs", title="Dogs", unit="dogs")
    project.delete("deleted")
    changes = ask("changes", since=since, query={"search": "cats"})
    assert (ids(changes), changes["removed"]) == (["kept"], ["deleted", "left"])
    assert ids(ask("changes", since=changes["revision"])) == []


def test_a_flood_or_a_purge_sends_the_first_page_anew(project, ask):
    many(project, 60)
    flood = ask("changes", since=0)
    project.delete("m59")
    project.purge("m59")
    project.record(id="m0", title="In the same poll", claim="c", value=1, unit="polls")
    purged = ask("changes", since=flood["revision"])
    assert (flood["reload"], purged["reload"], ids(purged)[0]) == (True, True, "m58")


def test_every_earlier_run_keeps_its_own_claim_query_and_caveats(record, ask):
    for n in range(12):
        record(value=n, claim=f"Claim {n}", query=f"q{n}", caveats=[f"Caveat {n}"])
    first = ask("runs", id="m")
    rest = ask("runs", id="m", offset=len(first["runs"]))
    oldest = rest["runs"][-1]
    assert (first["more"], rest["more"], oldest["claim"]) == (True, False, "Claim 0")
    assert oldest["blocks"][-1]["items"][0]["text"] == "Caveat 0"
    assert oldest["sections"][0]["blocks"][0]["text"] == "q0"


def test_a_damaged_card_spoils_only_its_own_place(project, record, ask):
    damaged = record("damaged", value=1).latest.run_id
    record("sound", value=1)
    with closing(sqlite3.connect(project.store.location)) as store, store:
        store.execute("UPDATE runs SET payload = '{' WHERE run_id = ?", [damaged])
    sound, spoilt = ask("page")["cards"]
    assert sound["error"] is None
    assert "damaged" in spoilt["error"]


@pytest.mark.parametrize("selection", [Selection(ids=["open"]), Selection(search="open")])
def test_a_read_only_view_reaches_nothing_outside_its_selection(project, record, selection):
    record("open", value=1, query="q")
    breakdown = {"by": "x", "segments": [{"name": "a", "value": 1, "weight": 1}]}
    run = record("secret", title="Hidden", breakdown=breakdown, parent="open").latest.run_id
    copy = Extra("copy", "Copy", "card", lambda _, request: Outcome(clipboard=request.id))
    backend = Backend(project, selection, read_only=True, summary=True, extras=[copy])
    if selection.search:
        assert project.count(selection) == 1
    revision = project.revision()
    reads = [
        {"type": "page"},
        {"type": "page", "query": {"id": "secret"}},
        {"type": "page", "query": {"search": "hidden"}},
        {"type": "changes", "since": 0},
    ]
    refused = [
        {"type": "runs", "id": "secret"},
        {"type": "runs", "id": "secre"},
        {"type": "section", "id": "open", "run_id": run, "key": "table"},
        {"type": "compare", "id": "open", "run_ids": [run, run]},
        {"type": "act", "name": "copy", "id": "secret"},
        *({"type": "act", "name": name, "id": "open", "args": {"run": run}} for name in BUTTONS),
    ]
    replies = [backend.handle(request) for request in reads + refused]
    assert ["error" in reply for reply in replies] == [False] * len(reads) + [True] * len(refused)
    for reply in replies:
        reply.get("result", {}).pop("query", None)
    assert "secret" not in json.dumps(replies)
    assert "Hidden" not in json.dumps(replies)
    assert project.revision() == revision


TEXT = st.sampled_from(["m", "", "\0", "\ud800", "%", "table"]) | st.text(max_size=5)
REQUESTS = st.fixed_dictionaries(
    {"type": st.just("page"), "query": st.dictionaries(st.sampled_from(["search", "id"]), TEXT)}
) | st.fixed_dictionaries(
    {
        "type": st.just("act"),
        "name": st.sampled_from(sorted(BUTTONS)),
        "id": st.none() | TEXT,
        "args": st.dictionaries(st.sampled_from(["run", "by", "every", "link", "name"]), TEXT),
    }
)


@settings(max_examples=150)
@given(REQUESTS | st.recursive(st.none() | st.integers() | TEXT, st.lists, max_leaves=3))
def test_any_message_gets_a_result_or_a_clear_error(project, record, backend, message):
    if not project.measurements():
        record(value=1, query="q")
    project.restore("m")
    reply = backend.handle(message)
    assert "unexpectedly" not in reply.get("error", "")
    assert json.dumps(reply)


@pytest.mark.slow
def test_the_typescript_types_are_those_of_the_models():
    js = CHECKOUT / "js"
    types = subprocess.check_output(["node", "scripts/types.mjs"], cwd=js, text=True)
    assert types == (js / "src/panel/protocol.ts").read_text(), "Run `npm run types` in js/."
