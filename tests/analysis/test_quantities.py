"""Every named number has its own delta, trend, shifts and row, under one set of unit rules."""

import json

import numpy as np
import pandas as pd
import pytest

import measure_widget as mw
from analysis_support import START, bars, history, make_run
from measure_widget.analysis.compare import compare_runs
from measure_widget.model.quantities import observed, tracked
from support import cli

SUITE = {"id": "m", "title": "Suite", "claim": "Measured.", "query": "bench"}


def deltas(card):
    return {it.name: it.delta and (it.delta.percent, it.delta.verdict) for it in card.quantities}


def test_bars_that_grow_a_hundredfold_fail_the_check(project):
    for factor in (1, 100):
        chart = bars({"p50": 10 * factor, "p95": 40 * factor})
        card = project.record(**SUITE, chart=chart, unit="ms", higher_is_better=False)
    assert deltas(card) == {"p50": (9900, "worse"), "p95": (9900, "worse")}
    assert [(row.name, row.base, row.failed) for row in project.check()] == [
        ("p50", pytest.approx(10), True),
        ("p95", pytest.approx(40), True),
    ]


def test_a_named_number_has_and_keeps_its_own_unit_and_direction(project):
    own = {"value": 90, "unit": "%", "higher_is_better": True}
    project.record(**SUITE, values={"size": 2, "coverage": own}, unit="MB", higher_is_better=False)
    card = project.record(**SUITE, values={"size": {"value": 1000, "unit": "kB"}, "coverage": 45})
    assert deltas(card) == {"size": (-50, "better"), "coverage": (-50, "worse")}
    assert [it.unit for it in card.quantities] == ["kB", "%"]


def test_a_number_that_was_missing_is_compared_with_its_last_value(project):
    for values in ({"a": 1, "b": 10}, {"a": 1}, {"a": 1, "b": 20, "c": 5}):
        card = project.record(**SUITE, values=values)
    assert deltas(card) == {"a": (0, "unchanged"), "b": (100, "unknown"), "c": None}


def test_each_number_has_its_own_shifts_however_long_ago(project):
    filings = history([None] * 400)
    for at, filing in enumerate(filings):
        filing["values"] = {"early": 1 + (at >= 30), "late": 1 + (at >= 390), "flat": 1}
    project.record_many(filings)
    shifts = project.card("m").shifts
    hours = {it.name: (it.measured_at - START).total_seconds() / 3600 for it in shifts}
    assert (hours, len(shifts)) == ({"early": 30, "late": 390}, 2)


def test_points_are_named_by_x_or_by_series_and_x():
    series = [
        {"name": name, "points": [{"x": "a", "y": 1}, {"x": "b", "y": None}]} for name in "st"
    ]
    assert [it.name for it in tracked(make_run(chart={"series": series}))] == ["s / a", "t / a"]
    assert [it.name for it in tracked(make_run(chart=bars({"only": 1})))] == [None]
    assert tracked(make_run(chart=bars({1: 1, 2: 2}, "line"))) == []


def test_a_chart_past_the_limit_says_why_it_has_no_trends(project):
    project.record(**SUITE, chart=bars({f"x{n}": n for n in range(201)}))
    assert [row.reason for row in project.check()] == ["a chart of over 200 points has no trends"]


@pytest.mark.parametrize("body", ["chart", "table"])
def test_the_unit_of_a_value_is_not_that_of_the_counts_beside_it(project, body):
    counts = {"chart": bars({"py": 5, "ts": 7})}
    counts["table"] = {"columns": ["kind", "files"], "rows": [["py", 5], ["ts", 7]]}
    for value, unit in ((2, "s"), (2000, "ms")):
        card = project.record(**SUITE, value=value, unit=unit, **{body: counts[body]})
    found = compare_runs(*project.history("m"))
    assert (found.changes, found.unchanged) == ([], 3)
    assert {delta[1] for delta in deltas(card).values()} == {"unchanged"}


def test_tables_are_compared_beside_charts():
    def run(errors):
        table = {"columns": ["service", "errors"], "rows": [["api", errors]]}
        return make_run(chart=bars({"a": 1, "b": 2}), table=table)

    (change,) = compare_runs(run(1), run(900)).changes
    assert (change.label, change.before, change.after) == ("api", 1, 900)


def test_a_change_that_a_chart_and_its_table_share_is_listed_once():
    def run(ms):
        table = {"columns": ["stage", "ms"], "rows": [["a", ms], ["b", 2]]}
        return make_run(chart=bars({"a": ms, "b": 2}), table=table)

    assert len(compare_runs(run(1), run(5)).changes) == 1


