"""Transcripts with few fields, other key orders and other spacing than the clients write today."""

import json
from datetime import timedelta
from types import SimpleNamespace

import pytest

from measure_widget.agents.transcripts.session import Session
from measure_widget.agents.transcripts.usage import read_usage, session_usage
from measure_widget.model.times import now

QUERY = "wc -l orders.csv"
PADDING = {"a_new_field": "x" * 500}


@pytest.fixture(params=[{}, {"sort_keys": True, "separators": (" , ", " : ")}], ids=["", "sorted"])
def write(request, home):
    def write(client, id, *rows):
        codex = f".codex/sessions/2027/01/03/rollout-2027-01-03T10-00-00-{id}.jsonl"
        path = home / (codex if client == "codex" else f".claude/projects/p/{id}.jsonl")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(json.dumps(row | PADDING, **request.param) + "\n" for row in rows))
        name = "codex-mcp-client" if client == "codex" else "claude-code"
        return SimpleNamespace(client=name, id=id)

    return write


def response(id, input, output=0):
    usage = {"input_tokens": input, "output_tokens": output}
    return {"type": "assistant", "message": {"id": id, "usage": usage}}


def bash(command, output, **details):
    call = {"type": "tool_use", "id": "t1", "name": "Bash", "input": {"command": command}}
    result = {"type": "tool_result", "tool_use_id": "t1", "content": output}
    return (
        {"type": "assistant", "message": {"content": [call]}},
        {"type": "user", "message": {"content": [result]}, "toolUseResult": details},
    )


def record(id, input, session="root"):
    payload = {"response_id": id, "session_id": session, "usage": {"input_tokens": input}}
    return {"type": "token_usage_record", "payload": payload}


def event(**payload):
    return {"type": "event_msg", "payload": payload}


def total(tokens):
    return event(type="token_count", info={"total_token_usage": {"input_tokens": tokens}})


def command(text, output, **fields):
    item = {"type": "CommandExecution", "command": ["bash", "-lc", text], "exit_code": 0}
    return event(type="item_completed", item=item | {"aggregated_output": output} | fields)


def tool(arguments, result):
    item = {"type": "McpToolCall", "arguments": arguments, "result": result}
    return event(type="item_completed", item=item)


def test_claudes_last_row_of_a_message_and_its_own_total_are_read(write):
    bill = {"type": "cost-state", "totalCostUSD": 0.5}
    write("claude", "s", response("m", 20, 90), response("m", 20, 70), response(None, 5), bill)
    usage = session_usage("s")
    assert (usage.total, usage.cost_usd, usage.unread_lines) == (90, 0.5, 1)


def test_a_claude_fork_with_unmarked_copies_spent_only_the_rest(write):
    copied = response("a", 200), response("b", 300)
    write("claude", "parent", *copied)
    write("claude", "fork", *copied, response("c", 60))
    write("claude", "other", response("d", 7))
    assert [session_usage(id).total for id in ("parent", "fork", "other")] == [500, 60, 7]


def test_codex_records_alone_group_sub_agents_and_leave_out_forks(write):
    copied = record("a", 200), record("a", 200), record("b", 300)
    write("codex", "root", *copied)
    write("codex", "child", record("c", 7))
    write("codex", "fork", *copied, record("d", 60, "fork"))
    meta = {"type": "session_meta", "payload": {"id": "named", "forked_from_id": "root"}}
    write("codex", "named", meta, record("a", 200, "named"), record("e", 9, "named"))
    assert [session_usage(id).total for id in ("root", "fork", "named")] == [507, 60, 9]


def test_a_running_total_that_a_record_repeats_counts_once(write):
    write("codex", "root", total(50), total(450), record("a", 400), total(700), record("b", 250))
    usage = session_usage("root")
    assert (usage.total, usage.turns) == (700, 3)


def test_rows_without_times_prove_a_first_run_but_nothing_since_a_time(write, verify):
    earlier = now() - timedelta(hours=1)
    for written in (
        write("claude", "s", *bash(QUERY, "42"), response("m", 5)),
        write("codex", "root", command(QUERY, "42"), record("a", 5)),
    ):
        first = verify(written, QUERY)
        assert (first.status, first.numbers_found, first.started_at) == ("ran", 1, None)
        assert verify(written, QUERY, since=earlier).status == "unknown"
        assert read_usage(Session(written.client, written.id), earlier).turns == 0


def test_a_background_command_may_be_named_by_its_task_alone(write, verify):
    notice = "<task-notification><task-id>b7</task-id><status>failed</status></task-notification>"
    ending = {"type": "user", "message": {"content": notice}}
    written = write("claude", "s", *bash(QUERY, None, backgroundTaskId="b7"), ending)
    assert verify(written, QUERY).status == "failed"


ANSWER = {"content": [{"type": "text", "text": "42"}]}


@pytest.mark.parametrize(
    ("rows", "status"),
    [
        ([command(QUERY, "42"), command(QUERY, "gone", exit_code=1)], "failed"),
        ([command(QUERY, "42", exit_code=None)], "unknown"),
        ([command("ls", ""), command(QUERY, "42", exit_code="zero")], "unknown"),
        ([tool({"sql": QUERY}, ANSWER)], "ran"),
        ([tool({"sql": QUERY}, "a later shape")], "unknown"),
        ([tool({"query": QUERY, "claim": "42."}, ANSWER)], "not_seen"),
    ],
)
def test_codex_items_need_no_id_and_are_not_guessed_at(write, verify, rows, status):
    assert verify(write("codex", "root", *rows), QUERY).status == status
