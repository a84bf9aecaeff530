"""Finding files, telling formats apart, and saying what happened."""

import json
import os
from pathlib import Path

import pytest
from click.testing import CliRunner

import measure_widget as mw
from filings import number
from importers.sources import (
    contract,
    everything,
    fab,
    flow,
    load,
    one_of_each,
    reasons,
    save,
)
from measure_widget.cli import main, progress
from measure_widget.importers.formats import FORMATS
from measure_widget.importers.job import import_paths
from measure_widget.project.batch import Batch
from measure_widget.workspace import trust
from support import cli


def run(*args):
    return CliRunner().invoke(main, ["import", *map(str, args)], catch_exceptions=False)


@pytest.fixture
def folder(repo):
    for number_, data in enumerate(one_of_each().values()):
        save(f"old/.hidden/{number_}.txt", data)
    return Path("old")


def test_a_folder_of_every_format_is_imported_once(store, folder):
    first, second = (json.loads(run(folder, "--json").stdout) for _ in range(2))
    assert first["formats"] == dict.fromkeys(FORMATS, 1)
    assert (first["added"], first["failed"], second["added"], second["present"]) == (23, [], 0, 23)
    project = mw.open()
    assert not trust.is_approved(project.key, "make")
    codes = {check.code for card in project.cards() for check in card.latest.checks}
    assert codes <= {"small_sample", "top_n"}


def test_derived_run_ids_never_change(project, folder):
    """If they did, the next import of a file would double its runs."""
    import_paths(project, [folder])
    ids = sorted(run.run_id[-8:] for *_, runs in everything(project) for run in runs)
    assert " ".join(ids) == (
        "2fe5c73b 34d25760 404b8fc6 42fa7741 47005362 4863833e 49fbb7d2 4d03a4fe 4d03a4fe 4d03a4fe "
        "689e4919 77fb1a70 a026c83f abcab14e c58c4653 cf296c98 d4414be9 e4129bf4 e7d469a1 "
        "one run-1 run-2 traj_one"
    )


def test_a_dry_run_counts_and_adds_nothing(project, folder):
    assert "Would import 23 runs" in run(folder, "--dry-run").stdout
    assert project.measurements() == []


def test_format_chooses_among_a_folders_files_and_overrides_for_a_named_one(project, folder):
    assert "Imported 1 run" in run(folder, "--format", "fab").stdout
    path = save("odd.json", {"version": 2, "history": [flow()]})
    assert "no format" in run(path).stderr
    assert "Imported 1 run" in run(path, "--format", "flow").stdout
    assert run(path, "--format", "fab").exit_code == 1


SAVED = {
    "bom and crlf": lambda data: "\ufeff" + json.dumps(data, indent=1).replace("\n", "\r\n"),
    "one line": json.dumps,
    "sorted": lambda data: json.dumps(data, sort_keys=True),
    "title and empty rows": lambda data: f"\nMy results\n\n{json.dumps(data, indent=1)}\n\n",
    "appended twice": lambda data: json.dumps(data, indent=1) * 2,
}


@pytest.mark.parametrize("style", SAVED)
def test_files_as_people_save_them(repo, tmp_path, style):
    plain, other = (mw.open(store=tmp_path / name) for name in ("plain", "other"))
    for data in (it for it in one_of_each().values() if isinstance(it, dict)):
        load(data, plain)
        assert not load(SAVED[style](data), other).failed
    assert everything(other) == everything(plain)


def test_a_log_may_be_gathered_into_a_list(project):
    assert load(json.dumps([fab(1), fab(2)], indent=1)).added == 2


