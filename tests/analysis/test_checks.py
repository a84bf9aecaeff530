import logging
import re
import runpy
import subprocess
import sys
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis_support import ACCURACY, bars, checks_of, make_run
from measure_widget.analysis import checks
from measure_widget.analysis.claims.figures import figures
from measure_widget.model.metric import Metric

scoring = runpy.run_path(str(ACCURACY / "checks.py"))
JOIN = "SELECT SUM(o.total) FROM orders o JOIN items i ON i.order_id = o.id "


@pytest.mark.parametrize("file", scoring["SETS"], ids=lambda file: file.stem)
def test_labelled_faults_are_found_and_sound_filings_left_alone(file, tmp_path, caplog):
    caplog.set_level(logging.DEBUG, logger="measure_widget.analysis")
    results = scoring["checked"](file, tmp_path)
    missed, alarms = scoring["mistakes"](results)
    assert len(alarms) <= (12 if file.stem == "hard" else 0), alarms
    assert len(missed) <= 0.1 * sum("fault" in case for case, _ in results), missed
    assert caplog.records == []


def test_a_small_rate_comes_with_its_interval():
    found = checks_of(value=75, unit="%", sample={"n": 8})
    assert "from 41% to 93%" in found["small_sample"].message


@pytest.mark.parametrize("fields", [{"unit": "s"}, {"unit": "%", "title": "CPU use"}, {}])
def test_what_is_no_proportion_gets_no_interval(fields):
    found = checks_of(value=0.5, sample={"n": 8}, **fields)
    assert found["small_sample"].message == "The sample has only 8 observations."


@pytest.mark.parametrize(
    ("sample", "codes"),
    [
        ({"n": 30}, []),
        ({"n": 0}, ["small_sample"]),
        ({"n": 100, "missing": 9}, []),
        ({"n": 100, "missing": 10}, ["missing_values"]),
        ({"missing": 500}, []),
        ({"rows_before_join": 5, "rows_after_join": 6}, ["join_fanout"]),
        ({"window_end": "2024-12-31"}, []),
        ({"window_end": "2025-01-01"}, ["partial_window"]),
        ({"window_end": "2025-01-01T00:01:00Z"}, []),
        ({"window_end": "9999-12-31"}, ["partial_window"]),
    ],
)
def test_the_sample_is_held_to_its_thresholds(sample, codes):
    assert list(checks_of(value=1, sample=sample)) == codes


@pytest.mark.parametrize(
    ("n", "fields", "is_small"),
    [
        (10, {"query": "hyperfine ./app"}, False),
        (5, {"source": "pytest-benchmark", "unit": "ops/s"}, False),
        (10, {"claim": "The mean of 10 runs."}, False),
        (4, {"query": "hyperfine -r 4 ./app"}, True),
        (10, {"query": "hyperfine ./app", "title": "p99 latency"}, True),
        (10, {"title": "Benchmark accuracy", "unit": "%"}, True),
        (10, {"title": "Time to resolve an incident"}, True),
    ],
)
def test_a_handful_of_repeats_is_enough_only_for_a_timing(n, fields, is_small):
    found = checks_of(**{"value": 2, "unit": "s", "sample": {"n": n}} | fields)
    assert list(found) == ["small_sample"] * is_small


def test_a_day_that_has_ended_on_the_filers_clock_is_complete(monkeypatch):
    fields = {
        "value": 1,
        "sample": {"window_end": "2025-01-01"},
        "measured_at": "2025-01-01T22:00Z",
    }
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "JST-9")
        time.tzset()
        in_japan = checks_of(**fields)
    time.tzset()
    assert in_japan == {}


@pytest.mark.parametrize(
    ("claim", "read"),
    [
        ("2 min 43 s; 2m43s", [("time", 163), ("time", 163)]),
        ("3.1k users paid $1.2M", [("count", 3100), ("money", 1.2e6)]),
        ("1h 12m; 1.5 GiB; .5%", [("time", 4320), ("bytes", 1.5 * 2**30), ("percent", 0.5)]),
        ("3 times as fast, run 5 times", [("ratio", 3), ("count", 5)]),
        ("v2.3 of p95 in 1.2.3 on 2026-03-01 at 09:30, #41, `-j8`, 8-core, 3rd, June 12", []),
    ],
)
def test_figures_are_read_with_their_units(claim, read):
    assert [(figure.kind, pytest.approx(figure.amount)) for figure in figures(claim)] == read


def test_a_contradiction_quotes_the_claim_and_the_data():
    found = checks_of(claim="A build takes 3 min 43 s.", value=163, unit="s")
    assert found["claim_mismatch"].message == "The claim says 3 min 43 s, but the value is 163 s."


def test_swapped_values_are_told_from_values_listed_in_order():
    fields = {"chart": bars({"cart": 120, "login": 95, "home": 60}), "unit": "ms"}
    assert checks_of(claim="For cart and login it is 120 ms and 95 ms.", **fields) == {}
    found = checks_of(claim="cart answers in 95 ms and login in 120 ms.", **fields)
    assert found["claim_mismatch"].message.endswith("95 ms, but the data has 120 ms for cart.")


