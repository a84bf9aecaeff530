import queue
import tracemalloc
from datetime import timedelta

import pytest

from measure_widget.agents.transcripts.audit import Auditor
from measure_widget.agents.transcripts.claude import session_of_call
from measure_widget.agents.transcripts.lines import lines_since
from measure_widget.agents.transcripts.session import Session
from measure_widget.model.run import Tokens
from measure_widget.model.times import now

QUERY = "wc -l orders.csv"


@pytest.fixture
def audit(make_run):
    """Starts an audit; returns its first answer, and queues of what it saves."""
    auditor = Auditor()

    def start(transcript, query=QUERY, tokens_since=None):
        verdicts, counts = queue.Queue(), queue.Queue()
        first = auditor.audit(
            Session(transcript.client, transcript.id),
            make_run(query),
            call_id="filing",
            since=None,
            tokens_since=lambda: tokens_since,
            save=lambda found, tokens: verdicts.put(found) if found else counts.put(tokens),
        )
        return first, verdicts, counts

    start.close = auditor.close
    yield start
    auditor.close()


def answer(transcript):
    transcript.tool("measure", "record_measurement", {"query": QUERY}, "Filed 42.", id="filing")


def notice(call, status, file):
    tags = f"<tool-use-id>{call}</tool-use-id><output-file>{file}</output-file>"
    return f"<task-notification>{tags}<status>{status}</status></task-notification>"


def test_an_invented_number_is_counted_as_missing(transcript, verify):
    transcript.shell(QUERY, "7 19")
    found = verify(transcript, QUERY, table={"columns": ["n"], "rows": [[7], [19]]})
    assert (found.status, found.numbers_found, found.numbers_total) == ("ran", 2, 3)
    assert found.started_at <= found.finished_at


def test_the_latest_attempt_decides(transcript, verify):
    transcript.shell(QUERY, "42")
    transcript.shell(QUERY, "gone", ok=False)
    assert verify(transcript, QUERY).status == "failed"
    transcript.shell(QUERY, "42")
    assert verify(transcript, QUERY).status == "ran"


def test_only_calls_between_the_previous_run_and_the_filing_count(transcript, verify):
    transcript.clock = now() - timedelta(seconds=5)
    transcript.shell(QUERY, "42")
    transcript.clock = now() + timedelta(seconds=50)
    transcript.shell(QUERY, "42")
    assert verify(transcript, QUERY, since=now() - timedelta(seconds=1)).status == "not_seen"


def test_a_nested_sub_agent_counts_but_another_session_does_not(transcript, verify):
    transcript.shell("ls")
    type(transcript)().shell(QUERY, "42")
    assert verify(transcript, QUERY).status == "not_seen"
    transcript.sub_agent().sub_agent().shell(QUERY, "42")
    assert verify(transcript, QUERY).status == "ran"


def test_a_missing_or_foreign_transcript_is_unknown(claude, verify):
    assert verify(claude, QUERY).status == "unknown"
    claude.write({"kind": "a later format", "command": QUERY})
    assert verify(claude, QUERY).status == "unknown"


def test_no_command_line_or_output_is_kept(transcript, verify):
    transcript.shell(f"TOKEN=hunter2 {QUERY}", "42 hunter2")
    found = verify(transcript, QUERY)
    assert found.status == "ran"
    assert "hunter2" not in found.model_dump_json()


@pytest.mark.parametrize(("ending", "status"), [("completed", "ran"), ("failed", "failed")])
def test_a_background_command_is_pending_until_it_ends(claude, audit, tmp_path, ending, status):
    call = claude.call("Bash", {"command": QUERY})
    claude.result(call, "Started.", backgroundTaskId="b1")
    first, verdicts, _ = audit(claude)
    (tmp_path / "out").write_text("42")
    claude.row("queue-operation", content=notice(call, ending, tmp_path / "out"))
    answer(claude)
    found = verdicts.get()
    assert (first.status, found.status, found.numbers_found) == ("pending", status, 1)


def test_a_notification_that_a_command_printed_ends_nothing(claude, verify):
    call = claude.call("Bash", {"command": QUERY})
    claude.result(call, "Started.", backgroundTaskId="b1")
    claude.shell("cat notes", notice(call, "completed", "notes"))
    assert verify(claude, QUERY).status == "unknown"


def test_a_call_in_the_same_message_is_found_when_it_is_written(claude, audit):
    first, verdicts, _ = audit(claude)
    claude.call("mcp__measure__record_measurement", {}, message="both", id="filing")
    claude.result(claude.call("Bash", {"command": QUERY}, message="both"), "42")
    claude.result("filing", "Filed.")
    assert (first.status, verdicts.get().status) == ("pending", "ran")


def test_an_unseen_query_settles_with_the_tokens_since_the_last_filing(transcript, audit):
    transcript.respond(input=1000)
    since = now()
    transcript.respond(input=7, output=3, cached=50)
    transcript.sub_agent().respond(input=1, output=1)
    _, verdicts, counts = audit(transcript, tokens_since=since)
    transcript.clock = now() + timedelta(seconds=1)
    answer(transcript)
    assert verdicts.get().status == "not_seen"
    assert counts.get() == Tokens(input=8, output=4, cache_read=50)


def test_closing_leaves_nothing_pending(claude, audit):
    claude.call("Bash", {"command": QUERY})
    _, verdicts, _ = audit(claude)
    audit.close()
    assert verdicts.get_nowait().status == "unknown"


def test_another_client_or_a_run_without_a_query_is_unknown(claude, audit):
    assert audit(claude, query=None)[0].status == "unknown"
    claude.client = "opencode"
    assert audit(claude)[0].status == "unknown"


def test_a_long_transcript_is_searched_later_and_in_constant_memory(transcript, audit):
    transcript.shell(QUERY, "42")
    for _ in range(300):
        transcript.shell("make", "x" * 100_000)
    tracemalloc.start()
    first, verdicts, _ = audit(transcript)
    answer(transcript)
    found = verdicts.get()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (first.status, found.status) == ("pending", "ran")
    assert peak < 5_000_000


def test_reading_starts_near_the_time_asked_for(transcript):
    transcript.clock = now() - timedelta(hours=1)
    for _ in range(300):
        transcript.shell("make", "x" * 10_000)
    since, transcript.clock = now(), None
    transcript.shell(QUERY)
    read = b"".join(lines_since(transcript.path, since))
    assert QUERY.encode() in read
    assert len(read) < 100_000


def test_a_half_written_line_is_read_once_it_is_whole(tmp_path):
    path = tmp_path / "log"
    path.write_bytes(b'{"a": 1}\n{"b"')
    lines = lines_since(path, None)
    assert list(lines) == [b'{"a": 1}\n']
    path.write_bytes(b'{"a": 1}\n{"b": 2}\n')
    assert list(lines) == [b'{"b": 2}\n']


def test_only_a_prompt_is_a_receipt(transcript):
    session, since = Session(transcript.client, transcript.id), now()
    transcript.shell("cat requests", "request r-123")
    assert not session.received("r-123", since)
    transcript.prompt("Request r-123 expires soon.")
    assert session.received("r-123", since)


def test_a_call_names_its_session(claude):
    assert session_of_call(claude.call("Bash", {"command": "ls"})) == claude.id
    assert session_of_call("toolu_none") is None
