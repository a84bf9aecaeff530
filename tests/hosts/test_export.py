"""`measure-widget export`, and the panel's export buttons."""

import base64
import csv
import gzip
import io
import json
import os
import random
import re
import socket

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import measure_widget as mw
from filings import number, valid_filings
from measure_widget.hosts.export.extras import export_buttons
from measure_widget.hosts.export.formats import Export
from measure_widget.hosts.export.spreadsheet import table_csv
from measure_widget.model.table import Table
from measure_widget.panel.backend import Backend
from measure_widget.project import Filer, Selection
from support import cli, git, make_repo


def exported(project, format, **chosen):
    stream = io.BytesIO()
    Export(project, Selection(**chosen)).write(format, stream)
    return stream.getvalue().decode()


def unpacked(text):
    """The text of an export, with whatever cards are compressed in it."""
    packed = re.findall(r'id="data-(?:cards|runs)">(.*?)<', text)
    plain = re.sub(r"<script.*?</script>", "", text, flags=re.S)
    return plain + "".join(gzip.decompress(base64.b64decode(it)).decode() for it in packed)


def rows(text, **options):
    return list(csv.reader(io.StringIO(text.removeprefix("\ufeff"), newline=""), **options))


def press(backend, name, id=None, **query):
    return backend.handle({"type": "act", "name": name, "id": id, "query": query})


def test_nothing_made_for_sharing_names_a_folder_host_or_session(project, repo):
    for value in (1, 2):
        filing = mw.Filing.parse(number(value, caveats=["Mind the cache."]))
        project.file(filing, Filer(origin="mcp", client="claude-code", session="session-4711"))
    reader = Backend(project, read_only=True, extras=export_buttons())
    for format in ("html", "md", "csv", "json"):
        text = unpacked(press(reader, f"export_{format}")["result"]["download"]["text"])
        assert "Mind the cache." in text
        assert "session-4711" not in text
        assert str(repo.parent) not in text
        assert not re.search(rf"\b{re.escape(socket.gethostname())}\b", text)
    assert "session-4711" in exported(project, "json")


@pytest.mark.parametrize("format", ["html", "md", "csv", "json"])
def test_an_export_holds_only_the_chosen_cards(project, format):
    project.record_many([number(id="kept", claim="Kept."), number(id="hidden", claim="Secret.")])
    confined = Backend(project, Selection(ids=["kept"]), read_only=True, extras=export_buttons())
    for text in (
        exported(project, format, search="kept"),
        press(confined, f"export_{format}")["result"]["download"]["text"],
    ):
        assert "Kept." in unpacked(text)
        assert "Secret." not in unpacked(text)
    assert "error" in press(confined, f"export_{format}", "hidden")
    asked = {"type": "act", "name": f"export_{format}", "query": {"id": "hidden"}}
    assert "Secret." not in unpacked(confined.handle(asked)["result"]["download"]["text"])
    assert "error" in press(confined, "card_csv", "hidden")
    assert "error" in press(confined, "copy_markdown", "hidden")


def test_fifty_ordinary_cards_make_a_page_under_1_mb(project):
    noise = random.Random(0)
    filings = []
    for n in range(50):
        points = [{"x": f"2026-03-{day:02}", "y": noise.random()} for day in range(1, 31)]
        data = {"chart": {"kind": "line", "series": [{"points": points}]}} if n % 2 else {}
        for _ in range(5):
            value = None if data else noise.random()
            filings.append(number(value, id=f"m{n}", caveats=["One laptop."], **data))
    project.record_many(filings)
    assert len(exported(project, "html").encode()) < 1_000_000


def test_csv_has_every_run_and_every_kind_of_number_unrounded(project):
    project.record(**number(0.1 + 0.2, unit="s", caveats=["First.", "Second."]))
    project.record(
        **number(-5),
        chart={"series": [{"name": "s", "points": [{"x": "a", "y": 1}, {"x": "b", "y": None}]}]},
        table={"columns": ["ok"], "rows": [[True]]},
        breakdown={"by": "os", "segments": [{"name": "mac", "value": 2, "weight": 3}]},
        scorecard={"scores": {"tests": "A-"}},
    )
    head, *body = rows(exported(project, "csv"))
    found = [dict(zip(head, row, strict=True)) for row in body]
    assert [(it["part"], it["row"], it["column"], it["value"]) for it in found] == [
        ("value", "", "", "0.30000000000000004"),
        ("value", "", "", "-5"),
        ("chart", "a", "s", "1"),
        ("chart", "b", "s", ""),
        ("table", "1", "ok", "true"),
        ("breakdown", "mac", "", "2"),
        ("weight", "mac", "", "3"),
        ("scorecard", "tests", "score", "A-"),
    ]
    assert (found[0]["claim"], found[0]["caveats"]) == ("It builds.", "First.\nSecond.")


