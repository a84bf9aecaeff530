import pytest

from analysis_support import bars, make_run
from measure_widget.analysis.compare import compare_runs


def listed(comparison):
    return [(c.series, c.label, c.kind, c.absolute) for c in comparison.changes]


def test_two_charts_show_what_rose_fell_appeared_and_vanished():
    before = make_run(chart=bars({"a": 1, "b": 9, "c": 3, "gone": 4}), unit="s")
    after = make_run(chart=bars({"new": 7, "a": 2000, "b": 5000, "c": 3000}), unit="ms")
    found = compare_runs(before, after)
    assert listed(found) == [
        ("", "b", "fell", -4000),
        ("", "a", "rose", 1000),
        ("", "new", "appeared", None),
        ("", "gone", "vanished", None),
    ]
    assert (found.unchanged, found.changes[1].percent) == (1, 100)


@pytest.mark.parametrize(
    ("columns", "old", "new", "label"),
    [
        (
            ["test", "state", "ms"],
            [["a", "ok", 1], ["b", "ok", 2]],
            [["b", "slow", 5], ["a", "ok", 1]],
            "b",
        ),
        (
            ["os", "arch", "ms"],
            [["x", "x86", 1], ["x", "arm", 2]],
            [["x", "arm", 5], ["x", "x86", 1]],
            "x · arm",
        ),
        (
            ["os", "arch", "ms"],
            [["x", "arm", 2]],
            [["x", "arm", 5], ["x", "mips", None]],
            "x · arm",
        ),
        (["year", "ms"], [[2024, 1], [2025, 2]], [[2025, 5], [2024, 1]], "2025"),
        (["year", "ms"], [[2025, 2]], [[2025, 5], [2026, None]], "2025"),
    ],
)
def test_table_rows_are_matched_by_their_keys(columns, old, new, label):
    before, after = (make_run(table={"columns": columns, "rows": rows}) for rows in (old, new))
    assert listed(compare_runs(before, after)) == [("ms", label, "rose", 3)]


@pytest.mark.parametrize(
    ("change", "word"), [({"query": "q"}, "queries"), ({"unit": "MB"}, "units")]
)
def test_unlike_runs_are_not_compared(change, word):
    found = compare_runs(make_run(value=1), make_run(value=2, **change))
    assert (found.changes, word in found.refusal) == ([], True)
