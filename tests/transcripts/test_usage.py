import json
import resource
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from measure_widget.agents.transcripts.session import Session
from measure_widget.agents.transcripts.usage import read_usage, session_usage
from rig.written import ClaudeTranscript, CodexTranscript
from support import cli


def test_three_rows_of_one_message_are_one_turn(claude):
    for output in (2, 2, 70):
        claude.respond(input=20, output=output, id="one")
    usage = session_usage(claude.id)
    assert (usage.input, usage.output, usage.turns) == (20, 70, 1)


def test_a_repeated_running_total_is_counted_once():
    codex = CodexTranscript()
    codex.row("event_msg", type="token_count", info=None)
    for last, total in [(400, 400), (400, 400), (250, 650)]:
        codex.running_total(last, total)
    usage = session_usage(codex.id)
    assert (usage.input, list(usage.by_model)) == (650, ["big"])


def test_a_fork_that_replays_running_totals_spent_only_the_rest():
    parent = CodexTranscript()
    fork = CodexTranscript(forked_from_id=parent.id)
    for total in (200, 500):
        parent.running_total(None, total)
        fork.running_total(None, total)
    fork.running_total(None, 560)
    assert [session_usage(each.id).total for each in (parent, fork)] == [500, 60]


@pytest.mark.parametrize(
    "mark", [{"forkedFrom": {"sessionId": "a"}}, {"requestSessionId": "a"}, {"sessionId": "a"}]
)
def test_a_fork_counts_neither_the_tokens_nor_the_cost_of_its_parent(claude, mark):
    claude.respond(input=500, **mark)
    claude.respond(input=60)
    claude.row("cost-state", totalCostUSD=2.5, startTime=1000)
    usage = session_usage(claude.id)
    assert (usage.input, usage.cost_usd) == (60, None)


def test_usage_is_split_by_model_and_agent(transcript):
    transcript.respond(input=10, output=10, cached=5, id="shared")
    child = transcript.sub_agent("explorer")
    child.respond(input=10, output=10, cached=5, id="shared")
    child.respond(input=20, output=5, model="small")
    child.sub_agent("planner").respond(input=5, output=0, cached=45, model="small")
    type(transcript)().respond(input=999)
    usage = json.loads(cli("usage", transcript.id, "--json").stdout)
    assert [usage[kind] for kind in ("input", "output", "cache_read", "turns")] == [35, 15, 50, 3]
    assert {name: part["total"] for name, part in usage["by_model"].items()} == {
        "big": 25,
        "small": 75,
    }
    assert {name: part["total"] for name, part in usage["by_agent"].items()} == {
        "main": 25,
        "explorer": 25,
        "planner": 50,
    }
    assert (usage["cache_read_token_share"], usage["orchestrator_token_share"]) == (0.5, 0.25)
    assert usage["cost_usd"] is None


def test_money_is_shown_only_while_the_clients_total_is_current(claude):
    claude.respond(input=10)
    models = {"big": {"inputTokens": 14, "outputTokens": 5}}
    claude.row("cost-state", totalCostUSD=0.25, modelUsage=models)
    usage = session_usage(claude.id)
    assert (usage.cost_usd, usage.input, usage.side_requests["input"]) == (0.25, 10, 4)
    claude.respond()
    assert session_usage(claude.id).cost_usd is None


@pytest.mark.parametrize("session", ["not-there-yet", "*", "../-shop/x", "", "PART"])
def test_a_session_that_cannot_be_found_is_unknown(transcript, session):
    transcript.respond()
    done = cli("usage", session.replace("PART", transcript.id[-12:]), "--json", check=False)
    assert (done.returncode, done.stdout) == (1, "")
    assert "unknown" in done.stderr


def test_a_session_without_a_readable_response_is_unknown_and_not_free(transcript):
    done = cli("usage", transcript.id, check=False)
    assert (done.returncode, "unknown" in done.stderr) == (1, True)


def test_recorded_sessions_form_a_trend(project):
    for tokens in (95, 145):
        claude = ClaudeTranscript()
        claude.respond(input=tokens, model="big\x1b[2J")
        assert "\x1b" not in cli("usage", claude.id, "--record").stdout
    (card,) = project.cards()
    assert (card.latest.value, card.latest.unit, card.delta.percent) == (150, "tokens", 50)


def test_a_damaged_line_is_reported_and_the_rest_is_counted(transcript):
    transcript.respond(input=3)
    whole = transcript.path.read_bytes()
    transcript.path.write_bytes(whole + whole.splitlines()[-1][:-9] + b"\n\xff\x00\n")
    transcript.respond(input=4)
    done = cli("usage", transcript.id, "--json")
    assert json.loads(done.stdout)["input"] == 7
    assert "damaged" in done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces a limit on memory.")
def test_a_huge_or_deeply_nested_line_is_skipped_under_a_memory_cap(transcript):
    with transcript.path.open("ab") as file:
        file.write(b'{"type":"token_count","input_tokens":' + b"[" * 100_000 + b"\n")
        file.truncate(600 << 20)
        file.write(b"\n")
    transcript.respond(input=4)
    cap = 500 << 20
    done = cli(
        *("usage", transcript.id, "--json"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (cap, cap)),
    )
    transcript.path.unlink()
    usage = json.loads(done.stdout)
    assert (usage["input"], usage["unread_lines"]) == (4, 2)


ODD = [None, True, -1, 10**30, 1e308, "", "\ud800", "\0", "0001-01-01T00:00:00+14:00", [], {}, [[]]]


def places(value):
    members = value.items() if isinstance(value, dict) else enumerate(value)
    for key, member in members:
        yield value, key
        if isinstance(member, dict | list):
            yield from places(member)


@given(data=st.data())
def test_a_damaged_transcript_never_crashes_its_reader(verify, data):
    written = data.draw(st.sampled_from([ClaudeTranscript, CodexTranscript]))()
    written.prompt("Measure it.")
    written.shell("wc -l a", "42")
    written.tool("warehouse", "query", {"sql": "wc -l a"}, "42")
    rows = [json.loads(line) for line in written.path.read_bytes().splitlines()]
    # The first row of a Codex file says whose it is.
    changed = st.lists(st.sampled_from(list(places(rows[1:]))), max_size=6)
    for parent, key in data.draw(changed):
        parent[key] = data.draw(st.sampled_from(ODD))
    text = b"\n".join(json.dumps(row).encode() for row in rows)
    # A share, since the text's length depends on the ids that earlier tests have used up.
    cut = max(text.index(b"\n") + 1, len(text) * data.draw(st.integers(0, 1000)) // 1000)
    written.path.write_bytes(text[:cut] + data.draw(st.binary(max_size=4)) + text[cut:])
    assert read_usage(Session(written.client, written.id)).total >= 0
    assert verify(written, "wc -l a").status != "pending"
