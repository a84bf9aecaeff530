import json
import os

import pytest

from filings import chart, number
from support import cli


def shown(*args):
    return json.loads(cli(*args, "--json").stdout)


def test_flags_file_a_run_and_the_reading_commands_give_it_back(repo):
    flags = ["--title", "Build", "--claim", "Quick.", "--query", "make", "--caveat", "One laptop."]
    cli("record", *flags, "--value", "600", "--unit", "s", "--lower-is-better")
    assert "Filed build, run 2: 150 s, -75% better" in cli("record", *flags, "--value", 150).stdout
    card = shown("show", "build")
    assert shown("list") == [card]
    assert shown("history", "build")[-1] == card["latest"]
    assert (card["latest"]["value"], card["latest"]["provenance"]["origin"]) == (150, "cli")
    assert card["updated_at"].endswith("Z")
    for command in (["list"], ["history", "build"], ["show", "build"]):
        assert "150" in cli(*command).stdout
    assert "One laptop." in cli("show", "build").stdout


@pytest.mark.parametrize(
    "text",
    [
        f"{json.dumps(number(1))}\r\n\r\n{json.dumps(number(2))}",
        "\ufeff" + json.dumps([number(1), number(2)], indent=2),
    ],
)
def test_json_lines_and_arrays(project, text):
    assert cli("record", "-", input=text).stdout == "Filed 2 runs.\n"
    assert project.card("build-time").delta.absolute == 1


def test_a_bad_line_is_named_and_nothing_is_filed(project):
    lines = [json.dumps(number()), json.dumps(number()), json.dumps(number("many"))]
    done = cli("record", input="\n".join(lines), check=False)
    assert (done.returncode, project.count()) == (1, 0)
    assert "Line 3: value" in done.stderr


def test_csv_from_a_pipe_becomes_a_chart(project):
    flags = ["--title", "Churn", "--claim", "c", "--data", "-", "--x", "file", "--y", "Changes"]
    cli("record", *flags, input="file;changes\n9e1042;61,5\nc0ffee;30\n")
    points = project.card("churn").latest.chart.series[0].points
    assert [(point.x, point.y) for point in points] == [("9e1042", 61.5), ("c0ffee", 30)]


def test_text_survives_any_terminal_and_cannot_control_it(project):
    claim = "Độ trễ 40 µs → 35 µs \x1b]0;title\x07\x9b2J"
    env = os.environ | {"PYTHONIOENCODING": "cp1252"}
    filing = chart([("\x1b[31m", 1), ("b", 2)]) | {"claim": claim, "title": "T\x1b[2J", "id": "t"}
    cli("record", input=json.dumps(filing, ensure_ascii=False), env=env, errors="replace")
    assert json.loads(cli("show", "t", "--json", env=env).stdout)["latest"]["claim"] == claim
    for command in (["list"], ["history", "t"], ["show", "t"]):
        assert not set(cli(*command).stdout) & set("\x1b\x07\x9b")
    assert "40" in cli("history", "t", env=env, errors="replace").stdout


def test_delete_restore_annotate_and_purge(project):
    run = project.record(**number()).latest
    cli("annotate", run.run_id, "--exclude", "Cold cache")
    assert "its 1 run to the trash" in cli("delete", run.id).stdout
    assert [card["id"] for card in shown("list", "--trash")] == [run.id]
    cli("restore", run.id)
    assert project.card(run.id).latest.excluded == "Cold cache"
    assert "--yes" in cli("delete", run.id, "--purge", input="", check=False).stderr
    assert project.count() == 1
    cli("delete", run.id, "--purge", "--yes")
    assert project.measurements() == []


def test_errors_go_to_standard_error(repo):
    done = cli("show", "nothing", check=False)
    assert (done.returncode, done.stdout) == (1, "")
    assert "no measurement 'nothing'" in done.stderr
    assert "measure-widget init" in cli("list").stdout


def test_closed_streams_give_no_traceback(repo):
    assert "holds no filing" in cli("record", check=False, preexec_fn=lambda: os.close(0)).stderr
    assert cli("list", "--json", preexec_fn=lambda: os.close(1)).stderr == ""


def test_missing_flags_are_named_as_flags(project):
    assert "Add --title and --claim." in cli("record", "--value", 1, check=False).stderr


def test_a_missing_x_is_reported_by_its_column(project):
    flags = ["--title", "Birds", "--claim", "Weighed.", "--data", "-", "--kind", "point"]
    done = cli("record", *flags, input="wing,mass\n181,3750\nNA,NA\n186,3800\n", check=False)
    assert "'wing' is missing in 1 row" in done.stderr
