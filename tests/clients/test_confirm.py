"""A real client, told only what a prompt says, settles a verdict or runs `measure-run`."""

import json
import re
import subprocess

import pytest

from rig import Shell, Tool
from rig.scripts import RERUN, call, printed, start
from support import cli, git

pytestmark = pytest.mark.slow
QUERY = "cat ms"


def hello(prompt):  # Codex links at its first call.
    yield from call(Tool("get_info", {}))


def test_confirm_runs_both_sides_until_the_change_is_settled(agent, project, tmp_path):
    filing = {"id": "m", "title": "Speed", "claim": "Timed.", "query": QUERY, "unit": "ms"}
    for ms in (100, 115):
        (agent.folder / "ms").write_text(f"{ms}\n")
        git(agent.folder, "add", "ms")
        git(agent.folder, "commit", "-m", f"Take {ms} ms")
        project.record(**filing, value=ms, higher_is_better=False)
    assert project.card("m").delta.verdict == "unsettled"

    def confirm(prompt):
        details = json.loads(re.findall(r"^```json\n(.*?)\n```$", prompt, re.DOTALL | re.M)[-1])
        base = str(tmp_path / "base")
        git(agent.folder, "worktree", "add", "--detach", base, details["base_commit"])
        for _ in range(4):
            value = printed((yield Shell(f"(cd {base} && {QUERY})")))
            yield Tool("record_measurement", filing | {"value": value, "folder": base})
            value = printed((yield Shell(QUERY)))
            if "more_runs" not in (yield Tool("record_measurement", filing | {"value": value})):
                break

    start(agent).do(hello)
    agent.on(RERUN, confirm)
    cli("rerun", "m", "--confirm", "--wait")
    agent.wait(lambda: agent.model.finished[RERUN])
    delta = project.card("m").delta
    assert (delta.verdict, delta.base_runs > 1, delta.runs > 1) == ("worse", True, True)


def test_a_rerun_of_a_measure_run_card_goes_through_the_agents_shell(agent, project):
    subprocess.run(
        ["measure-run", "--id=m", "--", "echo", "METRIC n=1"], cwd=agent.folder, check=True
    )

    def rerun(prompt):
        folder = re.findall(r'not on your PATH, it is in "(.+)"', prompt)[0]
        yield Shell(f"{folder}/" + re.findall(r"^```\n(.+)\n```$", prompt, re.M)[-1])

    start(agent).do(hello)
    agent.on(RERUN, rerun)
    cli("rerun", "m", "--wait")
    assert [run.verification.status for run in project.history("m")] == ["ran", "ran"]
