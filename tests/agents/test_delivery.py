"""Real server processes and commands, against a stand-in inbox and written transcripts."""

import json
import os
import signal
import subprocess

import pexpect
import psutil
import pytest

from mcp_agent import claude, connect, until
from measure_widget.workspace.trust import query_hash
from rig.written import ClaudeTranscript, CodexTranscript
from support import BIN, cli

pytestmark = pytest.mark.slow


@pytest.fixture
def agent(reruns):
    with claude() as agent:
        agent.transcript = ClaudeTranscript("s-1")
        agent.transcript.prompt("Measure the build.")
        until(reruns.links)
        yield agent


def server():
    children = [child for child in psutil.Process().children() if child.status() != "zombie"]
    (process,) = [child for child in children if child.cmdline()[-1:] == ["mcp"]]
    return process


def verdict(project, id="build"):
    def settled():
        verification = project.card(id).latest.verification
        return verification.status != "pending" and verification

    return until(settled)


def waiting_rerun(*options):
    command = [BIN / "measure-widget", "rerun", "build", "--wait", *options]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def test_a_rerun_is_sent_received_done_and_verified(project, reruns, agent, home):
    agent.transcript.shell("make", "took 163 s")
    assert agent.record(value=163, query="make")["verification"]["status"] == "ran"
    request = reruns.send(project.card("build"))
    prompt = agent.inbox.prompt()
    assert reruns.follow(request).state == "sent"
    agent.transcript.row("queue-operation", operation="enqueue", content=prompt)
    until(lambda: reruns.follow(request).state == "received")
    agent.transcript.shell("make", "took 170.2 s")
    agent.record(id="build", value=170, query="make")
    assert reruns.file.read().requests["build"].state == "done"
    assert (verdict(project).status, verdict(project).numbers_found) == ("ran", 1)
    tokens = until(lambda: project.card("build").latest.tokens)
    assert (tokens.input, tokens.output) == (10, 5)
    assert not any(b"t0k" in file.read_bytes() for file in home.rglob("*") if file.is_file())


def test_a_rewritten_query_an_invented_number_and_a_replay_are_caught(project, agent):
    agent.transcript.shell("wc -l  a.txt | head -1", "12 a.txt")
    agent.record(id="rewritten", value=12, query="wc -l a.txt b.txt")
    agent.transcript.shell("du -s", "40 .")
    agent.record(id="invented", value=55, query="du -s")
    agent.transcript.shell("make", "took 163 s")
    agent.record(value=163, query="make")
    agent.record(value=163, query="make")
    invented = verdict(project, "invented")
    assert (invented.status, invented.numbers_found, invented.numbers_total) == ("ran", 0, 1)
    assert verdict(project, "rewritten").status == verdict(project).status == "not_seen"


def test_a_slow_answer_to_an_earlier_request_is_still_verified(project, reruns, agent, file):
    card = file()
    reruns.send(card)
    agent.transcript.shell("make", "took 170 s")
    reruns.cancel("build")
    reruns.send(card)
    agent.record(id="build", value=170, query="make")
    assert verdict(project).status == "ran"


def test_the_command_reports_each_way_in_which_a_wait_ends(reruns, agent, repo):
    agent.record(value=1, query="touch made; echo 1")
    endings = [
        (lambda: agent.record(value=2, query="touch made; echo 1"), 0, "done, 2"),
        (lambda: agent.call("report_failure", id="build", reason="No disk."), 1, "failed. No disk"),
        (lambda: cli("rerun", "build", "--cancel"), 1, "cancelled"),
    ]
    for end, status, words in endings:
        with waiting_rerun() as command:
            agent.inbox.prompt()
            end()
            assert words in command.communicate()[0]
        assert command.returncode == status
    assert "timed out" in cli("rerun", "build", "--wait", "--timeout=1", check=False).stderr
    assert "touch made" in cli("prompt", "build").stdout
    assert not (repo / "made").exists()


def test_a_schedule_reaches_the_agent_but_never_runs_the_query(reruns, agent, file, repo):
    query = "touch made"
    file(query=query, measured_at="2020-01-01", branch="main")
    refused = cli("schedule", "build", "--every=1h", check=False)
    assert (refused.returncode, query_hash(query) in refused.stderr) == (1, True)
    cli("schedule", "build", "--every=1h", "--approve", query_hash(query))
    assert query in agent.inbox.prompt()
    assert "1 of at most 24" in cli("schedule").stdout
    assert json.loads(cli("schedule", "build", "--off", "--json").stdout) == []
    assert not (repo / "made").exists()


