"""However runs arrive, what is stored about them equals what their history gives."""

import random

import measure_widget as mw
from filings import number
from measure_widget.project.catalog import copy_project

BRANCHES = ("main", "fast", None)


def any_filing(rng, step):
    late = rng.random() < 0.15
    day = rng.choice(["0001-01-01", "1970-01-01", "2026-01-01"]) if late else "2026-01-01"
    minute = rng.randrange(step + 1) if late else step // 2 * 2
    filing = number(
        (100 if step // 40 % 2 else 200) + rng.random(),
        id="m",
        branch=rng.choices(BRANCHES, (8, 3, 1))[0],
        measured_at=f"{day}T{minute // 60:02}:{minute % 60:02}",
        unit="s",
    )
    segments = [{"name": name, "value": rng.random(), "weight": 1 + step} for name in "ab"]
    oddities = [
        {"unit": "ms", "value": filing["value"] * 1000},
        {"unit": "rows"},
        {"query": "ninja"},
        {"value": rng.choice([0, 1e308, -1e308, 5e-324, 10**300])},
        {"value": None, "scorecard": {"scores": {"a": rng.choice(["A", "C", 1e308])}}},
        {"breakdown": {"by": "os", "segments": segments}},
        {"stale_after": "1s"},
    ]
    return filing | (rng.choice(oddities) if rng.random() < 0.08 else {})


def summaries(project):
    cards = [project.card("m", branch) for branch in (None, *project.branches())]
    found = [project.cards(branch=name, stale=True) for name in (None, *project.branches())]
    return (
        [card.model_dump(exclude={"created_at"}) for card in cards],
        list(project.lines("m").all()),
        list(map(len, found)),
    )


def test_back_fills_batches_and_exclusions_give_the_summary_of_a_rebuild(store, tmp_path):
    rng, project, step = random.Random(3), mw.open(), 0
    while step < 400:
        size = rng.choice([1, 1, 5, 60])
        project.record_many(any_filing(rng, step + n) for n in range(size))
        step += size
        if rng.random() < 0.3:
            run = rng.choice(project.history("m", limit=rng.choice([1, 50])))
            project.annotate(run.run_id, excluded="" if run.excluded else "Noisy")
    rebuilt = mw.open(store=tmp_path / "rebuilt.sqlite")
    copy_project(project, rebuilt)
    assert summaries(project) == summaries(rebuilt)
