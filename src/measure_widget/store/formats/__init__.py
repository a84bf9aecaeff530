"""One module a store format. Each has `upgrade`, from the one before. Never edit a released one."""

from measure_widget.model.errors import StoreError
from measure_widget.store.database import Database

VERSION = 2


def require_known_format(store: Database, version: int) -> None:
    if version > VERSION:
        raise StoreError(
            f"The store {store.location} has format {version}, which is newer than this version "
            f"of measure-widget reads ({VERSION}). It was left as it is. "
            "Upgrade measure-widget in this environment."
        )
