import random

import pytest
from hypothesis import given, settings

import measure_widget as mw
from filings import any_json, number, valid_filings
from measure_widget.model.content import Content
from measure_widget.project import Filer, Selection
from support import git


@pytest.fixture
def project(store):
    return mw.open()


def dated(value, day, branch="main", **fields):
    return number(value, measured_at=f"2026-01-{day:02}", branch=branch, **fields)


def ids(cards):
    return [card.id for card in cards]


def test_a_rerun_keeps_the_id_the_creation_time_and_the_place(project):
    first = project.record(**number(200))
    project.record(**number(title="Other"))
    again = project.record(**number(150))
    assert (again.id, again.created_at, again.run_count) == ("build-time", first.created_at, 2)
    assert (again.delta.absolute, again.delta.percent) == (-50, -25)
    assert ids(project.cards()) == ["other", "build-time"]
    assert [run.value for run in project.history("build-time")] == [200, 150]


def test_without_an_id_only_the_same_title_and_query_join(project):
    assert project.record_many(number(query=f"make {n % 8}") for n in range(16)) == 16
    assert [card.run_count for card in project.cards()] == [2] * 8


def test_a_batch_joins_by_a_query_that_changed_within_it(project):
    project.record_many([number(id="a"), number(id="a", query="ninja"), number(query="ninja")])
    assert [card.run_count for card in project.cards()] == [3]


@pytest.mark.parametrize("batched", [False, True])
def test_without_an_id_a_query_that_was_replaced_starts_a_new_card(project, batched):
    filings = [number(id="a"), number(id="a", query="ninja"), number()]
    for batch in [filings] if batched else [[filing] for filing in filings]:
        project.record_many(batch)
    assert ids(project.cards()) == ["build-time", "a"]


def test_a_query_changed_on_one_branch_does_not_split_anothers_history(project, repo):
    project.record(**number(100, query="make \nmake test"))
    git(repo, "switch", "-c", "fast")
    project.record(**number(10, id="build-time", query="ninja"))
    git(repo, "switch", "main")
    card = project.record(**number(110, query="make\r\nmake test"))
    assert (card.id, card.delta.absolute) == ("build-time", 10)


@pytest.mark.parametrize(
    ("title", "id"),
    [("बिल्ड समय", "बिल्ड-समय"), ("Cafe\u0301 sales", "café-sales"), ("⚠️ p95_ms", "p95-ms")],
)
def test_an_id_keeps_the_marks_of_its_title(project, title, id):
    assert project.record(**number(title=title)).id == id


def test_a_title_joins_however_its_accents_are_encoded(project):
    project.record(**number(title="Café"))
    assert project.record(**number(title="Cafe\u0301")).run_count == 2


def test_a_negative_limit_is_refused(project):
    project.record(**number())
    with pytest.raises(mw.MeasureError, match="cannot be negative"):
        project.history("build-time", limit=-1)


def test_settings_carry_over_while_the_query_is_unchanged(project):
    project.record(**number(id="a", unit="s", higher_is_better=False, stale_after="1d"))
    same = project.record(**number(2, id="a"))
    changed = project.record(**number(3, id="a", query="ninja"))
    assert (same.latest.unit, same.latest.stale_after, same.delta.verdict) == ("s", "1d", "worse")
    assert (changed.latest.unit, changed.delta) == (None, None)


def test_the_delta_is_against_the_same_branch(project, repo):
    project.record(**number(100))
    git(repo, "switch", "-c", "fast")
    assert project.record(**number(10)).delta is None
    git(repo, "switch", "main")
    assert project.record(**number(110)).delta.absolute == 10
    assert project.card("build-time", branch="fast").latest.value == 10


def test_a_back_filled_run_takes_its_place_and_no_git_state(project):
    project.record(**number(30))
    card = project.record(**number(10, measured_at="2026-01-01"))
    assert (card.latest.value, card.delta.base) == (30, 10)  # A run with no branch stands in.
    assert project.record(**dated(20, 2)).delta.absolute == 10
    oldest = project.history(card.id)[0].provenance
    assert (oldest.branch, oldest.commit, oldest.dirty) == (None, None, None)


def test_the_order_and_batching_of_filings_do_not_change_the_card(project):
    filings = [dated(day**2, day, "ab"[day % 2]) for day in range(1, 20)]
    shuffled = random.Random(1).sample(filings, len(filings))
    project.record_many(filing | {"id": "ordered"} for filing in filings)
    project.record_many(filing | {"id": "batch"} for filing in shuffled)
    for filing in shuffled:
        project.record(**filing, id="single")
    seen = [
        (
            card.latest.value,
            card.delta,
            [[it.values for it in line.stretches[""]] for line in project.lines(card.id).all()],
        )
        for card in project.cards()
    ]
    assert seen == [seen[0]] * 3
    assert seen[0][0] == 361


