"""Merging is a union of runs and edits, through `projects copy` and through `import`."""

import json
import random
from itertools import count, permutations

import pytest

import measure_widget as mw
from filings import number
from measure_widget.importers.job import import_paths
from measure_widget.project.catalog import copy_project
from stores import exported, state, work
from support import cli


@pytest.fixture
def fresh(repo, tmp_path):
    """Opens this project in a new, empty store."""
    numbers = count()
    return lambda: mw.open(store=tmp_path / f"store-{next(numbers)}.sqlite")


@pytest.fixture
def load(tmp_path):
    def into(project, archive):
        (tmp_path / "export.json").write_text(json.dumps(archive, sort_keys=True))
        outcome = import_paths(project, [tmp_path / "export.json"])
        assert outcome.failed == []
        return outcome

    return into


@pytest.fixture(params=["copy", "import"])
def merge(request, load):
    if request.param == "copy":
        return copy_project
    return lambda source, target: load(target, exported(source))


@pytest.mark.filterwarnings("ignore:.*was in the trash")
@pytest.mark.parametrize("seed", range(4))
def test_any_order_and_any_number_of_merges_give_the_same_store(fresh, merge, seed):
    rng, stores = random.Random(seed), [fresh() for _ in range(3)]
    for _ in range(2):
        for store in stores:
            work(store, rng, 8)
        merge(*rng.sample(stores, 2))
    states = []
    for order in permutations(stores):
        target = fresh()
        for source in (*order, rng.choice(stores)):
            merge(source, target)
        states.append(state(target))
    for source in (*stores[1:], stores[1]):
        merge(source, stores[0])
    assert [*states, state(stores[0])] == [states[0]] * 7


@pytest.mark.filterwarnings("ignore:.*was in the trash")
def test_both_engines_merge_alike(store, fresh, merge):
    rng, here, other = random.Random(9), mw.open(), fresh()
    work(here, rng, 20)
    work(other, rng, 20)
    merge(here, other)
    merge(other, here)
    assert state(here) == state(other)


def test_a_second_merge_brings_later_notes_exclusions_and_deletions(fresh, merge):
    source, target = fresh(), fresh()
    runs = [source.record(**number(value, id="a")).latest for value in (10, 99, 12)]
    source.record(**number(id="b"))
    merge(source, target)
    source.annotate(runs[1].run_id, note="On battery", excluded="Noisy")
    source.delete("b")
    merge(source, target)
    assert (target.run(runs[1].run_id).note, target.card("a").delta.absolute) == ("On battery", 2)
    assert [card.id for card in target.cards()] == ["a"]


def test_the_commands_say_that_edits_arrived(project, tmp_path):
    run = project.record(**number()).latest
    other = tmp_path / "other.sqlite"
    cli("projects", "copy", "--to", other)
    project.annotate(run.run_id, note="Later")
    assert "0 runs and 1 edit" in cli("projects", "copy", "--to", other).stdout
    mw.open(store=other).annotate(run.run_id, note="Later still")
    (tmp_path / "x.json").write_text(json.dumps(exported(mw.open(store=other))))
    assert "Imported 1 edit" in cli("import", tmp_path / "x.json").stdout
    assert "Nothing new" in cli("import", tmp_path / "x.json").stdout


def test_an_old_backup_does_not_undo_a_later_edit(fresh, load):
    project = fresh()
    run = project.record(**number()).latest
    project.annotate(run.run_id, note="Old")
    backup = exported(project)
    project.annotate(run.run_id, note="")
    load(project, backup)
    assert project.run(run.run_id).note is None


def test_an_edit_wins_over_one_from_a_clock_that_was_ahead(fresh, load):
    source, target = fresh(), fresh()
    run = source.annotate(source.record(**number()).latest.run_id, note="Theirs")
    archive = exported(source)
    archive["measurements"][0]["runs"][0]["edits"][0]["at"] = "2999-01-01T00:00:00Z"
    load(target, archive)
    target.annotate(run.run_id, note="Ours")
    load(target, archive)
    assert target.run(run.run_id).note == "Ours"


def test_a_run_filed_after_a_deletion_elsewhere_brings_the_card_back(fresh, merge):
    one, other = fresh(), fresh()
    one.record(**number(id="a"))
    merge(one, other)
    one.delete("a")
    other.record(**number(id="a"))
    merge(other, one)
    merge(one, other)
    assert one.card("a").run_count == other.card("a").run_count == 2


def test_unrelated_cards_whose_titles_give_the_same_id_stay_apart(fresh, merge):
    ours, theirs = fresh(), fresh()
    ours.record(**number(1, query="make"))
    theirs.record(**number(100, query="cargo build"))
    theirs.record(**number(5, title="Linking", parent="build-time"))
    for _ in range(2):
        merge(theirs, ours)
        merge(ours, theirs)
        ours.record(**number(2, query="make"))
        theirs.record(**number(200, query="cargo build"))
    merge(theirs, ours)
    histories = {card.id: [run.value for run in ours.history(card.id)] for card in ours.cards()}
    other_id = ours.card("linking").latest.parent
    assert histories == {"build-time": [1, 2, 2], other_id: [100, 200, 200], "linking": [5]}
    assert theirs.card("build-time").latest.query == "cargo build"


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [({}, {}), ({}, {"id": "build-time"}), ({"id": "a"}, {"id": "a", "query": "ninja"})],
)
def test_the_same_filing_or_a_chosen_id_is_one_card(fresh, merge, ours, theirs):
    one, other = fresh(), fresh()
    one.record(**number(**ours))
    other.record(**number(**theirs))
    merge(other, one)
    assert [card.run_count for card in one.cards()] == [2]


