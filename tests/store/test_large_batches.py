"""A large batch is worked out aside, sent hidden, and shown at once. Others write meanwhile."""

import random
from datetime import timedelta

import pytest

import measure_widget as mw
from filings import number
from measure_widget.project import writing
from measure_widget.project.catalog import Catalog, copy_project
from measure_widget.store import hidden, landing
from measure_widget.store.summary import rebuild_all
from stores import state, work

pytestmark = pytest.mark.filterwarnings("ignore:.*was in the trash")
TABLES = ("runs", "edits", "measurements", "lines", "branches", "labels", "batches")


@pytest.fixture(autouse=True)
def every_batch_is_large(monkeypatch):
    monkeypatch.setattr(writing, "SMALL", 0)
    monkeypatch.setattr(hidden, "_PAUSE_SECONDS", 0)


@pytest.fixture
def after_sending(monkeypatch):
    """Does something once, when a batch's rows are in the store but not shown."""

    def arrange(action):
        send, pending = landing.Landing._send, [action]

        def send_and_act(self, batch):
            send(self, batch)
            if pending:
                pending.pop()()

        monkeypatch.setattr(landing.Landing, "_send", send_and_act)

    return arrange


def rows(project):
    return [project.store.query(f"SELECT COUNT(*) FROM {name}")[0][0] for name in TABLES]


def assert_summaries_are_true(project):
    before = state(project)
    with project.store.transaction():
        rebuild_all(project.store)
    assert state(project) == before


@pytest.mark.parametrize("seed", range(5))
def test_it_merges_as_one_transaction_would_whatever_others_do(
    store, tmp_path, after_sending, seed
):
    rng, here = random.Random(seed), mw.open()
    other, expected = (mw.open(store=tmp_path / name) for name in "ab")
    work(here, rng, 12)
    copy_project(here, other)
    work(other, rng, 25)

    def meanwhile():
        work(here, rng, 8)
        with expected.store.transaction():
            copy_project(here, expected)
            copy_project(other, expected)

    after_sending(meanwhile)
    copy_project(other, here)
    assert state(here) == state(expected)
    assert_summaries_are_true(here)


def test_nothing_shows_before_all_of_it_does(store, after_sending):
    project = mw.open()
    project.record(**number(1, id="old"))
    before, seen = state(project), []
    after_sending(
        lambda: seen.extend(
            [state(project), project.branches(), Catalog(project.store).projects()[0].runs]
        )
    )
    revision = project.revision()
    dated = {"measured_at": "2026-01-01", "branch": "other"}
    project.record_many([number(2, id="old"), number(3, id="new", **dated)])
    assert seen == [before, ["main"], 1]
    assert (project.count(), project.changed_since(revision)) == (2, None)
    assert_summaries_are_true(project)


def test_a_card_that_both_create_gets_the_runs_of_both(store, after_sending):
    project = mw.open()
    after_sending(lambda: project.record(**number(9)))
    assert project.record_many([number(1), number(2)]) == 2
    assert sorted(run.value for run in project.history("build-time")) == [1, 2, 9]
    assert rows(project)[0] == 3


def test_the_same_runs_from_two_sides_are_stored_once(store, tmp_path, after_sending):
    project, other = mw.open(), mw.open(store=tmp_path / "other")
    project.record(**number(0, id="m"))
    other.record_many([number(1, id="m"), number(2, id="m")])
    after_sending(lambda: copy_project(other, project))
    assert copy_project(other, project).writer.added == 0
    assert (project.card("m").run_count, rows(project)[0]) == (3, 3)


def test_a_card_that_is_purged_meanwhile_starts_anew(store, after_sending):
    project = mw.open()
    project.record(**number(0, id="m"))
    after_sending(lambda: (project.delete("m"), project.purge("m")))
    project.record_many([number(1, id="m")])
    assert [run.value for run in project.history("m")] == [1]
    assert_summaries_are_true(project)


@pytest.mark.parametrize("is_killed", [False, True])
def test_a_batch_that_stops_leaves_nothing(store, after_sending, monkeypatch, is_killed):
    project = mw.open()
    project.record(**number(0, id="old"))
    before = state(project), rows(project)

    def stop():
        raise KeyboardInterrupt

    after_sending(stop)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        if is_killed:
            patch.setattr(hidden, "abandon_batch", lambda *_: None)
        project.record_many([number(1, id="old"), number(2, id="new")])
    assert state(project) == before[0]
    monkeypatch.setattr(hidden, "_ABANDONED_AFTER", timedelta(minutes=0 if is_killed else 5))
    project.record_many([])
    assert (state(project), rows(project)) == before


def test_a_small_batch_that_is_slow_moves_aside(store, monkeypatch, after_sending):
    monkeypatch.setattr(writing, "SMALL", 100)
    monkeypatch.setattr(writing, "_LOCK_SECONDS", 1e-9)
    project, sent = mw.open(), []
    after_sending(lambda: sent.append(True))
    assert (project.record_many([number(1), number(2)]), sent) == (2, [True])
    assert project.card("build-time").run_count == 2


def test_it_restores_what_was_in_the_trash(store):
    project = mw.open()
    project.record(**number(0, id="m"))
    project.delete("m")
    Catalog(project.store).delete(project.key)
    with pytest.warns(UserWarning, match="was in the trash") as told:
        project.record_many([number(1, id="m")])
    assert (len(told), project.count(), project.card("m").run_count) == (2, 1, 2)
