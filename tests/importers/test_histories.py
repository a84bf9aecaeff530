"""fab, flow, trajectories and sdlc-skills."""

from pathlib import Path

import pytest

from filings import number
from importers.sources import (
    contract,
    decision,
    fab,
    flow,
    load,
    raw_trajectory,
    reasons,
    save,
    sdlc,
)
from measure_widget.importers.contract import trajectory_contract
from measure_widget.importers.job import import_paths
from measure_widget.model.errors import NotFoundError


def test_fab_is_one_scorecard_in_order_of_time(project):
    lines = [fab(day, internal={"testing": "A" if day < 4 else "C"}) for day in range(8, 0, -1)]
    lines += [
        fab(9, internal={}, decision="reject"),
        fab(
            10,
            internal={"security": "B-", "testing": "A"},
            external={"security": "D+", "testing": "N/A"},
        ),
    ]
    assert load(lines).added == 10
    summary = project.card("fab-quality").scorecard
    testing = summary.dimensions["testing"]
    assert (testing.n, testing.overall, testing.recent, testing.trend) == (8, 2.75, 2, "down")
    assert summary.outcomes == {"approve": 0.9, "reject": 0.1}
    assert (summary.second_opinions, summary.drifted) == (1, 1)


def test_an_unknown_grade_is_left_out_and_named(project):
    load([fab(internal={"testing": "E", "security": "a"})])
    run = project.card("fab-quality").latest
    assert run.scorecard.scores == {"testing": "N/A", "security": "A"}
    assert "N/A: E" in run.caveats[1]


@pytest.mark.parametrize(
    ("text", "seconds"),
    [("0s", 0), ("250ms", 0.25), ("1.5s", 1.5), ("2m3.004s", 123.004), ("1h0m0s", 3600)],
)
def test_flow_durations(project, text, seconds):
    load(flow(duration=text))
    assert project.run("run-1").value == seconds


def test_flow_keeps_where_a_run_came_from(project):
    stamps = {"source": "MCP", "clientName": "claude", "workingDir": "/srv/tree"}
    load({"history": [flow(2, sessionId="stdio"), flow(1, sessionId="abc", **stamps)]})
    run = project.run("run-1")
    seen = run.provenance
    assert (seen.origin, seen.client, seen.session) == ("mcp", "claude", "abc")
    assert (seen.working_dir, seen.branch, seen.commit) == ("/srv/tree", None, None)
    assert (run.measured_at.hour, run.unit, run.higher_is_better) == (10, "s", False)
    assert project.run("run-2").provenance.session is None


def test_failed_and_unfinished_runs_stay_out_of_the_trend(project):
    failed = flow(2, status="failed", exitCode=1, duration="1s", error="no space")
    report = load({"history": [flow(3, status="running", duration="0s"), failed, flow(1)]})
    assert (report.added, report.failed) == (2, [])
    assert "still running" in reasons(report.skipped)
    assert load({"history": [flow(3, duration="2m"), failed]}).added == 1
    [card] = project.cards()
    [line] = project.lines(card.id).all()
    assert line.stretches[""][-1].values == [123.004, 120]
    assert project.run("run-2").caveats == ["flow reported: no space"]


def test_commands_that_share_a_ref_are_separate_measurements(project):
    commands = [flow(1, command="make a"), flow(2, command="make b"), flow(3, spec="cmd: x\n")]
    load({"history": commands})
    assert {card.latest.query for card in project.cards()} == {"make a", "make b", "cmd: x\n"}


def test_old_flow_records_of_one_second_keep_their_order(project):
    history = [flow(id=None, status=None, duration=text) for text in ("3s", "2s", "1s")]
    assert [load({"history": history}).added for _ in range(2)] == [3, 0]
    assert [run.value for run in project.history(project.cards()[0].id)] == [1, 2, 3]


@pytest.mark.parametrize("history", [[], None])
def test_an_empty_flow_history_is_no_error(project, history):
    report = load({"history": history})
    assert (report.formats, report.failed) == ({"flow": 1}, [])


def test_a_contract_gives_duration_decisions_and_retrospective(project):
    load(contract())
    run = project.run("traj_one")
    assert (run.title, run.value, run.table.rows) == ("Add a cache", 90.5, [["completed", 1]])
    assert [it.model_dump() for it in run.decisions] == [decision()]
    assert run.retrospective.model_dump() == contract()["retrospective"]
    assert load(raw_trajectory()).added == 0


