import io
import json
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import measure_widget as mw
from filings import chart, number, valid_filings
from importers.sources import everything, exported, load, reasons
from measure_widget.hosts.export.formats import Export
from measure_widget.importers import cursor
from measure_widget.model import archive
from measure_widget.model.filing import Filing
from measure_widget.model.run import Tokens, Verification
from measure_widget.panel.backend import Backend
from measure_widget.project import Filer, Selection
from measure_widget.project.catalog import Catalog
from measure_widget.workspace import trust


def export(project, shared=False, **selection):
    stream = io.BytesIO()
    Export(project, Selection(**selection), shared=shared).write("json", stream)
    return stream.getvalue()


@pytest.fixture
def original(repo, tmp_path):
    project = mw.open(store=tmp_path / "original.sqlite")
    same_time = {"measured_at": "2026-01-05T00:00:00Z"}
    for value in (3, 1, 2):
        project.record(**number(value, id="build", branch="main", **same_time))
    for id in ("tie-b", "tie-a"):
        project.record(**chart([("a", 1.0), ("b", None)]), id=id, **same_time)
    project.record(**number(9, id="build", measured_at="2025-01-01", branch="old"))
    run = project.file(Filing.parse(number(4, id="build")), Filer("mcp", "claude", "secret-id")).run
    verified = Verification(status="ran", numbers_found=1, numbers_total=1)
    project.annotate(run.run_id, note="Cold.", excluded="Busy.", verification=verified)
    project.annotate(run.run_id, tokens=Tokens(input=5))
    project.record(**number(id="binned", query="make clean"))
    project.delete("binned")
    return project


@pytest.mark.parametrize("reformat", [None, {"indent": 2}, {"sort_keys": True}])
def test_an_export_comes_back_whole(original, store, reformat):
    data = export(original)
    data = json.dumps(json.loads(data), **reformat) if reformat else data
    copy = mw.open()
    assert load(data, copy).added == 8
    assert everything(copy) == everything(original)
    assert copy.cards() == original.cards()
    assert [card.id for card in copy.cards(trashed=True)] == ["binned"]
    assert (load(data, copy).added, copy.count()) == (0, 3)


def test_any_valid_filing_survives_the_export(store):
    catalog, names = Catalog(mw.open().store), count()

    @settings(max_examples=30)
    @given(st.lists(valid_filings, min_size=1, max_size=3))
    def survives(filings):
        source, copy = (catalog.open(f"project-{next(names)}") for _ in range(2))
        source.record_many(filings)
        assert not load(export(source), copy).failed
        assert everything(copy) == everything(source)
        assert export(copy).partition(b"\n")[2] == export(source).partition(b"\n")[2]

    survives()


def test_the_largest_filing_survives_being_indented(project, tmp_path):
    series = [{"points": [{"x": f"{n:é>26}", "y": n / 7} for n in range(2000)]}] * 12
    project.record(title="Large", claim="It is.", chart={"series": series})
    copy = mw.open(store=tmp_path / "copy")
    assert not load(json.loads(export(project)), copy).failed
    assert everything(copy) == everything(project)


def test_values_may_straddle_any_chunk(original, project, monkeypatch):
    monkeypatch.setattr(cursor, "_CHUNK", 1)
    assert not load(json.loads(export(original))).failed
    assert everything(project) == everything(original)


def test_a_later_export_adds_only_what_is_new(original, project):
    load(export(original))
    original.record(**number(5, id="build"))
    report = load(export(original))
    assert (report.added, report.present) == (1, 8)


def test_a_selection_limits_cards_and_runs(original):
    [measurement] = json.loads(export(original, branch="old"))["measurements"]
    assert [run["value"] for run in measurement["runs"]] == [9]
    found = json.loads(export(original, ids=["tie-a", "binned"]))["measurements"]
    assert [it["id"] for it in found] == ["tie-a"]
    assert json.loads(export(original, ids=[]))["measurements"] == []


def test_a_shared_export_names_no_folder_or_session_and_has_no_trash(original, project, repo):
    data = export(original, shared=True)
    assert not any(text.encode() in data for text in (str(repo), "secret-id", "binned", '"user"'))
    assert b"binned" not in export(original, shared=True, trashed=True)
    assert load(data).added == 7


def test_an_imported_query_is_not_the_users_own(project):
    assert load(exported()).added == 1
    assert not trust.is_approved(project.key, "make")


def test_an_export_that_is_cut_short_imports_nothing(original, project):
    assert "cut short" in reasons(load(export(original)[:-40]).failed)
    assert project.measurements() == []


def test_a_newer_format_is_refused(project):
    assert "Upgrade" in reasons(load(exported() | {"format_version": archive.VERSION + 1}).failed)
    assert project.count() == 0


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"value": None}, "needs numbers"),
        ({"value": float("nan")}, "not a finite number"),
        ({"measured_at": "9999-12-31"}, "too far in the future"),
        ({"note": "a\0"}, "NUL"),
        ({"provenance": {"branch": "\ud800"}}, "lone surrogate"),
        ({"query": "x" * 70_000}, "limit of 64 KB"),
        ({"question": "x" * 1_500_000, "source": "x" * 1_500_000}, "limit of 2 MB"),
        ({"checks": [{}] * 2_000}, "limit of 1,000"),
        ({"id": " "}, "empty"),
    ],
    ids=range(9),
)
def test_a_run_that_could_not_have_been_filed_is_refused(project, change, message):
    data = exported()
    runs = data["measurements"][0]["runs"]
    runs.append(runs[0] | {"run_id": "two"} | change)
    report = load(data)
    assert report.added == 1
    assert "runs[1]" in reasons(report.failed)
    assert message in reasons(report.failed)


@pytest.mark.parametrize(("day", "lasts"), [("2999-01-01", "7d"), ("6999-12-31", "99999w")])
def test_a_run_from_a_clock_that_was_ahead_is_restored(project, day, lasts):
    data = exported()
    data["measurements"][0]["runs"][0] |= {"measured_at": day, "stale_after": lasts}
    assert load(data).added == 1
    assert project.card("build").latest.measured_at.date().isoformat() == day
    assert "error" not in Backend(project).handle({"type": "page"})


def test_a_credential_written_into_an_export_is_masked(project):
    data = exported()
    data["measurements"][0]["runs"][0]["query"] = "psql postgres://me:hunter2@db/shop"
    load(data)
    assert project.card("build").latest.query == "psql postgres://me:***@db/shop"
