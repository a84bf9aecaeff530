"""Gemini CLI. It names no session and has no inbox."""

import os
from pathlib import Path

from measure_widget.agents.clients.base import Client, Settings


class Gemini(Client):
    name = "gemini"
    label = "Gemini CLI"
    mcp_name = "gemini-cli-mcp-client"
    program = "gemini"
    next_step = "Start or restart `gemini` in this folder. Trust the folder if it asks."

    @staticmethod
    def settings(root: Path) -> list[Settings]:
        return [Settings(root / ".gemini" / "settings.json")]

    @staticmethod
    def user_settings() -> Settings:
        return Gemini.settings(Path(os.environ.get("GEMINI_CLI_HOME") or Path.home()))[0]
