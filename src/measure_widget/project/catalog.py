"""All the projects of a store: list, trash, purge, re-attach and copy them."""

import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from measure_widget.model.errors import MeasureError, NotFoundError, did_you_mean
from measure_widget.project.scope import Scope
from measure_widget.project.service import Project, open_project
from measure_widget.store import projects
from measure_widget.store.database import Database
from measure_widget.store.merge import Merge, copies_of, head_of
from measure_widget.store.projects import ProjectInfo
from measure_widget.store.schema import OutdatedStoreError
from measure_widget.store.sqlite import copy_database
from measure_widget.workspace.checkout import checkout_at


class Catalog:
    def __init__(self, store: Database) -> None:
        self.store = store

    def projects(self) -> list[ProjectInfo]:
        listed = projects.list_projects(self.store)
        for info in listed:
            info.missing = not self.store.shared and not checkout_at(info.key)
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
        checkout = None if self.store.shared else checkout_at(key)
        if checkout and str(checkout.root) == key:
            return Project(Scope.of(self.store, checkout))
        return Project(Scope(self.store, key, name or Path(key).name or key))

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

    def attach(self, key: str, target: Project) -> ProjectInfo:
        """Make a stored project the target's, merging it with whatever the target has."""
        with self.store.transaction():
            info = self.find(key)
            row = projects.begin_change(self.store, info.key, info.name)
            projects.trash_project(self.store, row, trashed=False)
            if info.key != target.key and projects.find_project(self.store, target.key):
                source = self.open(info.key)
                merge = copy_project(source, target, restore_purged=True)
                if merge.damaged or merge.conflicts:
                    raise MeasureError(
                        f"{info.name!r} has runs that are damaged, or that differ from ours under "
                        "the same id. A merge would lose them. "
                        "Nothing was moved. Export it, and import that file here."
                    )
                projects.purge_project(self.store, row)
                return info
            if row.remotes and not target.scope.remote:
                raise MeasureError(
                    f"{info.name!r} is bound to a git remote, and this checkout has none. "
                    "Add its remote with `git remote add`, then attach it."
                )
            projects.rename_project(self.store, row, target.key, target.name)
            if target.scope.remote:
                projects.add_remote(self.store, row, target.scope.remote)
        return info

    def _set_trashed(self, key: str, trashed: bool) -> ProjectInfo:
        with self.store.transaction():
            info = self.find(key)
            row = projects.begin_change(self.store, info.key, info.name)
            projects.trash_project(self.store, row, trashed)
        return info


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
    with target.writing() as batch:
        merge = Merge(batch.writer, restore_purged)
        for row in source.measurements():
            merge.add(head_of(source.store, row), copies_of(source.store, row))
    return merge
