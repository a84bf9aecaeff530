"""A scripted model. A script is a generator: it yields tool calls and is sent their output.

def script(prompt):
    output = yield Shell("wc -l < README.md")
    yield Tool("record_measurement", {"value": int(output), ...})

Yielding a list makes several calls in one message.
"""

import itertools
import json
import socketserver
import threading
import traceback
from collections import Counter
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler


@dataclass
class Shell:
    command: str
    background: bool = False


@dataclass
class Tool:
    name: str
    arguments: dict
    server: str = "measure"


@dataclass
class Spawn:
    prompt: str


@dataclass
class Native:
    """One of the client's own tools, by its own name."""

    name: str
    arguments: dict
    namespace: str | None = None


@dataclass
class Turn:
    """A script that has been started by a prompt."""

    trigger: str
    steps: object
    several: bool = False
    calls: tuple = ()


class Model(socketserver.ThreadingUnixStreamServer):
    daemon_threads = True

    def __init__(self, path, protocol):
        super().__init__(str(path), Handler)
        self.protocol = protocol
        self.scripts = {}
        self.waiting = {}  # A call's id -> the turns of its conversation, the running one first.
        self.finished = Counter()
        self.errors = []
        self.requests = []
        self.spent = []  # The tokens reported for each response.
        self.side_spent = []  # The same for side requests, such as for a title.
        self.numbers = itertools.count(1)
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def answer(self, request):
        """The server-sent events that answer one request."""
        self.requests.append(request)
        number = next(self.numbers)
        tokens = Counter(
            input=100 + number, output=20 + 3 * number, cache_read=1000 + 7 * number, cache_write=40
        )
        calls = {}
        if self.protocol.is_turn(request):
            self.spent.append(tokens)
            calls = self.next_calls(*self.protocol.news(request))
        else:
            self.side_spent.append(tokens)
        return self.protocol.events(request, number, calls, tokens)

    def next_calls(self, text, outputs):
        turns = next((self.waiting.pop(key) for key in outputs if key in self.waiting), [])
        asked = [key for key in self.scripts if key in text]
        if asked:  # A fork or a summary repeats earlier prompts; only the last one is new.
            trigger = max(asked, key=text.rfind)
            turns.append(Turn(trigger, self.scripts[trigger](text)))
        while turns:
            turn = turns[0]
            results = [outputs[key] for key in turn.calls]
            try:
                step = turn.steps.send(results if turn.several else next(iter(results), None))
            except StopIteration:
                self.finished[turns.pop(0).trigger] += 1
                continue
            turn.several = isinstance(step, list)
            steps = step if turn.several else [step]
            calls = {f"toolu_{next(self.numbers):06}": call for call in steps}
            turn.calls = tuple(calls)
            self.waiting[turn.calls[0]] = turns
            return calls
        return {}

    def handle_error(self, request, client_address):
        self.errors.append(traceback.format_exc())


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if not self.path.partition("?")[0].endswith(self.server.protocol.path):
            self.send_error(404)
            return
        events = list(self.server.answer(json.loads(body)))
        try:
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            for event in events:
                self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())
        except ConnectionError:
            self.close_connection = True  # The client has been ended.

    def log_message(self, *_):
        pass
