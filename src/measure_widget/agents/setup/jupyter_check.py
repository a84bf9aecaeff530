"""Finds out which Jupyter servers could show the panel.

A widget needs its front end in the server's environment, which is often not the kernel's.
"""

import json
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil
from jupyter_core.paths import jupyter_runtime_dir

# The front ends that the panel needs, and the package that brings each.
EXTENSIONS = {
    "anywidget": "anywidget",
    "@jupyter-widgets/jupyterlab-manager": "jupyterlab_widgets",
    "measure-widget": "measure-widget",
}


def jupyter_commands() -> dict[Path, list[str]]:
    """How to run `jupyter` for this environment, the PATH and each running server, by folder."""
    pythons = [sys.executable, *_server_interpreters()]
    commands = {Path(python).parent: [python, "-m", "jupyter"] for python in pythons}
    if on_path := shutil.which("jupyter"):
        commands.setdefault(Path(on_path).parent, [on_path])
    return commands


def _server_interpreters() -> Iterator[str]:
    for file in Path(jupyter_runtime_dir()).glob("jpserver-*.json"):
        with suppress(OSError, ValueError, LookupError, TypeError, psutil.Error):
            process = psutil.Process(json.loads(file.read_bytes())["pid"])
            # Unlike exe(), the command line keeps the virtual environment.
            python, *arguments = process.cmdline()
            if Path(python).name.startswith("python") and "jupyter" in shlex.join(arguments):
                program = Path(process.cwd(), python) if Path(python).parent.parts else python
                if found := shutil.which(str(program), path=process.environ().get("PATH")):
                    yield found


def missing_packages(command: list[str]) -> list[str] | None:
    """The packages whose front ends that Jupyter lacks; None if it cannot be asked."""
    try:
        done = subprocess.run(
            [*command, "--paths", "--json"],
            cwd=Path(command[0]).parent,  # Not the project, whose files `-m` would import.
            capture_output=True,
            timeout=30,
        )
        folders = [Path(folder, "labextensions") for folder in json.loads(done.stdout)["data"]]
    except (OSError, ValueError, LookupError, subprocess.TimeoutExpired):
        return None
    return [
        package
        for extension, package in EXTENSIONS.items()
        if not any((folder / extension / "package.json").exists() for folder in folders)
    ]
