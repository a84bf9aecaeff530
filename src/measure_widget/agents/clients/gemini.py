"""Gemini CLI. It names no session and has no inbox."""

from pathlib import Path

from measure_widget.agents.clients.base import Client, Settings


class Gemini(Client):
    name = "gemini"
    label = "Gemini CLI"
    mcp_name = "gemini-cli-mcp-client"
    program = "gemini"

    @staticmethod
    def settings(root: Path) -> list[Settings]:
        return [Settings(root / ".gemini" / "settings.json")]
