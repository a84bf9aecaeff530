"""Creating a store, upgrading its format, and rebuilding its summaries."""

from importlib import import_module

from measure_widget.model.errors import StoreError
from measure_widget.store import formats
from measure_widget.store.database import Database

SUMMARIES = 1
"""Raise this when a rule changes what summaries hold. Each store then rebuilds its own."""


class OutdatedStoreError(StoreError):
    """It can be read only after an upgrade, which needs write access."""


def prepare(store: Database) -> None:
    """Create or upgrade the store, in one transaction. Refuse one that we cannot understand."""
    if (versions := stored_versions(store)) == (formats.VERSION, SUMMARIES):
        return
    if store.read_only:
        state = "was last written by another version" if versions[0] else "is empty"
        raise (OutdatedStoreError if versions[0] else StoreError)(
            f"The store {store.location} {state}, and is open read-only. Run `measure-widget list` "
            "once with write access, and with MEASURE_WIDGET_STORE set to that store."
        )
    try:
        _upgrade(store)
    except StoreError as error:
        if not versions[0]:
            raise
        raise StoreError(
            f"The store was last written by another version, and could not be upgraded. {error}"
        ) from None


def _upgrade(store: Database) -> None:
    with store.transaction():
        store.lock_schema()
        version, summaries = stored_versions(store)
        if 0 < version < formats.VERSION:
            store.back_up(version)
        for step in range(version + 1, formats.VERSION + 1):
            import_module(f"{formats.__name__}.format_{step}").upgrade(store)
        if version and summaries != SUMMARIES:
            from measure_widget.store.summary import rebuild_all

            rebuild_all(store)
        sql = "UPDATE measure_format SET version = ?, summaries = ?"
        store.query(sql, formats.VERSION, SUMMARIES)


def stored_versions(store: Database) -> tuple[int, int]:
    """Those of its format and of its summaries; 0 if it has none."""
    tables = store.tables()
    if not tables:
        return 0, 0
    if "measure_format" not in tables:
        raise StoreError(
            f"{store.location} is another program's database, not a measure-widget store. "
            "It was left as it is. Point MEASURE_WIDGET_STORE elsewhere."
        )
    version, *rest = store.one("SELECT * FROM measure_format") or (0,)
    formats.require_known_format(store, version)
    return version, rest[0] if version == formats.VERSION else 0
