import html

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from plotly import graph_objects

from measure_widget.model.chart import Chart
from measure_widget.model.errors import MeasureError
from measure_widget.panel.charts import chart_figure
from measure_widget.panel.plotting import literal
from measure_widget.panel.tables import chart_table, table_view


def chart(xs, ys=None, **fields):
    points = [{"x": x, "y": y} for x, y in zip(xs, ys or range(1, len(xs) + 1), strict=True)]
    return Chart.model_validate({"series": [{"points": points}]} | fields)


def texts(table):
    return [[cell if isinstance(cell, str) else cell.text for cell in row] for row in table.rows]


@given(st.text())
def test_escaped_text_holds_nothing_that_plotly_acts_on(text):
    assert not set(literal(text)) & set("<>$%")
    assert literal(text) not in ("constructor", "__proto__")


@pytest.mark.parametrize("kind", ["bar", "line", "area", "point"])
@pytest.mark.parametrize("x_type", ["category", "time", "number"])
def test_every_kind_on_every_axis_is_a_valid_plotly_figure(kind, x_type):
    xs = ["2026-01-02", "2026-01-01", "2026-02-01"] if x_type == "time" else [2, 1, 30]
    points = [{"x": x, "y": y} for x, y in zip(xs, [1, None, -3], strict=True)]
    series = [{"name": name, "points": points} for name in "ab"]
    figure = chart_figure(Chart(kind=kind, x_type=x_type, series=series, x_label="x"), "T", "%")
    axis = graph_objects.Figure(figure.data, figure.layout).layout.xaxis
    assert axis.type == {"time": "date", "number": "linear"}.get(x_type, x_type)


@settings(max_examples=40)
@given(
    st.dictionaries(
        st.text(min_size=1).filter(str.strip),
        st.none() | st.floats(allow_nan=False, allow_infinity=False),
        min_size=1,
    ),
    st.sampled_from(["bar", "line", "area", "point"]),
)
def test_any_chart_keeps_its_points_in_figure_and_table(points, kind):
    filed = chart(list(points), list(points.values()), kind=kind, x_type="category")
    trace = chart_figure(filed, "T", None).data[0]
    assert trace["x" if trace.get("orientation") == "h" else "y"] == list(points.values())
    assert len(chart_table(filed, "T", None).rows) == len(points)


def test_x_order_comes_first_and_a_line_follows_the_axis():
    figure = chart_figure(chart(["c", "a", "b"], kind="line", x_order=["a", "gone"]), "T", None)
    assert list(map(html.unescape, figure.data[0]["x"])) == ["a", "c", "b"]
    assert figure.data[0]["y"] == [2, 1, 3]


def test_a_ranking_with_long_labels_runs_sideways_but_dates_do_not():
    ranking = chart_figure(chart(["checkout/routes.py", "cart/pricing.py"]), "T", None)
    days = chart_figure(chart([f"2026-01-0{day}" for day in range(1, 9)]), "T", None)
    assert (ranking.data[0]["orientation"], days.data[0]["orientation"]) == ("h", "v")


def test_times_with_offsets_are_placed_by_the_first_ones_clock():
    filed = chart(["2026-01-01T12:00+09:00", "2026-01-01T01:00Z"], kind="line")
    xs = chart_figure(filed, "T", None).data[0]["x"]
    assert xs == ["2026-01-01 10:00:00", "2026-01-01 12:00:00"]


def test_an_area_is_not_shaded_across_a_gap():
    _, shading = chart_figure(chart([1, 2, 3, 4], [5, 6, None, 7], kind="area"), "T", None).data
    assert shading["y"] == [0, 5, 6, 0, None, 0, 7, 0, None]


def test_runs_on_one_day_and_in_two_years_are_separate_points(record, shown):
    times = ["2024-03-01T09:00:00", "2025-03-01T09:00:00", "2025-03-01T17:00:00"]
    for value, time in enumerate(times):
        record(value=value, measured_at=time)
    (figure,) = shown("figure")
    assert figure["data"][0]["x"] == [time.replace("T", " ") for time in times]
    assert figure["layout"]["xaxis"]["type"] == "date"


def test_a_trend_breaks_at_a_new_query_and_leaves_out_another_unit(record, shown):
    record(value=7, unit="rows", query="a")
    record(value=1, unit="s", query="a")
    record(value=2000, unit="ms", query="b")
    (figure,) = shown("figure")
    assert figure["data"][0]["y"] == [1000, None, 2000]
    assert graph_objects.Figure(figure["data"], figure["layout"]).data


def test_a_chart_of_one_point_is_a_large_number(record, shown):
    record(chart={"series": [{"points": [{"x": "total", "y": 12}]}]})
    assert shown("headline")[0]["value"] == "12"
    assert not shown("figure")


def test_a_card_gives_a_real_figure(record):
    with pytest.raises(MeasureError, match="no figure"):
        record(value=1).figure()
    assert record(value=2).figure().data[0].y == (1, 2)


def test_table_numbers_line_up_and_keep_their_meaning():
    rows = [[2024, 1.5, 0.00031, "007", True], [2025, 12000, 2.6e-7, None, False]]
    table = table_view("T", list("abcde"), rows)
    assert texts(table) == [
        ["2024", "1.5", "0.00031", "007", "true"],
        ["2025", "12,000.0", "2.6e-7", "", "false"],
    ]
    assert [column.numeric for column in table.columns] == [True, True, True, True, False]


def test_shortened_labels_still_differ():
    names = [f"src/a/long/shared/path/module_{n}/implementation.py" for n in range(3)]
    aliases = chart_figure(chart(names), "T", None).layout["yaxis"]["labelalias"]
    assert html.unescape(aliases[literal(names[1])]) == "…/module_1/imple…"


def test_dates_that_would_overlap_are_not_all_named():
    figure = chart_figure(chart(["2026-03-01", "2026-03-02", "2026-03-19"]), "Sign-ups", None)
    assert figure.layout["xaxis"]["tickvals"] == ["2026-03-01", "2026-03-19"]
