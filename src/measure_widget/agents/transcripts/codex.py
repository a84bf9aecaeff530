"""Codex's transcripts: `sessions/YYYY/MM/DD/rollout-*-<thread>.jsonl`, one file an agent."""

import os
import re
import shlex
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from itertools import chain
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Struct

from measure_widget.agents.transcripts.events import (
    UNTIMED,
    CallEvent,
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

CLIENT = "codex-mcp-client"
LABEL = "Codex"
DISPATCH_TOOLS = frozenset({"spawn_agent"})

_Milliseconds = Annotated[int, msgspec.Meta(ge=0, le=1 << 43)]


class _CodexMeta(Struct):
    """The first row of a file."""

    id: str | None = None
    session_id: str | None = None
    parent_thread_id: str | None = None
    forked_from_id: str | None = None
    source: Any = None
    agent_role: str | None = None
    agent_path: str | None = None
    agent_nickname: str | None = None
    subagent_history_start_ordinal: int = 0  # The rows before it are copies of the parent's.

    @property
    def parent(self) -> str | None:
        match self.source:
            case {"subagent": {"thread_spawn": {"parent_thread_id": str(parent)}}}:
                return parent
        return self.parent_thread_id or self.session_id


class _MetaRow(Struct):
    type: Literal["session_meta"]
    payload: _CodexMeta


class _CodexUsage(Struct, frozen=True, gc=False):
    input_tokens: Count = 0  # Includes both kinds of cached tokens.
    output_tokens: Count = 0
    cached_input_tokens: Count = 0
    cache_write_input_tokens: Count = 0

    def tokens(self) -> tuple[int, int, int, int]:
        read, written = self.cached_input_tokens, self.cache_write_input_tokens
        return max(0, self.input_tokens - read - written), self.output_tokens, read, written


class _Info(Struct, gc=False):
    total_token_usage: _CodexUsage
    last_token_usage: _CodexUsage | None = None


class _Spending(Struct, gc=False):
    type: str = ""
    name: str = ""
    call_id: str = ""
    model: str | None = None
    thread_id: str | None = None
    session_id: str | None = None
    response_id: str = ""
    usage: _CodexUsage | None = None
    info: _Info | None = None


class _CodexSpendingRow(Struct, gc=False):
    type: str
    payload: _Spending
    timestamp: Time | None = None
    ordinal: int | None = None


class _CodexText(Struct):
    text: str = ""


class _CodexResult(Struct, rename="camel"):
    content: list[_CodexText] = msgspec.field(default_factory=list)
    structured_content: msgspec.Raw = msgspec.Raw()
    is_error: bool | None = None


class _Item(Struct):
    type: str = ""
    id: str = ""
    status: str | None = None
    command: list[str] | None = None
    exit_code: int | None = None
    aggregated_output: str | None = None
    server: str = "mcp"
    tool: str = ""
    arguments: Any = None
    result: msgspec.Raw = msgspec.Raw()


class _Call(Struct):
    type: str = ""
    role: str | None = None
    thread_id: str | None = None
    item: _Item = msgspec.field(default_factory=_Item)
    started_at_ms: _Milliseconds | None = None
    name: str = ""
    call_id: str = ""
    arguments: Any = None
    output: list[_CodexText] | str = ""


class _CodexCallRow(Struct):
    payload: _Call
    timestamp: Time = UNTIMED
    ordinal: int | None = None


class _Exec(Struct):
    cmd: str


_META = msgspec.json.Decoder(_MetaRow)
_SPENDING = msgspec.json.Decoder(_CodexSpendingRow)
_CALLS = msgspec.json.Decoder(_CodexCallRow)
_EXEC = msgspec.json.Decoder(_Exec)
_RESULT = msgspec.json.Decoder(_CodexResult)
_FILE_NAME = re.compile(r"(rollout-[\d-]{10})T[\d-]{8}-(.+)")
_TAIL_BYTES = 1 << 16
_metas: dict[Path, _CodexMeta] = {}


def folder() -> Path:
    return Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex", "sessions")


def find(session: str) -> Path | None:
    if not re.fullmatch(r"[\w-]+", session):
        return None
    found = filter(Path.is_file, _rollouts(f"rollout-*-{session}.jsonl"))
    return next((path for path in found if _meta(path).id == session), None)


def sub_agents(main: Thread, since: datetime | None) -> list[Thread]:
    family, threads = {main.session}, []
    # Names begin with the local time, so a parent sorts first but for a change of time zone.
    day = named[1] if (named := _FILE_NAME.match(main.path.name)) else ""
    later = [path for path in _rollouts("rollout-*.jsonl") if path.name >= day]
    for path in sorted(later, key=lambda path: path.name):
        if path != main.path and changed_since(path, since):
            meta = _meta(path)
            if meta.id and meta.id not in family and {meta.parent, meta.session_id} & family:
                family.add(meta.id)
                name = meta.agent_role or meta.agent_path or meta.agent_nickname or "sub-agent"
                threads.append(Thread(path, meta.id, name))
    return threads


def _rollouts(pattern: str) -> Iterator[Path]:
    archive = folder().with_name("archived_sessions")
    return chain(folder().glob(f"*/*/*/{pattern}"), archive.glob(pattern))


def _meta(path: Path) -> _CodexMeta:
    """Tells whose file this is: from its first row, or else its name and its newest usage."""
    if path in _metas or not path.is_file():
        return _metas.get(path, _CodexMeta())
    row = decode(_META, next(iter(Lines(path)), b""))
    meta = row.payload if row else _CodexMeta()
    named = _FILE_NAME.match(path.stem)
    meta.id = meta.id or (named[2] if named else path.stem[-36:])
    if not meta.session_id:
        for line in lines_since(path, None, _TAIL_BYTES):
            if b'"token_usage_record"' in line and (record := decode(_SPENDING, line)):
                meta.session_id = record.payload.session_id
        if meta.session_id == meta.forked_from_id:  # So far it has only its parent's rows.
            meta.session_id = None
    if meta.session_id or meta.source:
        _metas[path] = meta
    return meta


def _is_copy(meta: _CodexMeta, row: _CodexSpendingRow | _CodexCallRow) -> bool:
    earlier = row.ordinal is not None and row.ordinal < meta.subagent_history_start_ordinal
    return earlier or row.payload.thread_id not in (None, meta.id)


def inherited(main: Thread) -> set[str]:
    parent = _meta(main.path).forked_from_id or ""
    path = find(parent)
    events = spending(Thread(path, parent), Lines(path)) if path else ()
    return {event.id for event in events if isinstance(event, Response)}


def spending(thread: Thread, lines: Iterable[bytes]) -> Iterator[Response | Damaged]:
    meta, model, began = _meta(thread.path), None, None
    family = (None, meta.id, meta.session_id, meta.parent)
    tools: dict[str, str] = {}
    totals: _Totals | None = _Totals(meta.forked_from_id)
    held: Response | None = None  # From a running total, which a record may yet repeat.
    for line in lines:
        if (row := decode(_SPENDING, line)) is None:
            if b'"token_usage_record"' in line or (totals and b'"token_count"' in line):
                yield Damaged()
            continue
        found, key, usage = row.payload, "", None
        if row.type == "turn_context":
            model = found.model or model
        elif row.type == "token_usage_record":
            key, usage, totals = found.response_id, found.usage, None
            if not (key and usage):
                yield Damaged()
        elif found.info and totals:
            key = f"{thread.session} {found.info.total_token_usage}"
            usage = totals.advance(found.info)
        elif found.type.endswith("_call") and not _is_copy(meta, row):
            tools[found.call_id] = found.name or found.type.removesuffix("_call")
            began = began or row.timestamp  # Its usage may be written after the call has run.
        if key and usage and found.session_id in family and not _is_copy(meta, row):
            new = Response(key, began or row.timestamp, found.model or model, usage.tokens(), tools)
            if held and not totals and held.tokens == new.tokens:
                new.tools |= held.tools
            elif held:
                yield held
            held, tools, began = None, {}, None
            if totals:
                held = new
            else:
                yield new
    if held:
        yield held


class _Totals:
    """Older files have only running totals, which repeat, and which a fork replays."""

    def __init__(self, forked_from: str | None) -> None:
        self.previous: _CodexUsage | None = None
        self.forked_from = forked_from
        self.replayed: set[_CodexUsage] | None = None

    def advance(self, info: _Info) -> _CodexUsage | None:
        total, previous = info.total_token_usage, self.previous
        self.previous = total
        if total == previous or total in self.parents():
            return None
        if previous is not None:
            fields = map(msgspec.structs.astuple, (total, previous))
            steps = [now - before for now, before in zip(*fields, strict=True)]
            if min(steps) >= 0:
                return _CodexUsage(*steps)
        return info.last_token_usage or total

    def parents(self) -> set[_CodexUsage]:
        if self.replayed is None:
            path = find(self.forked_from or "")
            lines = Lines(path) if path else ()
            rows = (decode(_SPENDING, line) for line in lines if b'"token_count"' in line)
            infos = (row.payload.info for row in rows if row)
            self.replayed = {info.total_token_usage for info in infos if info}
        return self.replayed


def calls(thread: Thread, line: bytes) -> Iterator[CallEvent]:
    row = decode(_CALLS, line)
    if row is None and (b'"CommandExecution"' in line or b'"McpToolCall"' in line):
        yield Damaged()
    if row is None or _is_copy(_meta(thread.path), row):
        return
    found, item = row.payload, row.payload.item
    if found.type == "item_completed" and item.type in ("CommandExecution", "McpToolCall"):
        start, id = found.started_at_ms, item.id or str(hash(line))
        time = datetime.fromtimestamp(start / 1000, UTC) if start else row.timestamp
        ok = item.status in (None, "completed")
        if item.command:
            yield Started(id, time, command=shlex.join(item.command))
            unsaid = ok and item.exit_code is None
            outcome = None if unsaid else ok and item.exit_code == 0
            yield Finished(id, row.timestamp, outcome, item.aggregated_output or "")
        else:
            yield Started(id, time, server=item.server, tool=item.tool, arguments=item.arguments)
            if result := decode(_RESULT, item.result):
                parts = [part.text for part in result.content]
                parts.append(bytes(result.structured_content).decode(errors="replace"))
                yield Finished(id, row.timestamp, ok and not result.is_error, "\n".join(parts))
            else:
                yield Finished(id, row.timestamp, None if ok else False)
    # Direct tool calls are also written when they start, which code mode's are not.
    elif found.type == "function_call" and found.name == "exec_command":
        if isinstance(found.arguments, str) and (asked := decode(_EXEC, found.arguments)):
            yield Started(found.call_id, row.timestamp, command=asked.cmd)
    elif found.type == "function_call_output" and isinstance(found.output, str):
        head, _, output = found.output.partition("Output:\n")
        if "Process running with session" not in head:
            code = re.search(r"Process exited with code (-?\d+)", head)
            yield Finished(found.call_id, row.timestamp, code[1] == "0" if code else None, output)


def is_prompt(line: bytes) -> bool:
    row = decode(_CALLS, line)
    return bool(row and (row.payload.role == "user" or row.payload.item.type == "UserMessage"))
