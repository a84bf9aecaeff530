"""The tools, through the official client. Most tests share one server, each with its own ids."""

import json

import pytest

from mcp_agent import connect
from measure_widget.hosts.mcp import schema
from measure_widget.model.filing import Filing
from measure_widget.project import open_project
from support import git, make_repo

TABLE = {"columns": ["step", "s"], "rows": [["link", 4], ["compile", None]]}


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    repo = make_repo(tmp_path_factory.mktemp("served") / "shop")
    store = str(repo.parent / "store.sqlite")
    with connect(repo, MEASURE_WIDGET_STORE=store, PYTHONIOENCODING="cp1252") as agent:
        agent.repo, agent.project = repo, open_project(repo, store=store)
        yield agent


def test_five_tools_are_offered_with_a_schema_small_enough_for_codex(served):
    tools = {tool.name: tool for tool in served.tools()}
    assert set(tools) == {
        *("record_measurement", "list_measurements", "get_measurement"),
        *("get_info", "report_failure"),
    }
    assert all(tool.meta["anthropic/alwaysLoad"] for tool in tools.values())
    assert len(json.dumps(tools["record_measurement"].input_schema)) < 4000
    assert "list_measurements first" in served.client.instructions


def test_the_schema_names_every_field_that_an_agent_may_file():
    stamped = {"measured_at", "branch", "commit"}
    assert set(schema.FILING["properties"]) == set(Filing.model_fields) - stamped | {"folder"}
    models = Filing.model_json_schema()["$defs"]
    for name in ("chart", "table", "sample", "breakdown", "scorecard", "retrospective"):
        offered = schema.FILING["properties"][name]["properties"]
        assert set(offered) == set(models[name.title()]["properties"])


def test_a_second_run_is_answered_compactly_with_its_delta(served):
    served.record(id="delta", value=100, unit="kB", higher_is_better=False, query="make")
    reply = served.record(id="delta", value=150, query="make")
    change = {"absolute": 50, "percent": 50, "base": 100}
    assert reply["delta"] == change | {"verdict": "worse"}
    assert (reply["id"], reply["run_count"]) == ("delta", 2)
    assert len(json.dumps(reply)) < 200


def test_checks_go_back_to_the_agent(served):
    served.record(id="checked", value=1, query="make")
    reply = served.record(id="checked", value=2, query="make -j8")
    assert [check["code"] for check in reply["checks"]] == ["query_changed"]


def test_a_run_is_stamped_with_the_client_and_one_session_a_process(served):
    served.record(id="stamped", value=1)
    run = served.project.card("stamped").latest
    info = served.call("get_info")
    assert (run.provenance.origin, run.provenance.client) == ("mcp", "some-client")
    assert run.provenance.session == info["session"]
    assert len(info["session"]) == 36
    assert run.verification.status == "unknown"
    assert (info["project"], info["limits"]["caveats"]) == ("shop", 20)


def test_each_run_has_the_branch_of_its_moment(served):
    served.record(id="moved", value=1)
    git(served.repo, "switch", "-c", "side")
    served.record(id="moved", value=2)
    git(served.repo, "switch", "main")
    assert [run.branch for run in served.project.history("moved")] == ["main", "side"]
    listed = served.call("list_measurements", branch="side")["measurements"]
    assert [(card["id"], card["value"]) for card in listed] == [("moved", 2)]


def test_nested_values_may_arrive_as_json_text_but_a_query_stays_text(served):
    served.record(id="text", table=json.dumps(TABLE), caveats='["a", "b"]', query='{"size": 0}')
    run = served.project.card("text").latest
    assert (run.table.rows, run.caveats, run.query) == (TABLE["rows"], ["a", "b"], '{"size": 0}')


def test_empty_optional_fields_mean_absent(served):
    replies = [served.record(title=t, id="", chart=None, caveats=None, table=TABLE) for t in "AB"]
    assert [reply["id"] for reply in replies] == ["a", "b"]


def test_text_is_exact_whatever_the_locale(served):
    claim = "Độ trễ 40 µs → 35 µs"
    served.record(id="exact", claim=claim, value=35)
    assert served.call("get_measurement", id="exact")["latest"]["claim"] == claim


