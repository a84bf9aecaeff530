import os
import signal
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import pytest

import measure_widget as mw
from filings import number
from measure_widget.model.card import Unreadable
from measure_widget.model.times import now
from measure_widget.project import Selection
from measure_widget.store import database, formats
from support import BIN, cli
from writers import add_format

RECORD = ["record", "--title", "t", "--claim", "c", "--value", "1"]


@pytest.fixture
def path(repo, tmp_path):
    path = tmp_path / "data" / "store.sqlite"
    path.parent.mkdir()
    os.environ["MEASURE_WIDGET_STORE"] = str(path)
    return path


def refused_untouched(path, message):
    before = path.read_bytes()
    for command in (RECORD, ["list"]):
        assert message in cli(*command, check=False).stderr
    assert path.read_bytes() == before


def in_private_mounts(script):
    """Run a shell script that may mount, unseen by the rest of the machine."""
    prefix = ["unshare", "--map-root-user", "--mount"]
    if sys.platform != "linux" or subprocess.run([*prefix, "true"]).returncode:
        pytest.skip("this system does not allow a private mount namespace")
    return subprocess.run([*prefix, "bash", "-c", script], capture_output=True, text=True)


def test_the_store_is_private(path):
    mw.record(**number())
    assert {file.stat().st_mode & 0o777 for file in path.parent.iterdir()} == {0o600}


def test_a_file_that_is_no_database(path):
    path.write_text("name,value\n" * 500)
    refused_untouched(path, "not a measure-widget store")


@pytest.mark.parametrize("journal", ["delete", "wal"])
def test_another_programs_database(path, journal):
    with closing(sqlite3.connect(path)) as other:
        other.executescript(f"PRAGMA journal_mode = {journal}; CREATE TABLE runs (x)")
    refused_untouched(path, "another program's database")


def test_a_damaged_file(path):
    cli(*RECORD)
    data = path.read_bytes()
    path.write_bytes(data[:8192] + b"\xff" * (len(data) - 8192))
    refused_untouched(path, "is damaged")


def test_a_newer_format_is_refused_even_by_a_process_that_has_it_open(store):
    project = mw.open()
    project.record(**number())
    project.store.query("UPDATE measure_format SET version = 99")
    with pytest.raises(mw.MeasureError, match=r"format 99.*Upgrade measure-widget"):
        project.record(**number())
    if not project.store.shared:
        refused_untouched(Path(store), "format 99")
    assert project.store.query("SELECT COUNT(*) FROM runs") == [(1,)]


def test_a_full_disk_and_a_read_only_folder(path):
    record = f"{BIN}/measure-widget {' '.join(RECORD)}"
    done = in_private_mounts(
        f"""
        mount -t tmpfs -o size=400k tmpfs {path.parent} && {record}
        cat /dev/zero > {path.parent}/ballast
        {record} --question {"x" * 50_000}
        rm {path.parent}/ballast
        {record}
        mount -o remount,ro {path.parent}
        {record}
        {BIN}/measure-widget history t --json
        """
    )
    assert "the disk is full" in done.stderr
    assert "read-only" in done.stderr
    assert done.stdout.count('"run_id"') == 2


def test_a_lock_held_too_long(store, monkeypatch):
    cli(*RECORD)
    holder = mw.open().store
    monkeypatch.setattr(database, "LOCK_SECONDS", 1)
    waiter = mw.open(store=store + "&application_name=w" if holder.shared else f"/{store}")
    with holder.transaction():
        holder.query("UPDATE projects SET name = name")
        with pytest.raises(mw.MeasureError, match="locked by another process"):
            waiter.record(**number())
    assert waiter.record(**number()).run_count == 1


def test_an_interrupt_just_as_the_lock_arrives_releases_it(store, monkeypatch):
    project = mw.open()
    project.record(**number())
    run = project.store._run

    def interrupted(sql, values):
        rows = run(sql, values)
        if sql.startswith("BEGIN"):
            raise KeyboardInterrupt
        return rows

    monkeypatch.setattr(project.store, "_run", interrupted)
    with pytest.raises(KeyboardInterrupt):
        project.record(**number())
    monkeypatch.delattr(project.store, "_run")
    assert project.record(**number()).run_count == 2


