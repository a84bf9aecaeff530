"""Claude Code's transcripts: `projects/*/<session>.jsonl`, and `<session>/subagents/`."""

import os
import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from measure_widget.agents.transcripts.events import (
    UNTIMED,
    Backgrounded,
    CallEvent,
    ClientTotal,
    Damaged,
    Finished,
    Response,
    Started,
    Thread,
)
from measure_widget.agents.transcripts.lines import (
    Count,
    Lines,
    Time,
    changed_since,
    decode,
    lines_since,
)

CLIENT = "claude-code"
LABEL = "Claude Code"
DISPATCH_TOOLS = frozenset({"Agent", "Task"})
_TOTAL_ROW_BYTES = 1 << 13  # More than a `cost-state` row takes.


class _ClaudeUsage(Struct, gc=False):
    input_tokens: Count = 0
    output_tokens: Count = 0
    cache_read_input_tokens: Count | None = None
    cache_creation_input_tokens: Count | None = None


class _ModelUsage(Struct, rename="camel"):
    input_tokens: Count = 0
    output_tokens: Count = 0
    cache_read_input_tokens: Count = 0
    cache_creation_input_tokens: Count = 0


class _Name(Struct, gc=False):
    type: str = ""
    id: str = ""
    name: str = ""


class _Answer(Struct, gc=False):
    id: str | None = None
    model: str | None = None
    usage: _ClaudeUsage | None = None
    content: list[_Name] | str = ""


class _Row(Struct, rename="camel", gc=False):
    type: str = ""
    timestamp: Time | None = None
    session_id: str | None = None
    request_session_id: str | None = None
    forked_from: Any = None

    def is_copy(self, session: str) -> bool:
        """`/branch` marks the rows that it copies in one way, `--fork-session` in another."""
        owner = self.request_session_id or self.session_id or session
        return owner != session or self.forked_from is not None


class _ClaudeSpendingRow(_Row, rename="camel"):
    """Leaves out tool inputs and outputs, so that they are skipped rather than decoded."""

    message: _Answer | None = None
    cost: float | None = msgspec.field(name="totalCostUSD", default=None)
    start_time: Count = 0
    model_usage: dict[str, _ModelUsage] = msgspec.field(default_factory=dict)


class _ClaudeText(Struct):
    text: str = ""


class _Block(_Name):
    text: str = ""
    input: dict[str, Any] = msgspec.field(default_factory=dict)
    tool_use_id: str = ""
    content: list[_ClaudeText] | str | None = None
    is_error: bool | None = None


class _Message(Struct):
    id: str | None = None
    content: list[_Block] | str = ""


class _ClaudeResult(Struct, rename="camel"):
    interrupted: bool = False
    background_task_id: str | None = None
    persisted_output_path: str | None = None


class _Attachment(Struct):
    prompt: list[_ClaudeText] | str = ""


class _ClaudeCallRow(_Row, rename="camel"):
    message: _Message = msgspec.field(default_factory=_Message)
    cwd: str | None = None
    tool_use_result: msgspec.Raw = msgspec.Raw()
    content: list[_ClaudeText] | str = ""
    attachment: _Attachment = msgspec.field(default_factory=_Attachment)

    @property
    def prompt(self) -> str:
        """What was said to the agent; never a tool's output, which anyone can write."""
        if self.type not in ("user", "queue-operation", "attachment"):
            return ""
        return _text(self.content) or _text(self.attachment.prompt) or _text(self.message.content)


class _ClaudeMeta(Struct, rename="camel"):
    agent_type: str


_SPENDING = msgspec.json.Decoder(_ClaudeSpendingRow)
_CALLS = msgspec.json.Decoder(_ClaudeCallRow)
_RESULT = msgspec.json.Decoder(_ClaudeResult)
_META = msgspec.json.Decoder(_ClaudeMeta)


def folder() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude", "projects")


def find(session: str) -> Path | None:
    found = (path for path in folder().glob(f"*/{session}.jsonl") if path.is_file())
    return max(found, key=os.path.getmtime, default=None)


def session_of_call(call_id: str) -> str | None:
    """The session that has just made this tool call, if its transcript says so yet."""
    since = datetime.now(UTC) - timedelta(minutes=1)
    for path in folder().glob("*/*.jsonl"):
        if changed_since(path, since):
            thread = Thread(path, path.stem)
            for line in lines_since(path, since, at_most=1 << 20):
                events = calls(thread, line) if call_id.encode() in line else ()
                if any(isinstance(event, Started) and event.id == call_id for event in events):
                    return thread.session
    return None


def sub_agents(main: Thread, since: datetime | None) -> list[Thread]:
    paths = sorted(main.path.with_suffix("").glob("subagents/**/agent-*.jsonl"))
    return [
        Thread(path, main.session, _agent_type(path))
        for path in paths
        if path.is_file() and changed_since(path, since)
    ]


