"""Which stored project a checkout may read and write."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from measure_widget.model.errors import MeasureError, StoreError
from measure_widget.model.times import now
from measure_widget.store import projects, runs
from measure_widget.store.database import Database, DisconnectedError, UnconfirmedError
from measure_widget.store.projects import ProjectRow
from measure_widget.workspace.checkout import Checkout
from measure_widget.workspace.git_state import remote
from measure_widget.workspace.repository import Repository, stamp_of
from measure_widget.workspace.user import read_toml

if TYPE_CHECKING:
    from measure_widget.store.writer import Writer

CONFIG = ".measure/config.toml"
_CONFIRM_SECONDS = 10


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
        row = self.stored()
        return row if row and not row.deleted_at else None

    def stored(self) -> ProjectRow | None:
        """The stored project, in the trash or not."""
        row = projects.find_project(self.store, self.key)
        if row is None or self.has_replaced(row):
            return None
        self._require_remote(row)
        return row

    def has_replaced(self, row: ProjectRow) -> bool:
        """Whether the stored project is of another repository, which stood at this path."""
        known = Repository.from_json(row.repository)
        return bool(known and self.checkout and known.is_replaced_by(self.checkout))

    @contextmanager
    def changing(self, hurried: bool = False) -> Iterator["Writer"]:
        """One write transaction, which holds the project's lock."""
        from measure_widget.store.writer import Writer

        writer = None
        try:
            with self.store.transaction(hurried):
                notes: list[str] = []
                writer = Writer(self.store, self.lock(notes))
                writer.notes += notes
                yield writer
        except UnconfirmedError as error:
            self._confirm(writer.last_run if writer else None, error)

    @contextmanager
    def restoring(self, hurried: bool = False) -> Iterator["Writer"]:
        """`changing`, for new runs: they bring the project out of the trash."""
        with self.changing(hurried) as writer:
            if writer.project.deleted_at:
                projects.trash_project(self.store, writer.project, trashed=False)
                writer.notes.append(f"The project {self.name!r} was in the trash, and is restored.")
            yield writer

    def lock(self, notes: list[str]) -> ProjectRow:
        """In a transaction: this checkout's own project, which is created if need be."""
        row = projects.begin_change(self.store, self.key, self.name)
        if self.has_replaced(row):
            notes.append(self.set_aside(row))
            row = projects.begin_change(self.store, self.key, self.name)
        self._require_remote(row)
        if not row.remotes and self.remote:
            projects.add_remote(self.store, row, self.remote)
        self.remember_repository(row)
        return row

    def set_aside(self, row: ProjectRow) -> str:
        """Give the project of an earlier repository at this path a key of its own, and say so."""
        key = f"{self.key} (until {now():%Y-%m-%d %H:%M:%S}, {row.id})"
        projects.rename_project(self.store, row, key, f"{self.name}-old-{row.id}")
        return (
            "Another repository was at this path before. Its measurements are kept as the project "
            f"'{self.name}-old-{row.id}'. If they belong here, run "
            f"`measure-widget projects attach {self.name}-old-{row.id}`."
        )

    def remember_repository(self, row: ProjectRow) -> None:
        if self.store.shared or not (self.checkout and self.checkout.git_dir):
            return
        known = Repository.from_json(row.repository)
        is_known = known and known.stamp == stamp_of(self.checkout)
        if not is_known and (found := Repository.of(self.checkout)):
            projects.set_repository(self.store, row, found.to_json())

    def _confirm(self, run_id: str | None, error: UnconfirmedError) -> None:
        """Returns if the last run that the lost transaction added is stored, and so all of it."""
        if run_id is None:
            raise StoreError(f"{error} The change may have been made all the same.") from None
        deadline = time.monotonic() + _CONFIRM_SECONDS
        while time.monotonic() < deadline:
            with suppress(StoreError):
                with self.store.transaction():  # The lock is ours only once that one has ended.
                    row = projects.begin_change(self.store, self.key, self.name)
                    is_stored = bool(runs.known_runs(self.store, row.id, [run_id]))
                break
            time.sleep(0.25)
        else:
            raise StoreError(
                f"{error} The run {run_id} may have been stored all the same: "
                "look for that id in `measure-widget history ID --json` before you file again."
            ) from None
        if not is_stored:
            raise DisconnectedError(
                f"The connection to {self.store.location} was lost, and nothing was stored. "
                "It is back now: try again."
            ) from None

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
