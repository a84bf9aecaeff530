"""The team store: a schema named `measure_widget` in a PostgreSQL database."""

import selectors
from collections.abc import Sequence
from typing import Any

import psycopg
from psycopg import errors
from psycopg.conninfo import conninfo_to_dict

from measure_widget.model.errors import StoreError
from measure_widget.store import database
from measure_widget.store.database import Database, Row

_SCHEMA = "measure_widget"
# So that an outage ends in an error within seconds, even when packets are dropped.
_PATIENCE = {
    "connect_timeout": 4,
    "tcp_user_timeout": 5_000,
    "keepalives_idle": 3,
    "keepalives_interval": 1,
    "keepalives_count": 3,
}
_BAD_URL = (
    "The store's URL is not of the form postgresql://USER:PASSWORD@HOST:PORT/DATABASE. "
    "Percent-encode any @, / or % in the password, or use PGPASSWORD."
)


class Postgres(Database):
    shared = True
    words = {"serial": "BIGSERIAL PRIMARY KEY", "find": "strpos"}  # noqa: RUF012
    _driver_error = psycopg.Error
    _begin = "BEGIN ISOLATION LEVEL READ COMMITTED"

    def __init__(self, url: str, read_only: bool) -> None:
        super().__init__(read_only)
        try:
            self._settings: dict[str, Any] = _PATIENCE | conninfo_to_dict(url)
        except (psycopg.Error, ValueError):  # Their text quotes the URL.
            raise StoreError(_BAD_URL) from None
        host, port, name = (str(self._settings.get(key, "")) for key in ("host", "port", "dbname"))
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

    def _connect(self) -> psycopg.Connection[Row]:
        connection = psycopg.connect(autocommit=True, client_encoding="UTF8", **self._settings)
        connection.execute(
            f"SET search_path = {_SCHEMA}; SET lock_timeout = '{database.LOCK_SECONDS}s';"
            f"SET synchronous_commit = on; SET default_transaction_read_only = {self.read_only};"
            "SET jit = off".encode()
        )
        return connection

    def _alive(self) -> bool:
        """An idle connection has something to read only when the server has hung up."""
        if self._connection.closed:
            return False
        with selectors.DefaultSelector() as selector:
            selector.register(self._connection.fileno(), selectors.EVENT_READ)
            return not selector.select(0)

    def _run(self, sql: str, values: Sequence[Any]) -> list[Row]:
        cursor = self._connection.execute(sql.replace("?", "%s"), values)
        rows: list[Row] = cursor.fetchall() if cursor.pgresult.nfields else []
        return rows

    def _run_many(self, sql: str, rows: list[Row]) -> None:
        """One round trip, not one a row."""
        self._connection.cursor().executemany(sql.replace("?", "%s"), rows)

    def _explain(self, error: Any) -> str:
        cause = (str(error).strip().splitlines() or ["no reason given"])[0]
        if isinstance(error, errors.LockNotAvailable):
            return (
                f"The store {self.location} has been locked by another process for too long. "
                "Try again when that process (a large import, perhaps) has ended."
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
