"""Which stored project a checkout may read and write."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from measure_widget.model.errors import MeasureError
from measure_widget.store import projects
from measure_widget.store.database import Database
from measure_widget.store.projects import ProjectRow
from measure_widget.workspace.checkout import Checkout
from measure_widget.workspace.git_state import remote
from measure_widget.workspace.user import read_toml

if TYPE_CHECKING:
    from measure_widget.store.writer import Writer

CONFIG = ".measure/config.toml"


@dataclass
class Scope:
    store: Database
    key: str
    """In a local store, the main checkout's real path. In a team store, the project's name."""
    name: str
    checkout: Checkout | None = None
    """`None` when the user chose the project from the store's list."""

    @classmethod
    def of(cls, store: Database, checkout: Checkout) -> "Scope":
        if not store.shared:
            key = str(checkout.root)
            return cls(store, printable(key), printable(checkout.name), checkout)
        name = read_toml(checkout.top / CONFIG).get("project")
        if not (isinstance(name, str) and name.strip() and name.isprintable() and len(name) <= 200):
            raise MeasureError(
                f"A team store knows a project by its name. Write the line "
                f'project = "{checkout.name}" in {CONFIG}, and commit it.'
            )
        return cls(store, name.strip(), name.strip(), checkout)

    def row(self) -> ProjectRow | None:
        """The stored project, unless there is none yet or it is in the trash."""
        row = projects.find_project(self.store, self.key)
        if row:
            self._require_remote(row)
        return row if row and not row.deleted_at else None

    @contextmanager
    def changing(self) -> Iterator["Writer"]:
        from measure_widget.store.writer import Writer

        with self.store.transaction():
            row = projects.begin_change(self.store, self.key, self.name)
            self._require_remote(row)
            if not row.remotes and self.remote:
                projects.add_remote(self.store, row, self.remote)
            yield Writer(self.store, row)

    @cached_property
    def remote(self) -> str | None:
        return remote(self.checkout) if self.store.shared and self.checkout else None

    def _require_remote(self, row: ProjectRow) -> None:
        """Any repository can claim a name, so the name alone must not open a project."""
        if self.checkout and row.remotes and self.remote not in row.remotes.splitlines():
            raise MeasureError(
                f"The team project {self.name!r} belongs to {row.remotes.splitlines()[0]}, but "
                f"this checkout's remote is {self.remote or 'not set'}. If it is the same project, "
                f"run `measure-widget projects attach`; if not, change the name in {CONFIG}."
            )


def printable(path: str) -> str:
    """A path as text that can be stored, even if its bytes are not UTF-8."""
    return path.encode(errors="backslashreplace").decode()
