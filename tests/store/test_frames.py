import html
from datetime import date, timedelta
from decimal import Decimal
from enum import Enum

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import measure_widget as mw
from measure_widget.panel.charts import categories
from support import cli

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
        (np.timedelta64(5, "ns"), {"unit": "MB"}, "no unit of time"),
    ],
)
def test_unusable_data_is_refused_with_its_cause(data, options, message):
    with pytest.raises(mw.FilingError, match=message):
        record(data, **options)


YEARS = pd.DataFrame({"rev": [10, 20], "cost": [5, 6]}, index=[2025, 2026])


def test_an_index_of_whole_numbers_is_kept_unless_it_counts_the_rows():
    assert record(YEARS).table.rows == [[2025, 10, 5], [2026, 20, 6]]
    assert record(YEARS.reset_index(drop=True)).table.rows == [[10, 5], [20, 6]]
    assert record(pd.Series([0, 0, 1]).value_counts()).table.rows == [[0, 2], [1, 1]]


def test_a_chart_goes_by_the_first_text_or_date_column_or_else_by_such_an_index():
    assert points(record(YEARS, kind="line")) == {
        "rev": [(2025, 10), (2026, 20)],
        "cost": [(2025, 5), (2026, 6)],
    }
    named = YEARS.assign(shop=["a", "b"])
    assert points(record(named, y="rev")) == {"rev": [("a", 10), ("b", 20)]}
    assert points(record(YEARS, x="rev", kind="point")) == {"cost": [(10, 5), (20, 6)]}


def test_the_axis_follows_the_rows():
    rows = [("Q1", "a"), ("Q2", "b"), ("Q3", "a"), ("Q3", "b")]
    chart = record([{"q": q, "s": s, "n": 1} for q, s in rows], series="s").chart
    assert categories(chart) == categories(chart.model_copy(update={"x_order": None}))
    assert categories(chart) == ["Q1", "Q2", "Q3"]


SIZES = ["small", "medium", "large"]


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame({"s": pd.Categorical(["large", "small"], SIZES, ordered=True), "n": [1, 2]}),
        pl.DataFrame({"s": pl.Series(["large", "small"], dtype=pl.Enum(SIZES)), "n": [1, 2]}),
        pa.table({"s": pa.DictionaryArray.from_arrays([2, 0], SIZES, ordered=True), "n": [1, 2]}),
    ],
)
def test_ordered_categories_keep_their_order(frame):
    assert categories(record(frame, kind="bar").chart) == ["small", "large"]


def layout(data, **options):
    card = mw.record(title="T", claim="C.", data=data, **options)
    figure = card.figure()
    titles = [
        html.unescape(it.title.text or "") for it in (figure.layout.xaxis, figure.layout.yaxis)
    ]
    return figure.data[0], *titles


def test_axes_have_their_labels_and_the_unit():
    assert layout(YEARS, y="rev", unit="kEUR")[2] == "rev (kEUR)"
    labels = {"x_label": "Year", "y_label": "Revenue"}
    assert layout(YEARS, kind="line", unit="kEUR", **labels)[1:] == ("Year", "Revenue (kEUR)")


@pytest.mark.parametrize("columns", [["rev"], ["rev", "cost"]])
def test_a_table_shows_its_unit(columns):
    card = mw.record(title="T", claim="C.", data=YEARS[columns], unit="kEUR")
    assert "kEUR" in cli("show", card.id).stdout


def test_times_are_drawn_in_their_own_zone_through_summer_time():
    times = pd.to_datetime(["2026-03-07 09:00", "2026-03-09 09:00"]).tz_localize("America/New_York")
    trace, title, _ = layout(pd.DataFrame({"at": times, "n": [1, 2]}), kind="line")
    assert (trace.x, title) == (
        ("2026-03-07 09:00:00", "2026-03-09 09:00:00"),
        "at (America/New_York)",
    )


@pytest.mark.parametrize(
    ("second", "drawn"),
    [("03T00:00:00+09:00", "2026-03-03"), ("03T00:00:00Z", "2026-03-03 09:00:00")],
)
def test_times_with_offsets_are_drawn_by_one_named_clock(second, drawn):
    rows = [{"at": "2026-03-02T00:00:00+09:00", "n": 1}, {"at": f"2026-03-{second}", "n": 2}]
    trace, title, _ = layout(rows, kind="line")
    assert (trace.x, title) == (("2026-03-02", drawn), "at (UTC+09:00)")


def test_dates_with_no_kind_keep_their_gaps_and_weeks_are_named_by_their_first_day():
    weeks = pd.Series([1, 2], pd.PeriodIndex(["2026-01-05", "2026-01-26"], freq="W"))
    run = record(weeks, y="value")
    assert (run.chart.x_type, points(run)) == (
        "time",
        {"value": [("2026-01-05", 1), ("2026-01-26", 2)]},
    )


@pytest.mark.parametrize(
    "duration",
    [
        pd.Timedelta("90s"),
        np.timedelta64(90, "s"),
        timedelta(seconds=90),
        pa.scalar((0, 0, 90 * 10**9), pa.month_day_nano_interval()),
    ],
)
def test_a_duration_is_in_seconds_or_in_the_filings_unit(duration):
    seconds, minutes = record(duration), record(duration, unit="min")
    assert (seconds.value, seconds.unit, minutes.value) == (90, "s", 1.5)


def test_columns_of_durations_and_intervals():
    waits = pa.array([(0, 1, 10**9)], pa.month_day_nano_interval())
    table = record(pa.table({"wait": waits}), unit="ms").table
    assert (table.columns, table.rows) == (["wait (ms)"], [[86_401_000]])
    bins = pa.Table.from_pandas(pd.DataFrame({"age": pd.interval_range(0, 1), "n": [3]}))
    assert record(bins).table.rows == [["0 to 1", 3]]


def test_numbers_that_differ_are_labelled_differently():
    assert layout([{"x": "a", "y": 99.996}, {"x": "b", "y": 99.999}], y="y")[0].text == (
        "99.996",
        "99.999",
    )
    assert layout([{"x": "a", "y": 12.3451}, {"x": "b", "y": 12.3452}], y="y")[0].text == (
        "12.3451",
        "12.3452",
    )
    card = mw.record(title="Up", claim="C.", value=99.9999, unit="%")
    assert all("99.9999" in cli(*words).stdout for words in (["list"], ["show", card.id]))


@pytest.mark.parametrize(
    ("old", "new"), [("Mbps", "MBps"), ("mWh", "MWh"), ("Gib", "GiB"), ("mPa", "MPa")]
)
def test_case_can_make_another_unit(old, new):
    mw.record(title="T", claim="C.", query="q", value=800, unit=old)
    assert mw.record(title="T", claim="C.", query="q", value=100, unit=new).delta is None


def test_no_two_bars_share_a_place_when_clocks_go_back():
    hours = pd.date_range("2026-11-01 00:00", periods=4, freq="h", tz="America/New_York")
    trace, title, _ = layout(pd.DataFrame({"at": hours, "n": range(4)}), x="at")
    assert (len(set(trace.x)), title) == (4, "at (UTC-04:00)")


def test_nanoseconds_and_enumerations_are_kept():
    waits = pl.DataFrame({"wait": pl.Series([1500, None, 200], dtype=pl.Duration("ns"))})
    assert record(waits, unit="ns").table.rows == [[1500], [None], [200]]
    size = Enum("Size", SIZES)
    rows = [{"s": size.large, "n": 1}, {"s": size.small, "n": 2}]
    assert categories(record(rows, y="n").chart) == ["small", "large"]