@pytest.mark.parametrize("bad", [{"title": "No numbers", "claim": "c"}, number(metric="nope")])
def test_a_batch_is_all_or_nothing(project, bad):
    with pytest.raises(mw.FilingError, match=r"Filing 3: .*Nothing was filed"):
        project.record_many([number(), number(), bad])
    assert (project.cards(), project.revision()) == ([], 0)


def test_a_batch_longer_than_its_memory_gives_the_same_cards(project, monkeypatch):
    monkeypatch.setattr("measure_widget.store.writer._MAX_OPEN", 3)
    project.record_many(number(n, title=f"m{n % 7}") for n in range(21))
    assert [(card.run_count, card.delta.absolute) for card in project.cards()] == [(3, 7)] * 7
    assert project.count() == 7


def test_search_filters_and_pages(project):
    project.record_many(
        dated(1, day, title=f"Größe {day} 50%", stale_after="1d") for day in (1, 2, 3)
    )
    project.file(mw.Filing.parse(number(caveats=["Warm cache"])), Filer("mcp", "codex", "s1"))
    assert ids(project.cards(search="GRÖSSE 2")) == ["grösse-2-50"]
    assert project.count(Selection(search="%")) == project.count(Selection(stale=True)) == 3
    for chosen in (
        {"search": "warm"},
        {"origin": "mcp"},
        {"session": "s1"},
        {"ids": ["build-time"]},
    ):
        assert ids(project.cards(**chosen)) == ["build-time"]
    for chosen in ({"search": "' OR 1=1 --"}, {"branch": "x"}, {"ids": []}):
        assert project.cards(**chosen) == []
    assert (
        project.cards(2, offset=1) == project.cards(2, after="build-time") == project.cards()[1:3]
    )


def test_the_change_feed_names_what_changed(project):
    project.record_many([number(id="a"), number(id="b"), number(id="c")])
    seen = project.revision()
    project.record(**number(id="a"))
    project.delete("b")
    assert sorted(project.changed_since(seen)) == ["a", "b"]
    assert project.changed_since(project.revision()) == []


def test_trash_restore_and_purge(project):
    project.record_many([number(id="a"), number(id="a")])
    with pytest.raises(mw.MeasureError, match="not in the trash"):
        project.purge("a")
    assert (project.delete("a"), project.count(), ids(project.cards(trashed=True))) == (2, 0, ["a"])
    with pytest.raises(mw.MeasureError, match="in the trash"):
        project.card("a")
    with pytest.warns(UserWarning, match="was in the trash, and is restored"):
        assert project.record(**number(id="a")).run_count == 3
    project.delete("a")
    assert (project.restore("a"), project.count()) == (3, 1)
    project.delete("a")
    project.purge("a")
    assert (project.record(**number(id="a")).run_count, project.count()) == (1, 1)


def test_an_excluded_run_stays_but_leaves_the_trend(project):
    runs = [project.record(**number(value)).latest for value in (10, 99, 12)]
    project.annotate(runs[1].run_id, excluded="Laptop on battery", note="Seen twice")
    assert project.card("build-time").delta.absolute == 2
    assert [run.note for run in project.history("build-time")] == [None, "Seen twice", None]
    project.annotate(runs[2].run_id, excluded="Also wrong")
    assert project.card("build-time").delta is None
    assert project.record(**number(15)).delta.absolute == 5
    project.annotate(runs[1].run_id, excluded="")
    assert project.card("build-time").delta.absolute == -84


def test_an_unknown_id_suggests_the_nearest(project):
    project.record(**number())
    with pytest.raises(mw.MeasureError, match="Did you mean 'build-time'"):
        project.history("buildtime")


@settings(max_examples=60)
@given(valid_filings)
def test_any_valid_filing_survives_the_store(project, fields):
    filing = mw.Filing.parse(fields | {"id": f"m{project.revision()}"})
    project.record_many([filing, filing])
    names = set(Content.model_fields)
    stored = project.card(filing.id).latest
    assert stored.model_dump_json(include=names) == filing.model_dump_json(include=names)


@settings(max_examples=300)
@given(any_json)
def test_any_json_gives_a_card_or_a_validation_error(project, value):
    before = project.revision()
    try:
        project.record_many([number() | value if isinstance(value, dict) else value])
    except mw.FilingError:
        assert project.revision() == before
    else:
        assert len(project.cards(None)) == project.count()


@pytest.mark.parametrize("store", ["sqlite"], indirect=True)
@pytest.mark.parametrize("chosen", [{}, {"ids": ["m1", "m2"]}, {"parent": "m1"}, {"trashed": True}])
def test_listing_does_no_more_work_in_a_larger_project(project, chosen):
    def steps():
        counted = []
        project.store._connection.set_progress_handler(lambda: counted.append(1), 10)
        project.cards(10, **chosen)
        project.store._connection.set_progress_handler(None, 0)
        return len(counted)

    project.record_many(number(id=f"m{n}") for n in range(20))
    small = steps()
    project.record_many(number(id=f"m{n}") for n in range(20, 500))
    assert steps() <= small + 5
