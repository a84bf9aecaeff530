import json
from datetime import date
from decimal import Decimal

import numpy as np
import pytest

from filings import chart, number
from measure_widget import Filing, FilingError
from measure_widget.model.numbers import format_number


def line(points, **fields):
    return chart(points, kind="line", **fields)


def table(rows, columns=("a", "b")):
    return {"title": "t", "claim": "c", "table": {"columns": list(columns), "rows": rows}}


@pytest.mark.parametrize(
    ("filing", "message"),
    [
        ({"title": "t", "claim": "c"}, "needs numbers"),
        (table([["x", True]]), "needs numbers"),
        (chart([("a", None)]), "needs numbers"),
        (number(title="  "), "title: is required"),
        (number(titel="x"), "Did you mean 'title'"),
        (chart([("a", 1)], layout={}), "chart: unknown key 'layout'"),
        (number(True), "value: True is not a finite number"),
        (number("1,200"), "thousands separator"),
        (number(10**400), "too large"),
        (chart([("a", 1), ("b", float("nan"))]), r"points\[1\].y: nan"),
        (chart([("a", "inf")]), r"points\[0\].y: 'inf'"),
        (chart([(1, 1), ("1", 2)]), r"points\[1\] has x '1', which the series already has"),
        (line([("2026-01-01", 1), ("2026-01-01T00:00Z", 2)]), "already has"),
        (line([("soon", 1)], x_type="time"), "not an ISO date"),
        (chart([(i, i) for i in range(2001)]), "limit of 2,000 items. Aggregate"),
        (table([[1, 2]] * 1001), "table.rows: is over the limit of 1,000"),
        (table([[1]]), r"rows\[0\] has 1 cells"),
        (table([{"a": 1, "c": 2}]), "key 'c', which is not a column"),
        (number(caveats=["c"] * 25), "caveats: is over the limit of 20"),
        (number(title="t" * 201), "title: is over the limit of 200 characters"),
        (number(query="é" * 40_000), "query is over the limit of 64 KB"),
        (table([["x" * 3000, 1]] * 1000), "over the limit of 2 MB"),
        (number(stale_after="soon"), "not a duration"),
        (number(measured_at="03/04/2026"), "not an ISO time"),
        (number(measured_at="2999-01-01"), "in the future"),
        (number(branch="main"), "only with measured_at"),
        (number(claim="a\0b"), "claim holds a NUL"),
        (table([["\ud800", 1]]), "table holds a lone surrogate"),
        (number(scorecard={"scores": {"testing": "E"}}), "not a number, a grade"),
        (number(higherIsBetter=True, higher_is_better=False), "given twice"),
        ([1], "must be an object"),
    ],
)
def test_a_bad_filing_is_refused_with_its_cause(filing, message):
    with pytest.raises(FilingError, match=message):
        Filing.parse(filing)


def test_null_and_empty_mean_absent_and_camel_case_is_accepted():
    filing = Filing.parse(number(id="", chart=None, caveats=None, higherIsBetter=False))
    assert filing == Filing.parse(number(higher_is_better=False))


def test_nested_values_may_arrive_as_json_text_but_a_query_stays_text():
    native = table([["x", 1]]) | {"caveats": ["one"], "query": '{"a": 1}'}
    as_text = native | {name: json.dumps(native[name]) for name in ("table", "caveats")}
    assert Filing.parse(as_text) == Filing.parse(native)
    assert Filing.parse(as_text).query == '{"a": 1}'
    assert Filing.parse(number(caveats="[draft] one")).caveats == ["[draft] one"]


def test_rows_as_objects_give_the_same_table():
    assert Filing.parse(table([{"b": 2, "a": "x"}])) == Filing.parse(table([["x", 2]]))


def test_cells_keep_their_types():
    row = ["007", 7, 7.0, True, None]
    stored = Filing.parse(table([row], "abcde")).table.rows[0]
    assert [(cell, type(cell)) for cell in stored] == [(cell, type(cell)) for cell in row]


@pytest.mark.parametrize(
    ("filing", "axis"),
    [
        (chart([("2026-01-01", 1)], kind="bar"), "category"),
        (chart([("2026-01-01", 1)]), "time"),
        (line([("2026-01", 1), ("2026-02-01T10:00+02:00", 1)]), "time"),
        (line([(1, 1), (2.5, "3")]), "number"),
        (line([("1", 1), ("2", 1)]), "category"),
        (chart([(1, 1), (1, 2)], kind="point"), "number"),
    ],
)
def test_the_axis_follows_from_the_points(filing, axis):
    assert Filing.parse(filing).chart.x_type == axis


def test_numpy_decimals_and_dates_become_plain_values():
    points = [(date(2026, 1, 1), np.float32(0.1)), (np.datetime64("2026-01-02"), Decimal("2.5"))]
    filing = Filing.parse(line(points) | {"value": np.int64(3)})
    assert (type(filing.value), filing.chart.x_type) == (int, "time")
    assert [point.y for point in filing.chart.series[0].points] == [0.1, 2.5]


def test_numbers_are_written_without_losing_their_size():
    values = [0.00031, 2.6e-7, 1234567.8, -0.5, 1e21, 0, 99.996, 199.996]
    written = ["0.00031", "2.6e-7", "1,234,568", "-0.5", "1e21", "0", "99.996", "200"]
    assert list(map(format_number, values)) == written
