import json
import random
import runpy

import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis_support import ACCURACY, START, file_values, history
from measure_widget.analysis.line import MAX_SHIFTS, WINDOW
from measure_widget.analysis.shifts import find_steps

series = runpy.run_path(str(ACCURACY / "series.py"))


def noisy(levels, seed=0):
    rng = random.Random(seed)
    return [level + rng.gauss(0, 1) for level in levels]


def places(card):
    return [round((shift.measured_at - START).total_seconds() / 3600) for shift in card.shifts]


def test_a_shift_names_the_run_and_commit_at_which_it_began(project):
    filings = history(noisy([100] * 20 + [110] * 10), branch="main", unit="s")
    project.record_many(filing | {"commit": f"c{i}"} for i, filing in enumerate(filings))
    [shift] = project.card("m").shifts
    assert (shift.run_id, shift.commit) == (project.history("m")[20].run_id, "c20")
    assert (shift.branch, shift.unit) == ("main", "s")
    assert (shift.before, shift.after, shift.percent) == pytest.approx((100, 110, 10), abs=1)
    assert project.lines("m").get("main", None).current_shift(None) == shift


def test_small_steps_are_found_among_outliers():
    rng = random.Random(11)
    cases = [series["step"](rng) for _ in range(400)]
    found = [[step.at - at for step in find_steps(values)] for values, at in cases]
    assert sum(len(off) == 1 and abs(off[0]) <= 2 for off in found) >= 0.9 * len(cases)


@pytest.mark.parametrize("make", series["WITHOUT_SHIFTS"], ids=lambda make: make.__name__)
def test_series_without_a_shift_seldom_get_one(make):
    rng = random.Random(12)
    allowed = 0.02 if make is series["flat"] else 0.08
    assert sum(bool(find_steps(make(rng))) for _ in range(300)) <= allowed * 300


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (list(range(100)), []),
        ([i // 5 for i in range(60)], []),
        ([1.05**i for i in range(100)], []),
        (noisy([i % 20 * 3 for i in range(120)]), []),
        ([5] * 50 + [6] * 3, []),
        ([5] * 50 + [6] * 4, [50]),
        ([100] * 20 + [1e9] + [100] * 10 + [110] * 20, [31]),
        (noisy([i / 2 + 12 * (i >= 60) for i in range(150)]), [60]),
        (noisy([10 * (i // 25) for i in range(100)]), [25, 50, 75]),
        (noisy([0] * 40 + [8] * 15 + [0] * 40), [40, 55]),
        ([1e308] * 10 + [-1e308] * 10, [10]),
    ],
)
def test_steps_are_told_from_climbs_seasons_and_spikes(values, expected):
    assert [step.at for step in find_steps(values)] == expected


def test_shifts_outlive_the_window_however_the_runs_were_batched(project):
    starts = [40, 99, 150, 201, 298, 420]
    values = noisy([100 + 12 * sum(i >= at for at in starts) for i in range(480)])
    whole = file_values(project, values, id="whole")
    filings, rng = history(values), random.Random(1)
    while filings:
        size = rng.choice([1, 1, 1, 2, 7, 60])
        project.record_many(filings[:size])
        del filings[:size]
    assert places(whole) == places(project.card("m")) == starts
    assert [s.after for s in whole.shifts] == [s.after for s in project.card("m").shifts]


def test_a_line_stays_small_however_long_its_history(project):
    card = file_values(project, [i // 36 % 2 for i in range(4000)])
    [line] = project.lines("m").all()
    [stretch] = line.stretches[""]
    assert len(line.marks) == len(stretch.values) == WINDOW
    assert MAX_SHIFTS <= len(card.shifts) <= MAX_SHIFTS + 4
    assert places(card)[-1] == 3996


def test_no_shift_crosses_a_change_of_query(project):
    filings = history([10] * 8 + [20] * 8 + [90] * 8)
    project.record_many(f | {"query": "old" if i < 16 else "new"} for i, f in enumerate(filings))
    assert places(project.card("m")) == [8]
    assert project.lines("m").get(None, None).current_shift(None) is None


def test_old_shifts_follow_a_change_of_unit(project):
    filings = history([2] * 20 + [3] * 200 + [3000] * 5)
    project.record_many(f | {"unit": "s" if i < 220 else "ms"} for i, f in enumerate(filings))
    assert [(s.before, s.after, s.unit) for s in project.card("m").shifts] == [(2000, 3000, "ms")]


def test_each_branch_has_its_own_shifts(project):
    project.record_many(history([1] * 10, branch="main") + history([5] * 5 + [9] * 5, branch="x"))
    assert [shift.branch for shift in project.card("m").shifts] == ["x"]


def test_extreme_values_leave_a_card_that_is_plain_json(project):
    filings = history([1e308] * 6 + [-1e308] * 6 + [1e308, 5e-324])
    project.record_many(f | {"unit": "h" if i < 13 else "ns"} for i, f in enumerate(filings))
    card = project.card("m")
    assert json.dumps(card.model_dump(), allow_nan=False, default=str)
    assert len(card.shifts) == 1


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False) | st.integers(0, 2), max_size=60))
def test_any_numbers_give_ordered_steps(values):
    found = [step.at for step in find_steps(values)]
    assert found == sorted(set(found))
    assert all(0 < at < len(values) for at in found)


@given(st.integers(0, 1000), st.sampled_from([2.0**-40, 0.5, -1, 2.0**60]))
def test_the_scale_of_a_series_does_not_matter(seed, scale):
    values, _ = series["step"](random.Random(seed), size=8)
    scaled = [value * scale for value in values]
    assert [step.at for step in find_steps(values)] == [step.at for step in find_steps(scaled)]
