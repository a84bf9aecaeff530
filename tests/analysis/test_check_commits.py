"""`check` judges the checked-out code, against its base at their merge base."""

import json
import os
from datetime import UTC, datetime, timedelta

import pytest

import measure_widget as mw
from support import cli, git

SIZE = {"id": "m", "title": "Size", "claim": "Measured.", "query": "du", "unit": "kB"}


def file(value, **fields):
    return mw.record(**SIZE | {"value": value, "higher_is_better": False} | fields)


def commit(folder="."):
    git(folder, "commit", "--allow-empty", "-m", os.urandom(4).hex())
    return git(folder, "rev-parse", "HEAD")


def branch(name="feature"):
    git(".", "switch", "-C", name)
    return commit()


def check(*args):
    done = cli("check", "--json", *args, check=False)
    return done.returncode, {row["id"]: row["verdict"] for row in json.loads(done.stdout)}


@pytest.fixture(autouse=True)
def in_a_repository(repo):
    return repo


@pytest.mark.parametrize("args", [["--base", "main"], ["m"]])
@pytest.mark.parametrize("change", ["commit", "edit", "reuse"])
def test_a_job_that_measured_nothing_fails_and_says_so(repo, args, change):
    file(100)
    branch()
    file(100)
    assert check(*args)[0] == 0
    if change == "edit":
        (repo / "README.md").write_text("changed")
    else:
        git(".", "switch", "main" if change == "reuse" else "feature")
        branch()
    done = cli("check", *args, check=False)
    assert (done.returncode, "nothing was measured at this commit" in done.stdout) == (1, True)


def test_a_named_card_fails_when_a_changed_query_made_a_new_one():
    file(100, id=None)
    branch()
    file(100, id=None)
    commit()
    file(500, id=None, query="du -s")
    assert check("size", "--base", "main") == (1, {"size": "unknown"})
    assert check("--base", "main")[1] == {"size": "unknown", "size-2": "unknown"}


def test_the_base_is_taken_at_the_fork():
    file(100)
    branch()
    git(".", "switch", "main")
    commit()
    file(70)
    git(".", "switch", "feature")
    file(100)
    assert check("--base", "main") == (0, {"m": "unchanged"})
    assert "the same as main" in cli("show", "m").stdout
    git(".", "merge", "main", "--no-edit")
    file(100)
    assert check("--base", "main") == (1, {"m": "worse"})


def test_a_fork_older_than_the_summary_is_found(project):
    file(100)
    branch()
    file(100)
    git(".", "switch", "main")
    commit()
    project.record_many([SIZE | {"value": 70}] * 160)
    git(".", "switch", "feature")
    assert check("--base", "main") == (0, {"m": "unchanged"})


@pytest.mark.parametrize("measured_before", [False, True])
def test_running_an_old_commit_again_does_not_fail_the_head(monkeypatch, measured_before):
    old = commit()
    if measured_before:
        file(100)
    commit()
    file(70)
    git(".", "switch", "--detach", old)
    monkeypatch.setenv("GITHUB_REF", "refs/heads/main")
    file(100)
    assert check()[0] == 0
    git(".", "switch", "main")
    assert check("--base", "main") == (0, {"m": "better"})
    branch()
    file(100)
    assert check("--base", "main") == (1, {"m": "worse"})


def test_an_experiment_on_the_base_is_not_the_base(repo):
    file(100)
    commit()
    (repo / "README.md").write_text("abandoned")
    file(10)
    git(".", "checkout", ".")
    branch()
    file(100)
    assert check("--base", "main") == (0, {"m": "unchanged"})


def hyperfine(path, seconds):
    result = {"command": "app", "mean": seconds, "stddev": 0.01, "median": seconds}
    result |= {"user": 1, "system": 0, "min": seconds, "max": seconds, "times": [seconds] * 10}
    path.write_text(json.dumps({"results": [result]}))
    os.utime(path, (1e9 / seconds, 1e9 / seconds))
    return path


@pytest.mark.parametrize("on_main", [[], ["--here"], ["--branch", "main", "--commit", "HEAD"]])
@pytest.mark.parametrize("detached", [False, True])
def test_a_pull_requests_own_results_never_become_its_base(tmp_path, on_main, detached):
    cli("import", hyperfine(tmp_path / "x.json", 1), *on_main)
    branch()
    if detached:
        git(".", "switch", "--detach")
    for push in range(7):
        git(".", "commit", "--amend", "--allow-empty", "-m", f"Push {push}")
        cli("import", hyperfine(tmp_path / "x.json", 5 + push / 100), *["--here"] * (push % 2))
        verdict = "worse" if push % 2 else "unknown"
        assert check("--base", "main") == (1, {"app": verdict})


