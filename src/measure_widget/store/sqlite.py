"""The default store: one SQLite file.

It uses a rollback journal, not WAL, which fails on the network home folders of JupyterHub.
"""

import os
import re
import signal
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

from measure_widget.model.errors import StoreError
from measure_widget.store import database
from measure_widget.store.database import Database, Row

_LONGEST_NAP, _PATIENCE_SECONDS = 0.025, 0.25
_ELSEWHERE = "or set MEASURE_WIDGET_STORE to another file"
_UNWRITABLE = f"is read-only, or its folder is. Correct the permissions, {_ELSEWHERE}"
_CAUSES = {
    sqlite3.SQLITE_BUSY: "has been locked by another process for too long. "
    "Try again when that process has ended, or end it if it is suspended",
    sqlite3.SQLITE_FULL: "cannot grow: the disk is full. Free some space and try again",
    sqlite3.SQLITE_IOERR: "could not be read or written: the disk is full, "
    "over its quota or failing",
    sqlite3.SQLITE_READONLY: _UNWRITABLE,
    sqlite3.SQLITE_CANTOPEN: "cannot be opened: it is not a file, or it or its folder is "
    f"read-only. Correct the path or the permissions, {_ELSEWHERE}",
    sqlite3.SQLITE_CORRUPT: "is damaged. Restore a backup, or salvage it with "
    "the sqlite3 shell's .recover command",
    sqlite3.SQLITE_NOTADB: f"is not a measure-widget store, or is damaged. Move it, {_ELSEWHERE}",
}


class SQLite(Database):
    shared = False
    words = {"serial": "INTEGER PRIMARY KEY"}  # noqa: RUF012
    _driver_error = sqlite3.Error
    _begin, _begin_snapshot = "BEGIN IMMEDIATE", "BEGIN"

    def __init__(self, location: str, read_only: bool) -> None:
        super().__init__(read_only)
        self.location = location
        self._path = Path(location)
        self._file: int | None = None

    def tables(self) -> list[str]:
        return [name for (name,) in self.query("SELECT name FROM sqlite_master")]

    def holding(self, column: str, text: str) -> tuple[str, str]:
        """GLOB takes half the time of `instr`."""
        literal = re.sub(r"[*?\[]", r"[\g<0>]", text)
        return f"{column} GLOB ?", f"*{literal}*"

    def lock_schema(self) -> None:
        """Every write transaction holds the whole file."""

    def back_up(self, version: int) -> None:
        copy = self._path.with_name(f"{self._path.name}.format-{version}.bak")
        copy_database(self._path, copy)

    def refresh_statistics(self) -> None:
        """Our queries are written for the plans that SQLite picks without statistics."""

    @contextmanager
    def _hurried(self) -> Iterator[None]:
        """Nobody can take the lock from a suspended process, so Ctrl-Z waits until it is free."""
        with ExitStack() as stack:
            if hasattr(signal, "pthread_sigmask"):
                before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGTSTP})
                stack.callback(signal.pthread_sigmask, signal.SIG_SETMASK, before)
            with self._between(self._begin):
                yield

    def _connect(self) -> sqlite3.Connection:
        if not self.read_only and self._inode() is None:
            self._create()
        self._file = self._inode()
        if self._file is None:
            raise StoreError(f"There is no store at {self.location} yet: nothing has been filed.")
        if not self._path.is_file():
            raise StoreError(f"The store {self.location} {_CAUSES[sqlite3.SQLITE_CANTOPEN]}.")
        # Not `mode=ro` for readers, which could not roll back after a writer was killed.
        connection = sqlite3.connect(
            self._path, timeout=0, isolation_level=None, check_same_thread=False
        )
        # Leaving WAL would rewrite a file that may not be ours.
        is_wal = _patiently(connection, "PRAGMA journal_mode") == [("wal",)]
        for setting in (
            f"query_only = {self.read_only}",
            "journal_mode" if is_wal else "journal_mode = TRUNCATE",
            "synchronous = FULL",
            "secure_delete = ON",
            "cache_size = -65536",  # A batch that spills the cache shuts readers out.
        ):
            _patiently(connection, f"PRAGMA {setting}")
        return connection

    def _create(self) -> None:
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            os.close(os.open(self._path, os.O_CREAT | os.O_EXCL, 0o600))
        except OSError as error:
            if self._inode() is None:
                raise StoreError(
                    f"Cannot create the store {self.location}: {error.strerror}. "
                    f"Make its folder writable, {_ELSEWHERE}."
                ) from None

    def _inode(self) -> int | None:
        try:
            return os.stat(self.location).st_ino  # noqa: PTH116 - before every query
        except OSError:
            return None

    def _alive(self) -> bool:
        return self._file == self._inode()

    def _run(self, sql: str, values: Sequence[Any]) -> list[Row]:
        try:
            return _patiently(self._connection, sql, values)
        except sqlite3.OperationalError as error:
            if hasattr(error, "sqlite_errorcode"):
                raise
        # A text is damaged. Reading every text this way would take a quarter longer.
        self._connection.text_factory = lambda text: text.decode(errors="replace")
        return _patiently(self._connection, sql, values)

    def _insert(self, rows: dict[str, list[Row]]) -> None:
        for sql, own in rows.items():
            self._connection.executemany(sql, own)

    def _explain(self, error: Any) -> str:
        cause = _CAUSES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF, f"failed: {error}")
        return f"The store {self.location} {cause}. Nothing in it was changed."


class Scratch(SQLite):
    """A private store in a temporary file, which is gone when it is closed or its process ends."""

    def __init__(self) -> None:
        self.location, self.read_only = "", False
        self._reset()

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect("", isolation_level=None, check_same_thread=False)
        connection.execute("PRAGMA cache_size = -16384")
        return connection

    def _alive(self) -> bool:
        return True

    def _explain(self, error: Any) -> str:
        return f"Cannot write a temporary file: {error}. Free some space, or set TMPDIR."


def copy_database(source: Path, target: Path) -> None:
    """Not a file copy: closing a second handle on a store would drop our lock on it."""
    try:
        target.touch(mode=0o600)
        target.write_bytes(b"")
        with closing(sqlite3.connect(source)) as old, closing(sqlite3.connect(target)) as new:
            old.backup(new)
    except (OSError, sqlite3.Error) as error:
        raise StoreError(f"Cannot copy the store before upgrading it: {error}") from None


def _patiently(connection: sqlite3.Connection, sql: str, values: Sequence[Any] = ()) -> list[Row]:
    """SQLite's own wait is deaf to Ctrl-C, and sleeps so long that newcomers get ahead."""
    start = time.monotonic()
    while True:
        try:
            return connection.execute(sql, values).fetchall()
        except sqlite3.OperationalError as error:
            code, waited = getattr(error, "sqlite_errorcode", 0) & 0xFF, time.monotonic() - start
            if code != sqlite3.SQLITE_BUSY or waited > database.LOCK_SECONDS:
                raise
        time.sleep(_nap(sql, waited))


def _nap(sql: str, waited: float) -> float:
    """Writers in a queue sleep long, to spare the processor, but the one waiting longest wins."""
    if sql.startswith("BEGIN") and waited < _PATIENCE_SECONDS:
        return min(0.002 + waited, _LONGEST_NAP)
    return min(0.0001 + waited / 4, 0.001 if waited < 2 else _LONGEST_NAP)
