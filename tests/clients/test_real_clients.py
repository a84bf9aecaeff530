import json
import sys
from collections import Counter
from pathlib import Path

import psutil
import pytest

from rig import Shell, Spawn, Tool
from rig.clients import WAREHOUSE, has_namespaces
from rig.scripts import (
    QUERY,
    RERUN,
    call,
    measure,
    record,
    rerun,
    settled,
    start,
    write_orders,
)
from support import cli

pytestmark = pytest.mark.slow

SQL = "select 6 * 7\nwhere 'it''s' <> '$x'"
KINDS = ("input", "output", "cache_read", "cache_write")


def outcome(run):
    return run.verification.status, run.verification.numbers_found


def total(responses):
    return dict(sum(responses, Counter()))


def usage(session):
    return json.loads(cli("usage", session, "--json").stdout)


def kinds(report):
    return {kind: report[kind] for kind in KINDS}


def test_an_agent_files_and_answers_reruns(agent, project):
    start(agent).do(measure)
    first = settled(agent, project)
    assert (first.value, first.provenance.client, outcome(first)) == (3, agent.client, ("ran", 1))
    assert first.tokens.model_dump() == total(agent.model.spent[:-1])

    write_orders(agent.folder, 5)
    before = len(agent.model.spent)
    cli("rerun", "orders", "--wait")
    second = settled(agent, project, runs=2)
    assert (second.value, outcome(second), second.verification.program) == (5, ("ran", 1), "wc")
    assert first.measured_at < second.verification.started_at <= second.verification.finished_at
    assert second.tokens.model_dump() == total(agent.model.spent[before : before + 2])

    agent.wait(lambda: agent.model.finished[RERUN])
    (agent.folder / "orders.csv").unlink()
    failed = cli("rerun", "orders", "--wait", check=False)
    assert (failed.returncode, project.card("orders").run_count) == (1, 2)
    assert "The file is gone." in failed.stderr


def test_each_way_of_running_a_query_or_of_not_running_it(agent, project):
    slow = f"sleep 2; {QUERY}"

    def script(prompt):
        yield from call(Tool("run_query", {"sql": "select 6 * 7"}, "warehouse"))
        yield from call(record(42, "tool", "select 6 * 7"))
        yield Shell(f"{sys.executable} sql.py <<'EOF' 2>&1\n{SQL}\nEOF")
        yield record(42, "here-document", SQL)
        yield [Shell("wc -c < orders.csv"), record(27, "same-message", "wc -c < orders.csv")]
        yield Shell(f"cd {agent.folder} && seq 20000")
        yield record(20_000, "long-output", f"cd {agent.folder} && seq 20000")
        yield Shell("wc -w < orders.csv")
        yield record(99, "invented", "wc -w < orders.csv")
        yield Shell("grep -c order orders.csv; echo 'grep -c . orders.csv'")
        yield record(3, "rewritten", "grep -c . orders.csv")
        yield Shell("wc -l gone.csv")
        yield record(3, "failed", "wc -l gone.csv")
        yield Shell(slow, background=True)
        yield record(3, "background", slow)
        yield Shell("sleep 1; true", background=True)
        yield record(0, "exit-status", "sleep 1; true")
        yield Spawn("Count the words.")

    def sub_agent(prompt):
        yield Shell("cut -c 1 orders.csv | wc -c")
        yield record(6, "sub-agent", "cut -c 1 orders.csv | wc -c")

    (agent.folder / "sql.py").write_text(
        "import sqlite3, sys\nprint(*sqlite3.connect('').execute(sys.stdin.read()))"
    )
    agent.servers["warehouse"] = WAREHOUSE
    agent.on("Count the words.", sub_agent)
    start(agent).do(script)
    ran = ["tool", "here-document", "same-message", "long-output", "background", "sub-agent"]
    for late in ("background", "exit-status"):  # Code mode says `not_seen` until these end.
        agent.wait(lambda id=late: project.card(id).latest.verification.status == "ran")
    expected = dict.fromkeys(ran, ("ran", 1)) | {"exit-status": ("ran", 0)}
    expected |= {"invented": ("ran", 0), "rewritten": ("not_seen", 0), "failed": ("failed", 0)}
    assert {id: outcome(settled(agent, project, id)) for id in expected} == expected

    (session,) = {card.latest.provenance.session for card in project.cards()}
    agent.wait(lambda: agent.model.finished["Count the words."])
    agent.wait(lambda: kinds(usage(session)) == total(agent.model.spent))
    report = usage(session)
    assert (report["dispatches"], len(report["by_agent"])) == (1, 2)