def test_a_killed_server_stops_being_a_link_and_fails_its_request(reruns, agent, file):
    (listed,) = json.loads(cli("sessions", "--json").stdout)
    assert (listed["session"], listed["client"], listed["branch"]) == ("s-1", "claude-code", "main")
    request = reruns.send(file())
    server().kill()
    until(lambda: not reruns.links())
    assert reruns.follow(request).state == "failed"
    assert not list(reruns.file.folder.glob("*.link"))


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP])
def test_a_server_that_is_told_to_stop_leaves_nothing_pending(project, agent, number):
    agent.transcript.call("Bash", {"command": "make"})
    agent.record(value=1, query="make")
    # Linux then interrupts that thread, and not the main one, which alone runs Python's handlers.
    os.kill(server().threads()[-1].id if psutil.LINUX else server().pid, number)
    assert verdict(project).status == "unknown"


def test_an_inbox_that_is_gone_fails_the_request_at_once(reruns, agent, file):
    os.unlink(agent.inbox.env["CLAUDE_CODE_MESSAGING_SOCKET"])  # noqa: PTH108
    file()
    assert "Copy prompt" in cli("rerun", "build", "--wait", check=False).stderr


def test_another_client_never_uses_an_inbox_that_it_inherited(reruns, file):
    with claude(name="gemini-cli-mcp-client") as agent:
        (link,) = until(reruns.links)
        assert (link.can_send, link.session == "s-1") == (False, False)
        file()
        assert "copy the prompt" in cli("rerun", "build", check=False).stderr
        assert agent.inbox.messages.empty()


def test_the_link_follows_clear_and_says_when_claude_is_busy(project, reruns, agent, home):
    state = home / f".claude/sessions/{os.getpid()}.json"
    state.parent.mkdir()
    state.write_text(json.dumps({"sessionId": "s-2", "status": "busy"}))
    agent.record(value=1)
    assert project.card("build").latest.provenance.session == "s-2"
    assert until(lambda: [(x.session, x.busy) for x in reruns.links()] == [("s-2", True)])


def test_codex_links_at_its_first_call_and_is_sent_an_argument_list(project, reruns, tmp_path):
    program = tmp_path / "codex"
    program.write_text(f'#!/bin/sh\nprintf "%s\\0" "$@" > {tmp_path}/args\n')
    program.chmod(0o755)
    path = f"{tmp_path}{os.pathsep}{os.environ['PATH']}"
    with connect(name="codex-mcp-client", PATH=path) as agent:
        agent.tools()
        assert not reruns.links()
        agent.meta = {"threadId": "child", "sessionId": "root"}
        agent.record(value=1, query="echo $(touch made)")
        until(reruns.links)
        request = reruns.send(project.card("build"))
        until(lambda: reruns.follow(request).state == "received")
        *words, prompt, _ = (tmp_path / "args").read_text().split("\0")
        assert (words, request.id in prompt) == (["queue", "--thread", "root", "--message"], True)
        reruns.cancel("build")
        program.write_text("#!/bin/sh\necho 'no such thread' >&2; exit 1\n")
        assert "no such thread" in cli("rerun", "build", "--wait", check=False).stderr
    assert not (project.checkout.top / "made").exists()


def test_tokens_count_from_a_filing_by_another_server_of_the_session(project):
    written = CodexTranscript()
    with connect(name=written.client) as main, connect(name=written.client) as sub_agent:
        main.meta = sub_agent.meta = {"sessionId": written.id}
        for id, agent, tokens in [("a", main, 1), ("b", sub_agent, 20), ("c", main, 300)]:
            written.respond(input=tokens)
            agent.record(id=id, value=1)
        spent = [until(lambda id=id: project.card(id).latest.tokens).input for id in "abc"]
    assert spent == [1, 20, 300]


def test_a_broken_private_folder_fails_no_filing(project, tmp_path):
    (tmp_path / "file").touch()
    with connect(name="claude-code", XDG_STATE_HOME=str(tmp_path / "file")) as agent:
        assert agent.record(value=1, query="make")["run_count"] == 1
        assert verdict(project).status == "unknown"


def test_without_a_terminal_only_the_hash_passes_the_gate(receive):
    query = "printf '\x1b[2J'\r\nmake µ"
    receive(query=query)
    refused = cli("prompt", "build", check=False, input="y\n")
    assert (refused.returncode, refused.stdout, "\x1b" in refused.stderr) == (1, "", False)
    closed = cli("prompt", "build", check=False, preexec_fn=lambda: os.close(0))
    assert query_hash(query) in closed.stderr
    command = [BIN / "measure-widget", "prompt", "build", "--approve", query_hash(query)]
    assert query.encode() in subprocess.check_output(command)


def test_at_a_terminal_the_person_sees_the_query_and_picks_the_session(reruns, receive, link):
    receive(query="./theirs.sh")
    link("s-2"), link("s-3")
    terminal = pexpect.spawn(str(BIN / "measure-widget"), ["rerun", "build"], timeout=60)
    terminal.expect_exact("./theirs.sh")
    terminal.expect_exact("[y/N]")
    terminal.sendline("y")
    terminal.expect_exact("2. Claude Code on main: --session s-2")
    terminal.sendline("2")
    terminal.expect(pexpect.EOF)
    assert reruns.file.read().requests["build"].session == "s-2"
