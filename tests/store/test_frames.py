from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import measure_widget as mw

COLUMNS = {"week": [date(2026, 1, 5), date(2026, 1, 12)], "actives": [10.5, None]}


def record(data, **options):
    return mw.record(title="Actives", claim="They vary.", data=data, **options).latest


def points(run):
    return {series.name: [(p.x, p.y) for p in series.points] for series in run.chart.series}


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.table])
def test_each_kind_of_frame_gives_the_same_chart_and_table(make):
    run = record(make(COLUMNS), x="week", y="actives", kind="line")
    assert points(run) == {"actives": [("2026-01-05", 10.5), ("2026-01-12", None)]}
    assert (run.chart.x_type, run.chart.y_label) == ("time", "actives")
    assert record(make(COLUMNS)).table.rows == [["2026-01-05", 10.5], ["2026-01-12", None]]


def test_a_groupby_keeps_its_labels():
    frame = pd.DataFrame({"shop": ["a", "a", "b"], "sales": np.array([0.1, 0.1, 3], "float32")})
    grouped = frame.groupby("shop")["sales"]
    assert points(record(grouped.max(), kind="bar")) == {"sales": [("a", 0.1), ("b", 3)]}
    assert record(grouped.agg(["count"])).table.rows == [["a", 2], ["b", 1]]


def test_a_column_splits_long_data_into_series():
    frame = pd.DataFrame({"os": ["a", "b"], "day": pd.to_datetime(["2026-01-01"] * 2), "n": [1, 2]})
    assert points(record(frame, series="os")) == {
        "a": [("2026-01-01", 1)],
        "b": [("2026-01-01", 2)],
    }


@pytest.mark.parametrize("scalar", [np.arange(4).mean(), Decimal("1.5"), pa.scalar(1.5)])
def test_a_scalar_is_a_value(scalar):
    assert record(scalar).value == 1.5


SALES = pd.DataFrame(
    {"shop": ["a", "a", None], "year": [2025, 2026, 2026], "day": date(2026, 1, 1), "n": [1, 2, 4]}
)


@pytest.mark.parametrize(
    ("data", "options", "expected"),
    [
        (SALES.groupby("year")["year"].count(), {}, {"year": [(2025, 1), (2026, 2)]}),
        (pd.Series({2025: 1, 2026: 2}), {}, {"value": [(2025, 1), (2026, 2)]}),
        (SALES.groupby("shop", dropna=False).n.sum(), {}, {"n": [("a", 3), ("(missing)", 4)]}),
        (SALES.pivot_table("n", "shop", "year"), {"y": 2026}, {"2026": [("a", 2)]}),
        (SALES[:2].set_index("year", drop=False), {"x": "year"}, {"n": [(2025, 1), (2026, 2)]}),
        (pd.Series({"a": pd.Timedelta("90s")}, name="wait"), {}, {"wait (s)": [("a", 90)]}),
    ],
)
def test_the_labels_and_units_of_a_pandas_result_are_kept(data, options, expected):
    assert points(record(data, kind="bar", **options)) == expected


def test_every_kind_of_missing_value_is_null_and_whole_decimals_stay_exact():
    row = {"a": pd.NaT, "b": pd.NA, "c": Decimal("NaN"), "n": Decimal(2**60 + 1)}
    assert record([row]).table.rows == [[None, None, None, 2**60 + 1]]


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (pl.DataFrame(COLUMNS), {"y": "active"}, "Did you mean 'actives'"),
        (pd.DataFrame({"n": range(30_000)}), {}, "30,000 rows"),
        (pd.DataFrame({"n": [np.inf]}), {}, r"rows\[0\]\[0\]: inf"),
        (pl.LazyFrame(COLUMNS), {}, "collected"),
        ("text", {}, "not str"),
        (pd.DataFrame([[1, 2]], columns=["n", "n"]), {}, "two columns have the same name"),
        (pd.DataFrame(), {}, "has no rows"),
        (np.timedelta64(5, "ns"), {}, "a duration is not a number"),
    ],
)
def test_unusable_data_is_refused_with_its_cause(data, options, message):
    with pytest.raises(mw.FilingError, match=message):
        record(data, **options)
