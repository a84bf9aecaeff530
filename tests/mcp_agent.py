"""A stand-in for an agent: the official MCP client, driving a real server process."""

import json
import os
import queue
import socket
import tempfile
import threading
import time
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path

from anyio.from_thread import start_blocking_portal
from mcp import Client, Implementation, StdioServerParameters

from support import BIN


def until(condition, seconds=60):
    """Wait for a true value, and return it."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.01)
    return value


class Agent:
    def __init__(self, portal, client):
        self._portal, self.client = portal, client
        self.meta = None

    def result(self, tool, **arguments):
        return self._portal.call(partial(self.client.call_tool, tool, arguments, meta=self.meta))

    def call(self, tool, **arguments):
        result = self.result(tool, **arguments)
        assert not result.is_error, result.content[0].text
        assert json.loads(result.content[0].text) == result.structured_content
        return result.structured_content

    def error(self, tool, **arguments):
        result = self.result(tool, **arguments)
        assert result.is_error
        return result.content[0].text

    def record(self, **fields):
        return self.call("record_measurement", **{"title": "Build", "claim": "Built."} | fields)

    def tools(self):
        return self._portal.call(self.client.list_tools).tools


@contextmanager
def connect(folder=".", name="some-client", mode="legacy", **env):
    server = StdioServerParameters(
        command=str(BIN / "measure-widget"), args=["mcp"], cwd=folder, env=os.environ | env
    )
    client = Client(server, client_info=Implementation(name=name, version="1"), mode=mode)
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(client):
        yield Agent(portal, client)


class Inbox:
    """A socket that listens as Claude Code's does."""

    def __init__(self, path):
        self.messages = queue.Queue()
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.bind(str(path))
        self.socket.listen()
        self.env = {"CLAUDE_CODE_MESSAGING_SOCKET": str(path), "CLAUDE_CODE_MESSAGING_TOKEN": "t0k"}
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self):
        with suppress(OSError):
            while True:
                with self.socket.accept()[0] as peer, peer.makefile() as lines:
                    self.messages.put([json.loads(line) for line in lines])

    def close(self):
        with suppress(OSError):  # Ends the listener, before its descriptor's number is reused.
            self.socket.shutdown(socket.SHUT_RDWR)
        self.socket.close()

    def prompt(self):
        auth, message = self.messages.get(timeout=60)
        assert auth == {"type": "auth", "token": "t0k"}
        return message["message"]["content"]


@contextmanager
def claude(folder=".", session="s-1", name="claude-code"):
    """An agent that introduces itself as Claude Code, with its own `inbox`."""
    with ExitStack() as stack:
        short = stack.enter_context(tempfile.TemporaryDirectory())  # Socket paths are limited.
        inbox = Inbox(Path(short, "inbox"))
        stack.callback(inbox.close)
        agent = stack.enter_context(
            connect(folder, name, CLAUDE_CODE_SESSION_ID=session, **inbox.env)
        )
        agent.inbox = inbox
        yield agent
