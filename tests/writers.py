"""What child processes do while tests race them and kill them."""

import multiprocessing
import os
import signal
import sys
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import pytest

import measure_widget as mw
from filings import number
from measure_widget.cli import main
from measure_widget.project import Filer
from measure_widget.store import formats

# Children fork from a process that has the package loaded, so that each is at work at once.
processes = multiprocessing.get_context("forkserver")
processes.set_forkserver_preload(["measure_widget.panel.backend", "hypothesis", "pytest"])
WRITERS, EACH, BATCH = 16, 25, 40


def start(work, *args):
    process = processes.Process(target=in_child, args=(dict(os.environ), work, *args))
    process.start()
    return process


def in_child(env, work, *args):
    os.environ.clear()
    os.environ.update(env)
    work(*args)


def file_in_turn(writer, barrier):
    barrier.wait()
    for turn in range(EACH):
        mw.record(**number(writer * 1000 + turn, id="shared" if turn % 2 else f"own-{writer}"))


def batch(name, size):
    return [number(n, id=f"m{n % 3}", source=f"{name}/{size}") for n in range(size)]


def file_forever(round, acknowledge):
    for turn in count():
        name = f"{round}.{turn}"
        if turn % 2:
            mw.open().record_many(batch(name, BATCH))
        else:
            mw.record(**batch(name, 1)[0])
        acknowledge.send(name)


def import_forever(round, acknowledge):
    store = os.environ["MEASURE_WIDGET_STORE"]
    for turn in count():
        name = f"{round}.{turn}"
        scratch = Path.home() / f"scratch-{name}"
        os.environ["MEASURE_WIDGET_STORE"] = str(scratch)
        mw.open().record_many(batch(name, BATCH))
        main(["export", "-o", f"{scratch}.json"], standalone_mode=False)
        os.environ["MEASURE_WIDGET_STORE"] = store
        main(["import", f"{scratch}.json"], standalone_mode=False)
        acknowledge.send(name)


def add_format(monkeypatch, upgrade):
    """As a later release would: one more store format, which `upgrade` leads to."""
    monkeypatch.setattr(formats, "VERSION", formats.VERSION + 1)
    name = f"{formats.__name__}.format_{formats.VERSION}"
    monkeypatch.setitem(sys.modules, name, SimpleNamespace(upgrade=upgrade))


def rewrite_every_run(store):
    for _ in range(3):
        store.query("UPDATE runs SET payload = payload || ' '")


def migrate_forever(round, acknowledge):
    project = mw.open(store=f"{os.environ['MEASURE_WIDGET_STORE']}.{round}")
    while True:
        acknowledge.send("starting")
        add_format(pytest.MonkeyPatch(), rewrite_every_run)
        project.store.close()
        project.count()


def suspend_in_a_batch(tell):
    project, tries = mw.open(), count()

    def work(batch):
        filer = Filer("python")
        batch.file(filer.draft(mw.Filing.parse(number(2)), filer.provenance(None, live=False)))
        if next(tries) == 0:
            tell.send("holding the lock")
            os.kill(os.getpid(), signal.SIGSTOP)

    project.write_batch(work, size=1)
