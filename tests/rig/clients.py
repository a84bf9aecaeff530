"""The real clients under a pseudo-terminal, with a dummy key and only loopback to talk to."""

import functools
import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import pexpect
import pyte
import tomlkit

from rig.model import Model
from rig.protocols import Messages, Responses
from support import BIN, free_port, isolated_env

RIG = Path(__file__).parent
UNSHARE = ["unshare", "--map-root-user", "--net"]
ROWS, COLUMNS = 50, 160
WAREHOUSE = {"command": sys.executable, "args": ["-P", str(RIG / "warehouse.py")]}


@functools.cache
def has_namespaces():
    return bool(shutil.which("unshare")) and not subprocess.run([*UNSHARE, "true"]).returncode


def merge_json(path, values):
    path.parent.mkdir(exist_ok=True)
    merged = json.loads(path.read_text()) if path.exists() else {}
    merge(merged, values)
    path.write_text(json.dumps(merged))


def merge(target, values):
    for key, value in values.items():
        if isinstance(value, dict):
            merge(target.setdefault(key, {}), value)
        else:
            target[key] = value


class Agent:
    """Use as a context manager. Whatever the client starts is ended with it."""

    def __init__(self, home, folder, protocol):
        self.home, self.folder = Path(home), Path(folder)
        self.scratch = Path(tempfile.mkdtemp(prefix="rig"))  # Short: sockets live in it.
        self.model = Model(self.scratch / "model", protocol)
        self.port = free_port()
        self.env = isolated_env(home) | {"TMPDIR": str(self.scratch), "TERM": "xterm-256color"}
        # Users start their agents outside our virtual environment. Codex's launcher needs Node.
        (self.scratch / "bin").mkdir()
        (self.scratch / "bin/node").symlink_to(shutil.which("node", path=self.env["PATH"]))
        others = [path for path in self.env["PATH"].split(os.pathsep) if path != str(BIN)]
        ours = [str(RIG / "node_modules/.bin"), str(self.scratch / "bin")]
        self.env["PATH"] = os.pathsep.join(ours + others)
        self.process = None
        self.servers = {}  # MCP servers besides ours.

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
        self.model.shutdown()
        self.model.server_close()
        shutil.rmtree(self.scratch)

    def start(self, *args):
        self.launch(*self.options, *args)
        self.wait(lambda: self.ready in self.screen)
        return self

    def launch(self, *args):
        assert (RIG / "node_modules").is_dir(), "Run `npm ci --prefix tests/rig` first."
        self.configure()
        wrapper, network = (UNSHARE, "private") if has_namespaces() else ([], "shared")
        inside = [sys.executable, RIG / "inside.py", network, self.scratch / "model", self.port]
        program, *rest = map(str, [*wrapper, *inside, RIG / "node_modules/.bin" / self.name, *args])
        self.terminal = pyte.Screen(COLUMNS, ROWS)
        self.process = pexpect.spawn(
            program, rest, cwd=self.folder, env=self.env, dimensions=(ROWS, COLUMNS)
        )
        self.terminal.write_process_input = self.process.send
        self.reader = threading.Thread(target=self.draw, daemon=True)
        self.reader.start()

    def stop(self):
        if self.process:
            self.process.kill(15)
            self.reader.join()
            self.process.close()
            self.process = None

    def draw(self):
        stream = pyte.ByteStream(self.terminal)
        while True:
            try:
                data = os.read(self.process.child_fd, 1 << 16)
            except OSError:
                return
            if not data:
                return
            stream.feed(data)

    @property
    def screen(self):
        return "\n".join(line.rstrip() for line in self.terminal.display).strip()

    def wait(self, condition, timeout=90):
        """The first true value of `condition()`. A failure shows what the client shows."""
        deadline = time.monotonic() + timeout
        while not (value := condition()):
            assert not self.model.errors, self.model.errors[0]
            assert self.reader.is_alive(), f"The client has exited:\n{self.screen}"
            assert time.monotonic() < deadline, f"Timed out:\n{self.screen}"
            time.sleep(0.1)
        return value

    def type(self, line):
        """Type a line as the user would."""
        before = self.screen.count(line)
        self.process.send(f"\x1b[200~{line}\x1b[201~")
        self.wait(lambda: self.screen.count(line) > before)
        self.process.send("\r")

    def on(self, trigger, script):
        """Follow `script` whenever a prompt holds the text `trigger`."""
        self.model.scripts[trigger] = script

    def do(self, script):
        """Type a prompt, and wait until the model has followed `script` to its end."""
        trigger = f"Do task {len(self.model.scripts)}."
        self.on(trigger, script)
        self.type(trigger)
        self.wait(lambda: self.model.finished[trigger])


class ClaudeCode(Agent):
    name = "claude"
    client = "claude-code"
    options = ("--permission-mode", "manual")
    headless = "-p"
    ready = "❯"

    def __init__(self, home, folder):
        super().__init__(home, folder, Messages())
        self.env |= {
            "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{self.port}",
            "ANTHROPIC_AUTH_TOKEN": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION": "0",
            "CLAUDE_CODE_TMPDIR": str(self.scratch),
            "DISABLE_AUTOUPDATER": "1",
            "DISABLE_TELEMETRY": "1",
        }

    def configure(self):
        trusted = {str(self.folder): {"hasTrustDialogAccepted": True}}
        merge_json(
            self.home / ".claude.json",
            {"hasCompletedOnboarding": True, "projects": trusted, "mcpServers": self.servers},
        )
        allowed = ["Bash", "Read", "Agent", "mcp__measure", "mcp__warehouse"]
        merge_json(
            self.home / ".claude/settings.json",
            {"enableAllProjectMcpServers": True, "permissions": {"allow": allowed}},
        )


class Codex(Agent):
    name = "codex"
    client = "codex-mcp-client"
    options = ()
    headless = "exec"
    ready = "›"

    def __init__(self, home, folder, code_mode=False):
        super().__init__(home, folder, Responses(code_mode))
        self.model_name = "gpt-6.1-sol" if code_mode else "scripted"
        self.env["SCRIPTED_KEY"] = "dummy"

    def configure(self):
        path = self.home / ".codex/config.toml"
        path.parent.mkdir(exist_ok=True)
        config = tomlkit.parse(path.read_text()).unwrap() if path.exists() else {}
        provider = {
            "name": "scripted",
            "base_url": f"http://127.0.0.1:{self.port}/v1",
            "wire_api": "responses",
            "env_key": "SCRIPTED_KEY",
        }
        settings = {
            "model": self.model_name,
            "model_provider": "scripted",
            "model_providers": {"scripted": provider},
            "approval_policy": "never",
            "sandbox_mode": "danger-full-access",  # Its sandbox cannot nest in every container.
            "check_for_update_on_startup": False,
            "analytics": {"enabled": False},
            "mcp_servers": {
                name: server | {"default_tools_approval_mode": "approve"}
                for name, server in self.servers.items()
            },
            "feedback": {"enabled": False},
            "projects": {str(self.folder): {"trust_level": "trusted"}},
        }
        merge(config, settings)
        path.write_text(tomlkit.dumps(config))


CLIENTS = {
    "claude": ClaudeCode,
    "codex": Codex,
    "codex-code-mode": functools.partial(Codex, code_mode=True),
}