def test_no_cell_is_a_formula_whatever_a_spreadsheet_splits_at(project):
    run = project.record(**number()).latest

    @given(st.text('=+-@;,"\t\r\n a(', min_size=1, max_size=8))
    def check(text):
        written = table_csv(run, Table.model_construct(columns=[text], rows=[[text]]))
        for delimiter in ",;\t":
            cells = [cell for row in rows(written, delimiter=delimiter) for cell in row]
            assert not [cell for cell in cells if cell.startswith(("=", "+", "-", "@"))]
        assert rows(written)[1][0].replace("'", "") == text

    check()


def test_a_card_that_is_a_table_is_saved_with_its_own_columns(project):
    table = {"columns": ["name", "change"], "rows": [["=1+1", -2], ["b", "-3.5"]]}
    project.record(**number(None, id="t", table=table, caveats=["Few rows."]))
    saved = press(Backend(project, extras=export_buttons()), "card_csv", "t")["result"]["download"]
    assert saved["name"] == "t.csv"
    assert rows(saved["text"]) == [
        ["name", "change", "caveats"],
        ["'=1+1", "-2", "Few rows."],
        ["b", "-3.5", ""],
    ]


def test_any_valid_filing_can_be_exported(project):
    @settings(max_examples=25)
    @given(valid_filings)
    def check(filing):
        id = project.record(**filing | {"id": os.urandom(6).hex()}).id
        assert exported(project, "md", ids=[id]).count("\n### ") == 1
        assert {len(row) for row in rows(exported(project, "csv", ids=[id]))} == {16}
        assert exported(project, "html", ids=[id]).count("<article ") == 1

    check()


def test_json_comes_back_whole_in_another_store(project, tmp_path):
    project.record_many([number(1), number(2), number(id="binned")])
    project.delete("binned")
    cli("export", "-o", tmp_path / "all.json")
    other = make_repo(tmp_path / "other")
    store = tmp_path / "other.sqlite"
    env = os.environ | {"MEASURE_WIDGET_STORE": str(store)}
    cli("import", tmp_path / "all.json", cwd=other, env=env)
    restored = mw.open(other, store=store)
    assert restored.history("build-time") == project.history("build-time")
    assert restored.measurements() == project.measurements()


def test_a_branch_is_exported_as_it_last_measured(project, repo):
    project.record(**number(1, claim="On main."))
    git(repo, "switch", "-c", "fast")
    project.record(**number(2, claim="On fast."))
    for format in ("md", "csv"):
        text = exported(project, format, branch="main")
        assert "On main." in text
        assert "On fast." not in text


def test_a_run_is_exported_as_a_trajectory(project, tmp_path):
    first = project.record(**number(decisions=[{"question": "Cache?", "chosen": "Cold"}]))
    project.record(**number(2, decisions=[{"question": "Cache?", "chosen": "Warm"}]))
    for id, chosen in (("build-time", "Warm"), (first.latest.run_id, "Cold")):
        contract = json.loads(cli("export", "--trajectory", id, "-o", "-").stdout)
        assert contract["decisions"][0]["chosen"] == chosen


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["-o", "old.txt"], "End it in .html"),
        (["-o", "old.md", "--id", "build-tme"], "Did you mean 'build-time'"),
        (["-o", "old.md", "--branch", "mian"], "Those with runs: main"),
        (["-o", "nowhere/new.md"], "Cannot write nowhere/new.md"),
    ],
)
def test_a_mistake_is_named_and_replaces_nothing(project, repo, arguments, advice):
    project.record(**number())
    (repo / "old.md").write_text("Earlier.")
    assert advice in cli("export", *arguments, check=False).stderr
    assert (repo / "old.md").read_text() == "Earlier."


def test_a_file_is_replaced_but_the_store_never(project, repo):
    project.record(**number())
    (repo / "out.MD").write_text("Earlier." * 1000)
    (repo / "out.MD").chmod(0o600)
    cli("export", "-o", "out.MD")
    assert "Earlier." not in (repo / "out.MD").read_text()
    assert (repo / "out.MD").stat().st_mode & 0o777 == 0o600
    refused = cli("export", "-o", project.store.location, "--format=json", check=False)
    assert "the store itself" in refused.stderr
