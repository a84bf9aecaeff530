"""The MCP server, on standard input and output."""

import asyncio
import os
import signal
import sys
from contextlib import suppress
from functools import partial
from importlib.metadata import version
from typing import IO, Any, cast

import anyio
import mcp_types as types
from mcp.server.context import CallNext, HandlerResult, ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage
from pydantic_core import to_json

from measure_widget.agents.clients.base import SERVER_NAME, text_in
from measure_widget.hosts.mcp import schema
from measure_widget.hosts.mcp.connection import Connection, log
from measure_widget.hosts.mcp.delivery import Delivery
from measure_widget.hosts.mcp.recorder import Recorder
from measure_widget.hosts.mcp.tools import Tools
from measure_widget.hosts.mcp.wire import CheckedInput
from measure_widget.model.errors import MeasureError, did_you_mean
from measure_widget.project.scope import printable

Context = ServerRequestContext[Any]
_STOP_SIGNALS = [s for s in signal.Signals if s.name in ("SIGINT", "SIGTERM", "SIGHUP")]
_WRITING = ("record_measurement", "report_failure")


class MeasureServer:
    def __init__(self) -> None:
        self._recorder = Recorder()
        self._tools = Tools(self._recorder)
        self._connection: Connection | None = None
        self._delivery: Delivery | None = None
        # Clients call tools in parallel; runs must be filed in the order in which they were sent.
        self._one_at_a_time = anyio.Lock()

    def serve(self) -> None:
        try:
            anyio.run(self._serve)
        finally:
            self._close()

    async def _serve(self) -> None:
        # A plain handler is lost if its signal comes just as the loop goes to sleep.
        with suppress(NotImplementedError):  # Windows.
            for number in _STOP_SIGNALS:
                asyncio.get_running_loop().add_signal_handler(number, self._exit)
        server = Server(
            SERVER_NAME,
            version=version("measure-widget"),
            instructions=schema.INSTRUCTIONS,
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
        )
        server.middleware.append(self._connect_early)

        def refuse(id: int | str | None, reason: str) -> None:
            error = types.ErrorData(code=types.INVALID_REQUEST, message=reason)
            reply = types.JSONRPCError(jsonrpc="2.0", id=id, error=error)
            anyio.from_thread.run(outgoing.send, SessionMessage(reply))

        drain = partial(anyio.from_thread.run, self._drain)
        stdin = cast(IO[str], CheckedInput(sys.stdin.buffer, refuse, before_end=drain))
        async with stdio_server(anyio.wrap_file(stdin)) as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    async def _drain(self) -> None:
        """The SDK drops unanswered calls when input ends, which a script's pipe does at once."""
        await anyio.wait_all_tasks_blocked()
        async with self._one_at_a_time:
            await anyio.wait_all_tasks_blocked()

    def _close(self) -> None:
        for number in _STOP_SIGNALS:  # Clients escalate within a second; this takes less.
            signal.signal(number, signal.SIG_IGN)
        if self._delivery:
            self._delivery.close()
        self._recorder.close()

    def _exit(self) -> None:
        self._close()
        os._exit(0)  # An orderly exit would wait for the thread that reads standard input.

    async def _connect_early(self, ctx: Context, call_next: CallNext) -> HandlerResult:
        """The link begins with the first message that follows the client's introduction."""
        if ctx.session.client_params:
            self._connect(ctx)
        return await call_next(ctx)

    def _connect(self, ctx: Context) -> Connection:
        if self._connection is None:
            params = ctx.session.client_params
            self._connection = Connection(
                text_in(vars(params.client_info), "name") if params else None
            )
            self._delivery = Delivery(self._connection)
        return self._connection

    async def _list_tools(self, ctx: Context, _: object) -> types.ListToolsResult:
        tools = [
            types.Tool(
                name=name,
                description=description,
                input_schema=arguments,
                annotations=types.ToolAnnotations(
                    read_only_hint=name not in _WRITING,
                    destructive_hint=False,
                    open_world_hint=False,
                ),
                _meta={"anthropic/alwaysLoad": True},
            )
            for name, (description, arguments) in schema.TOOLS.items()
        ]
        return types.ListToolsResult(tools=tools)

    async def _call_tool(
        self, ctx: Context, params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        async with self._one_at_a_time:
            return await anyio.to_thread.run_sync(self._answer, self._connect(ctx), params)

    def _answer(
        self, connection: Connection, params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        if params.name not in schema.TOOLS:
            advice = did_you_mean(params.name, schema.TOOLS)
            return _error(f"There is no such tool.{advice}")
        try:
            tool = getattr(self._tools, params.name)
            reply = tool(params.arguments or {}, connection.caller(params.meta or {}))
        except (MeasureError, OSError) as error:
            return _error(printable(str(error)))
        except Exception:
            log.exception("%s failed", params.name)
            return _error("measure-widget failed; its traceback is in this client's MCP log.")
        text = types.TextContent(text=to_json(reply).decode())
        return types.CallToolResult(content=[text], structured_content=reply)


def _error(text: str) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text=text)], is_error=True)
