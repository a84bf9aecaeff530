import math
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis_support import file_values
from measure_widget.analysis.noise import Side, suite_of, weigh
from measure_widget.model.numbers import format_number
from measure_widget.model.units import conversion


def file(project, value, **fields):
    return project.record(id="m", title="Speed", claim="Measured.", value=value, **fields)


def test_tiny_numbers_keep_their_digits():
    assert [format_number(0.00031), format_number(2.6e-7)] == ["0.00031", "2.6e-7"]


def test_a_convertible_unit_keeps_the_trend(project):
    file(project, 980, unit="us")
    card = file(project, 1.02, unit="ms")
    assert card.delta.percent == pytest.approx(4.08, abs=0.01)
    assert card.latest.checks == []
    [stretch] = project.lines("m").get("main", None).stretches[""]
    assert stretch.values == pytest.approx([0.98, 1.02])


def test_the_same_amount_in_another_unit_is_unchanged(project):
    file(project, 0.1, unit="h", higher_is_better=False)
    assert file(project, 360_000, unit="ms").delta.verdict == "unchanged"


@pytest.mark.parametrize(
    ("old", "new", "factor"),
    [
        ("min", "seconds", 60),
        ("GiB", "MiB", 1024),
        ("kB", "B", 1000),
        ("ns/op", "us/op", 1e-3),
        ("req/min", "req/s", 1 / 60),
        ("Users", "users", 1),
        ("s", "MB", None),
        ("Mb", "MB", None),
        ("m", "s", None),
        ("mW", "MW", None),
        ("ops/s", "ms/op", None),
        (None, "s", None),
    ],
)
def test_units_convert_only_within_their_kind(old, new, factor):
    assert conversion(old, new) == (factor and pytest.approx(factor))


def test_each_measurement_has_its_own_direction(project):
    project.record_many(
        {"id": unit, "title": unit, "claim": "Measured.", "value": value, "unit": unit}
        | {"higher_is_better": unit == "ops/s"}
        for unit, value in [("ops/s", 400), ("ms/op", 4), ("ops/s", 4000), ("ms/op", 40)]
    )
    assert [project.card(id).delta.verdict for id in ("ops/s", "ms/op")] == ["better", "worse"]


def test_coming_back_from_a_spike_is_no_regression(project):
    delta = file_values(project, [50, 52, 49, 51, 98, 50], higher_is_better=True).delta
    assert (delta.absolute, delta.verdict) == (-48, "within_noise")
    assert 40 < delta.usual_range[0] < 49 < 52 < delta.usual_range[1] < 60


@pytest.mark.parametrize(("values", "absolute", "percent"), [([-10, -5], 5, 50), ([0, 3], 3, None)])
def test_percent_is_of_the_size_of_the_earlier_value(project, values, absolute, percent):
    delta = file_values(project, values).delta
    assert (delta.absolute, delta.percent, delta.verdict) == (absolute, percent, "unknown")


@pytest.mark.parametrize(
    ("better", "last", "verdict"),
    [
        (False, 130, "worse"),
        (True, 130, "better"),
        (None, 130, "unknown"),
        (False, 120, "unsettled"),
        (False, 102, "within_noise"),
    ],
)
def test_the_latest_run_is_judged_against_the_usual_range(project, better, last, verdict):
    card = file_values(
        project, [100, 101, 99, 100.5, 98.5, 101, last], unit="s", higher_is_better=better
    )
    assert card.delta.verdict == verdict


def test_a_second_bad_run_is_still_worse(project):
    values = [100, 101, 99, 100.5, 98.5, 101, 99, 100, 150, 149]
    assert file_values(project, values, higher_is_better=False).delta.verdict == "worse"


def test_the_usual_range_follows_a_shift(project):
    rng = random.Random(1)
    values = [rng.gauss(100 if i < 25 else 130, 1) for i in range(31)]
    low, high = file_values(project, values).delta.usual_range
    assert 124 < low < high < 136


def weighed(history, value):
    """One run against a history in which each run was of other code."""
    return weigh(Side(list(history), 1, 0), Side([value], 1, 0))


def is_usual(history, value):
    low, high = weighed(history, value).usual
    return low <= value <= high


@pytest.mark.parametrize("unit", [None, "s"])
def test_any_change_of_a_constant_is_real(project, unit):
    card = file_values(project, [7] * 8 + [7.01], unit=unit, higher_is_better=False)
    assert card.delta.verdict == "worse"


def test_a_count_that_flickers_is_within_its_noise(project):
    values = [3] * 9 + [4] + [3] * 9 + [4] + [3] * 5 + [4]
    assert file_values(project, values, higher_is_better=False).delta.verdict == "within_noise"


def test_a_fall_from_a_steady_climb_is_unusual():
    climb = range(100, 130)
    assert (is_usual(climb, 130), is_usual(climb, 115)) == (True, False)
    assert weighed(climb, 115).outcome != "within_noise"


@pytest.mark.parametrize("runs", [5, 10, 30])
def test_plain_noise_seldom_leaves_the_range_or_is_called_a_change(runs):
    rng = random.Random(runs)
    cases = [([rng.gauss(50, 1) for _ in range(runs)], rng.gauss(50, 1)) for _ in range(2000)]
    assert sum(not is_usual(*case) for case in cases) / 2000 < 0.03
    assert sum(weighed(*case).outcome in ("higher", "lower") for case in cases) / 2000 < 0.03


@st.composite
def sides(draw, longest):
    finite = st.floats(allow_nan=False, allow_infinity=False)
    kind = draw(st.sampled_from([finite, finite.map(abs), st.floats(1, 2)]))
    values = draw(st.lists(kind, min_size=1, max_size=longest))
    error = draw(st.just(0) | finite.map(abs))
    return Side(values, draw(st.integers(1, len(values))), error)


@settings(max_examples=1000)
@given(sides(40), sides(6), st.booleans(), st.sampled_from([1, 2, 1000]))
def test_any_numbers_give_a_weighing_that_is_ordered_and_finite(base, new, higher_is_better, size):
    suite = suite_of([(base, new, higher_is_better)] * min(size, 2))._replace(size=size)
    found = weigh(base, new, suite, higher_is_better)
    usual = found.usual or (0, 0)
    assert all(map(math.isfinite, (found.base, found.new, found.low, found.high, *usual)))
    assert found.low <= found.high
    assert usual[0] <= usual[1]
    assert (found.outcome == "higher", found.outcome == "lower") == (found.low > 0, found.high < 0)
