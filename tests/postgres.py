"""A real PostgreSQL server of our own, reachable only through a private socket."""

import os
import shutil
import subprocess
import tempfile
import uuid
from pathlib import Path

import psycopg


def programs():
    """The folder of PostgreSQL's server programs."""
    on_path = shutil.which("initdb")
    candidates = [
        *sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True),
        *([Path(on_path).resolve().parent] if on_path else []),
        *Path("/opt/homebrew/opt").glob("postgresql*/bin"),
    ]
    found = next((folder for folder in candidates if (folder / "initdb").exists()), None)
    assert found, "PostgreSQL's server is not installed: run `make setup`"
    return found


class PostgresServer:
    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="pg", dir="/tmp"))  # Socket paths are short.
        # The server refuses to run as root.
        self._user = "nobody" if os.geteuid() == 0 else None
        if self._user:
            shutil.chown(self.folder, self._user)
        self._run("initdb", "-U", "owner", "-A", "trust", "-E", "UTF8", "--no-sync", "--locale=C")
        self.start()
        return self

    def __exit__(self, *_):
        if (self.folder / "data" / "postmaster.pid").exists():
            self.stop()
        shutil.rmtree(self.folder)

    def start(self):
        options = f"-c listen_addresses= -k {self.folder}"
        self._run("pg_ctl", "start", "-w", "-o", options, "-l", self.folder / "log")

    def stop(self):
        self._run("pg_ctl", "stop", "-w", "-m", "fast")

    def url(self, database="postgres", user="owner"):
        return f"postgresql://{user}@/{database}?host={self.folder}"

    def new_database(self):
        """The URL of a new, empty database."""
        name = f"db_{uuid.uuid4().hex}"
        execute(self.url(), f"CREATE DATABASE {name}")
        return self.url(name)

    def _run(self, program, *args):
        subprocess.run(
            [programs() / program, "-D", self.folder / "data", *args],
            user=self._user,
            cwd=self.folder,
            env={"PATH": os.environ["PATH"]},
            check=True,
            stdout=subprocess.DEVNULL,
        )


def execute(url, sql):
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(sql)


def name_project(folder, name="shop"):
    """A team store knows a project by the name in this file."""
    Path(folder, ".measure").mkdir(exist_ok=True)
    Path(folder, ".measure", "config.toml").write_text(f'project = "{name}"\n')
