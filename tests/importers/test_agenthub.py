import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import measure_widget as mw
from importers.sources import agenthub, agenthub_database, load, point, reasons, save
from measure_widget.importers.job import import_paths
from measure_widget.model.quantities import single_number
from measure_widget.project.catalog import Catalog
from postgres import name_project
from support import git, make_repo


def rerun(**fields):
    earlier = {"runAt": "2026-03-01T10:00:00Z", "claim": "It builds.", "chart": point(163)}
    return agenthub(updatedAt="2026-03-05T10:00:00Z", chart=point(120), history=[earlier]) | fields


def import_rows(home, *rows, **options):
    return import_paths(mw.open(), [agenthub_database(home / "hub.sqlite", rows, **options)])


def keys(project):
    return {info.key: info.missing for info in Catalog(project.store).projects()}


def test_a_row_keeps_its_id_times_history_and_provenance(project, repo, home):
    record = rerun(branchName="speed", worktreePath="/srv/tree")
    record["history"][0]["branchName"] = "speed"
    import_rows(home, (repo, record))
    card = project.card("Build-1")
    first, latest = project.history("Build-1")
    assert (card.created_at.day, card.updated_at.day, card.delta.absolute) == (1, 5, -43)
    stamps = latest.provenance
    assert (stamps.branch, stamps.commit, stamps.origin) == ("speed", None, "import")
    assert (stamps.session, stamps.working_dir) == ("session-1", "/srv/tree")
    assert latest.caveats == ["Warm cache."]
    assert first.provenance.session is None
    assert "only the latest query" in first.caveats[0]


def test_each_row_goes_to_its_own_project(project, repo, home, tmp_path):
    other = make_repo(tmp_path / "other")
    git(other, "worktree", "add", str(tmp_path / "tree"))
    folders = [repo, f"{tmp_path}/tree/", "/gone/x/../app", ""]
    rows = [(folder, agenthub(id=f"m{n}")) for n, folder in enumerate(folders)]
    assert import_rows(home, *rows).added == 4
    assert keys(project) == {
        str(repo): False,
        str(other): False,
        "/gone/app": True,
        "unscoped": True,
    }
    assert [card.id for card in mw.open(other).cards()] == ["m1"]
    assert import_rows(home, *rows).added == 0


def test_a_reattached_project_is_found_again(project, repo, home):
    import_rows(home, ("/gone/app", agenthub()))
    Catalog(project.store).attach("app", project)
    assert import_rows(home, ("/gone/app", rerun())).added == 1
    assert (keys(project), project.card("Build-1").run_count) == ({str(repo): False}, 2)


def test_a_database_from_before_project_paths_uses_the_records(project, repo, home):
    import_rows(home, ("", agenthub(sourceProjectPath=str(repo))), scoped=False)
    assert project.count() == 1


def test_a_queued_record_is_not_added_again_from_the_database(project, repo, home):
    queue = home / "measurement-records"
    save(queue / "Build-1.json", agenthub(sourceProjectPath=str(repo)))
    save(queue / "two.failed", agenthub(id="two", sourceProjectPath=str(repo)))
    save(queue / ".three.tmp", agenthub(id="three", sourceProjectPath=str(repo)))
    assert import_paths(project, [queue]).added == 2
    assert import_rows(home, (repo, rerun(branchName="main"))).added == 1


def test_runs_of_one_second_are_all_kept_in_order(project, repo, home):
    record = rerun(updatedAt="2026-03-01T10:00:00Z")
    record["history"] *= 2
    import_rows(home, (repo, record))
    assert [single_number(run) for run in project.history("Build-1")] == [163, 163, 120]


@pytest.mark.parametrize("journal", ["delete", "wal"])
def test_the_database_and_its_folder_are_left_as_they_were(project, repo, tmp_path, journal):
    (folder := tmp_path / "Application Support?#").mkdir()
    path = agenthub_database(folder / "hub.sqlite", [(repo, agenthub())], journal=journal)
    before = path.read_bytes()
    assert import_paths(project, [folder]).added == 1
    assert (list(folder.iterdir()), path.read_bytes()) == ([path], before)


def test_rows_that_a_running_app_has_not_checkpointed_are_read(project, repo, home):
    path = agenthub_database(home / "hub.sqlite", [("", agenthub())], journal="wal")
    with closing(sqlite3.connect(path, isolation_level=None)) as app:
        app.execute("UPDATE session_measurements SET projectPath = ?", (str(repo),))
        import_paths(project, [path])
    assert project.count() == 1


def test_a_bad_row_spoils_only_itself(project, repo, home):
    words = agenthub(id="words", chart=None, table={"columns": ["a"], "rows": [["b"]]})
    report = import_rows(home, (repo, b'{"id": '), (repo, words), (repo, agenthub()))
    assert [it.places for it in report.failed] == [["row 1"], ["row 2"]]
    assert "needs numbers" in report.failed[1].reason
    assert project.count() == 1


def test_what_is_past_our_limits_is_fitted_visibly(project, repo):
    chart = point(1)
    chart["series"][0]["points"] *= 2
    record = agenthub(title="t" * 300, claim="c" * 3000, chart=chart, sourceProjectPath=str(repo))
    assert not load(record).failed
    run = project.card("Build-1").latest
    assert (len(run.title), len(run.claim), run.chart.kind) == (200, 2000, "point")
    assert all(text in " ".join(run.caveats) for text in ("t" * 300, "c" * 3000, "repeats an x"))


@pytest.mark.parametrize("path", [".", "data/hub.sqlite", "link"])
def test_a_committed_file_cannot_write_to_another_project(project, repo, tmp_path, path):
    other = make_repo(tmp_path / "other")
    (repo / "data").mkdir()
    rows = [(other, agenthub()), ("/gone", agenthub()), (repo, agenthub())]
    (repo / "link").symlink_to(agenthub_database(repo / "data/hub.sqlite", rows))
    git(repo, "add", ".")
    report = import_paths(project, [Path(path)])
    assert "cannot write to another project" in reasons(report.failed)
    assert keys(project) == {str(repo): False}


@pytest.mark.parametrize("store", ["postgres"], indirect=True)
def test_a_team_store_takes_only_folders_that_name_their_project(store, repo, home, tmp_path):
    private, impostor = make_repo(tmp_path / "private"), make_repo(tmp_path / "impostor")
    git(repo, "remote", "add", "origin", "https://example.invalid/shop.git")
    name_project(impostor)
    folders = [repo, impostor, private, "/gone", ""]
    report = import_rows(home, *[(it, agenthub(id=f"m{n}")) for n, it in enumerate(folders)])
    assert [card.id for card in mw.open().cards()] == ["m0"]
    assert len(keys(mw.open())) == 1
    assert [it.file for it in report.skipped] == [str(private), "/gone", "unscoped"]
    assert "belongs to" in reasons(report.failed)