@pytest.mark.parametrize(
    ("fields", "advice"),
    [
        ({}, "needs numbers"),
        ({"value": 1, "caveat": "x"}, "Did you mean 'caveats'"),
        ({"value": 1, "caveats": list("abcdefghijklmnopqrstuvwxy")}, "20"),
        ({"chart": {"series": [{"points": [{"x": "a", "y": "inf"}]}]}}, "points[0]"),
        ({"value": 1, "measured_at": "2020-01-01"}, "Leave it out"),
        ({"value": 1, "query": "psql postgresql://a:hunter2@db/x"}, "environment variable"),
        ({"value": 1, "source": "a\0b"}, "NUL"),
    ],
)
def test_an_error_says_how_to_correct_the_call_and_files_nothing(served, fields, advice):
    error = served.error("record_measurement", id="refused", title="T", claim="C", **fields)
    assert advice in error
    assert "hunter2" not in error
    assert not served.project.cards(ids=["refused"])


def test_other_mistakes_are_explained_too(served):
    served.record(id="spelling", value=1)
    assert "'spelling'" in served.error("get_measurement", id="speling")
    assert "id: is required" in served.error("get_measurement")
    assert "'search'" in served.error("list_measurements", serch="x")
    assert "100" in served.error("list_measurements", limit=101)
    assert "record_measurement" in served.error("record_measurements")


def test_listing_searches_pages_and_knows_what_is_mine(served):
    for number in range(3):
        served.record(id=f"p{number}", title="Paged", value=number)
    served.project.record(id="p3", title="Paged", claim="From Python.", value=3)

    def listed(**filters):
        reply = served.call("list_measurements", search="paged", **filters)
        return [card["id"] for card in reply["measurements"]], reply.get("next_offset")

    assert listed(limit=3) == (["p3", "p2", "p1"], 3)
    assert listed(limit=3, offset=3) == (["p0"], None)
    assert listed(mine=True) == (["p2", "p1", "p0"], None)
    assert listed(origin="python") == (["p3"], None)
    assert listed(session="nobody") == ([], None)


def test_the_method_of_an_earlier_run_is_handed_to_the_next_agent(served):
    why = {
        "decisions": [{"question": "Cache?", "chosen": "cold"}],
        "retrospective": {"summary": "Warm builds hide the linker."},
    }
    served.record(id="why", value=1, query="make", **why)
    assert served.call("get_measurement", id="why")["latest"]["decisions"][0]["chosen"] == "cold"
    served.record(id="why", value=2, query="make")
    reply = served.call("get_measurement", id="why", limit=1)
    assert reply["earlier_method"]["retrospective"]["summary"] == "Warm builds hide the linker."
    assert ([run["value"] for run in reply["history"]], reply["next_offset"]) == ([2], 1)


def test_reasons_attached_to_a_card_are_returned_with_it(served):
    served.record(id="explained", value=1)
    served.record(id="why-so", parent="explained", value=1, decisions=[{"chosen": "median"}])
    (child,) = served.call("get_measurement", id="explained")["children"]
    assert (child["id"], child["decisions"][0]["chosen"]) == ("why-so", "median")


def test_large_data_is_left_out_openly_and_given_on_request(served):
    points = [{"x": x, "y": x or None} for x in range(2000)]
    served.record(id="large", chart={"kind": "line", "series": [{"points": points}]})
    latest = served.call("get_measurement", id="large")["latest"]
    assert "chart" in latest["left_out"]
    run = served.call("get_measurement", id="large", run_id=latest["run_id"])
    assert run["chart"]["series"][0]["points"] == points


def test_defined_metrics_are_listed_and_a_faulty_file_blocks_nothing(served):
    file = served.repo / ".measure/metrics.yml"
    file.parent.mkdir()
    file.write_text("metrics:\n  build:\n    query: make\n    unit: s\n")
    assert served.call("get_info")["metrics"] == [{"name": "build", "query": "make", "unit": "s"}]
    file.write_text("metrics: [")
    assert "line" in served.call("get_info")["metrics_error"]
    assert served.record(id="ad-hoc", value=1)["run_count"] == 1


@pytest.mark.slow
def test_a_client_of_the_newest_protocol_files_from_a_worktree(project, repo, tmp_path):
    git(repo, "worktree", "add", tmp_path / "side")
    with connect(tmp_path / "side", name="opencode", mode="auto") as agent:
        agent.record(value=1)
    provenance = project.card("build").latest.provenance
    assert (provenance.branch, provenance.client) == ("side", "opencode")


@pytest.mark.slow
def test_a_store_that_does_not_open_is_reported_at_each_call(repo, tmp_path):
    store = tmp_path / "notes.txt"
    store.write_text("not a database " * 100)
    with connect(MEASURE_WIDGET_STORE=str(store)) as agent:
        assert "notes.txt" in agent.error("record_measurement", title="T", claim="C", value=1)
        store.unlink()
        assert agent.record(value=1)["run_count"] == 1
