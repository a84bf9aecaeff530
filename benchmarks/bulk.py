"""Stores of a million runs, built in less time than `record_many` takes."""

import sqlite3
import uuid
from contextlib import closing
from datetime import timedelta

import psycopg

from benchmarks.sites import Site, number
from measure_widget.store.codec import encode
from measure_widget.store.merge import Copy, Head, Merge

RUNS_EACH = 10


def fill(site: Site, cards: int) -> None:
    """Files one card, and merges copies of its runs as the others, as an import would."""
    site.project.record_many(number(0, run) for run in range(RUNS_EACH))
    runs = site.project.history("build-0")
    with site.project.writing() as batch:
        merge = Merge(batch.writer, restore_purged=True)
        for card in range(1, cards):
            filing = number(card)
            own = {name: filing[name] for name in ("id", "title", "query")}
            earlier, copies = timedelta(seconds=cards - card), []
            for run in runs:
                stamps = {"run_id": uuid.uuid4().hex, "measured_at": run.measured_at - earlier}
                copy = run.model_copy(update=own | stamps)
                copies.append(Copy(copy.run_id, encode(copy), []))
            merge.add(Head(own["id"], runs[0].measured_at - earlier, None, False, []), copies)


def copy_tables(source: Site, target: Site) -> None:
    """From SQLite to an empty store on PostgreSQL, which has the same tables."""
    with (
        closing(sqlite3.connect(source.store)) as local,
        psycopg.connect(target.store, autocommit=True) as team,
    ):
        team.execute("SET search_path = measure_widget")
        for table in target.project.store.tables():
            rows = local.execute(f"SELECT * FROM {table}")
            team.execute(f"TRUNCATE {table}")
            with team.cursor().copy(f"COPY {table} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
            if rows.description[0][0] == "id":
                team.execute(f"SELECT setval('{table}_id_seq', MAX(id)) FROM {table}")
        team.execute("UPDATE projects SET key = %s", [target.project.key])
        # Else the server does these during the timings.
        team.execute("VACUUM ANALYZE")
        team.execute("CHECKPOINT")
    assert target.project.count() == source.project.count()