def test_a_forks_branch_named_main_is_not_main(monkeypatch):
    file(100)
    monkeypatch.setenv("GITHUB_HEAD_REF", "main")
    monkeypatch.setenv("GITHUB_BASE_REF", "main")
    for _ in range(3):
        git(".", "switch", "--detach", "main")
        commit()
        assert file(500).latest.branch == "pull-request:main"
        assert check("--base", "main") == (1, {"m": "worse"})


@pytest.mark.parametrize("args", [[], ["--base", "main"]])
def test_cards_that_the_job_did_not_measure_do_not_fail_it(args):
    old = {"measured_at": "2026-01-01"}
    for value in (1, 9):
        file(value, id="imported", **old)
        file(value, id="removed")
        file(value, id="elsewhere", branch="other", stale_after="1d", **old)
    file(100)
    commit()
    file(100)
    assert check(*args)[0] == 0
    branch()
    file(100)
    assert check(*args)[0] == 0


def test_strict_fails_what_is_unsettled(project):
    file(100, unit="s")
    branch()
    file(110, unit="s")
    assert check("--base", "main") == (0, {"m": "unsettled"})
    assert check("--base", "main", "--strict")[0] == 1
    (row,) = project.check(base="main")
    assert (row.base, row.more_runs, row.low < 0 < 10 < row.high) == (pytest.approx(100), 2, True)


@pytest.mark.parametrize("depth", [["--depth=1"], []], ids=["shallow", "full"])
@pytest.mark.parametrize("history", ["filed", "imported"])
@pytest.mark.parametrize(("value", "code"), [(70, 0), (90, 1)])
@pytest.mark.parametrize("base_is_measured", [True, False])
def test_the_checkout_that_github_makes_for_a_pull_request(
    repo, tmp_path, monkeypatch, depth, history, value, code, base_is_measured
):
    def on_main(size):
        stamps = {"measured_at": "2026-01-01", "commit": commit()}
        return stamps | {"value": size} | ({"branch": "main"} if history == "filed" else {})

    runs = [on_main(100)]
    branch()
    git(".", "switch", "main")
    runs.append(on_main(70))
    if not base_is_measured:
        commit()
    git(".", "switch", "--detach")
    git(".", "merge", "--no-ff", "--no-edit", "feature")
    git(".", "update-ref", "refs/pull/7/merge", "HEAD")
    git(".", "switch", "main")
    runs.append(on_main(10) | {"measured_at": datetime.now(UTC) + timedelta(minutes=1)})

    job = tmp_path / "job"
    git(tmp_path, "init", job)
    git(job, "remote", "add", "origin", repo.as_uri())
    refs = ["+refs/pull/7/merge:refs/remotes/pull/7/merge"]
    refs += [] if depth else ["+refs/heads/*:refs/remotes/origin/*"]
    git(job, "fetch", "--no-tags", "--prune", *depth, "origin", *refs)
    git(job, "checkout", "--force", "refs/remotes/pull/7/merge")
    monkeypatch.chdir(job)
    for name, text in {
        "REF": "refs/pull/7/merge",
        "HEAD_REF": "feature",
        "BASE_REF": "main",
    }.items():
        monkeypatch.setenv(f"GITHUB_{name}", text)
    for run in runs:
        file(**run)
    file(value)
    assert check("--base", "main") == (code, {"m": "worse" if code else "unchanged"})
    assert "feature: " in cli("show", "m", "--branch=feature").stdout


@pytest.mark.parametrize(
    ("variables", "name"),
    [
        ({"GITHUB_REF": "refs/tags/v1"}, None),
        ({"JENKINS_URL": "x", "GIT_BRANCH": "origin/a/b"}, "a/b"),
        ({"JENKINS_URL": "x", "BRANCH_NAME": "PR-1", "CHANGE_BRANCH": "a"}, "a"),
        ({"JENKINS_URL": "x", "BRANCH_NAME": "v1", "TAG_NAME": "v1"}, None),
        ({"BRANCH_NAME": "not-ci"}, None),
        ({"JENKINS_URL": "x", "GIT_BRANCH": "refs/remotes/origin/a/b"}, "a/b"),
        ({"GITHUB_HEAD_REF": "main", "GITHUB_BASE_REF": "develop"}, "pull-request:main"),
        (
            {
                "GITHUB_REF": "refs/heads/main",
                "GITHUB_EVENT_NAME": "issue_comment",
                "GITHUB_SHA": "0",
            },
            None,
        ),
        ({"BUILD_SOURCEBRANCH": "refs/heads/a/b"}, "a/b"),
        ({"BUILD_SOURCEBRANCH": "refs/tags/v1"}, None),
        (
            {
                "BUILD_SOURCEBRANCH": "refs/pull/1/merge",
                "SYSTEM_PULLREQUEST_SOURCEBRANCH": "refs/heads/a",
            },
            "a",
        ),
        ({"TRAVIS_BRANCH": "main", "TRAVIS_PULL_REQUEST_BRANCH": "a"}, "a"),
        ({"TRAVIS_BRANCH": "main", "TRAVIS_PULL_REQUEST_BRANCH": ""}, "main"),
        ({"TRAVIS_BRANCH": "v1", "TRAVIS_TAG": "v1"}, None),
        ({"BUILDKITE_BRANCH": "v1", "BUILDKITE_TAG": "v1"}, None),
    ],
)
def test_ci_services_name_the_branch_and_a_tag_is_none(monkeypatch, variables, name):
    git(".", "switch", "--detach")
    for variable in variables.items():
        monkeypatch.setenv(*variable)
    assert file(1).latest.branch == name


