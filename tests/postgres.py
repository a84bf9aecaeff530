"""A real PostgreSQL server of our own, reachable only through a private socket."""

import os
import shutil
import socket
import subprocess
import tempfile
import threading
import time
import uuid
from contextlib import contextmanager, suppress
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

    @contextmanager
    def pooled(self, url):
        """The URL of that database through a PgBouncer in transaction mode, with one connection."""
        (self.folder / "users").write_text('"owner" ""\n')
        (self.folder / "pool.ini").write_text(
            f"[databases]\n* = host={self.folder}\n[pgbouncer]\nlisten_addr =\nlisten_port = 6432\n"
            f"unix_socket_dir = {self.folder}\nauth_type = trust\nauth_file = users\n"
            "pool_mode = transaction\ndefault_pool_size = 1\n"
        )
        program = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")
        assert program, "PgBouncer is not installed: run `make setup`"
        with subprocess.Popen(
            [program, "-q", "pool.ini"], user=self._user, cwd=self.folder
        ) as pool:
            try:
                while not (self.folder / ".s.PGSQL.6432").exists() and pool.poll() is None:
                    time.sleep(0.02)
                yield f"{url}&port=6432"
            finally:
                pool.kill()
                (self.folder / ".s.PGSQL.6432").unlink(missing_ok=True)

    @contextmanager
    def relayed(self, url, cuts):
        """The URL of that database through a relay. Each of `cuts` drops it at one commit.

        A cut is "before" the server has the commit, or "after".
        """
        path = self.folder / ".s.PGSQL.7432"

        def pump(source, target, is_client):
            with suppress(OSError), source, target:
                while data := source.recv(65536):
                    cut = is_client and b"COMMIT\0" in data and cuts and cuts.pop()
                    if cut:
                        source.shutdown(socket.SHUT_RDWR)
                    if cut != "before":
                        target.sendall(data)
                target.shutdown(socket.SHUT_WR)

        def serve():
            with suppress(OSError):
                while True:
                    client, server = listener.accept()[0], socket.socket(socket.AF_UNIX)
                    server.connect(str(self.folder / ".s.PGSQL.5432"))
                    for ends in ((client.dup(), server.dup(), True), (server, client, False)):
                        threading.Thread(target=pump, args=ends, daemon=True).start()

        with socket.create_server(str(path), family=socket.AF_UNIX) as listener:
            threading.Thread(target=serve, daemon=True).start()
            try:
                yield f"{url}&port=7432"
            finally:
                listener.shutdown(socket.SHUT_RDWR)
                path.unlink()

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
