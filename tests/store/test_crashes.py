"""Many writers at once, and writers that are killed."""

import json
import os
import random
import shutil
import signal
import sqlite3
import time
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path

import pytest

import measure_widget as mw
from filings import number
from measure_widget.panel.backend import Backend
from measure_widget.store import formats
from writers import (
    EACH,
    WRITERS,
    file_forever,
    file_in_turn,
    import_forever,
    migrate_forever,
    processes,
    start,
)

pytestmark = pytest.mark.slow


class OpenPanel:
    """What a page knows when it follows the change feed."""

    def __init__(self):
        self.backend = Backend(mw.open())
        self.revision, self.runs = 0, {}

    def refresh(self):
        changes = self.backend.handle({"type": "changes", "since": self.revision})["result"]
        self.revision = changes["revision"]
        self.runs |= {card["id"]: card["run_count"] for card in changes["cards"]}


def test_sixteen_writers_on_a_new_store_lose_and_double_nothing(store):
    barrier = processes.Barrier(WRITERS + 1)
    writers = [start(file_in_turn, writer, barrier) for writer in range(WRITERS)]
    barrier.wait(timeout=120)
    panel = OpenPanel()
    while any(writer.is_alive() for writer in writers):
        panel.refresh()
        time.sleep(0.02)
    panel.refresh()
    assert [writer.exitcode for writer in writers] == [0] * WRITERS
    project = mw.open()
    histories = {card.id: project.history(card.id) for card in project.cards()}
    values = sorted(run.value for runs in histories.values() for run in runs)
    assert values == [writer * 1000 + turn for writer in range(WRITERS) for turn in range(EACH)]
    assert panel.runs == {id: len(runs) for id, runs in histories.items()}
    assert project.card("shared").latest == histories["shared"][-1]


def kill_at_random(work, round, chance):
    """Everything that the child acknowledged before `kill -9`."""
    reader, writer = processes.Pipe(duplex=False)
    child = start(work, round, writer)
    writer.close()
    acknowledged = [reader.recv()]
    time.sleep(chance.uniform(0, 0.05))
    os.kill(child.pid, signal.SIGKILL)
    child.join()
    with suppress(EOFError):
        while True:
            acknowledged.append(reader.recv())
    return acknowledged


def assert_intact(path):
    with closing(sqlite3.connect(path)) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


@pytest.mark.parametrize(
    ("store", "work", "kills"),
    [
        ("sqlite", file_forever, 100),
        ("sqlite", import_forever, 50),
        ("postgres", file_forever, 15),
    ],
    indirect=["store"],
)
def test_a_killed_writer_leaves_every_acknowledged_run_and_no_half_batch(store, work, kills):
    chance = random.Random(7)
    acknowledged = [name for n in range(kills) for name in kill_at_random(work, n, chance)]
    project = mw.open()
    cards = project.cards()
    stored = Counter(run.source for card in cards for run in project.runs(card.id))
    assert set(acknowledged) <= {source.split("/")[0] for source in stored}
    assert all(runs == int(source.split("/")[1]) for source, runs in stored.items())
    assert sum(card.run_count for card in cards) == stored.total()
    if not project.store.shared:
        assert_intact(store)


@pytest.mark.parametrize("store", ["sqlite"], indirect=True)
def test_a_killed_migration_is_whole_or_undone(store):
    mw.open().record_many(number(n) for n in range(500))
    chance = random.Random(7)
    for round in range(50):
        copy = shutil.copy(store, f"{store}.{round}")
        kill_at_random(migrate_forever, round, chance)
        assert_intact(copy)
        with closing(sqlite3.connect(copy)) as connection:
            [(version,)] = connection.execute("SELECT version FROM measure_format")
            payloads = [payload for (payload,) in connection.execute("SELECT payload FROM runs")]
        steps = version - formats.VERSION
        assert {len(payload) - len(payload.rstrip()) for payload in payloads} == {3 * steps}
        assert sorted(json.loads(payload)["value"] for payload in payloads) == list(range(500))
        for file in Path(store).parent.glob(f"{Path(copy).name}*"):
            file.unlink()
