"""A team store behind a pooler, on a connection that drops, and with a writer that is suspended."""

import os
import signal

import psycopg
import pytest

import measure_widget as mw
import writers
from filings import number
from measure_widget.project import writing
from postgres import name_project


@pytest.fixture
def url(postgres, repo):
    name_project(repo)
    return postgres.new_database()


def test_a_pooled_connection_is_left_as_it_was_found(postgres, url, monkeypatch):
    with postgres.pooled(url) as pooled, psycopg.connect(pooled, autocommit=True) as other:
        other.execute("CREATE TABLE theirs (n int)")
        settings = other.execute("SELECT name, setting FROM pg_settings").fetchall()
        project, reader = mw.open(store=pooled), mw.open(store=pooled, read_only=True)
        for value in range(8):
            project.record(**number(value))
            assert reader.card("build-time").latest.value == value
            if value == 6:
                project.store.close()
        monkeypatch.setattr(writing, "SMALL", 0)
        project.record_many([number(1), number(2, id="new")])
        with pytest.raises(mw.MeasureError, match="read-only"):
            reader.store.query("DELETE FROM runs")
        other.execute("INSERT INTO theirs VALUES (1)")
        assert other.execute("SELECT name, setting FROM pg_settings").fetchall() == settings
        assert other.execute("SELECT * FROM pg_prepared_statements").fetchall() == []
        assert reader.count() == 2


@pytest.mark.parametrize("encoding", ["utf8", "latin1"])
def test_a_url_may_name_an_encoding(url, encoding):
    project = mw.open(store=f"{url}&client_encoding={encoding}")
    assert project.record(**number(title="時間")).title == "時間"


def test_a_commit_whose_answer_is_lost_is_found_by_its_run(postgres, url):
    cuts = []
    with postgres.relayed(url, cuts) as relayed:
        project = mw.open(store=relayed)
        project.record(**number(1))
        cuts.append("after")
        assert project.record(**number(2)).run_count == 2
        cuts.append("after")
        assert project.record_many([number(3), number(4)]) == 2
        cuts.append("before")
        with pytest.raises(mw.MeasureError, match="nothing was stored"):
            project.record(**number(5))
        assert (cuts, [run.value for run in project.history("build-time")]) == ([], [1, 2, 3, 4])


def test_a_suspended_batch_loses_the_lock_and_lands_when_it_goes_on(url):
    os.environ["MEASURE_WIDGET_STORE"] = url
    mw.record(**number(0))
    inbox, outbox = writers.processes.Pipe(duplex=False)
    process = writers.start(writers.suspend_in_a_batch, outbox)
    try:
        assert inbox.poll(30)
        assert mw.record(**number(1)).run_count == 2
    finally:
        os.kill(process.pid, signal.SIGCONT)
        process.join(30)
    assert (process.exitcode, mw.open().card("build-time").run_count) == (0, 3)