@pytest.mark.parametrize("at", [0, 1, 2])
@pytest.mark.parametrize("damage", [b'{"ts": "2026-', b"not json", b'{"ts": 1}', b'"\xff"'])
def test_a_damaged_line_is_reported_and_the_others_are_imported(project, at, damage):
    lines = [json.dumps(fab(day)).encode() for day in (1, 2)]
    lines.insert(at, damage)
    done = run(save("quality.jsonl", b"\r\n\r\n".join(lines)))
    assert (done.exit_code, project.card("fab-quality").run_count) == (1, 2)
    assert f"quality.jsonl, line {2 * at + 1}:" in done.stderr


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.json", {"type": "compacted", "sourceTrajectories": []}, "summary of several"),
        ("a.json", {"trajectory": "traj_one", "files": []}, "trace"),
        ("index.json", {"version": 1, "trajectories": {}}, "index"),
        ("RUN-1.tokenomics.json", {"run_id": "RUN-1"}, "tokenomics"),
        ("a.json", {"runs": [{"id": "1", "pid": 2}]}, "--running"),
        ("a.json", number(), "measure-widget record FILE"),
        ("a.csv", "a,b\n1,2\n", "record --data"),
        ("a.json", {"results": [{"score": 1}]}, "no format"),
        ("a.json", "", "is empty"),
        ("a.json", json.dumps(fab()).encode("utf-16-le"), "Save it as UTF-8"),
    ],
    ids=range(10),
)
def test_other_files_are_refused_alone_and_skipped_in_a_folder(project, name, data, message):
    alone = run(save(f"old/{name}", data))
    assert (alone.exit_code, project.count()) == (1, 0)
    save("old/traj.json", contract())
    together = run("old")
    assert (together.exit_code, project.count()) == (0, 1)
    assert message in alone.stderr
    assert message in together.stderr


def test_a_folders_links_and_pipes_are_not_opened(project, tmp_path):
    Path("old").mkdir()
    Path("old/link.json").symlink_to(save(tmp_path / "private/log.jsonl", [fab()]))
    Path("old/folder").symlink_to(tmp_path / "private")
    os.mkfifo("old/pipe")
    report = import_paths(project, [Path("old")])
    assert (report.added, len(report.skipped)) == (0, 2)


def test_a_missing_file_does_not_stop_the_others(project):
    done = run("nowhere.json", save("a.json", contract()))
    assert (done.exit_code, project.count()) == (1, 1)
    assert "nowhere.json: No such file" in done.stderr


def test_a_pipe(project):
    assert "Imported 1 run" in cli("import", "-", input=json.dumps({"history": [flow()]})).stdout


def test_credentials_are_masked_everywhere(project, home):
    secret = "postgres://me:hunter2@db/shop"
    record = flow(command=f"psql {secret}", error=secret, workingDir=secret, label=secret)
    done = run(save("a.json", {"history": [record, flow(2, startedAt=secret)]}))
    [card] = project.cards()
    assert card.latest.query == "psql postgres://me:***@db/shop"
    assert "masked" in card.latest.caveats[-1]
    assert b"hunter2" not in Path(project.store.location).read_bytes() + done.output.encode()


def test_a_files_text_reaches_the_terminal_as_text(project):
    done = run(save("\x1b[2J.json", flow(startedAt="\x1b[2J")))
    assert done.exit_code == 1
    assert "\x1b" not in done.output


def test_a_failure_while_writing_leaves_nothing(store, folder, monkeypatch):
    def file(batch, draft, real=Batch.file):
        if batch.added == 10:
            raise mw.MeasureError("The disk is full.")
        return real(batch, draft)

    monkeypatch.setattr(Batch, "file", file)
    project = mw.open()
    report = import_paths(project, [folder])
    assert "disk is full" in reasons(report.failed)
    assert (report.added, project.measurements()) == (0, [])


def test_the_store_is_free_while_files_are_read(project, folder):
    def note(doing, share):
        stages.append((doing.split()[0], project.store._in_transaction))

    stages = []
    import_paths(project, [folder], progress=note)
    assert set(stages) == {("Reading", False), ("Writing", True)}


def test_long_work_shows_progress(project, folder, monkeypatch):
    assert "% Reading" not in run(folder).stderr
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    assert "% Reading" in run(folder).stderr
