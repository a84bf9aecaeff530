"""What differs between agent clients: registration, who is calling, and delivery."""

import uuid
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from measure_widget.agents.setup import jsonc
from measure_widget.model.errors import MeasureError

SERVER_NAME = "measure"


class DeliveryError(MeasureError):
    """A prompt could not be handed to the agent."""


@dataclass(frozen=True)
class Settings:
    """A client's JSON settings file, and where in it the server is registered."""

    path: Path
    servers: tuple[str, ...] = ("mcpServers",)

    def entry(self, text: str) -> dict[str, Any]:
        found = jsonc.get(text, (*self.servers, SERVER_NAME)) or {}
        if not isinstance(found, dict):
            raise ValueError(f"the entry for {SERVER_NAME} is not an object")
        return found

    def command(self, text: str) -> list[str] | None:
        """The registered command. Raises ValueError if the text cannot be understood."""
        entry = self.entry(text)
        return [entry["command"], *entry.get("args", [])] if "command" in entry else None

    def register(self, text: str, command: list[str]) -> str:
        """Returns the text with the command registered. What the user added to it is kept."""
        entry = self.entry(text) | self.fields(command)
        return jsonc.put(text, (*self.servers, SERVER_NAME), entry)

    def fields(self, command: list[str]) -> dict[str, Any]:
        return {"type": "stdio", "command": command[0], "args": command[1:]}


class Client:
    """One instance serves one MCP connection. The defaults suit a client we know nothing about."""

    name: ClassVar[str] = ""
    """The client's name in `init --agent`."""
    label: ClassVar[str | None] = None
    mcp_name: ClassVar[str | None] = None
    """The name that the client sends as `clientInfo.name`."""
    program: ClassVar[str | None] = None
    next_step: ClassVar[str] = ""
    receipt_hint: ClassVar[str | None] = None
    """What to check if a prompt never shows up. None if the client acknowledges prompts."""

    def __init__(self) -> None:
        self.session: str | None = str(uuid.uuid4())
        self.busy: bool | None = None

    @staticmethod
    def settings(root: Path) -> list[Settings]:
        """Lists the client's settings files: the one that a team shares, then private ones."""
        return []

    @staticmethod
    def user_settings() -> Settings | None:
        """The file that applies to all of this user's projects, and that theirs override."""
        return None

    @classmethod
    def advice(cls, root: Path) -> list[tuple[str, str]]:
        """Lists what could keep a registered server from working, as (problem, fix)."""
        return []

    def refresh(self) -> None:
        """Bring `session` and `busy` up to date. Called every second, and at every tool call."""

    def note_call(self, meta: Mapping[str, Any]) -> str | None:
        """Learn from a tool call's `_meta`; returns the call's id in the transcript."""
        return None

    @property
    def can_send(self) -> bool:
        return False

    def deliver(self, prompt: str) -> None:
        raise DeliveryError("This client cannot be sent prompts. Use Copy prompt.")


def text_in(mapping: Mapping[str, Any], key: str) -> str | None:
    """Returns a value that another program supplied, if it is usable as a name."""
    value = mapping.get(key)
    return value if isinstance(value, str) and 0 < len(value) <= 200 else None
