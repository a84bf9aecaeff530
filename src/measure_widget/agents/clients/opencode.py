"""opencode. It names no session and has no inbox."""

import os
from pathlib import Path
from typing import Any

from measure_widget.agents.clients.base import Client, Settings


class OpencodeSettings(Settings):
    def command(self, text: str) -> list[str] | None:
        return list(self.entry(text).get("command", [])) or None

    def fields(self, command: list[str]) -> dict[str, Any]:
        return {"type": "local", "command": command}


class Opencode(Client):
    name = "opencode"
    label = "opencode"
    mcp_name = "opencode"
    program = "opencode"
    next_step = "Start or restart `opencode` in this folder."

    @staticmethod
    def settings(root: Path) -> list[Settings]:
        files = (root / "opencode.json", root / ".opencode" / "opencode.json")
        return [OpencodeSettings(file, ("mcp",)) for file in files]

    @staticmethod
    def user_settings() -> Settings:
        folder = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "opencode")
        return Opencode.settings(folder)[0]
