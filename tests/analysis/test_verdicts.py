"""Better and worse need evidence, and the judge asks for it."""

import json
import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis_support import file_values, history
from mcp_agent import connect
from support import cli, git

TIMING = {"unit": "s", "higher_is_better": False, "query": "bench"}
COUNT = {"unit": "tests", "higher_is_better": True, "query": "count"}
STEADY = [100, 101, 99, 100.5, 98.5, 101]


@pytest.fixture
def time(project):
    return lambda value, **more: project.record(
        **{"id": "m", "title": "Speed", "claim": "Measured.", "value": value} | TIMING | more
    )


def commit(repo):
    git(repo, "commit", "--allow-empty", "-m", "Change")
    return git(repo, "rev-parse", "HEAD")


@pytest.mark.parametrize(
    ("values", "fields", "verdict"),
    [
        ([100, 104], TIMING, "unsettled"),
        ([1, 8], TIMING, "worse"),
        ([100, 100], TIMING, "unchanged"),
        ([100, 104], TIMING | {"unit": "req/s"}, "unsettled"),
        ([100, 104], TIMING | {"unit": "MB", "title": "Peak memory"}, "unsettled"),
        ([100, 104], TIMING | {"unit": "MB", "title": "Bundle size"}, "worse"),
        ([100, 104], {"unit": "s"}, "unknown"),
        ([*STEADY, 101.5], TIMING, "within_noise"),
        ([*STEADY, 130], TIMING, "worse"),
        ([100] * 5 + [101], TIMING, "worse"),
        ([400, 399], COUNT, "worse"),
        ([*STEADY, 100], COUNT, "within_noise"),
        ([90, 90.2, 89.9, 90.1, 89.8, 90.1, 87], COUNT | {"unit": "%"}, "worse"),
        ([400, 410, 425, 440, 460, 472, 420], COUNT, "worse"),
        ([200] * 10 + [100, 101, 200], TIMING, "worse"),
        ([100, 101, 99, 130, 131, 129, 130], TIMING, "within_noise"),
    ],
)
def test_noisy_numbers_need_evidence_and_exact_ones_do_not(project, values, fields, verdict):
    delta = file_values(project, values, **fields).delta
    assert (delta.verdict, delta.more_runs > 0) == (verdict, verdict == "unsettled")
    assert delta.absolute == values[-1] - values[-2]


@pytest.mark.parametrize("fields", [TIMING, COUNT | {"higher_is_better": False}])
@pytest.mark.parametrize("phase", range(5))
def test_a_value_that_keeps_coming_back_is_not_worse(project, fields, phase):
    values = [3.4 if at % 5 == phase else 3.0 for at in range(20)]
    for value in (3.0, 3.4):
        card = file_values(project, [*values, value], id=f"to-{value}", **fields)
        assert card.delta.verdict in ("within_noise", "unchanged")


@pytest.mark.parametrize(("n", "verdict"), [(50, "within_noise"), (50_000, "better")])
def test_a_proportion_has_its_sampling_error_and_its_bounds(project, n, verdict):
    fields = {"title": "Accuracy", "unit": "%", "higher_is_better": True, "sample": {"n": n}}
    delta = file_values(project, [96, 99.9], **fields).delta
    assert delta.verdict == verdict
    assert delta.low < delta.percent < delta.high
    assert 96 * (1 + delta.high / 100) <= 100 + 1e-9


def test_the_usual_range_of_a_percentage_ends_at_100(project):
    values = [99, 97, 99.5, 96.5, 99.8, 97.5, 99]
    assert file_values(project, values, title="Accuracy", unit="%").delta.usual_range[1] == 100


def test_filed_intervals_that_overlap_are_no_change(project):
    filings = history([10, 11], higher_is_better=True)
    project.record_many(it | {"low": it["value"] - 2, "high": it["value"] + 2} for it in filings)
    assert project.card("m").delta.verdict == "within_noise"


def test_runs_of_one_code_state_count_together(time, repo):
    for value in (100, 101, 99):
        time(value)
    (repo / "README.md").write_text("slower")
    assert time(112).delta.verdict == "unsettled"
    (repo / "untracked.log").write_text("no part of the code")
    git(repo, "add", "README.md")
    time(111)
    delta = time(112).delta
    assert (delta.verdict, delta.runs, delta.base_runs, delta.absolute) == ("worse", 3, 3, 1)
    (repo / "README.md").write_text("another idea")
    assert time(112).delta.runs == 1


@pytest.mark.parametrize(("stamps", "runs"), [({}, 1), ({"commit": "b" * 40}, 7)])
def test_only_runs_with_a_commit_and_within_hours_count_together(project, stamps, runs):
    filings = history([100] + [112, 111] * 6, **TIMING, **stamps)
    project.record_many([filings[0] | {"commit": "a" * 40}, *filings[1:]])
    assert project.card("m").delta.runs == runs


def test_a_wild_run_at_the_same_code_is_not_called_noise(time, repo):
    time(100)
    commit(repo)
    for value in (100, 101, 99):
        time(value)
    assert time(800).delta.verdict == "unsettled"


def test_a_laptop_is_not_compared_with_a_runner(time, project, monkeypatch):
    time(100, values={"files": {"value": 5, "unit": "files"}})
    monkeypatch.setenv("CI", "true")
    card = time(900, values={"files": {"value": 6, "unit": "files"}})
    assert {it.name: it.delta and it.delta.absolute for it in card.quantities} == {
        None: None,
        "files": 1,
    }
    assert "another kind of machine" in project.check()[-1].reason


def test_a_run_with_no_stamp_is_compared_with_any(time, project):
    file_values(project, STEADY, branch="main", **TIMING)
    assert time(900).delta.verdict == "worse"