@given(st.floats(1e-3, 1e9), st.integers(2, 6))
def test_a_rounded_value_is_never_contradicted(value, digits):
    assert checks_of(claim=f"It takes {value:.{digits}g} s.", value=value, unit="s") == {}


PIECES = re.split(" ", "0 1 3.5 1e99 9,999 . , ( ) % x $ k s min MB of from to up a b than")
NUMBERS = st.sampled_from([0, 1, -1, 0.5, 5e-324, 1e308, -1e308, 10**300])


@given(
    st.lists(st.sampled_from(PIECES), max_size=14),
    st.lists(NUMBERS, min_size=1, max_size=3),
    st.sampled_from([None, "s", "%", "MB", "req/s", " ", "/"]),
    st.booleans(),
)
def test_no_claim_makes_a_rule_raise(pieces, numbers, unit, as_table):
    data = {"chart": bars(dict(zip("abc", numbers, strict=False)))}
    if as_table:
        data = {"table": {"columns": ["k", "x", "y"], "rows": [["a", n, 2] for n in numbers]}}
    fields = data | {"claim": "It is " + " ".join(pieces), "unit": unit, "sample": {"n": 40}}
    assert set(checks_of(previous=make_run(**fields), **fields)) <= {"claim_mismatch"}


@pytest.mark.parametrize(
    "rest",
    [
        "WHERE " + "(" * 5000 + "1" + ")" * 5000,
        "WHERE " + "STRUCT(" * 19 + "x y z" + ")" * 19,
        "WHERE " + "NOT " * 3000 + "x",
        "WHERE x IN (" + "1," * 30_000 + "1)",
        "JOIN a " * 2000,
        "WHERE 'open",
    ],
    ids=["brackets", "types", "operators", "long", "joins", "quote"],
)
def test_hostile_or_broken_sql_gives_no_check(rest):
    assert checks_of(value=1, query=JOIN + rest) == {}


def test_sql_that_is_only_partly_understood_prints_nothing(caplog):
    assert "join_fanout" in checks_of(value=1, query=f"{JOIN}; CREATE ODD THING x")
    assert caplog.records == []


def test_an_ordinary_filing_loads_no_heavy_library(repo):
    script = (
        "import sys, measure_widget as mw\n"
        "mw.record(title='T', claim='It is 3.', value=3, query='SELECT SUM(x) FROM t LIMIT 50')\n"
        "print({'sqlglot', 'numpy', 'difflib'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == "set()\n", done.stderr


def test_a_changed_query_shows_its_difference():
    old = make_run(value=1, query="SELECT 1\nFROM t\nWHERE a\nORDER BY 1")
    found = checks_of(old, value=1, query="SELECT 1\nFROM t\nWHERE b\nORDER BY 1")
    assert found["query_changed"].detail == "  FROM t\n- WHERE a\n+ WHERE b\n  ORDER BY 1"


@pytest.mark.parametrize("padding", ["x" * 30_000, "x\n" * 15_000], ids=["wide", "long"])
def test_the_difference_in_a_huge_query_is_found_and_kept_short(padding):
    old = make_run(value=1, query=f"{padding}old{padding}")
    detail = checks_of(old, value=1, query=f"{padding}new{padding}")["query_changed"].detail
    assert "old" in detail
    assert "new" in detail
    assert len(detail) < 1000


@pytest.mark.parametrize(
    ("old", "new", "is_changed"),
    [
        ("a \r\nb\r\n", "a\nb", False),
        ("wc  -l x", "wc -l x", False),
        ("SELECT a\n  FROM t", "SELECT a FROM t", False),
        ("SELECT 'a  b'", "SELECT 'a b'", True),
        ("SELECT a -- b\n, c", "SELECT a -- b , c", True),
        ('grep "a\\"  b"', 'grep "a\\" b"', True),
        ("make\ntest", "make test", True),
        ("if a:\n  b\n  c", "if a:\n  b\nc", True),
    ],
)
def test_layout_changes_a_query_only_where_it_has_a_meaning(old, new, is_changed):
    found = checks_of(make_run(value=1, query=old), value=1, query=new)
    assert list(found) == ["query_changed"] * is_changed


def test_a_metric_is_departed_from_by_its_unit_too():
    metric = Metric(query="make", unit="s")
    fields = {"value": 1, "query": "make"}
    assert checks_of(metric=metric, unit="ms", **fields) == {}
    assert list(checks_of(metric=metric, unit="MB", **fields)) == ["metric_mismatch"]


def test_a_rule_that_raises_fails_no_filing(project, monkeypatch):
    def broken(run, context):
        raise RuntimeError

    monkeypatch.setattr(checks, "RULES", (broken, *checks.RULES))
    card = project.record(title="T", claim="Measured.", value=1, sample={"n": 3})
    assert [check.code for check in card.latest.checks] == ["small_sample"]
