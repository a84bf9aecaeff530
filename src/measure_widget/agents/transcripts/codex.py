"""Codex's transcripts: `sessions/YYYY/MM/DD/rollout-*-<thread>.jsonl`, one file an agent."""

import os
import re
import shlex
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from itertools import chain
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Struct

from measure_widget.agents.transcripts.events import Damaged, Finished, Response, Started, Thread
from measure_widget.agents.transcripts.lines import Count, Lines, Time, changed_since, decode

CLIENT = "codex-mcp-client"
LABEL = "Codex"
DISPATCH_TOOLS = frozenset({"spawn_agent"})

_Milliseconds = Annotated[int, msgspec.Meta(ge=0, le=1 << 43)]


class _Meta(Struct, frozen=True):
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
    payload: _Meta


class _Usage(Struct, frozen=True, gc=False):
    input_tokens: Count = 0  # Includes both kinds of cached tokens.
    output_tokens: Count = 0
    cached_input_tokens: Count = 0
    cache_write_input_tokens: Count = 0

    def tokens(self) -> tuple[int, int, int, int]:
        read, written = self.cached_input_tokens, self.cache_write_input_tokens
        return max(0, self.input_tokens - read - written), self.output_tokens, read, written


class _Info(Struct, gc=False):
    total_token_usage: _Usage
    last_token_usage: _Usage | None = None


class _Spending(Struct, gc=False):
    type: str = ""
    name: str = ""
    call_id: str = ""
    model: str | None = None
    thread_id: str | None = None
    response_id: str = ""
    usage: _Usage | None = None
    info: _Info | None = None


class _SpendingRow(Struct, gc=False):
    type: str
    payload: _Spending
    timestamp: Time | None = None
    ordinal: int | None = None


class _Text(Struct):
    text: str = ""


class _Result(Struct, rename="camel"):
    content: list[_Text] = msgspec.field(default_factory=list)
    structured_content: msgspec.Raw = msgspec.Raw()
    is_error: bool | None = None


class _Item(Struct):
    type: str = ""
    id: str = ""
    status: str | None = None
    command: list[str] | None = None
    exit_code: int | None = None
    aggregated_output: str | None = None
    server: str | None = None
    tool: str = ""
    arguments: Any = None
    result: _Result | None = None


class _Call(Struct):
    type: str = ""
    role: str | None = None
    thread_id: str | None = None
    item: _Item = msgspec.field(default_factory=_Item)
    started_at_ms: _Milliseconds | None = None
    name: str = ""
    call_id: str = ""
    arguments: Any = None
    output: list[_Text] | str = ""


class _CallRow(Struct):
    timestamp: Time
    payload: _Call
    ordinal: int | None = None


class _Exec(Struct):
    cmd: str


_META = msgspec.json.Decoder(_MetaRow)
_SPENDING = msgspec.json.Decoder(_SpendingRow)
_CALLS = msgspec.json.Decoder(_CallRow)
_EXEC = msgspec.json.Decoder(_Exec)
# A row's kind comes before its bulk, so that only the start of a line has to be searched.
_SPENDS = re.compile(rb'"type": ?"(token_usage_record|token_count|turn_context|[a-z_]+_call)"')
_metas: dict[Path, _Meta] = {}


def folder() -> Path:
    return Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex", "sessions")


def find(session: str) -> Path | None:
    found = filter(Path.is_file, _rollouts(f"rollout-*-{session}.jsonl"))
    return next((path for path in found if _meta(path).id in (session, None)), None)


def sub_agents(main: Thread, since: datetime | None) -> list[Thread]:
    family, threads = {main.session}, []
    # Names begin with the local time, so a parent sorts first but for a change of time zone.
    day = main.path.name[: len("rollout-YYYY-MM-DD")]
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


def _meta(path: Path) -> _Meta:
    if path not in _metas and path.is_file():
        row = decode(_META, next(iter(Lines(path)), b""))
        if row and row.payload.id:
            _metas[path] = row.payload
    return _metas.get(path, _Meta())


def _is_copy(meta: _Meta, row: _SpendingRow | _CallRow) -> bool:
    earlier = row.ordinal is not None and row.ordinal < meta.subagent_history_start_ordinal
    return earlier or (meta.id is not None and row.payload.thread_id not in (None, meta.id))


def spending(thread: Thread, lines: Iterable[bytes]) -> Iterator[Response | Damaged]:
    meta, model, began = _meta(thread.path), None, None
    tools: dict[str, str] = {}
    totals: _Totals | None = _Totals(meta.forked_from_id)
    for line in lines:
        kind = _SPENDS.search(line, 0, 200)
        if not kind or (totals is None and kind[1] == b"token_count"):
            continue
        if (row := decode(_SPENDING, line)) is None:
            yield Damaged()
            continue
        found, key, usage = row.payload, "", None
        model = found.model or model
        if row.type == "token_usage_record":
            key, usage, totals = found.response_id, found.usage, None
        elif found.info and totals:
            key = f"{thread.session} {found.info.total_token_usage}"
            usage = totals.advance(found.info)
        elif found.type.endswith("_call") and not _is_copy(meta, row):
            tools[found.call_id] = found.name or found.type.removesuffix("_call")
            began = began or row.timestamp  # Its usage may be written after the call has run.
        if usage and not _is_copy(meta, row):
            yield Response(key, began or row.timestamp, model, usage.tokens(), tools)
            tools, began = {}, None


class _Totals:
    """Older files have only running totals, which repeat, and which a fork replays."""

    def __init__(self, forked_from: str | None) -> None:
        self.previous: _Usage | None = None
        self.forked_from = forked_from
        self.replayed: set[_Usage] | None = None

    def advance(self, info: _Info) -> _Usage | None:
        total, previous = info.total_token_usage, self.previous
        self.previous = total
        if total == previous or total in self.parents():
            return None
        if previous is not None:
            fields = map(msgspec.structs.astuple, (total, previous))
            steps = [now - before for now, before in zip(*fields, strict=True)]
            if min(steps) >= 0:
                return _Usage(*steps)
        return info.last_token_usage or total

    def parents(self) -> set[_Usage]:
        if self.replayed is None:
            named = self.forked_from and re.fullmatch(r"[\w-]+", self.forked_from)
            path = find(named[0]) if named else None
            lines = Lines(path) if path else ()
            rows = (decode(_SPENDING, line) for line in lines if b'"token_count"' in line)
            infos = (row.payload.info for row in rows if row)
            self.replayed = {info.total_token_usage for info in infos if info}
        return self.replayed


def calls(thread: Thread, line: bytes) -> Iterator[Started | Finished]:
    row = decode(_CALLS, line)
    if row is None or _is_copy(_meta(thread.path), row):
        return
    found, item = row.payload, row.payload.item
    if found.type == "item_completed" and item.type in ("CommandExecution", "McpToolCall"):
        start = found.started_at_ms
        time = datetime.fromtimestamp(start / 1000, UTC) if start else row.timestamp
        if item.command:
            yield Started(item.id, time, command=shlex.join(item.command))
            ok = item.exit_code == 0 and item.status in (None, "completed")
            yield Finished(item.id, row.timestamp, ok, item.aggregated_output or "")
        else:
            yield Started(
                item.id, time, server=item.server, tool=item.tool, arguments=item.arguments
            )
            result = item.result or _Result(is_error=True)
            ok = not result.is_error and item.status in (None, "completed")
            parts = [part.text for part in result.content]
            parts.append(bytes(result.structured_content).decode(errors="replace"))
            yield Finished(item.id, row.timestamp, ok, "\n".join(parts))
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
