"""Registers the MCP server with a client, without letting this machine's paths into git."""

import os
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from measure_widget.agents.clients import CLIENTS
from measure_widget.agents.clients.base import SERVER_NAME, Client, Settings
from measure_widget.model.errors import MeasureError
from measure_widget.workspace.checkout import Checkout, git
from measure_widget.workspace.files import replace_file

SHARED_COMMAND = ["measure-widget", "mcp"]
# -P: a folder named measure_widget in the project must not be imported in our place.
LOCAL_COMMAND = [sys.executable, "-P", "-m", "measure_widget", "mcp"]
_SETTINGS_MB = 32
_NOTE = "# measure-widget init: holds a path of this machine\n"

Scope = Literal["local", "shared", "user"]


@dataclass(frozen=True)
class Registration:
    path: Path
    changed: bool
    scope: Scope


class GitView:
    """Tells whether git would commit a settings file, and can exclude the file from git."""

    def __init__(self, checkout: Checkout) -> None:
        self.root = checkout.top
        exclude = checkout.git_dir and git(self.root, "rev-parse", "--git-path", "info/exclude")
        if checkout.git_dir and not exclude:
            raise MeasureError(f"git cannot read {self.root}. Run `git status` there to see why.")
        self._exclude = self.root / exclude.strip() if exclude else None

    def holds(self, path: Path) -> bool:
        return self._exclude is not None and path.is_relative_to(self.root)

    def tracks(self, path: Path) -> bool:
        return self.holds(path) and git(self.root, "ls-files", "--", f":(literal){path}") != ""

    def would_commit(self, path: Path) -> bool:
        return self.holds(path) and not git(self.root, "check-ignore", "--", str(path))

    def exclude(self, path: Path, wanted: bool) -> None:
        """Add or remove our own two lines in `.git/info/exclude`."""
        if self._exclude is None or not self.holds(path):
            return
        pattern = re.sub(r"[\\*?[]", r"\\\g<0>", path.relative_to(self.root).as_posix())
        lines = f"{_NOTE}/{pattern}\n".encode()
        old = self._exclude.read_bytes() if self._exclude.exists() else b""
        if wanted and lines not in old:
            self._exclude.parent.mkdir(exist_ok=True)
            if old and not old.endswith(b"\n"):
                old += b"\n"
            self._exclude.write_bytes(old + lines)
        elif not wanted and lines in old:
            self._exclude.write_bytes(old.replace(lines, b""))


def clients_in_use(root: Path) -> list[type[Client]]:
    """Lists the clients that are installed, or have settings in this project."""
    return [
        client
        for client in CLIENTS.values()
        if (client.program and shutil.which(client.program))
        or client.settings(root)[0].path.exists()
    ]


def registered_command(settings: Settings) -> list[str] | None:
    with _text_of(settings) as text:
        command = settings.command(text)
    return command and [str(word) for word in command]


def switched_off(settings: Settings) -> bool:
    with _text_of(settings) as text:
        return settings.entry(text).get("enabled") is False


def register(client: type[Client], checkout: Checkout, scope: Scope) -> Registration:
    view = GitView(checkout)
    team, *_ = choices = client.settings(view.root)
    user = client.user_settings()
    if scope == "shared":
        path = _real_path(team, view.root)
        changed = _write(path, _edited(team, SHARED_COMMAND), mode=0o644)
        view.exclude(path, wanted=False)
        return Registration(team.path, changed, scope)
    if scope == "user":
        if user is None:
            raise MeasureError("It has no list of servers for all projects. Leave out --user.")
        changed = _write(user.path.resolve(), _edited(user, LOCAL_COMMAND))
        return Registration(user.path, changed, scope)
    for settings in choices:
        path = _real_path(settings, view.root)
        if view.tracks(path):
            continue
        # This comes first, so that a file which we cannot edit is not excluded.
        text = _edited(settings, LOCAL_COMMAND)
        view.exclude(path, wanted=True)
        if not view.would_commit(path):
            return Registration(settings.path, _write(path, text), scope)
        view.exclude(path, wanted=False)  # A .gitignore asks for the file.
    if registered_command(team) == SHARED_COMMAND:
        return Registration(team.path, False, "shared")
    if user and registered_command(user) == LOCAL_COMMAND:
        return Registration(user.path, False, "user")
    init = f"measure-widget init --agent {client.name}"
    ways = [f"  {init} --shared   # for the team: the bare command, in that file"]
    if user:
        ways.append(f"  {init} --user     # for you, in every project: {user.path}")
    raise MeasureError(
        f"git would commit {team.path}, so this machine's path does not belong in it, and the "
        "client has no private file for one project. Run:\n" + "\nor:\n".join(ways)
    )


def _real_path(settings: Settings, root: Path) -> Path:
    path = settings.path.resolve()
    if settings.path.is_relative_to(root) and not path.is_relative_to(root):
        raise MeasureError(
            f"{settings.path} is a link that leads out of the project, to {path}. "
            "Replace it with a plain file, or register the server there yourself."
        )
    return path


@contextmanager
def _text_of(settings: Settings) -> Iterator[str]:
    """A settings file's text. A fault found while using it is reported against the file."""
    try:
        size = settings.path.stat().st_size if settings.path.is_file() else 0
        if size > _SETTINGS_MB * 2**20:
            raise ValueError(f"it is over the limit of {_SETTINGS_MB} MB")
        yield settings.path.read_bytes().decode() if size else ""
    except (OSError, ValueError, TypeError, RecursionError) as error:
        raise MeasureError(
            f"Cannot use {settings.path}: {error}. It was left as it is; correct it and try again."
        ) from error


def _edited(settings: Settings, command: list[str]) -> str | None:
    """Returns the file's new text, or None if it has the command already."""
    with _text_of(settings) as old:
        if {"url", "httpUrl"} & settings.entry(old).keys():
            raise ValueError(f"another server there is named {SERVER_NAME}")
        if (new := settings.register(old, command)) == old:
            return None
        path = settings.path
        if path.exists() and not (path.is_file() and os.access(path, os.W_OK)):
            raise ValueError("it is not a file that you can write to")
        return new


def _write(path: Path, text: str | None, mode: int = 0o600) -> bool:
    """Writes the text, if there is any, and says whether it did. `mode` is for a new file."""
    if text is not None:
        path.parent.mkdir(parents=True, exist_ok=True)
        replace_file(path, text, path.stat().st_mode if path.exists() else mode)
    return text is not None
