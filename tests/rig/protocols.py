"""The two model APIs, as far as the clients use them."""

import json
from itertools import count, takewhile

from rig.model import Native, Shell, Spawn, Tool


def text_of(content):
    if isinstance(content, str):
        return content
    return "\n".join(block.get("text", block.get("encrypted_content", "")) for block in content)


def since_last_answer(items, is_answer):
    return list(takewhile(lambda item: not is_answer(item), reversed(items)))[::-1]


class Messages:
    """Anthropic Messages."""

    path = "/v1/messages"

    def is_turn(self, request):
        return bool(request.get("tools"))

    def news(self, request):
        """The prompt text and tool outputs that the model has not yet answered."""
        new = since_last_answer(request["messages"], lambda item: item["role"] == "assistant")
        outputs = {
            block["tool_use_id"]: text_of(block.get("content", ""))
            for message in new
            if isinstance(message["content"], list)
            for block in message["content"]
            if block["type"] == "tool_result"
        }
        return "\n".join(text_of(message["content"]) for message in new), outputs

    def native(self, call):
        match call:
            case Shell(command, background):
                return Native("Bash", {"command": command, "run_in_background": background})
            case Tool(name, arguments, server):
                return Native(f"mcp__{server}__{name}", arguments)
            case Spawn(prompt):
                task = {"description": "Measure", "subagent_type": "general-purpose"}
                return Native("Agent", task | {"prompt": prompt})
        return call

    def events(self, request, number, calls, tokens):
        usage = {
            "input_tokens": tokens["input"],
            "cache_read_input_tokens": tokens["cache_read"],
            "cache_creation_input_tokens": tokens["cache_write"],
            "output_tokens": 1,
        }
        message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "content": []}
        message |= {"model": request["model"], "usage": usage}
        yield {"type": "message_start", "message": message}
        blocks = [({"type": "text", "text": ""}, {"type": "text_delta", "text": "Noted."})]
        for key, call in calls.items():
            call = self.native(call)
            start = {"type": "tool_use", "id": key, "name": call.name, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(call.arguments)}
            blocks.append((start, delta))
        for index, (start, delta) in enumerate(blocks):
            yield {"type": "content_block_start", "index": index, "content_block": start}
            yield {"type": "content_block_delta", "index": index, "delta": delta}
            yield {"type": "content_block_stop", "index": index}
        yield {
            "type": "message_delta",
            "delta": {"stop_reason": "tool_use" if calls else "end_turn"},
            "usage": {"output_tokens": tokens["output"]},
        }
        yield {"type": "message_stop"}


class Responses:
    """OpenAI Responses, with tools called directly or from JavaScript (code mode)."""

    path = "/v1/responses"

    def __init__(self, code_mode):
        self.code_mode = code_mode
        self.tasks = count(1)

    def is_turn(self, request):
        tools = request.get("tools") or any(item.get("tools") for item in request["input"])
        return bool(tools) and "format" not in request.get("text", {})  # That asks for a title.

    def news(self, request):
        new = since_last_answer(
            request["input"],
            lambda item: item.get("role") == "assistant" or item["type"].endswith("_call"),
        )
        outputs = {item["call_id"]: text_of(item["output"]) for item in new if "output" in item}
        return "\n".join(text_of(item.get("content", "")) for item in new), outputs

    def native(self, call):
        match call:
            case Shell(command, background):
                wait = 250 if background else 30_000
                return Native("exec_command", {"cmd": command, "yield_time_ms": wait})
            case Tool(name, arguments, server):
                return Native(name, arguments, f"mcp__{server}")
            case Spawn(prompt) if self.code_mode:
                task = {"message": prompt, "task_name": f"task_{next(self.tasks)}"}
                return Native("spawn_agent", task, "collaboration")
            case Spawn(prompt):
                task = {"message": prompt, "fork_context": True}
                return Native("spawn_agent", task, "multi_agent_v1")
        return call

    def item(self, key, step):
        call = self.native(step)
        arguments = json.dumps(call.arguments)
        if self.code_mode and isinstance(step, Shell | Tool):
            name = "__".join(filter(None, [call.namespace, call.name]))
            code = f"text(await tools.{name}({arguments}));"
            return {"type": "custom_tool_call", "call_id": key, "name": "exec", "input": code}
        item = {"type": "function_call", "call_id": key, "name": call.name, "arguments": arguments}
        return item | ({"namespace": call.namespace} if call.namespace else {})

    def events(self, request, number, calls, tokens):
        response = {"id": f"resp_{number}"}
        yield {"type": "response.created", "response": response}
        text = [{"type": "output_text", "text": "Noted."}]
        items = [self.item(key, call) for key, call in calls.items()]
        for item in items or [{"type": "message", "role": "assistant", "content": text}]:
            yield {"type": "response.output_item.done", "item": item}
        cache = {"cached_tokens": tokens["cache_read"], "cache_write_tokens": tokens["cache_write"]}
        usage = {
            "input_tokens": tokens.total() - tokens["output"],
            "input_tokens_details": cache,
            "output_tokens": tokens["output"],
            "output_tokens_details": {"reasoning_tokens": 5},
            "total_tokens": tokens.total(),
        }
        yield {"type": "response.completed", "response": response | {"usage": usage}}
