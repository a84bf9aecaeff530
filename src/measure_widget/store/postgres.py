"""The team store: a schema named `measure_widget` in a PostgreSQL database."""

import re
import selectors
from collections.abc import Sequence
from contextlib import AbstractContextManager
from functools import lru_cache
from typing import Any

import psycopg
from psycopg import errors
from psycopg.conninfo import conninfo_to_dict
from psycopg.pq import TransactionStatus

from measure_widget.model.errors import StoreError
from measure_widget.store import database
from measure_widget.store.database import Database, DisconnectedError, Row, UnconfirmedError

_SCHEMA = "measure_widget"
# So that an outage ends in an error within seconds, even when packets are dropped.
_PATIENCE = {
    "connect_timeout": 4,
    "tcp_user_timeout": 5_000,
    "keepalives_idle": 3,
    "keepalives_interval": 1,
    "keepalives_count": 3,
}
_ENCODING = {"client_encoding": "UTF8"}
_VALUES = re.compile(r"(?<=VALUES )\([^()]*\)")
_BAD_URL = (
    "The store's URL is not of the form postgresql://USER:PASSWORD@HOST:PORT/DATABASE. "
    "Percent-encode any @, / or % in the password, or use PGPASSWORD."
)


class Postgres(Database):
    shared = True
    words = {"serial": "BIGSERIAL PRIMARY KEY"}  # noqa: RUF012
    _driver_error = psycopg.Error
    _begin = "BEGIN ISOLATION LEVEL READ COMMITTED"
    _begin_snapshot = "BEGIN ISOLATION LEVEL REPEATABLE READ"
    _is_pooled = False

    def __init__(self, url: str, read_only: bool) -> None:
        super().__init__(read_only)
        try:
            self._options: dict[str, Any] = _PATIENCE | conninfo_to_dict(url) | _ENCODING
        except (psycopg.Error, ValueError) as error:  # Their text may quote the URL.
            unknown = re.search(r'invalid URI query parameter: "(\w{1,40})"', str(error))
            cause = unknown and f"The store's URL has the unknown parameter {unknown[1]!r}."
            raise StoreError(cause or _BAD_URL) from None
        host, port, name = (str(self._options.get(key, "")) for key in ("host", "port", "dbname"))
        # A password with a bare @ or / is parsed into these parts.
        if "@" in host + port + name or port.strip("0123456789,"):
            raise StoreError(_BAD_URL)
        self.location = f"postgresql://{host}{':' if port else ''}{port}/{name}"

    def tables(self) -> list[str]:
        sql = "SELECT tablename FROM pg_tables WHERE schemaname = ?"
        names = [name for (name,) in self.query(sql, _SCHEMA)]
        if names and not self.query("SELECT has_schema_privilege(?, 'USAGE')", _SCHEMA)[0][0]:
            raise StoreError(self._denied(f"no USAGE on schema {_SCHEMA}"))
        return names

    def holding(self, column: str, text: str) -> tuple[str, str]:
        return f"strpos({column}, ?) > 0", text

    def lock_schema(self) -> None:
        self.query("SELECT pg_advisory_xact_lock(hashtext(?))", _SCHEMA)
        if not self.one("SELECT 1 FROM pg_namespace WHERE nspname = ?", _SCHEMA):
            self.query(f"CREATE SCHEMA {_SCHEMA}")

    def back_up(self, version: int) -> None:
        for table in self.tables():
            if not table.startswith("format_"):
                self.query(f'CREATE TABLE "format_{version}_{table}" AS TABLE "{table}"')

    def refresh_statistics(self) -> None:
        self.query("ANALYZE (SKIP_LOCKED) measurements, branches, lines, runs, edits, labels")

    def _hurried(self) -> AbstractContextManager[None]:
        return self._between(f"{self._begin}; SET LOCAL idle_in_transaction_session_timeout = '1s'")

    def _is_open(self) -> bool:
        return not self._connection.broken

    def _connect(self) -> psycopg.Connection[Row]:
        connection = psycopg.connect(**self._options, autocommit=True)
        # A pooler names a process of its own, and hands our server's session on to others.
        backend = connection.execute("SELECT pg_backend_pid()", prepare=False).fetchone()
        self._is_pooled = backend != (connection.info.backend_pid,)
        if self._is_pooled:
            connection.prepare_threshold = None
        else:
            connection.execute(self._settings("SESSION"))
        return connection

    def _settings(self, scope: str) -> str:
        settings: tuple[str, ...] = (
            f"search_path = {_SCHEMA}",
            f"lock_timeout = '{database.LOCK_SECONDS}s'",
            "idle_in_transaction_session_timeout = '10s'",
            "synchronous_commit = on",
            "jit = off",
        )
        if self.read_only:
            settings += (f"{'default_' if scope == 'SESSION' else ''}transaction_read_only = on",)
        return "; ".join(f"SET {scope} {setting}" for setting in settings)

    def _commit(self) -> None:
        try:
            super()._commit()
        except DisconnectedError as error:
            raise UnconfirmedError(str(error)) from None

    def _alive(self) -> bool:
        """An idle connection has something to read only when the server has hung up."""
        if self._connection.closed:
            return False
        with selectors.DefaultSelector() as selector:
            selector.register(self._connection.fileno(), selectors.EVENT_READ)
            return not selector.select(0)

    def _run(self, sql: str, values: Sequence[Any]) -> list[Row]:
        connection = self._connection
        if not self._is_pooled or connection.info.transaction_status != TransactionStatus.IDLE:
            return self._fetch(sql, values)
        is_lone = not sql.startswith("BEGIN")
        begin, *own = ["BEGIN"] if is_lone else sql.split("; ")
        connection.execute("; ".join([begin, self._settings("LOCAL"), *own]))
        try:
            return self._fetch(sql, values) if is_lone else []
        finally:
            if is_lone and not connection.broken:
                connection.execute("COMMIT")

    def _fetch(self, sql: str, values: Sequence[Any]) -> list[Row]:
        cursor = self._connection.execute(sql.replace("?", "%s"), values)
        rows: list[Row] = cursor.fetchall() if cursor.pgresult.nfields else []
        return rows

    def _insert(self, rows: dict[str, list[Row]]) -> None:
        """One statement. No timeout ends a pipeline whose client is suspended halfway."""
        sql = _as_one(tuple((sql, len(own)) for sql, own in rows.items()))
        self._fetch(sql, [value for own in rows.values() for row in own for value in row])

    def _explain(self, error: Any) -> str:
        cause = (str(error).strip().splitlines() or ["no reason given"])[0]
        if isinstance(error, errors.LockNotAvailable):
            return (
                f"The store {self.location} has been locked by another process for too long. "
                "Try again when that process has ended."
            )
        if isinstance(error, errors.IdleInTransactionSessionTimeout):
            return (
                f"The store {self.location} gave up on this process, which had stopped while "
                "others might wait for it. Nothing was changed. Try again."
            )
        if isinstance(error, errors.InsufficientPrivilege | errors.ReadOnlySqlTransaction):
            return self._denied(cause)
        if isinstance(error, errors.DiskFull):
            return f"The store {self.location} cannot grow: its server's disk is full."
        if isinstance(error, psycopg.OperationalError):
            return (
                f"Cannot reach the store {self.location}: {cause}. "
                "Check the server and the URL, then try again."
            )
        return f"The store {self.location} failed: {cause}."

    def _denied(self, cause: str) -> str:
        return (
            f"Your role may not do this in the store {self.location}: {cause}. "
            "Use another role, or have its owner grant the right."
        )


@lru_cache(maxsize=64)
def _as_one(inserts: tuple[tuple[str, int], ...]) -> str:
    """Each insert has that many rows."""
    *first, last = (_VALUES.sub(", ".join([r"\g<0>"] * count), sql) for sql, count in inserts)
    steps = ", ".join(f"step_{number} AS ({sql})" for number, sql in enumerate(first))
    return f"WITH {steps} {last}" if first else last