def test_two_cards_of_one_store_never_become_one(fresh, merge):
    source, target = fresh(), fresh()
    source.record(**number())
    source.record(**number(id="build-time", query="ninja"))
    source.record(**number())
    merge(source, target)
    merge(source, target)
    assert state(target) == state(source)


def with_unknown_fields(archive):
    run = archive["measurements"][0]["runs"][0]
    run["from_later"] = {"deep": [1, None]}
    run["provenance"]["planet"] = "Mars"
    run["chart"]["series"][0]["points"][0]["colour"] = "red"
    run["values"]["a"]["goal"] = 5
    edit = {"id": "e", "at": "2026-01-01T00:00:00Z", "field": "rating", "value": 5, "by": "agent"}
    run["edits"] = [edit]
    archive["measurements"][0]["edits"] = [edit | {"field": "pinned", "value": True}]
    return archive


@pytest.fixture
def later_archive(fresh):
    source = fresh()
    chart = {"series": [{"points": [{"x": "p", "y": 1}]}]}
    source.record(**number(chart=chart, values={"a": {"value": 1, "unit": "s"}}))
    return with_unknown_fields(exported(source))


def test_unknown_fields_survive_an_edit_and_a_round_trip(store, fresh, load, later_archive):
    project, copy, last = mw.open(), fresh(), fresh()
    load(project, later_archive)
    project.annotate(project.card("build-time").latest.run_id, note="Seen", excluded="Odd")
    copy_project(project, copy)
    load(last, exported(copy))
    (measurement,) = exported(last)["measurements"]
    (run,) = measurement["runs"]
    assert (run.pop("note"), run.pop("excluded")) == ("Seen", "Odd")
    del run["edits"][1:]
    assert [measurement] == later_archive["measurements"]


@pytest.mark.parametrize("stripped_first", [False, True])
def test_a_stripped_copy_never_replaces_the_full_run(fresh, load, later_archive, stripped_first):
    full, target = fresh(), fresh()
    load(full, later_archive)
    stripped = exported(full, shared=True)
    assert "Mars" not in json.dumps(stripped)
    for archive in [stripped, later_archive] if stripped_first else [later_archive, stripped]:
        load(target, archive)
    assert exported(target) == exported(full)


def test_a_shared_file_holds_no_note_that_was_taken_back(fresh):
    project = fresh()
    run = project.record(**number()).latest
    project.annotate(run.run_id, note="Confidential")
    project.annotate(run.run_id, note="")
    assert "Confidential" not in json.dumps(exported(project, shared=True))


def test_a_file_cannot_change_the_numbers_of_a_stored_run(fresh, load):
    project = fresh()
    project.record(**number(1))
    archive = exported(project)
    archive["measurements"][0]["runs"][0]["value"] = 1_000_000
    assert "Kept our own copy of 1 run" in load(project, archive).notes[0]
    assert project.card("build-time").latest.value == 1


def test_purged_runs_stay_away_from_a_copy_but_a_backup_restores_them(fresh, load):
    source, target = fresh(), fresh()
    source.record(**number(id="a"))
    copy_project(source, target)
    target.delete("a")
    target.purge("a")
    assert (copy_project(source, target).purged, target.measurements()) == (1, [])
    load(target, exported(source))
    assert target.card("a").run_count == 1


def test_an_export_of_format_1_is_restored_in_its_order(fresh, load):
    def run(value, **more):
        stamps = {
            "run_id": f"r{9 - value}",
            "measured_at": "2026-01-01T00:00:00Z",
            "provenance": {},
        }
        return number(value, id="a", **stamps, **more)

    facts = {"id": "a", "created_at": "2026-01-01T00:00:00Z", "deleted_at": "2026-02-01T00:00:00Z"}
    measurement = facts | {"runs": [run(1), run(2, excluded="Odd"), run(3), run(4, note="Fine")]}
    project = fresh()
    archive = {"format": "measure-widget", "format_version": 1, "measurements": [measurement]}
    load(project, archive)
    assert load(project, archive).edits == 0
    project.restore("a")
    measurement["runs"][0]["excluded"] = "In an old backup"
    measurement["runs"][2]["note"] = "Later"
    assert "export with this version" in load(project, archive).notes[0]
    seen = [(run.value, run.excluded or run.note) for run in project.history("a")]
    assert seen == [(1, None), (2, "Odd"), (3, "Later"), (4, "Fine")]


def test_a_chosen_id_does_not_swallow_an_unrelated_card_named_by_its_title(fresh, merge):
    ours, theirs = fresh(), fresh()
    ours.record(**number(title="Size", query="du"))
    theirs.record(**number(id="size", title="Shoe size", query="shoes"))
    for _ in range(2):
        merge(theirs, ours)
    assert [(card.title, card.run_count) for card in ours.cards()] == [
        ("Shoe size", 1),
        ("Size", 1),
    ]
