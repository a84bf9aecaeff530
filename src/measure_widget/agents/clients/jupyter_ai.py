"""Jupyter AI 3, which passes its list of servers on to the agents in its chat."""

from pathlib import Path
from typing import Any

from measure_widget.agents.clients.base import SERVER_NAME, Client, Settings
from measure_widget.agents.setup import jsonc


class JupyterSettings(Settings):
    def _entries(self, text: str) -> list[dict[str, Any]]:
        entries = jsonc.get(text, self.servers) or []
        if not isinstance(entries, list) or not all(isinstance(e, dict) for e in entries):
            raise ValueError("mcp_servers is not a list of objects")
        return entries

    def entry(self, text: str) -> dict[str, Any]:
        return next((e for e in self._entries(text) if e.get("name") == SERVER_NAME), {})

    def register(self, text: str, command: list[str]) -> str:
        entries, old = self._entries(text), self.entry(text)
        new = {"name": SERVER_NAME, "env": []} | old | {"command": command[0], "args": command[1:]}
        entries = [new if e == old else e for e in entries] if old else [*entries, new]
        return jsonc.put(text, self.servers, entries)


class JupyterAI(Client):
    name = "jupyter-ai"
    label = "Jupyter AI"
    next_step = "Start or restart `jupyter lab` in this folder, and open a Jupyter AI chat."

    @staticmethod
    def settings(root: Path) -> list[Settings]:
        return [JupyterSettings(root / ".jupyter" / "mcp_settings.json", ("mcp_servers",))]
