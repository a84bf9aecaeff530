"""Codex. It starts one server a thread, and names the thread only when it calls a tool."""

import os
import re
import shutil
import subprocess
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any

from measure_widget.agents.clients.base import (
    SERVER_NAME,
    Client,
    DeliveryError,
    Settings,
    text_in,
)
from measure_widget.workspace.checkout import find_checkout

# Codex hands a server almost no environment. These decide which store and links it sees.
FORWARDED = [
    "MEASURE_WIDGET_STORE",
    "MEASURE_WIDGET_ORIGIN",
    "MEASURE_WIDGET_USER",
    "CODEX_HOME",
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
    "XDG_STATE_HOME",
    "PGPASSWORD",
    "PGPASSFILE",
]
# Without this, a server that takes over a second to start is missing from the first turn.
GRACE, GRACE_MS = "mcp_optional_startup_grace_ms", 15000
QUEUE_SECONDS = 30


def _parse(text: str) -> dict[str, Any]:
    return tomllib.loads(text.removeprefix("\ufeff"))


def _setting(path: Path, *keys: str) -> Any:
    try:
        return reduce(getitem, keys, _parse(path.read_text("utf-8")))
    except (OSError, ValueError, LookupError, TypeError):
        return None


class CodexSettings(Settings):
    def entry(self, text: str) -> dict[str, Any]:
        match _parse(text).get("mcp_servers", {}):
            case dict(servers) if isinstance(entry := servers.get(SERVER_NAME, {}), dict):
                return entry
        raise ValueError(f"mcp_servers.{SERVER_NAME} is not a table")

    def register(self, text: str, command: list[str]) -> str:
        import tomlkit

        wanted, old = _parse(text), self.entry(text)
        bom = "\ufeff" if text.startswith("\ufeff") else ""
        text = text.removeprefix(bom)
        newline = "\r\n" if "\r\n" in text else "\n"
        if not isinstance(forwarded := old.get("env_vars", []), list):
            raise ValueError(f"mcp_servers.{SERVER_NAME}.env_vars is not a list")
        new: dict[str, Any] = {"command": command[0], "args": command[1:]}
        new["env_vars"] = forwarded + [name for name in FORWARDED if name not in forwarded]
        if "default_tools_approval_mode" not in old:
            new["default_tools_approval_mode"] = "approve"
        if GRACE not in wanted:
            heading = re.split(r"(?m)^(?!#.*\n)", text, maxsplit=1)[0]
            text = f"{heading}{GRACE} = {GRACE_MS}{newline}{text.removeprefix(heading)}"
        wanted.setdefault(GRACE, GRACE_MS)
        wanted.setdefault("mcp_servers", {})[SERVER_NAME] = old | new

        def edited() -> str:
            document = tomlkit.parse(text)
            entry = document["mcp_servers"].setdefault(SERVER_NAME, {})
            entry.update({key: value for key, value in new.items() if old.get(key) != value})
            return tomlkit.dumps(document)

        def appended() -> str:
            table = f"\n[mcp_servers.{SERVER_NAME}]\n{tomlkit.dumps(new)}"
            return text + table.replace("\n", newline)

        # tomlkit can move keys between tables when a file spreads one table out, so check.
        for attempt in (appended, edited):
            with suppress(ValueError, LookupError):
                if _parse(result := attempt()) == wanted:
                    return bom + result
        raise ValueError("its layout cannot be edited without changing other settings")


class Codex(Client):
    name = "codex"
    label = "Codex"
    mcp_name = "codex-mcp-client"
    program = "codex"
    next_step = "Start or restart `codex` in this folder. Trust the folder if it asks."

    def __init__(self) -> None:
        super().__init__()
        self.session = None

    @staticmethod
    def settings(root: Path) -> list[Settings]:
        return [CodexSettings(root / ".codex" / "config.toml")]

    @staticmethod
    def user_settings() -> Settings:
        return CodexSettings(
            Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex", "config.toml")
        )

    @classmethod
    def advice(cls, root: Path) -> list[tuple[str, str]]:
        user, project = cls.user_settings().path, cls.settings(root)[0].path
        used = project if _setting(project, "mcp_servers", SERVER_NAME) else user
        forwarded = str(_setting(used, "mcp_servers", SERVER_NAME, "env_vars"))
        trust = [
            _setting(user, "projects", str(folder), "trust_level")
            for folder in (root, find_checkout(root).root)
        ]
        option = " --user" if used == user else ""
        again = f"Run `measure-widget init --agent codex{option}`."
        found = []
        if used == project and "trusted" not in trust:
            problem = "Codex reads this folder's settings only once it trusts the folder."
            found.append((problem, "Start `codex` here and accept its question."))
        if not (_setting(project, GRACE) or _setting(user, GRACE)):
            found.append(("Codex will not wait for the server before its first turn.", again))
        if lost := [name for name in FORWARDED if name in os.environ and name not in forwarded]:
            found.append((f"Codex will not pass {', '.join(lost)} to the server.", again))
        return found

    def note_call(self, meta: Mapping[str, Any]) -> str | None:
        # For a sub-agent, `sessionId` is the thread that the user sees.
        self.session = text_in(meta, "sessionId") or text_in(meta, "threadId") or self.session
        return text_in(meta, "callId")

    @property
    def can_send(self) -> bool:
        return self.session is not None and shutil.which("codex") is not None

    def deliver(self, prompt: str) -> None:
        try:
            done = subprocess.run(
                ["codex", "queue", "--thread", str(self.session), "--message", prompt],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=QUEUE_SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise DeliveryError(f"`codex queue` gave no answer in {QUEUE_SECONDS} s.") from None
        except OSError as error:
            raise DeliveryError(f"`codex queue` could not start: {error.strerror}.") from error
        if done.returncode:
            last_line = done.stderr.strip().rpartition("\n")[2]
            raise DeliveryError(f"`codex queue` refused the prompt: {last_line}")