@pytest.mark.parametrize("agent", ["claude", "codex"], indirect=True)
def test_a_cleared_session_starts_afresh(agent, project):
    def from_memory(prompt):
        yield record(3, "remembered")

    start(agent).do(measure)
    first = settled(agent, project)
    agent.type("/clear")
    agent.wait(lambda: "Do task" not in agent.screen)
    before = len(agent.model.spent)
    agent.do(from_memory)
    remembered = settled(agent, project, "remembered")
    assert remembered.provenance.session != first.provenance.session
    assert outcome(remembered) == ("not_seen", 0)
    assert remembered.tokens.model_dump() == total(agent.model.spent[before : before + 1])

    cli("rerun", "remembered", "--wait")
    assert outcome(settled(agent, project, "remembered", runs=2)) == ("ran", 1)


@pytest.mark.parametrize("agent", ["claude", "codex-code-mode"], indirect=True)
def test_usage_counts_nested_sub_agents_and_nothing_of_a_forks_parent(agent, project):
    def lead(prompt):
        yield from measure(prompt)
        yield Spawn("Delegate it.")

    def middle(prompt):
        yield Spawn("Look around.")

    def leaf(prompt):
        yield Shell("ls")

    agent.on("Delegate it.", middle)
    agent.on("Look around.", leaf)
    start(agent).do(lead)
    parent = settled(agent, project).provenance.session
    agent.wait(lambda: agent.model.finished["Look around."])
    agent.wait(lambda: kinds(usage(parent)) == total(agent.model.spent))
    assert usage(parent)["dispatches"] == 2
    agent.stop()
    spent_by_parent = usage(parent)

    before = len(agent.model.spent)
    agent.start(
        *(["--resume", parent, "--fork-session"] if agent.name == "claude" else ["fork", parent])
    )
    agent.do(measure)
    fork = settled(agent, project, runs=2).provenance.session
    agent.wait(lambda: kinds(usage(fork)) == total(agent.model.spent[before:]))
    assert kinds(usage(parent)) == kinds(spent_by_parent)


def test_a_headless_agent_that_exits_at_once_leaves_a_settled_run(agent, project):
    project.record(id="orders", title="orders", claim="Counted.", value=1, query=QUERY)
    write_orders(agent.folder, 4)
    cli("init", "--agent", agent.name)
    agent.on(RERUN, rerun)
    agent.launch(agent.headless, cli("prompt", "orders").stdout)
    agent.reader.join()
    run = project.card("orders").latest
    assert (run.value, outcome(run)) == (4, ("ran", 1))
    assert run.tokens.model_dump() == total(agent.model.spent[:2])


@pytest.mark.parametrize("agent", ["claude"], indirect=True)
def test_an_ended_claude_session_accounts_for_every_request(agent, project):
    start(agent).do(measure)
    session = settled(agent, project).provenance.session
    agent.type("/exit")
    agent.reader.join()
    report = usage(session)
    assert kinds(report) == total(agent.model.spent)
    assert report["side_requests"] == total(agent.model.side_spent)
    assert report["cost_usd"] > 0


@pytest.mark.parametrize("agent", ["codex"], indirect=True)
def test_codex_files_into_its_project_through_the_users_own_settings(agent, project):
    write_orders(agent.folder, 3)
    cli("init", "--agent", "codex", "--user")
    agent.start().do(measure)
    assert outcome(settled(agent, project)) == ("ran", 1)
    assert not (agent.folder / ".codex").exists()


@pytest.mark.parametrize("agent", ["codex"], indirect=True)
def test_the_rig_has_only_loopback_and_leaves_no_process(agent):
    start(agent).do(measure)
    launcher = psutil.Process(agent.process.pid)
    started = launcher.children(recursive=True)
    if has_namespaces():
        assert Path(f"/proc/{launcher.pid}/net/route").read_text().splitlines()[1:] == []
    agent.stop()
    assert len(started) > 2
    assert not [process for process in started if process.is_running()]
