"""Transcripts written by hand, in the shapes that the real clients give them in this rig."""

import itertools
import json
import uuid
from datetime import UTC, datetime
from pathlib import Path

_numbers = itertools.count(1)


class Transcript:
    clock = None  # Set it to write rows of another time.

    def write(self, row):
        time = (self.clock or datetime.now(UTC)).isoformat().replace("+00:00", "Z")
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("a") as file:
            file.write(json.dumps({"timestamp": time} | row, separators=(",", ":")) + "\n")


class ClaudeTranscript(Transcript):
    client = "claude-code"

    def __init__(self, session=None):
        self.id = session or str(uuid.uuid4())
        self.path = Path.home() / ".claude/projects/-shop" / f"{self.id}.jsonl"

    def sub_agent(self, kind="general-purpose"):
        child = ClaudeTranscript(self.id)
        child.path = self.path.with_suffix("") / f"subagents/agent-{next(_numbers)}.jsonl"
        child.prompt("Measure it.")
        child.path.with_suffix(".meta.json").write_text(json.dumps({"agentType": kind}))
        return child

    def row(self, kind, **fields):
        self.write({"type": kind, "cwd": "/shop", "sessionId": self.id} | fields)

    def prompt(self, text):
        self.row("user", message={"role": "user", "content": text})

    def respond(self, input=10, output=5, cached=0, id=None, blocks=(), model="big", **fields):
        usage = {"input_tokens": input, "output_tokens": output, "cache_read_input_tokens": cached}
        message = {"id": id or f"msg_{next(_numbers)}", "model": model, "usage": usage}
        self.row("assistant", message=message | {"content": list(blocks)}, **fields)

    def call(self, name, arguments, message=None, id=None):
        id = id or f"toolu_{next(_numbers):08}"
        block = {"type": "tool_use", "id": id, "name": name, "input": arguments}
        self.respond(id=message, blocks=[block])
        return id

    def result(self, id, output, ok=True, **details):
        block = {"type": "tool_result", "tool_use_id": id, "content": output, "is_error": not ok}
        self.row("user", message={"role": "user", "content": [block]}, toolUseResult=details)

    def shell(self, command, output="", ok=True):
        self.result(self.call("Bash", {"command": command}), output, ok)

    def tool(self, server, name, arguments, output="", ok=True, id=None):
        call = self.call(f"mcp__{server}__{name}", arguments, id=id)
        self.result(call, [{"type": "text", "text": output}], ok)


class CodexTranscript(Transcript):
    client = "codex-mcp-client"

    def __init__(self, **meta):
        self.id = str(uuid.uuid4())
        self.root = meta.get("session_id", self.id)
        name = f"rollout-2027-01-03T{next(_numbers):08}-{self.id}.jsonl"
        self.path = Path.home() / ".codex/sessions/2027/01/03" / name
        self.row("session_meta", id=self.id, **{"session_id": self.id} | meta)
        self.row("turn_context", model="big")

    def sub_agent(self, kind="general-purpose"):
        return CodexTranscript(session_id=self.root, parent_thread_id=self.id, agent_role=kind)

    def row(self, kind, **payload):
        self.write({"type": kind, "payload": payload})

    def item(self, **item):
        self.row("event_msg", type="item_completed", thread_id=self.id, item=item)

    def prompt(self, text):
        self.item(type="UserMessage", content=[{"type": "text", "text": text}])

    def respond(self, input=10, output=5, cached=0, id=None, model="big"):
        usage = {"input_tokens": input + cached, "cached_input_tokens": cached}
        self.row(
            "token_usage_record",
            thread_id=self.id,
            response_id=id or f"resp_{next(_numbers)}",
            model=model,
            usage=usage | {"output_tokens": output},
        )

    def running_total(self, last, total):
        info = {"total_token_usage": {"input_tokens": total}}
        info |= {"last_token_usage": {"input_tokens": last}} if last else {}
        self.row("event_msg", type="token_count", info=info)

    def shell(self, command, output="", ok=True):
        self.respond()
        self.item(
            type="CommandExecution",
            id=f"exec-{uuid.uuid4()}",
            command=["/bin/bash", "-lc", command],
            exit_code=0 if ok else 1,
            aggregated_output=output,
        )

    def tool(self, server, name, arguments, output="", ok=True, id=None):
        self.respond()
        self.item(
            type="McpToolCall",
            id=id or f"exec-{uuid.uuid4()}",
            server=server,
            tool=name,
            arguments=arguments,
            result={"content": [{"type": "text", "text": output}], "isError": not ok},
        )
