import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis_support import breakdown, checks_of, make_run
from measure_widget.analysis.breakdown import summarize

BEFORE = breakdown(("Desktop", 7.0, 600), ("Mobile", 2.5, 400))
AFTER = breakdown(("Desktop", 7.3, 300), ("Mobile", 3.3, 700))


def file(project, parts, **fields):
    return project.record(id="b", title="By device", claim="Split.", breakdown=parts, **fields)


def test_a_change_is_split_into_mix_and_rate(project):
    first = file(project, BEFORE).breakdown
    assert (first.total, first.mix_effect, first.rate_effect) == (pytest.approx(5.2), None, None)
    card = file(project, AFTER)
    found = card.breakdown
    assert (found.total_before, found.total) == pytest.approx((5.2, 4.5))
    assert [part.mix_effect for part in found.segments] == pytest.approx([-2.145, 0.87])
    assert [part.rate_effect for part in found.segments] == pytest.approx([0.135, 0.44])
    assert [check.code for check in card.latest.checks] == ["simpson"]


@pytest.mark.parametrize("change", [{"query": "other"}, {"unit": "%"}])
def test_unlike_runs_are_not_split(project, change):
    file(project, BEFORE)
    card = file(project, AFTER, **change)
    assert card.breakdown.mix_effect is None
    assert "simpson" not in [check.code for check in card.latest.checks]


def test_another_dimension_is_not_split(project):
    file(project, BEFORE)
    assert file(project, AFTER | {"by": "country"}).breakdown.mix_effect is None


def test_an_excluded_run_is_not_compared(project):
    file(project, BEFORE)
    project.annotate(file(project, AFTER).latest.run_id, excluded="A bad export.")
    found = project.card("b").breakdown
    assert (found.total, found.mix_effect) == (pytest.approx(4.5), None)


def test_a_segment_that_comes_or_goes_is_all_mix():
    before = make_run(breakdown=breakdown(("a", 1, 1), ("old", 5, 1)), unit="s")
    after = make_run(breakdown=breakdown(("a", 1000, 1), ("new", 9000, 1)), unit="ms")
    effects = {
        part.name: (part.mix_effect, part.rate_effect) for part in summarize(after, before).segments
    }
    assert effects == {"a": (0, 0), "new": (4500, 0), "old": (-2500, 0)}


def segments(values):
    parts = st.dictionaries(
        st.sampled_from("abcde"), st.tuples(values, st.integers(0, 99)), min_size=1
    )
    weighty = parts.filter(lambda found: any(weight for _, weight in found.values()))
    return weighty.map(lambda found: breakdown(*((name, *pair) for name, pair in found.items())))


@given(segments(st.floats(-1e3, 1e3)), segments(st.floats(-1e3, 1e3)))
def test_the_effects_add_up_to_the_change(before, after):
    found = summarize(make_run(breakdown=after), make_run(breakdown=before))
    change = found.total - found.total_before
    assert found.mix_effect + found.rate_effect == pytest.approx(change, abs=1e-9)


EXTREME = segments(st.sampled_from([1.7e308, -1.7e308, 10**307, 0, 5e-324]))


@given(EXTREME, EXTREME)
def test_extreme_values_give_finite_findings(before, after):
    previous = make_run(breakdown=before)
    assert json.dumps(summarize(make_run(breakdown=after), previous).model_dump(), allow_nan=False)
    assert set(checks_of(previous, breakdown=after)) <= {"simpson"}


def test_groups_are_compared_at_the_same_mix():
    parts = breakdown(
        ("easy", 0.9, 10, "New"),
        ("hard", 0.5, 90, "New"),
        ("easy", 0.8, 90, "Old"),
        ("hard", 0.4, 10, "Old"),
        by="task",
    )
    assert checks_of(breakdown=parts)["simpson"].message == (
        "New is lower than Old overall (0.54 against 0.76), "
        "but higher at the same mix of task (0.7 against 0.6)."
    )
    groups = summarize(make_run(breakdown=parts), None).groups
    assert [group.adjusted for group in groups] == pytest.approx([0.7, 0.6])


def test_a_change_of_mix_alone_is_no_paradox():
    after = breakdown(("Desktop", 7.0, 300), ("Mobile", 2.5, 700))
    assert checks_of(make_run(breakdown=BEFORE), breakdown=after) == {}


@pytest.mark.parametrize(("value", "codes"), [(5.2, []), (5.23, []), (4.8, ["segments_mismatch"])])
def test_segments_must_add_up_to_their_parent(project, value, codes):
    project.record(id="p", title="Conversion", claim="Measured.", value=value, unit="%")
    assert [check.code for check in file(project, BEFORE, parent="p").latest.checks] == codes