def _agent_type(path: Path) -> str:
    meta = decode(_META, b"".join(Lines(path.with_suffix(".meta.json"))))
    return meta.agent_type if meta else "sub-agent"


def spending(thread: Thread, lines: Iterable[bytes]) -> Iterator[Response | ClientTotal | Damaged]:
    copied_until = 0.0
    for line in lines:
        # Usage follows a message's content, and searching backwards is also the faster way.
        spends = line.rfind(b'"input_tokens"') >= 0
        if not (spends or (len(line) < _TOTAL_ROW_BYTES and line.rfind(b"totalCostUSD") >= 0)):
            continue
        row = decode(_SPENDING, line)
        if row is None:
            yield Damaged()
        elif row.is_copy(thread.session):
            copied_until = max(copied_until, row.timestamp.timestamp() if row.timestamp else 0)
        elif row.type == "assistant" and (answer := row.message) and (usage := answer.usage):
            if not answer.id:
                yield Damaged()
            elif answer.model != "<synthetic>":  # The client's own error notices.
                tokens = (
                    usage.input_tokens,
                    usage.output_tokens,
                    usage.cache_read_input_tokens or 0,
                    usage.cache_creation_input_tokens or 0,
                )
                blocks = [] if isinstance(answer.content, str) else answer.content
                tools = {block.id: block.name for block in blocks if block.type == "tool_use"}
                yield Response(answer.id, row.timestamp, answer.model, tokens, tools)
        # A total that began before the copied rows ended includes the parent's spending.
        elif row.cost is not None and row.start_time / 1000 >= copied_until:
            models = map(msgspec.structs.astuple, row.model_usage.values())
            yield ClientTotal(row.cost, tuple(map(sum, zip(*models, strict=True))))


def inherited(main: Thread) -> set[str]:
    """No row names a fork's parent, so we take any session whose responses are all here too."""

    def rows(path: Path) -> Iterator[tuple[str, object]]:
        events = spending(Thread(path, path.stem), Lines(path))
        return ((e.id, (e.time, e.tokens)) for e in events if isinstance(e, Response))

    first = next(rows(main.path), None)
    others = (path for path in main.path.parent.glob("*.jsonl") if path != main.path)
    twins = [path for path in others if path.is_file() and next(rows(path), ()) == first]
    own = set(rows(main.path)) if twins else set()
    return {id for twin in twins if (theirs := set(rows(twin))) < own for id, _ in theirs}


def calls(thread: Thread, line: bytes) -> Iterator[CallEvent]:
    row = decode(_CALLS, line)
    if row is None and b'"tool_use"' in line:
        yield Damaged()
    if row is None or row.is_copy(thread.session):
        return
    time = row.timestamp or UNTIMED
    for block in [] if isinstance(row.message.content, str) else row.message.content:
        if block.type == "tool_use" and row.type == "assistant":
            call = Started(block.id, time, row.message.id, folder=row.cwd or str(Path.cwd()))
            if block.name == "Bash" and isinstance(command := block.input.get("command"), str):
                call.command = command
            elif block.name.startswith("mcp__"):
                call.server, _, call.tool = block.name.removeprefix("mcp__").rpartition("__")
                call.arguments = block.input
            yield call
        elif block.type == "tool_result" and row.type == "user":
            result = decode(_RESULT, row.tool_use_result) or _ClaudeResult()
            output = _text(block.content)
            told = _IN_BACKGROUND.match(output)  # A sub-agent's rows may lack `toolUseResult`.
            if task := result.background_task_id or (told and told[1]):
                yield Backgrounded(block.tool_use_id, task)
            else:
                ok = not (block.is_error or result.interrupted)
                file = Path(result.persisted_output_path) if result.persisted_output_path else None
                yield Finished(block.tool_use_id, time, ok, output, file)
    yield from _notifications(row.prompt, time)


_IN_BACKGROUND = re.compile(r"Command [^\n]{0,200}background[^\n]{0,40}ID: ([\w-]+)")


def _notifications(text: str, time: datetime) -> Iterator[Finished]:
    """How background commands ended. This looks like XML, but nothing in it is escaped."""
    for notice in text.split("<task-notification>")[1:]:
        head, _, summary = notice.partition("<summary>")
        tags = dict(re.findall(r"<([a-z-]+)>([^<>]*)</\1>", head))
        id = tags.get("tool-use-id") or tags.get("task-id")
        if id and tags.get("status") in ("completed", "failed", "killed"):
            code = re.search(r"exit code (\d+)\)?</summary>", summary)
            ok = tags["status"] == "completed" and (code is None or code[1] == "0")
            file = Path(tags["output-file"]) if "output-file" in tags else None
            yield Finished(id, time, ok, output_file=file)


def is_prompt(line: bytes) -> bool:
    row = decode(_CALLS, line)
    return bool(row and row.prompt)


def _text(content: list[_ClaudeText] | list[_Block] | str | None) -> str:
    if isinstance(content, str):
        return content
    return "\n".join(block.text for block in content or () if block.text)
