"""Helpers that tests of every area share."""

import os
import socket
import subprocess
import sys
from pathlib import Path

BIN = Path(sys.executable).parent
CHECKOUT = Path(__file__).parent.parent

# The product reads agents' transcripts and writes to their sockets. Tests keep only these
# variables, so that nothing leads to the agents of whoever runs them.
ALLOWED = ("PATH", "TERM", "TMPDIR", "CHROMIUM", "FROM_WHEEL")
# Only for package installers, which need the caller's mirrors and certificates.
INSTALLER = ("PIP_", "UV_", "NPM_CONFIG_", "npm_config_", "SSL_CERT_", "NODE_EXTRA_CA_CERTS")
INSTALLER_ENV = {
    name: value
    for name, value in os.environ.items()
    if name.startswith(INSTALLER) or name.lower().endswith("_proxy")
}


def isolated_env(home):
    """An allow-listed environment around a fresh home folder."""
    env = {name: os.environ[name] for name in ALLOWED if name in os.environ}
    runtime = Path(home, "run")
    runtime.mkdir(parents=True, exist_ok=True, mode=0o700)
    paths = dict.fromkeys([str(BIN), *env["PATH"].split(os.pathsep)])
    return env | {
        "HOME": str(home),
        "XDG_RUNTIME_DIR": str(runtime),
        "PATH": os.pathsep.join(paths),
        "LANG": "C.UTF-8",
        "SHELL": "/bin/bash",
        "GIT_CONFIG_NOSYSTEM": "1",
    }


def git(folder, *args, check=True):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    done = subprocess.run(
        ["git", *identity, *args], cwd=folder, check=check, capture_output=True, text=True
    )
    return done.stdout.strip()


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def make_repo(folder):
    """A repository with one commit, on `main`."""
    folder.mkdir(parents=True)
    git(folder, "init", "-b", "main")
    (folder / "README.md").write_text("test project\n")
    git(folder, "add", ".")
    git(folder, "commit", "-m", "Start")
    return folder.resolve()


def cli(*args, check=True, **options):
    """Run the installed command as its own process."""
    done = subprocess.run(
        [BIN / "measure-widget", *map(str, args)], capture_output=True, text=True, **options
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert not check or done.returncode == 0, done.stderr
    return done
