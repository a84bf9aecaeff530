"""Claude Code. Its session file and its inbox's line format are not published contracts."""

import json
import os
import socket
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from measure_widget.agents.clients.base import Client, DeliveryError, Settings, text_in
from measure_widget.workspace.checkout import find_checkout

SOCKET = "CLAUDE_CODE_MESSAGING_SOCKET"
TOKEN = "CLAUDE_CODE_MESSAGING_TOKEN"


def _config_folder(default: Path) -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or default)


def _read(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


class ClaudeCode(Client):
    name = "claude"
    label = "Claude Code"
    mcp_name = "claude-code"
    program = "claude"
    next_step = "Start or restart `claude` in this folder. Accept the server `measure` if it asks."
    receipt_hint = (
        "Claude Code never confirmed the prompt. If its setting crossSessionInbound is "
        "hold or refuse, use Copy prompt."
    )

    def __init__(self) -> None:
        super().__init__()
        self._first_session = text_in(os.environ, "CLAUDE_CODE_SESSION_ID")
        self.session = self._first_session or self.session
        self._session_file = self._find_session_file()

    @staticmethod
    def settings(root: Path) -> list[Settings]:
        # Worktrees share the main checkout's local scope.
        local_scope = ("projects", str(find_checkout(root).root), "mcpServers")
        return [
            Settings(root / ".mcp.json"),
            Settings(ClaudeCode.user_settings().path, local_scope),
        ]

    @staticmethod
    def user_settings() -> Settings:
        return Settings(_config_folder(Path.home()) / ".claude.json")

    def _find_session_file(self) -> Path:
        """The file is named after the client's process: usually, but not always, our parent."""
        folder = _config_folder(Path.home() / ".claude") / "sessions"
        parent = folder / f"{os.getppid()}.json"
        if parent.exists() or not self._first_session:
            return parent
        files = folder.glob("*.json")
        return next((f for f in files if _read(f).get("sessionId") == self._first_session), parent)

    def refresh(self) -> None:
        # The server outlives /clear and /resume, so the variable that it started with goes stale.
        if not self._session_file.exists():
            self._session_file = self._find_session_file()
        facts = _read(self._session_file)
        self.session = text_in(facts, "sessionId") or self.session
        if status := text_in(facts, "status"):
            self.busy = status != "idle"

    def note_call(self, meta: Mapping[str, Any]) -> str | None:
        call_id = text_in(meta, "claudecode/toolUseId")
        if call_id and not self._session_file.exists():
            from measure_widget.agents.transcripts.claude import session_of_call

            self.session = session_of_call(call_id) or self.session
        return call_id

    @property
    def can_send(self) -> bool:
        return bool(os.environ.get(SOCKET) and os.environ.get(TOKEN))

    def deliver(self, prompt: str) -> None:
        lines = [
            {"type": "auth", "token": os.environ[TOKEN]},
            {"type": "user", "message": {"role": "user", "content": prompt}},
        ]
        try:
            with socket.socket(socket.AF_UNIX) as inbox:
                inbox.settimeout(5)
                inbox.connect(os.environ[SOCKET])
                inbox.sendall("".join(json.dumps(line) + "\n" for line in lines).encode())
        except OSError as error:
            raise DeliveryError(
                f"Claude Code's inbox did not take the prompt ({error}). Use Copy prompt."
            ) from error
