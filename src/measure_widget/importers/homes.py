"""The project for runs whose source names a folder."""

from contextlib import suppress

from measure_widget.importers.source import SkipError
from measure_widget.model.errors import NotFoundError
from measure_widget.project import Project
from measure_widget.project.catalog import Catalog
from measure_widget.project.scope import CONFIG, Scope
from measure_widget.workspace.checkout import checkout_at
from measure_widget.workspace.user import read_toml

UNSCOPED = "unscoped"


def is_inside(folder: str, project: Project) -> bool:
    checkout = checkout_at(folder)
    return bool(checkout and project.checkout and checkout.root == project.checkout.root)


def home_of(folder: str, here: Project, run_id: str) -> Project:
    """`run_id` is one of the folder's runs, by which a project is found after a re-attach."""
    checkout = checkout_at(folder)
    if here.store.shared and not (checkout and "project" in read_toml(checkout.top / CONFIG)):
        raise SkipError(
            f"only a folder that names its project in {CONFIG} goes to a team store. "
            "Import the others into a local store"
        )
    if checkout:
        return Project(Scope.of(here.store, checkout))
    catalog = Catalog(here.store)
    for info in catalog.projects():
        with suppress(NotFoundError):
            (project := catalog.open(info.key, info.name)).run(run_id)
            return project
    return catalog.open(folder or UNSCOPED)
