"""`released/` holds stores of demo data in each released format, and what was read from them."""

import gzip
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import measure_widget as mw
from measure_widget.project.catalog import Catalog, copy_project
from measure_widget.store import open_store, schema
from postgres import execute
from support import cli

RELEASED = [1]
JUDGED_ANEW = ("verdict", "usual_range")


def unpacked(name):
    return gzip.decompress((Path(__file__).parent / "released" / f"{name}.gz").read_bytes())


def like(actual, expected):
    """`actual` without the keys that later versions added, and with the old judge's opinions."""
    if isinstance(expected, dict):
        return {
            key: value if key in JUDGED_ANEW else like(actual[key], value)
            for key, value in expected.items()
        }
    if isinstance(expected, list):
        return [like(*pair) for pair in zip(actual, expected, strict=True)]
    return actual


def read(project):
    runs = {
        row.slug: [run.model_dump(mode="json") for run in project.runs(row.slug, trashed=True)]
        for row in project.measurements()
    }
    cards = [card.model_dump(mode="json") for card in project.cards()]
    return {"key": project.key, "cards": cards, "runs": runs}


@pytest.fixture(
    params=[(v, engine) for v in RELEASED for engine in ("sqlite", "postgres")], ids=str
)
def released(request, tmp_path):
    version, engine = request.param
    location = str(tmp_path / "store")
    if engine == "sqlite":
        Path(location).write_bytes(unpacked(f"format-{version}.sqlite"))
    else:
        location = request.getfixturevalue("postgres").new_database()
        execute(location, unpacked(f"format-{version}.postgres.sql"))
    expected = json.loads(unpacked(f"format-{version}.{engine}.json"))
    store = open_store(location, False)
    yield Catalog(store).open(expected["key"]), expected
    store.close()


def test_a_released_store_opens_whole_and_takes_new_runs(released):
    project, expected = released
    assert like(read(project), expected) == expected
    assert [card.id for card in project.cards(trashed=True)] == ["would-buy-again"]
    assert project.count() == len(expected["cards"])

    last = project.card("checkout-latency").latest
    again = last.model_dump(include={"id", "title", "claim", "query", "measured_at"})
    card = project.record(**again, value=last.value + 1, branch=last.branch)
    assert (card.delta.absolute, len(card.shifts)) == (pytest.approx(1), 1)


def test_its_old_bar_charts_gain_trends(released):
    project, _ = released
    quantities = project.card("files-that-change-most").quantities
    assert len(quantities) > 1
    assert any(quantity.delta for quantity in quantities)


def test_its_notes_and_trash_travel_as_edits(released, tmp_path):
    project, expected = released
    copy = mw.open(store=tmp_path / "copy.sqlite")
    copy_project(project, copy)
    assert like(read(copy) | {"key": project.key}, expected) == expected


def test_summaries_of_another_version_are_rebuilt(released):
    project, _ = released
    before = read(project)
    with project.store.transaction():
        project.store.query("UPDATE measure_format SET summaries = ?", schema.SUMMARIES + 1)
        project.store.query("UPDATE lines SET state = 'of another version'")
        project.store.query("UPDATE branches SET findings = '{}', quantities = '[]'")
        project.store.query("UPDATE runs SET edited = NULL")
    project.store.close()
    assert read(project) == before


def old_store(path, **edits):
    """The released SQLite store as the working directory's, with its one note or more changed."""
    path.write_bytes(unpacked("format-1.sqlite"))
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("UPDATE projects SET key = ?", [str(Path.cwd().resolve())])
        for old, new in edits.items():
            connection.execute("UPDATE runs SET payload = replace(payload, ?, ?)", [old, new])
    return path


def test_copying_from_an_old_store_leaves_it_as_it_was_and_loses_no_note(repo, tmp_path):
    theirs = old_store(tmp_path / "theirs")
    ours = old_store(tmp_path / "ours", **{"Demo note": "Later note"})
    before = theirs.read_bytes()
    cli("projects", "copy", "--from", theirs, "--to", ours)
    notes = {run["note"] for runs in read(mw.open(store=ours))["runs"].values() for run in runs}
    assert (notes, theirs.read_bytes()) == ({None, "Demo note\nLater note"}, before)
