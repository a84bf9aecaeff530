import pytest


@pytest.mark.parametrize(
    ("value", "unit", "read"),
    [
        (1.49956e-7, "s", ("150", "ns")),
        (2.88575e-5, "seconds", ("28.86", "µs")),
        (-0.208514, "s", ("-208.5", "ms")),
        (3e-10, "s", ("0.3", "ns")),
        (0, "s", ("0", "s")),
        (163.25, "s", ("163.25", "s")),
        (0.5, "h", ("0.5", "h")),
        (0.5, None, ("0.5", None)),
    ],
)
def test_only_a_fraction_of_a_second_changes_its_unit(record, shown, value, unit, read):
    assert record(value=value, unit=unit).latest.value == value
    (headline,) = shown("headline")
    assert (headline["value"], headline["unit"]) == read


def test_the_usual_range_and_the_trend_follow_the_headline(record, shown):
    values = [150, 151, 149, 152, 148, 150.5]
    for value in values:
        record(value=value * 1e-9, unit="s")
    assert shown("headline")[0]["note"]["text"].endswith(" ns)")
    (trend,) = shown("figure")
    assert trend["data"][0]["y"] == pytest.approx(values)
    assert trend["layout"]["yaxis"]["ticksuffix"] == " ns"
