"""The documented GitHub Actions workflow, with each job in a new home and a shallow checkout."""

import re
import shutil
import subprocess

import pytest
from ruamel.yaml import YAML

from support import BIN, CHECKOUT, git

WORKFLOW = re.findall(r"```yaml\n(.*?)```", (CHECKOUT / "docs/remotes.md").read_text(), re.S)[0]


@pytest.mark.skipif(not shutil.which("actionlint", path=BIN), reason="needs actionlint")
def test_actionlint_accepts_it():
    done = subprocess.run(["actionlint", "-"], input=WORKFLOW, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")


def job(runner, ref, **github):
    """Returns the names of the steps that failed, and the summary."""
    git(runner.folder, "fetch", "--depth=1", "origin", ref)
    git(runner.folder, "checkout", "--detach", "FETCH_HEAD")
    summary = runner.home / "summary.md"
    env = runner.env | {f"GITHUB_{name.upper()}": value for name, value in github.items()}
    env |= {"CI": "true", "GITHUB_REF": ref, "GITHUB_STEP_SUMMARY": str(summary)}
    failed = []
    for step in YAML().load(WORKFLOW)["jobs"]["measure"]["steps"][3:]:
        assert step.get("if") in (None, "${{ !cancelled() && github.event_name == 'push' }}")
        if github["event_name"] == "push" if "if" in step else not failed:
            shell = ["bash", "-eo", "pipefail"] if "shell" in step else ["bash", "-e"]
            if subprocess.run([*shell, "-c", step["run"]], cwd=runner.folder, env=env).returncode:
                failed.append(step["name"].split(",")[0])
    return failed, summary.read_text()


@pytest.mark.slow
def test_only_a_real_slowdown_is_red(person, remote):
    user = person()

    def commit(ms, name):
        noisy = f"import random; print('METRIC total_ms=', random.Random(SEED).gauss({ms}, 2))"
        script = user.folder / "benchmark.sh"
        script.write_text(
            "#!/bin/sh\necho >> ~/calls\n"
            f'python3 -Sc "{noisy.replace("SEED", f"{name} + 100 * $(wc -l < ~/calls)")}"\n'
        )
        script.chmod(0o755)
        git(user.folder, "add", ".")
        git(user.folder, "commit", "-m", "Change")

    commit(100, 30)
    git(user.folder, "push", "origin", "HEAD:refs/pull/1/merge")
    first = job(
        person(), "refs/pull/1/merge", event_name="pull_request", head_ref="ci", base_ref="main"
    )
    assert first == ([], "Nothing to compare with: main has no measurements yet.\n")

    for number in range(11):
        commit(100, number)
        git(user.folder, "push")
        assert job(person("--depth=1"), "refs/heads/main", event_name="push")[0] == []

    before = git(remote, "rev-parse", "refs/measure-widget/history")
    for number, (ms, expected) in enumerate([(100, []), (125, ["Check"])], start=20):
        git(user.folder, "checkout", "--detach", "main")
        commit(ms, number)
        head = git(user.folder, "rev-parse", "HEAD")
        git(user.folder, "checkout", "--detach", "main")
        git(user.folder, "merge", "--no-ff", "--no-edit", head)
        git(user.folder, "push", "origin", f"HEAD:{(ref := f'refs/pull/{number}/merge')}")
        fork = person("--depth=1")
        git(fork.folder, "config", "remote.origin.receivepack", "false")  # It cannot push.
        failed, summary = job(
            fork, ref, event_name="pull_request", head_ref="main", base_ref="main"
        )
        assert (failed, "FAIL" in summary) == (expected, bool(expected))
    assert "`git push` failed" in fork.cli("push", check=False).stderr
    assert git(remote, "rev-parse", "refs/measure-widget/history") == before

    git(user.folder, "push", "origin", "HEAD:main")
    assert job(person("--depth=1"), "refs/heads/main", event_name="push")[0] == ["Check"]
    user.pull()
    runs = user.project.history("benchmark")
    assert len({run.provenance.commit for run in runs}) == 12
    assert {run.verification.status for run in runs} == {"ran"}