def test_a_value_does_not_hide_the_one_point_of_its_chart(project):
    project.record(**SUITE, value=3, chart=bars({"timeouts": 4711}))
    assert "timeouts: 4,711" in cli("show", "m").stdout


def test_every_interface_gives_a_change_of_percentage_in_points(project):
    for value in (2, 3):
        project.record(**SUITE, value=value, unit="%", higher_is_better=False)
    for command in (["show", "m"], ["list"], ["check"], ["export", "-o-", "--format=md"]):
        printed = cli(*command, check=False).stdout
        assert ("+1 pp" in printed, "50%" in printed) == (True, False), printed


@pytest.mark.parametrize(
    "repeats", [[3, 1, 2], (3, 1, 2), np.array([3, 1, 2]), pd.Series([3, 1, 2]), "3 1 2", "[3,1,2]"]
)
def test_repeats_give_their_median(project, repeats):
    run = project.record(**SUITE, repeats=repeats).latest
    assert (run.value, run.statistic, run.repeats) == (2, "median", [3, 1, 2])


def test_a_median_that_we_took_is_not_looked_for_in_the_output():
    assert list(observed(make_run(repeats=[1, 2]))) == [1, 2]


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"repeats": [1, 2], "statistic": "p95"}, "Give that number as value"),
        ({"repeats": "1,5 1,7"}, "commas inside its numbers"),
        ({"repeats": [1] * 10_001}, "limit of 10,000"),
        ({"value": 5, "low": 4}, "Give both"),
        ({"value": 5, "low": 0.1, "high": 0.2}, "not between low"),
        ({"values": {"a": "fast"}}, "values.a: 'fast' is not a finite number"),
        ({"values": {"a": {"unit": "s"}}}, "values.a: needs a value"),
        ({"values": {"a": 1, "a ": 2}}, "twice"),
        ({"values": {str(n): n for n in range(1001)}}, "limit of 1,000"),
        ({"values": {}}, "needs numbers"),
        ({"values": {"postgres://me:hunter2@db/x": 1}}, "holds a password"),
    ],
)
def test_a_mistake_is_named(project, fields, words):
    with pytest.raises(mw.FilingError, match=words):
        project.record(**SUITE, **fields)


def test_environments_have_their_own_lines_and_rows(project):
    for value, environment in ((10, "py3.11"), (50, "py3.12"), (10, "py3.11"), (60, "py3.12")):
        card = project.record(**SUITE, value=value, environment=environment, higher_is_better=False)
    assert (card.delta.absolute, card.latest.checks) == (10, [])
    rows = {row.environment: row.verdict for row in project.check()}
    assert rows == {"py3.11": "unchanged", "py3.12": "worse"}
    assert project.record(**SUITE, value=60).latest.environment == "py3.12"


def test_another_statistic_is_not_compared(project):
    project.record(**SUITE, value=10, statistic="median")
    assert project.record(**SUITE, value=11).delta.absolute == 1
    with pytest.warns(UserWarning, match="from median to p95"):
        assert project.record(**SUITE, value=90, statistic="p95").delta is None


def test_the_new_fields_have_flags(repo):
    flags = ["--values", "p50=12", "--values", "a=b=3", "--repeats", "1 2", "--repeats", "6"]
    flags += ["--low", "1", "--high", "3", "--environment", "py3", "--sample", '{"n": 50}']
    run = json.loads(cli("record", "--title=T", "--claim=C", *flags, "--json").stdout)["latest"]
    assert (run["values"], run["value"], run["high"]) == ({"p50": 12, "a=b": 3}, 2, 3)
    assert (run["environment"], run["sample"]["n"]) == ("py3", 50)


def test_the_last_bar_of_a_chart_is_compared_with_itself(project):
    for values in ({"p50": 1, "p95": 4}, {"p50": 100}, {"p95": 4}):
        card = project.record(**SUITE, chart=bars(values))
    assert card.delta.verdict == "unchanged"


def test_a_card_says_how_its_other_environments_stand(project):
    for value, environment in ((10, "old"), (20, "new"), (30, "old"), (20, "new")):
        project.record(**SUITE, value=value, environment=environment, higher_is_better=False)
    assert "In old: 30, +200% worse" in cli("show", "m").stdout
    assert cli("history", "m").stdout.count("main · old") == 2
