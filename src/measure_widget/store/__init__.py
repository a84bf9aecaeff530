"""All SQL. The same statements run on SQLite and PostgreSQL."""

import re
from functools import cache

from measure_widget.model.errors import StoreError
from measure_widget.store.database import Database

_MISTAKEN_URL = re.compile(
    r"://|\bpostgres(?:ql)?:|\b(?:dbname|password) ?=|:[^/\\]+@", re.IGNORECASE
)


@cache
def open_store(location: str, read_only: bool, /) -> Database:
    """The store at a file path or a `postgresql://` URL. A process shares one connection to it."""
    if location.startswith(("postgresql://", "postgres://")):
        try:
            from measure_widget.store.postgres import Postgres
        except ImportError as error:
            raise StoreError(
                "A PostgreSQL store needs psycopg. Install measure-widget with its "
                "[postgres] extra."
            ) from error
        return Postgres(location, read_only)
    if _MISTAKEN_URL.search(location):  # As a file's name, its password would be kept and shown.
        raise StoreError("The store must be a file path or a postgresql:// URL.")
    from measure_widget.store.sqlite import SQLite

    return SQLite(location, read_only)
