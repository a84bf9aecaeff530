"""Lines that no SDK client would write, sent to a real server."""

import json
import subprocess

import pytest

from measure_widget.hosts.mcp.wire import LINE_BYTES
from support import BIN, make_repo

HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "raw", "version": "1"},
}
CALL = b'"method":"tools/call","params":{"name":"record_measurement","arguments":{"title":"T",'


class Raw:
    def __init__(self, process):
        self.process = process

    def send(self, *chunks):
        self.process.stdin.writelines([*chunks, b"\n"])
        self.process.stdin.flush()

    def ask(self, *chunks):
        self.send(*chunks)
        return json.loads(self.process.stdout.readline())

    def record(self, *fields, id_first=True):
        if id_first:
            return self.ask(b'{"jsonrpc":"2.0","id":7,', CALL, *fields, b"}}}")
        return self.ask(b"{", CALL, *fields, b'}},"jsonrpc":"2.0","id":7}')

    def refusal(self, *fields, **options):
        """Why the filing was refused, once the server has shown that it is still well."""
        reply = self.record(*fields, **options)
        assert reply["id"] == 7
        assert not self.record(b'"claim":"C","value":1')["result"].get("isError")
        return reply.get("error", {}).get("message") or reply["result"]["content"][0]["text"]

    def peak_megabytes(self):
        with open(f"/proc/{self.process.pid}/status") as status:  # noqa: PTH123
            return next(int(line.split()[1]) for line in status if "VmHWM" in line) / 1024


@pytest.fixture(scope="module")
def raw(tmp_path_factory):
    repo = make_repo(tmp_path_factory.mktemp("raw") / "shop")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([BIN / "measure-widget", "mcp"], cwd=repo, **pipes) as process:
        server = Raw(process)
        hello = {"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": HELLO}
        assert server.ask(json.dumps(hello).encode())["result"]["serverInfo"]["name"] == "measure"
        server.send(b'{"jsonrpc":"2.0","method":"notifications/initialized"}')
        yield server
    assert process.returncode == 0


@pytest.mark.parametrize("id_first", [True, False])
@pytest.mark.parametrize(
    ("field", "cause"),
    [
        (b'"claim":"C","table":' + b"[" * 100_000 + b"]" * 100_000, "nested too deeply"),
        (b'"claim":"C","table":"' + b"[" * 100_000 + b'"', "table"),
        (b'"value":1,"claim":"\\ud800"', "surrogate"),
        (b'"value":1,"claim":"\\udc00 x"', "surrogate"),
        (b'"value":1,"claim":"\xff"', "UTF-8"),
        (b'"value":1,"claim":"a\\u0000"', "NUL"),
        (b'"value":1,"claim":"a\0"', "control character"),
        (b'"claim":"C","value":NaN', "finite"),
        (b'"claim":"C","value":' + b"9" * 10_000, "out of range"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_call_is_refused_under_its_own_id(raw, field, cause, id_first):
    assert cause in raw.refusal(field, id_first=id_first)


def test_a_line_that_is_no_message_is_answered_and_blank_ones_are_not(raw):
    reply = raw.ask(b"\n\r\nhello")
    assert (reply["id"], "not valid JSON" in reply["error"]["message"]) == (None, True)


@pytest.mark.slow
def test_a_gigabyte_line_is_refused_without_being_held(raw):
    chunks = [b"x" * 2**20] * 1024
    assert "2 MB" in raw.refusal(b'"claim":"', *chunks, b'"', id_first=False)
    assert raw.peak_megabytes() < 200


@pytest.mark.slow
@pytest.mark.parametrize("item", [b"{},", b"[],", b"0,", b"[[[[0]]]],", b'"",'])
def test_the_longest_line_that_is_read_stays_within_the_memory_cap(raw, item):
    items = item * ((LINE_BYTES - 500) // len(item))
    table = b'"claim":"C","table":{"columns":["a"],"rows":['
    assert "1,000 rows" in raw.refusal(table, items, b"0]}")
    assert raw.peak_megabytes() < 500


def test_commas_in_text_are_not_counted_as_values(raw):
    reply = raw.record(b'"claim":"C","value":1,"source":"', b'\\",' * 500_000, b'"')
    assert not reply["result"].get("isError")


@pytest.mark.slow
def test_calls_piped_in_are_all_answered_before_the_server_ends(repo):
    hello = {"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": HELLO}
    lines = [json.dumps(hello).encode(), b'{"jsonrpc":"2.0","method":"notifications/initialized"}']
    call = b'{"jsonrpc":"2.0","id":%d,' + CALL + b'"claim":"C","value":1}}}'
    lines += [call % id for id in (1, 2, 3)]
    output = subprocess.check_output([BIN / "measure-widget", "mcp"], input=b"\n".join(lines))
    results = [json.loads(line)["result"] for line in output.splitlines()[1:]]
    assert [result["structuredContent"]["run_count"] for result in results] == [1, 2, 3]
