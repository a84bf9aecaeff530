"""Finds what is wrong with a set-up. It never runs a command that a project's file names."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Literal

from measure_widget.agents.clients import CLIENTS
from measure_widget.agents.clients.base import Client
from measure_widget.agents.requests.reruns import Reruns
from measure_widget.agents.setup.jupyter_check import jupyter_commands, missing_packages
from measure_widget.agents.setup.registration import (
    LOCAL_COMMAND,
    SHARED_COMMAND,
    GitView,
    registered_command,
    switched_off,
)
from measure_widget.model.credentials import mask_credentials
from measure_widget.model.errors import MeasureError
from measure_widget.model.fields import Model
from measure_widget.project import open_project
from measure_widget.workspace.checkout import Checkout
from measure_widget.workspace.git_state import git_state
from measure_widget.workspace.metrics import load_metrics

Level = Literal["ok", "warning", "error"]


class Finding(Model):
    level: Level
    subject: str
    message: str
    fix: str | None = None


def _found(level: Level, subject: str, message: str, fix: str | None = None) -> Finding:
    return Finding(level=level, subject=subject, message=mask_credentials(message), fix=fix)


def diagnose(checkout: Checkout) -> Iterator[Finding]:
    seen = set()
    for examine in (project, store, metrics, agents, links, jupyter):
        try:
            yield from examine(checkout)
        except (MeasureError, OSError) as error:
            if str(error) not in seen:  # A store that does not open fails several of them.
                seen.add(str(error))
                yield _found("error", examine.__name__, str(error))


def project(checkout: Checkout) -> Iterator[Finding]:
    if checkout.git_dir is None:
        problem = f"{checkout.root} is not in a git repository, so runs get no branch or commit."
        yield _found("warning", "project", problem, "Run `git init`, or work from this folder.")
    elif git_state(checkout).dirty is None:
        problem = f"git cannot read {checkout.top}, so runs do not say what had been changed."
        yield _found("error", "project", problem, "Run `git status` there to see why.")
    else:
        yield _found("ok", "project", str(checkout.root))


def store(checkout: Checkout) -> Iterator[Finding]:
    opened = open_project(checkout.folder)
    location = opened.store.location
    yield _found("ok", "store", f"{location}; measurements here: {opened.count():,}")
    if Path(location).exists() and not os.access(location, os.W_OK):
        fix = "Make the file writable, or set MEASURE_WIDGET_STORE to another."
        yield _found("error", "store", "The store is read-only, so nothing can be filed.", fix)


def metrics(checkout: Checkout) -> Iterator[Finding]:
    if defined := load_metrics(checkout.top):
        yield _found("ok", "metrics", f"{len(defined)} defined")


def agents(checkout: Checkout) -> Iterator[Finding]:
    findings: list[Finding] = []
    for client in CLIENTS.values():
        try:
            findings += _registration(client, checkout)
        except MeasureError as error:
            findings.append(_found("error", client.name, str(error)))
    yield from findings
    if not findings:
        problem = "No agent has the server registered in this project."
        yield _found("error", "agents", problem, "Run `measure-widget init`.")


def _run_init(client: type[Client], options: str = "") -> str:
    return f"Run `measure-widget init --agent {client.name}{options}`."


def _registration(client: type[Client], checkout: Checkout) -> Iterator[Finding]:
    user = client.user_settings()
    found = [
        (settings, command)
        for settings in filter(None, [user, *client.settings(checkout.top)])
        if (command := registered_command(settings))
    ]
    if not found:
        return
    for settings, (program, *_) in found:
        if Path(program).is_absolute() and GitView(checkout).would_commit(settings.path.resolve()):
            problem = f"git would commit {settings.path}, which holds a path of this machine."
            yield _found("warning", client.name, problem, _run_init(client, " --shared"))
    settings, command = found[-1]  # Each file overrides those before it.
    path = settings.path
    again = _run_init(client, " --user" if settings is user else "")
    if not shutil.which(command[0]):
        problem = f"{path} starts {command[0]}, which is not found."
        fix = "Put measure-widget on the agent's PATH." if command == SHARED_COMMAND else again
        yield _found("error", client.name, problem, fix)
    elif switched_off(settings):
        problem = f"{path} has the server switched off."
        yield _found("warning", client.name, problem, "Remove `enabled` from its entry there.")
    elif command == LOCAL_COMMAND and (fault := _start_fault()):
        problem = f"The server does not start: {fault}"
        yield _found("error", client.name, problem, "Reinstall measure-widget.")
    elif command not in (LOCAL_COMMAND, SHARED_COMMAND):
        problem = f"{path} starts {command[0]}, which is not measure-widget as `init` writes it."
        yield _found("warning", client.name, problem, again)
    else:
        yield _found("ok", client.name, f"registered in {path}")
    for problem, fix in client.advice(checkout.top):
        yield _found("warning", client.name, problem, fix)


@cache
def _start_fault() -> str | None:
    """Starts the server as an agent outside this environment would, and closes its input."""
    env = {name: os.environ[name] for name in ("HOME", "SYSTEMROOT") if name in os.environ}
    try:
        done = subprocess.run(LOCAL_COMMAND, env=env, input=b"", capture_output=True, timeout=60)
    except subprocess.TimeoutExpired:
        return "it did not exit within 60 s of its input closing."
    last_line = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    return (last_line or f"exit status {done.returncode}") if done.returncode else None


def links(checkout: Checkout) -> Iterator[Finding]:
    live = Reruns(open_project(checkout.folder)).links()
    for link in live:
        route = "takes Re-run" if link.can_send else "cannot be sent prompts; use Copy prompt"
        yield _found("ok", "links", f"{link.label} on {link.branch or 'no branch'} {route}")
    if not live:
        yield _found("ok", "links", "no agent is running in this project with this store")


def jupyter(checkout: Checkout) -> Iterator[Finding]:
    for folder, command in jupyter_commands().items():
        missing = missing_packages(command)
        if missing == []:
            yield _found("ok", "jupyter", f"{folder} can show the panel")
        elif missing == ["measure-widget"]:
            problem = f"The Jupyter in {folder} has no Measurements sidebar."
            fix = "Install measure-widget in that environment too, and restart Jupyter."
            yield _found("warning", "jupyter", problem, fix)
        elif missing:
            packages = " ".join(name for name in missing if name != "measure-widget")
            fix = (
                f"Run `pip install {packages}` in that environment, which serves the page: "
                "the kernel's is not enough. Then restart Jupyter."
            )
            yield _found("error", "jupyter", f"The Jupyter in {folder} cannot draw the panel.", fix)
