"""All the projects of a store: list, trash, purge, re-attach and copy them."""

import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from shlex import quote
from typing import NamedTuple

from measure_widget.model.errors import MeasureError, NotFoundError, did_you_mean
from measure_widget.model.numbers import counted
from measure_widget.project.batch import Batch
from measure_widget.project.scope import Scope
from measure_widget.project.service import Project, open_project
from measure_widget.store import projects
from measure_widget.store.database import Database
from measure_widget.store.merge import Merge, copies_of, head_of
from measure_widget.store.projects import ProjectInfo, ProjectRow
from measure_widget.store.schema import OutdatedStoreError
from measure_widget.store.sqlite import copy_database
from measure_widget.workspace.checkout import checkout_at
from measure_widget.workspace.repository import Repository


class Attached(NamedTuple):
    info: ProjectInfo
    is_copied: bool
    notes: list[str]


class Catalog:
    def __init__(self, store: Database) -> None:
        self.store = store

    def projects(self) -> list[ProjectInfo]:
        listed = projects.list_projects(self.store)
        for info in listed:
            info.missing = not self.store.shared and not self._scope_at(info.key)
        return listed

    def find(self, key_or_name: str) -> ProjectInfo:
        listed = self.projects()
        found = [info for info in listed if info.key == key_or_name]
        found = found or [info for info in listed if info.name == key_or_name]
        if not found:
            advice = did_you_mean(key_or_name, [info.name for info in listed])
            raise NotFoundError(
                f"There is no project {key_or_name!r}."
                + (advice or " `measure-widget projects` lists them.")
            )
        if len(found) > 1:
            keys = ", ".join(info.key for info in found)
            raise MeasureError(f"Several projects are named {key_or_name!r}. Give one of: {keys}")
        return found[0]

    def open(self, key: str, name: str | None = None) -> Project:
        """A project by its key, whether or not its folder is on this machine."""
        scope = None if self.store.shared else self._scope_at(key)
        return Project(scope or Scope(self.store, key, name or Path(key).name or key))

    def _scope_at(self, key: str) -> Scope | None:
        """That of the project's folder, if it is still there and still that project's."""
        checkout = checkout_at(key)
        if not (checkout and str(checkout.root) == key):
            return None
        scope, row = Scope.of(self.store, checkout), projects.find_project(self.store, key)
        return None if row and scope.has_replaced(row) else scope

    def delete(self, key: str) -> ProjectInfo:
        return self._set_trashed(key, True)

    def restore(self, key: str) -> ProjectInfo:
        return self._set_trashed(key, False)

    def purge(self, key: str) -> ProjectInfo:
        with self.store.transaction():
            info = self.find(key)
            row = projects.begin_change(self.store, info.key, info.name)
            if not row.deleted_at:
                raise MeasureError(
                    f"The project {info.name!r} is not in the trash. Delete it first."
                )
            projects.purge_project(self.store, row)
        return info

    def attach(self, key: str, target: Project) -> Attached:
        """Make a stored project the target's, merging it with whatever the target has.

        One that is still in use in its own folder is copied, and stays there too.
        """
        info, notes = self.find(key), list[str]()
        if info.key != target.key and not (self.store.shared or info.missing or info.deleted_at):
            merge = copy_project(self.open(info.key), target, restore_purged=True)
            return Attached(info, True, [*merge.writer.notes, *merge.notes()])
        with self.store.transaction():
            row = projects.begin_change(self.store, info.key, info.name)
            projects.trash_project(self.store, row, trashed=False)
            if info.key != target.key and target.scope.stored():
                return Attached(info, False, self._merge_into(info, row, target))
            if row.remotes and not target.scope.remote:
                raise MeasureError(
                    f"{info.name!r} is bound to a git remote, and this checkout has none. "
                    "Add its remote with `git remote add`, then attach it."
                )
            if info.key != target.key and (other := projects.find_project(self.store, target.key)):
                notes.append(target.scope.set_aside(other))
            projects.rename_project(self.store, row, target.key, target.name)
            projects.set_repository(self.store, row, None)
            target.scope.remember_repository(row._replace(repository=None))
            if target.scope.remote:
                projects.add_remote(self.store, row, target.scope.remote)
        return Attached(info, False, notes)

    def probably_meant(self, project: Project) -> list[ProjectInfo]:
        """The projects that have lost their folder, and may be this one from before a move."""
        lost = [it for it in self.projects() if it.missing and it.runs and not it.deleted_at]
        return [info for info in lost if self._may_be(info, project)]

    def _may_be(self, info: ProjectInfo, project: Project) -> bool:
        row = projects.find_project(self.store, info.key)
        known = Repository.from_json(row.repository if row else None)
        if known and project.checkout and project.checkout.git_dir:
            return known.is_found_in(project.checkout)
        if info.name == project.name:
            return True
        # With no record of its repository, its runs tell whether it had one.
        was_in_git = bool(self.open(info.key).branches())
        return was_in_git == bool(project.checkout and project.checkout.git_dir)

    def _merge_into(self, info: ProjectInfo, row: ProjectRow, target: Project) -> list[str]:
        merge = copy_project(self.open(info.key), target, restore_purged=True)
        if merge.damaged or merge.conflicts:
            raise MeasureError(
                f"{info.name!r} has runs that are damaged, or that differ from ours under the same "
                "id. A merge would lose them. Nothing was moved. Export it, and import that here."
            )
        projects.purge_project(self.store, row)
        return [*merge.writer.notes, *merge.notes()]

    def _set_trashed(self, key: str, trashed: bool) -> ProjectInfo:
        with self.store.transaction():
            info = self.find(key)
            row = projects.begin_change(self.store, info.key, info.name)
            projects.trash_project(self.store, row, trashed)
        return info


def moved_advice(project: Project) -> str:
    """Sentences that name the project which is probably meant, or nothing."""
    if (row := project.scope.stored()) and row.deleted_at:
        restore = f"measure-widget projects restore {quote(project.key)}"
        return f"This project is in the trash. `{restore}` brings it back."
    meant = Catalog(project.store).probably_meant(project)
    if not meant:
        return ""
    info = max(meant, key=lambda it: (it.name == project.name, it.updated_at))
    return (
        f"You probably mean {info.name!r} ({counted(info.runs, 'run')}), which was at {info.key}. "
        f"`measure-widget projects attach {quote(info.key)}` brings it here."
    )


@contextmanager
def readable_project(store: str | None) -> Iterator[Project]:
    """This project in that store. A file of an older format is read from an upgraded copy."""
    project = open_project(store=store, read_only=True)
    try:
        project.revision()
    except OutdatedStoreError:
        if project.store.shared:
            raise
    else:
        yield project
        return
    with tempfile.TemporaryDirectory() as scratch:
        upgraded = open_project(store=Path(scratch, "store.sqlite"))
        copy_database(Path(project.store.location), Path(upgraded.store.location))
        with closing(upgraded.store):
            yield upgraded


def copy_project(source: Project, target: Project, restore_purged: bool = False) -> Merge:
    """Merge a project into another, trash included."""
    rows = source.measurements()

    def copy(batch: Batch) -> Merge:
        merge = Merge(batch.writer, restore_purged)
        for row in rows:
            merge.add(head_of(source.store, row), copies_of(source.store, row))
        return merge

    return target.write_batch(copy, sum(row.run_count for row in rows))
