"""What the two engines have in common: one lazy connection, transactions and clear errors."""

import os
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from measure_widget.model.errors import MeasureError, StoreError

LOCK_SECONDS = 30
_MAX_DEFERRED = 50

Row = tuple[Any, ...]


class TooSlowError(StoreError):
    """A transaction passed the time that it was allowed, and is rolled back."""


class DisconnectedError(StoreError):
    """The connection was lost, and nothing was stored."""


class UnconfirmedError(StoreError):
    """The connection was lost during a commit, which may or may not have been made."""


class Database(ABC):
    """Safe to share between threads. Statements use `?` for their parameters."""

    location: str
    """Where the store is, with no password."""
    shared: bool
    """Whether other machines use it, so that a path cannot name a project."""
    words: dict[str, str]
    """The few words in which the engines' SQL differs."""
    _driver_error: type[Exception]
    _begin: str
    _begin_snapshot: str

    def __init__(self, read_only: bool) -> None:
        self.read_only = read_only
        self._reset()
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._reset)

    def _reset(self) -> None:
        # A forked child must neither use its parent's connection nor close it.
        self._inherited = getattr(self, "_connection", None)
        self._connection: Any = None
        self._lock = threading.RLock()
        self._in_transaction = False
        self._deferred: dict[str, list[Row]] = {}
        self._deadline: float | None = None

    def query(self, sql: str, *values: Any) -> list[Row]:
        with self._lock:
            try:
                if not self._in_transaction and not (self._connection and self._alive()):
                    self._open()
                if self._deadline and time.monotonic() > self._deadline:
                    raise TooSlowError
                if self._deferred:
                    deferred, self._deferred = self._deferred, {}
                    self._insert(deferred)
                return self._run(sql, values)
            except self._driver_error as error:
                is_lost = self._in_transaction and not self._is_open()
                raise (DisconnectedError if is_lost else StoreError)(self._explain(error)) from None
            except UnicodeEncodeError:
                raise MeasureError("The text holds a lone surrogate. Remove it.") from None

    def one(self, sql: str, *values: Any) -> Row | None:
        rows = self.query(sql, *values)
        return rows[0] if rows else None

    def script(self, sql: str) -> None:
        """Statements with no parameters. `{serial}` and the like become the engine's words."""
        for statement in sql.format_map(self.words).split(";"):
            self.query(statement)

    def insert_later(self, sql: str, *values: Any) -> None:
        """In a transaction: send this row with others, before the next query or the commit.

        No two that wait together may be the same row.
        """
        rows = self._deferred.setdefault(sql, [])
        if len(rows) < _MAX_DEFERRED:
            rows.append(values)
        else:
            self.query(sql, *values)

    def transaction(self, hurried: bool = False) -> AbstractContextManager[None]:
        """All or nothing, and on disk when it ends. A nested one joins the outer one.

        A `hurried` one is a batch's, which must not keep the lock if its process is suspended.
        """
        if self.read_only:
            raise StoreError("The store was opened read-only.")
        return self._hurried() if hurried else self._between(self._begin)

    def snapshot(self) -> AbstractContextManager[None]:
        """Queries inside it see one state of the store. Keep it short: writers may wait."""
        return self._between(self._begin_snapshot)

    @property
    def in_transaction(self) -> bool:
        """Whether this thread is inside one."""
        with self._lock:
            return self._in_transaction

    def limit(self, seconds: float | None) -> None:
        """Give up the transaction if it takes longer than that from now."""
        self._deadline = seconds and time.monotonic() + seconds

    @contextmanager
    def _between(self, begin: str) -> Iterator[None]:
        with self._lock:
            if self._in_transaction:
                yield
                return
            try:  # From the start: Ctrl-C may arrive just as the lock does.
                self.query(begin)
                self._in_transaction = True
                yield
                self._commit()
            except BaseException:
                self._roll_back()
                raise
            finally:
                self._in_transaction, self._deadline = False, None
                self._deferred.clear()

    def _is_open(self) -> bool:
        return True

    def _commit(self) -> None:
        self.query("COMMIT")

    def close(self) -> None:
        with self._lock:
            if self._connection is not None:
                self._connection.close()
                self._connection = None

    def _roll_back(self) -> None:
        try:
            if self._connection is not None:
                self._run("ROLLBACK", ())
        except self._driver_error:
            self.close()

    def _open(self) -> None:
        from measure_widget.store.schema import prepare

        self.close()
        self._connection = self._connect()
        try:
            prepare(self)
        except BaseException:
            self.close()
            raise

    @abstractmethod
    def tables(self) -> list[str]: ...

    @abstractmethod
    def holding(self, column: str, text: str) -> tuple[str, str]:
        """The condition that a column holds the text, and its one parameter."""

    @abstractmethod
    def lock_schema(self) -> None:
        """Keep other processes from creating or migrating the store until the transaction ends."""

    @abstractmethod
    def back_up(self, version: int) -> None:
        """Keep a copy of the store as it is before a migration."""

    @abstractmethod
    def refresh_statistics(self) -> None:
        """Tell the planner that the tables have grown a lot."""

    @abstractmethod
    def _hurried(self) -> AbstractContextManager[None]: ...

    @abstractmethod
    def _connect(self) -> Any: ...

    @abstractmethod
    def _alive(self) -> bool:
        """Whether the connection still leads to the store."""

    @abstractmethod
    def _run(self, sql: str, values: Sequence[Any]) -> list[Row]: ...

    @abstractmethod
    def _insert(self, rows: dict[str, list[Row]]) -> None:
        """Each statement with its rows. None of them depends on another."""

    @abstractmethod
    def _explain(self, error: Any) -> str: ...