def test_a_slow_rise_is_named_as_drift(project):
    card = file_values(project, [100 * 1.01**n for n in range(60)], branch="main", **TIMING)
    assert card.delta.drift.percent == pytest.approx(79.9, abs=0.2)
    for command in (["show", "m"], ["list"], ["check"]):
        assert "drift: +79" in cli(*command, check=False).stdout.partition("<details")[0]


def test_a_shift_after_three_runs_is_named(project):
    (shift,) = file_values(project, [100, 101, 99, 130, 131, 129, 130], **TIMING).shifts
    assert (shift.before, shift.after) == (100, 130)


def test_a_card_and_check_agree_about_an_imported_history(time, project):
    file_values(project, STEADY, **TIMING)
    assert time(130).delta == project.check(base="main")[0].delta
    assert project.card("m").delta.verdict == "worse"


@pytest.mark.parametrize("own_branch", [False, True])
def test_an_agent_that_does_as_it_is_told_gets_a_verdict(repo, tmp_path, own_branch):
    filing = {"id": "m", "title": "Speed", "claim": "Measured."} | TIMING
    base = git(repo, "rev-parse", "HEAD")
    git(repo, "worktree", "add", "--detach", tmp_path / "base", base)
    with connect() as agent:
        agent.call("record_measurement", **filing, value=100)
        if own_branch:
            git(repo, "switch", "-c", "slow")
        commit(repo)
        reply = agent.call("record_measurement", **filing, value=112)
        assert (reply["more_runs"], base in reply["to_settle"]) == (2, True)
        asked = cli("prompt", "m", "--confirm").stdout
        assert f'"base_commit": "{base}"' in asked
        for turn in range(1, 5):
            agent.call(
                "record_measurement", **filing, value=100 + turn / 10, folder=str(tmp_path / "base")
            )
            reply = agent.call("record_measurement", **filing, value=112 - turn / 10)
            if "more_runs" not in reply:
                break
        assert "not in this project" in agent.error(
            "record_measurement", **filing, value=1, folder=".."
        )
    assert reply.get("against_base", reply)["delta"]["verdict"] == "worse"
    assert turn <= 2
    assert "nothing to confirm" in cli("prompt", "m", "--confirm", check=False).stderr


def test_a_job_that_is_slow_throughout_is_asked_to_run_again(project, repo):
    def job(factor, **stamps):
        values = {f"b{n}": factor * (100 + n) for n in range(20)}
        return {"id": "m", "title": "Suite", "claim": "Ran.", "values": values} | TIMING | stamps

    project.record_many(
        job(value / 100, measured_at="2026-01-01", branch="main") for value in STEADY
    )
    verdicts = []
    for _ in range(2):
        card = project.record(**job(1.6))
        verdicts.append({it.delta.verdict for it in card.quantities})
    assert verdicts == [{"unsettled"}, {"worse"}]


@settings(max_examples=40)
@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=2, max_size=12))
def test_any_numbers_give_finite_verdicts(project, values):
    card = file_values(project, values, id=f"m{project.revision()}", **TIMING)
    json.dumps(
        card.model_dump(exclude={"latest", "created_at", "updated_at", "shifts"}), allow_nan=False
    )
    assert [it.value for it in card.quantities] == values[-1:]
    assert card.delta or not math.isfinite(2 * max(map(abs, values)))


def test_check_gives_a_cards_own_delta_unless_its_job_overrules_it(project):
    for n, last in enumerate([100] * 28 + [126, 200]):
        file_values(project, [*STEADY, last], id=f"m{n}", branch="main", **TIMING)
    rows = {row.id: row for row in project.check()}
    assert [id for id, row in rows.items() if row.delta != project.card(id).delta] == ["m28"]
    assert (rows["m28"].verdict, rows["m29"].verdict) == ("unsettled", "worse")
    assert "worse alone" in rows["m28"].reason


def test_a_jump_at_one_code_state_stays_worse_when_it_is_measured_again(time):
    time(12)
    for value in (1200, 1201, 1199, 1200, 1202):
        delta = time(value).delta
        assert (delta.verdict, delta.base) == ("worse", pytest.approx(12))


def test_list_shows_a_branch_against_the_default_one(time, repo):
    time(100)
    git(repo, "switch", "-c", "slow")
    commit(repo)
    time(800)
    assert "against main: +700% worse" in cli("list").stdout


def test_runs_of_one_code_state_that_disagree_wildly_are_not_averaged(time, project, repo):
    file_values(project, STEADY, branch="main", **TIMING)
    time(1)
    delta = time(1300).delta
    assert (delta.verdict, delta.level) == ("unsettled", 1300)


@pytest.mark.parametrize(("threshold", "failed"), [(None, False), (5, True), (25, False)])
def test_a_threshold_decides_an_unsettled_change_outside_the_usual_range(
    project, threshold, failed
):
    file_values(project, [*STEADY, 120], branch="main", **TIMING)
    assert project.check(threshold=threshold)[0].failed == failed


def test_a_weekly_figure_that_wobbles_needs_no_second_reading(project):
    assert file_values(project, [1000, 1100, 950, 1200, 900, 1300], **COUNT).delta.more_runs == 0


def test_one_lucky_run_does_not_undo_a_settled_regression(time, project):
    file_values(project, STEADY, branch="main", **TIMING)
    assert [time(value).delta.verdict for value in (300, 301, 299, 100)] == ["worse"] * 4


@pytest.mark.parametrize(
    ("values", "failed"), [((300, 301, 299, 100), True), ((100, 101, 99, 300), False)]
)
def test_most_runs_decide_under_a_threshold(time, project, values, failed):
    file_values(project, STEADY, branch="main", **TIMING)
    for value in values:
        time(value)
    assert project.check(threshold=5)[0].failed == failed