def test_raw_decisions_come_from_events_then_the_retrospective_once_each(project):
    same = {"question": "Use a map", "chosen": "Use a map"}
    events = [
        {"type": "reflection", "raw": {"confidence": 1}, "content": "cut \ud83d"},
        {"type": "decision", "raw": decision(alternatives=["None", ""])},
        {"type": "decision", "raw": same},
    ]
    looking_back = {"summary": "Done.", "decisions": [decision(), decision(2, chosen="")]}
    load(raw_trajectory(*events, retrospective=looking_back, _trace={"endRef": "abc"}))
    run = project.run("traj_one")
    assert [(it.question, it.chosen) for it in run.decisions] == [
        ("Which cache 1?", "On disk"),
        (None, "Use a map"),
        ("Which cache 2?", "(not recorded)"),
    ]
    assert [it.option for it in run.decisions[0].alternatives] == ["None"]
    assert run.provenance.commit == "abc"


def test_a_default_confidence_is_unknown(project):
    load(contract(retrospective={"summary": "Completed Add a cache", "confidence": 0.8}))
    assert project.run("traj_one").retrospective.confidence is None


def test_unfinished_trajectories(project):
    assert "still active" in reasons(load(contract(status="active", completedAt=None)).skipped)
    load(contract(status="abandoned", completedAt=None))
    assert project.run("traj_one").value is None
    assert project.run("traj_one").excluded


def test_decisions_past_the_limit_are_counted_and_said(project):
    load(contract(decisions=[decision(n) for n in range(250)]))
    run = project.run("traj_one")
    assert (run.table.rows[0][1], len(run.decisions)) == (250, 200)
    assert run.caveats == ["Only the first 200 of 250 decisions were imported."]


def test_an_attached_trajectory_leaves_the_measurements_runs_alone(project):
    with pytest.raises(NotFoundError):
        load(contract(), attach="build")
    before = project.record(**number(id="build"))
    assert [load(contract(), attach="build").added for _ in range(2)] == [1, 0]
    assert project.card("build") == before
    [child] = project.cards(parent="build")
    assert child.latest.decisions[0].chosen == "On disk"
    assert "cannot be attached" in reasons(load([fab()], attach="build").skipped)


def test_a_run_as_a_contract_has_every_key_and_can_be_read_back(project):
    why = {"decisions": [decision(), {"chosen": "B", "alternatives": ["C"]}]}
    fields = number(caveats=["Warm."], retrospective={"summary": "Fine."}, **why)
    run = project.record(**fields).latest
    written = trajectory_contract(run, project.name)
    assert written.keys() == contract().keys()
    assert written["task"]["description"] == "It builds.\nCaveat: Warm."
    assert written["decisions"][1] == {
        "question": "",
        "chosen": "B",
        "reasoning": "",
        "alternatives": [{"option": "C"}],
    }
    load(written)
    back = project.run(written["id"])
    assert (back.decisions, back.retrospective) == (run.decisions, run.retrospective)
    assert back.value is None


def test_sdlc_gives_tokens_cost_and_pass_rate_once(project):
    save("metrics/RUN-2026-03-01-001.json", sdlc(1))
    save("metrics/all-runs.jsonl", [sdlc(1), sdlc(2)])
    assert import_paths(project, [Path("metrics")]).added == 6
    cards = {card.latest.unit: card for card in project.cards()}
    assert {unit: card.latest.value for unit, card in cards.items()} == {
        "tokens": 2000,
        "USD": 0.5,
        "%": 50,
    }
    assert cards["tokens"].delta.verdict == "worse"
    assert cards["%"].latest.table.rows == [["TC-1", "PASS", 1.5, 70, 3], ["TC-2", *[None] * 4]]


@pytest.mark.parametrize(
    "session",
    [
        {"tokens_coverage": "full_session_unscoped"},
        {"tokens_coverage": "subagents_only"},
        {"tokens_attribution": "partial"},
        {"tokens_coverage": None},
    ],
)
def test_other_coverage_is_a_caveat_and_is_not_compared(project, session):
    load([sdlc(1), sdlc(2, **session), sdlc(3)])
    scoped = project.card("smoke-suite-tokens")
    assert (scoped.run_count, scoped.delta.absolute, scoped.latest.caveats) == (2, 2000, [])
    [other] = [it for it in project.cards() if it.latest.value == 2000]
    assert other.delta is None
    assert "not compared" in other.latest.caveats[0]


def test_unknown_totals_give_no_zero(project):
    load(sdlc(tokens_coverage="subagents_only", total_tokens=None, cost_usd=None))
    [card] = project.cards()
    assert card.latest.unit == "%"
    assert "only sub-agents" in card.latest.caveats[0]
