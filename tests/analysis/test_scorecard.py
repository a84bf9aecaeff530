import json

import pytest

from analysis_support import history
from measure_widget.analysis.scorecard import MAX_DIMENSIONS, MAX_OUTCOMES


def summary(project, cards):
    filings = history([None] * len(cards))
    project.record_many(f | {"scorecard": card} for f, card in zip(filings, cards, strict=True))
    return project.card("m").scorecard


def test_each_dimension_has_its_means_and_declining_ones_come_first(project):
    grades = [{"flat": "B", "up": "C", "down": "A"}] * 5 + [
        {"flat": "B", "up": "A+", "down": "B-"}
    ] * 5
    found = summary(project, [{"scores": scores} for scores in grades]).dimensions
    assert [(name, d.trend) for name, d in found.items()] == [
        ("down", "down"),
        ("flat", "steady"),
        ("up", "up"),
    ]
    assert (found["down"].n, found["down"].overall, found["down"].recent) == pytest.approx(
        (10, 3.35, 2.7)
    )


@pytest.mark.parametrize(
    ("scores", "trend"),
    [
        (["A", "B", "C", "D", "F"], "steady"),
        (["B"] * 5 + ["B+"] * 5, "steady"),
        ([3] * 5 + [3.32] * 5, "up"),
    ],
)
def test_a_trend_needs_more_than_five_scores_and_a_clear_lead(project, scores, trend):
    assert summary(project, [{"scores": {"d": s}} for s in scores]).dimensions["d"].trend == trend


def test_a_second_opinion_takes_precedence_even_when_it_is_not_applicable(project):
    card = {
        "scores": {"a": "A", "b": "A", "c": "A", "d": "N/A"},
        "second_opinion": {"a": "B", "b": "N/A"},
    }
    found = summary(project, [card]).dimensions
    assert {name: d.overall for name, d in found.items()} == {"a": 3, "c": 4}


def test_drift_counts_whole_letters(project):
    pairs = [("A+", "B-"), ("B-", "D+"), ("D", "F"), ("C", "F"), ("A", "N/A"), (4, 1)]
    cards = [{"scores": {"d": a}, "second_opinion": {"d": b}} for a, b in pairs]
    found = summary(project, [*cards, {"scores": {"d": "A"}, "second_opinion": {}}])
    assert (found.runs, found.second_opinions, found.drifted) == (7, 6, 2)


def test_outcomes_are_shares_of_all_runs(project):
    outcomes = ["reject", "approve", "approve", None]
    found = summary(project, [{"scores": {"d": 1}, "outcome": word} for word in outcomes])
    assert list(found.outcomes.items()) == [("approve", 0.5), ("reject", 0.25)]


def test_filing_one_by_one_gives_the_same_summary(project):
    cards = [{"scores": {"d": grade}, "outcome": grade} for grade in "ABCABDFA"]
    for card in cards:
        found = project.record(id="one", title="T", claim="Graded.", scorecard=card).scorecard
    assert found == summary(project, cards)


def test_a_changed_query_starts_a_new_tally(project):
    for query in ("old", "old", "new"):
        card = project.record(
            id="m", title="T", claim="C", query=query, scorecard={"scores": {"d": 1}}
        )
    assert card.scorecard.runs == 1


def test_ever_new_names_do_not_grow_the_tally(project):
    found = summary(project, [{"scores": {f"d{i}": 1}, "outcome": f"o{i}"} for i in range(300)])
    assert (len(found.dimensions), len(found.outcomes)) == (MAX_DIMENSIONS, MAX_OUTCOMES + 1)
    assert sum(found.outcomes.values()) == pytest.approx(1)


def test_extreme_scores_stay_finite(project):
    found = summary(
        project, [{"scores": {"d": s}} for s in [1.7e308, -1.7e308] * 2 + [1.7e308] * 5]
    )
    assert json.dumps(found.model_dump(), allow_nan=False)