def test_an_interrupt_is_heard_while_waiting_for_the_lock(path, monkeypatch):
    mw.record(**number())
    monkeypatch.setattr(database, "LOCK_SECONDS", 3_600)
    interrupt = threading.Timer(0.3, signal.raise_signal, [signal.SIGINT])
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with closing(sqlite3.connect(path, isolation_level=None)) as holder:
        holder.execute("BEGIN IMMEDIATE")
        with pytest.raises(KeyboardInterrupt):  # noqa: PT012
            interrupt.start()
            mw.record(**number())
    signal.signal(signal.SIGINT, previous)
    assert mw.record(**number()).run_count == 2


@pytest.mark.parametrize(
    "location", ["dbname=shop password=hunter2", "postgresql:/app:hunter2@/shop", "app:hunter2@/x"]
)
def test_a_mistyped_url_is_not_taken_for_a_file(repo, location):
    with pytest.raises(mw.MeasureError, match="file path or a postgresql:// URL") as refusal:
        mw.open(store=location).record(**number())
    assert "hunter2" not in str(refusal.value)


def test_a_clock_set_back_is_named_and_the_new_run_is_still_the_latest(store, monkeypatch):
    mw.record(**number(1))
    monkeypatch.setattr("measure_widget.project.batch.now", lambda: now() - timedelta(hours=3))
    with pytest.warns(UserWarning, match="clock is behind"):
        card = mw.record(**number(2))
    assert (card.latest.value, card.delta.absolute) == (2, 1)
    assert card.latest.measured_at < now() - timedelta(hours=2)


def test_a_damaged_payload_spoils_only_its_own_card(store):
    project = mw.open()
    project.record_many([number(1, id="bad"), number(2, id="bad"), number(id="good")])
    run_id = project.card("bad").latest.run_id
    project.store.query("UPDATE runs SET payload = ? WHERE run_id = ?", '{"title": 4', run_id)
    assert [isinstance(card, Unreadable) for card in project.page(Selection())] == [False, True]
    with pytest.warns(UserWarning, match="damaged"):
        assert [card.id for card in project.cards()] == ["good"]
    with pytest.warns(UserWarning, match="damaged"):
        assert project.record(**number(5, id="bad")).delta.absolute == 4


def test_a_damaged_summary_is_rebuilt_by_the_next_filing(store):
    project = mw.open()
    project.record(**number(1))
    project.store.query("UPDATE lines SET state = 'x'")
    project.store.query("UPDATE branches SET findings = 'x', quantities = 'x'")
    project.store.query("UPDATE measurements SET shifts = 'x'")
    assert project.record(**number(3)).delta.absolute == 2


def test_a_store_that_is_replaced_while_open_is_reopened(path):
    project = mw.open()
    project.record(**number())
    path.rename(path.with_name("kept.sqlite"))
    assert project.record(**number()).run_count == 1
    assert mw.open(store=path.with_name("kept.sqlite")).count() == 1


def test_a_migration_backs_up_first_and_is_all_or_nothing(store, monkeypatch):
    project = mw.open()
    card = project.record(**number())
    released = formats.VERSION

    def add_column(database):
        database.query("ALTER TABLE runs ADD COLUMN extra TEXT")

    def fail(database):
        database.query("SELECT no_such_column")

    add_format(monkeypatch, add_column)
    add_format(monkeypatch, fail)
    project.store.close()
    with pytest.raises(mw.MeasureError, match="no_such_column"):
        project.cards()
    monkeypatch.setattr(formats, "VERSION", released + 1)
    assert project.cards() == [card]
    assert project.store.query("SELECT extra FROM runs") == [(None,)]
    if project.store.shared:
        assert project.store.query(f"SELECT COUNT(*) FROM format_{released}_runs") == [(1,)]
    else:
        monkeypatch.setattr(formats, "VERSION", released)
        assert mw.open(store=f"{store}.format-{released}.bak").cards() == [card]


def test_a_store_that_is_no_plain_file_is_refused(path):
    os.mkfifo(path)
    with pytest.raises(mw.MeasureError, match="not a file"):
        mw.record(**number())