def test_the_summary_of_a_large_suite_stays_short(project):
    for slower in (0, 100):
        values = {f"file {n}": 10 + (slower if n == 500 else 0) for n in range(1000)}
        file(None, values=values)
        branch()
    git(".", "reset", "--hard", "HEAD~")
    printed = cli("check", "--base", "main", check=False).stdout
    shown, _, folded = printed.partition("<details>")
    assert ("1 worse, 999" in shown, "file 500" in shown, "999 passed" in folded) == (True,) * 3
    assert len(printed) < 6000


def test_local_changes_come_after_their_commit_whichever_is_measured_first(repo):
    (repo / "README.md").write_text("smaller")
    file(50)
    git(".", "stash")
    file(100)
    assert check()[0] == 0
    git(".", "stash", "pop")
    assert check() == (0, {"m": "better"})


def test_a_run_of_the_merge_base_counts_after_a_fast_forward():
    file(100)
    branch()
    file(50)
    git(".", "switch", "main")
    git(".", "merge", "feature")
    assert check("--base", "main") == check() == (0, {"m": "better"})
    branch("next")
    file(90)
    assert check("--base", "main") == (1, {"m": "worse"})


def test_running_a_job_again_does_not_excuse_its_regression():
    file(100)
    commit()
    for _ in range(3):
        file(120)
        assert check() == (1, {"m": "worse"})


def test_a_reused_branch_name_is_not_compared_with_its_former_self():
    branch()
    file(50)
    git(".", "switch", "main")
    branch()
    file(100)
    assert check() == (0, {"m": "unknown"})


def test_a_number_is_judged_though_a_later_run_of_the_same_code_lacks_it(project):
    file(None, values={"a": 1, "b": 1})
    branch()
    file(None, values={"a": 9})
    file(None, values={"b": 1})
    assert [(row.name, row.failed) for row in project.check(base="main")] == [
        ("a", True),
        ("b", False),
    ]
    assert "Not in this run, unlike the last: a." in cli("show", "m").stdout


def test_the_markdown_export_leads_with_what_got_worse():
    file(100)
    branch()
    file(800)
    shown = cli("export", "-o-", "--format=md").stdout.partition("<details")[0]
    assert "| FAIL | Size (m) | 100 kB | 800 kB | +700% |" in shown


def test_a_change_that_was_measured_before_it_was_committed_still_fails(repo):
    file(100)
    (repo / "README.md").write_text("larger")
    file(150)
    git(".", "commit", "-am", "Larger")
    file(150)
    assert check() == (1, {"m": "worse"})


def test_an_amended_branch_is_held_against_the_default_one():
    file(100)
    branch()
    file(100)
    git(".", "commit", "--amend", "--allow-empty", "-m", "Amended")
    file(200)
    assert check() == (1, {"m": "worse"})


def test_an_abandoned_experiment_is_not_the_base_of_the_next_commit(repo):
    file(100)
    (repo / "README.md").write_text("abandoned")
    file(50)
    git(".", "stash")
    commit()
    file(100)
    assert check() == (0, {"m": "unchanged"})


@pytest.mark.parametrize(("newest", "ours", "settled"), [(1000, 1001, 0), (250, 500, 1)])
def test_a_jump_at_the_merge_base_is_settled_by_measuring_the_base_again(
    repo, newest, ours, settled
):
    def time(ms):
        mw.record(
            id="m", title="T", claim="C.", query="q", value=ms, unit="ms", higher_is_better=False
        )

    for ms in (500, 502, 498, 501, 499, 503, newest):
        commit()
        time(ms)
    branch()
    time(ours)
    [row] = mw.open().check(base="main")
    assert (row.verdict, row.base, row.delta.more_base_runs) == ("unsettled", newest, 1)
    git(".", "switch", "main")
    time(newest + 1)
    git(".", "switch", "-")
    assert mw.open().check(base="main")[0].failed == settled
