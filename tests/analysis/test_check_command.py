import json

import pytest
from click.testing import CliRunner

from analysis_support import history
from measure_widget.cli import main
from support import cli, git

STEADY = [100, 101, 99, 100.5, 98.5, 101]


def file(project, values, **fields):
    usual = {"branch": "main", "unit": "s", "higher_is_better": False}
    project.record_many(history(values, **usual | fields))


def check(*args):
    done = CliRunner().invoke(main, ["check", "--json", *args], catch_exceptions=False)
    return done.exit_code, {result["id"]: result["status"] for result in json.loads(done.stdout)}


def test_a_regression_fails_with_a_markdown_summary(project):
    file(project, [*STEADY, 130], title="Build | <b>time</b>")
    file(project, STEADY, id="fine")
    done = cli("check", check=False)
    lines = done.stdout.splitlines()
    assert (done.returncode, lines[0]) == (1, "## Measurements: 1 failed")
    assert lines[6].startswith(r"| FAIL | Build \| \<b\>time\</b\> (m) | 99.995 s | 130 s | +30% |")
    shown, _, folded = done.stdout.partition("<details")
    assert "(fine)" not in shown
    assert "\n| pass | Speed (fine) |" in folded


@pytest.mark.parametrize(
    ("values", "fields", "args", "code", "status"),
    [
        ([*STEADY, 102], {}, [], 0, "ok"),
        ([*STEADY, 70], {}, [], 0, "better"),
        ([*STEADY, 130, 130], {}, [], 1, "worse"),
        ([*STEADY, 130], {"branch": None}, [], 1, "worse"),
        ([*STEADY, 130], {"higher_is_better": None}, [], 0, "not_judged"),
        ([*STEADY, 130], {"branch": "other"}, [], 0, "not_judged"),
        ([*STEADY, 130], {"branch": "other"}, ["--branch", "other"], 1, "worse"),
        ([*STEADY, 130], {}, ["--threshold", "50"], 0, "ok"),
        ([50, 52, 49, 51, 98, 50], {"higher_is_better": True}, [], 0, "ok"),
        ([100], {}, [], 0, "not_judged"),
        ([100, 130], {}, [], 0, "unsettled"),
        ([100, 130], {}, ["--strict"], 1, "unsettled"),
        ([100, 130], {}, ["--threshold", "10"], 1, "worse"),
        ([100, 105], {}, ["--threshold", "10"], 0, "ok"),
        (STEADY, {"stale_after": "7d"}, [], 1, "ok"),
    ],
)
def test_only_a_change_beyond_the_usual_or_staleness_fails(
    project, values, fields, args, code, status
):
    file(project, values, **fields)
    assert check(*args) == (code, {"m": status})


@pytest.mark.parametrize(("value", "code", "status"), [(130, 1, "worse"), (100.2, 0, "ok")])
def test_a_branch_is_checked_against_its_base(project, repo, value, code, status):
    file(project, STEADY)
    git(repo, "switch", "-c", "feature")
    project.record(id="m", title="Speed", claim="Measured.", value=value)
    project.record(id="new", title="New", claim="Measured.", value=1)
    assert check("--base", "origin/main") == (code, {"m": status, "new": "not_judged"})


def test_named_measurements_are_the_only_ones_checked(project):
    file(project, [*STEADY, 130])
    file(project, STEADY, id="fine")
    assert check("fine") == (0, {"fine": "ok"})


@pytest.mark.parametrize("args", [["--base", "mian"], ["--branch", "mian"], ["nothing"]])
def test_a_mistyped_name_is_an_error_and_not_a_pass(project, args):
    file(project, STEADY)
    done = CliRunner().invoke(main, ["check", *args])
    assert (done.exit_code, done.stdout) == (1, "")
    assert done.stderr.startswith("Error: ")


def test_an_empty_project_passes(project):
    assert check() == (0, {})


@pytest.mark.parametrize("branch", ["main", "feature"])
@pytest.mark.parametrize("args", [[], ["--base", "main"], ["--base", "origin/main"]])
@pytest.mark.parametrize(
    ("values", "code", "status"), [([130], 1, "worse"), ([130, 131], 1, "worse"), ([100], 0, "ok")]
)
def test_new_runs_are_judged_by_a_history_that_names_no_branch(
    project, repo, branch, args, values, code, status
):
    file(project, STEADY, branch=None)
    git(repo, "switch", "-C", branch)
    for value in values:
        project.record(id="m", title="Speed", claim="Measured.", value=value)
    assert check(*args) == (code, {"m": status})


def test_a_branch_with_its_own_usual_range_needs_no_stand_in(project):
    file(project, [value / 2 for value in STEADY], branch=None)
    file(project, STEADY)
    assert check() == (0, {"m": "ok"})


def test_a_history_without_a_branch_does_not_excuse_a_mistyped_base(project):
    file(project, STEADY, branch=None)
    assert "'mian'" in CliRunner().invoke(main, ["check", "--base", "mian"]).stderr


def test_a_gate_that_judged_nothing_says_so_and_how_to_change_that(project):
    file(project, [100])
    printed = CliRunner().invoke(main, ["check"]).stdout
    assert printed.startswith("## Measurements: none judged")
    assert "needs `higher_is_better` and an earlier run" in printed


def test_a_fraction_of_a_second_is_printed_in_a_unit_that_suits_it(project):
    file(project, [value * 1e-9 for value in STEADY])
    assert "| 101 ns |" in CliRunner().invoke(main, ["check"]).stdout
    assert " 101 ns " in CliRunner().invoke(main, ["list"]).stdout
