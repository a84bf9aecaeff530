import click

from measure_widget.cli.output import (
    confirm,
    json_option,
    local_time,
    print_json,
    print_table,
    say,
    warn,
    yes_option,
)
from measure_widget.model.errors import MeasureError
from measure_widget.model.numbers import counted
from measure_widget.project import open_project
from measure_widget.project.catalog import Catalog, copy_project, readable_project
from measure_widget.store import open_store
from measure_widget.store.projects import ProjectInfo
from measure_widget.workspace.user import store_location


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def command(context: click.Context, as_json: bool) -> None:
    """List the store's projects, or move, copy and delete them.

    A PROJECT is a name or a key from the list.
    """
    context.obj = catalog = Catalog(open_store(store_location(), False))
    if context.invoked_subcommand:
        return
    listed = catalog.projects()
    if as_json:
        print_json(listed)
    elif listed:
        columns = ("NAME", "MEASUREMENTS", "RUNS", "UPDATED", "KEY", "")
        print_table(columns, map(_row, listed), right=[1, 2])
    else:
        say(f"The store {catalog.store.location} holds no project yet.")


@command.command()
@click.argument("project")
@click.option("--purge", is_flag=True, help="Remove it for good, trash and all.")
@yes_option
@click.pass_obj
def delete(catalog: Catalog, project: str, purge: bool, yes: bool) -> None:
    """Move a project to the trash."""
    info = catalog.find(project)
    if purge:
        confirm(f"Remove {_contents(info)} for good?", yes)
    catalog.delete(info.key)
    if purge:
        catalog.purge(info.key)
        say(f"Removed {_contents(info)} for good.")
    else:
        say(f"Moved {_contents(info)} to the trash. `measure-widget projects restore` undoes this.")


@command.command()
@click.argument("project")
@click.pass_obj
def restore(catalog: Catalog, project: str) -> None:
    """Bring a project back from the trash."""
    say(f"Restored {_contents(catalog.restore(project))}.")


@command.command()
@click.argument("project", required=False)
@click.pass_obj
def attach(catalog: Catalog, project: str | None) -> None:
    """Make a stored project this folder's, as after a move. Histories are merged.

    With no PROJECT, let this checkout's remote use its team project.
    """
    from measure_widget.agents.requests import moving

    here = open_project()
    if not (project or here.scope.remote):
        raise MeasureError("Name the project to attach. `measure-widget projects` lists them.")
    info, is_copied, notes = moving.attach(catalog, project or here.key, here)
    if is_copied:
        say(
            f"Copied {_contents(info)} to {here.key}. {info.key} is still in use, and keeps it too."
        )
    else:
        say(f"Attached {_contents(info)} to {here.key}.")
    for note in notes:
        warn(note)


@command.command()
@click.option(
    "--from", "source", metavar="STORE", help="A file or URL. Default: the current store."
)
@click.option("--to", "target", metavar="STORE", help="A file or URL. Default: the current store.")
def copy(source: str | None, target: str | None) -> None:
    """Copy this project, whole, between stores. Repeating it brings new runs and edits."""
    destination = open_project(store=target)
    with readable_project(source) as origin:
        if origin.store.location == destination.store.location:
            raise MeasureError("Both stores are the same. Name another with --from or --to.")
        if not origin.measurements():
            place = open_project(store=source, read_only=True).store.location
            raise MeasureError(f"{place} has no runs of the project {origin.name!r}.")
        merge = copy_project(origin, destination)
    edits = f" and {counted(merge.edits, 'edit')}" if merge.edits else ""
    say(f"Copied {counted(merge.writer.added, 'run')}{edits} to {destination.store.location}.")
    if merge.present:
        say(f"{merge.present:,} were there already.")
    for note in (*merge.writer.notes, *merge.notes()):
        warn(note)


def _contents(info: ProjectInfo) -> str:
    return f"{info.name} ({counted(info.measurements, 'measurement')}, {counted(info.runs, 'run')})"


def _row(info: ProjectInfo) -> tuple[object, ...]:
    state = "in the trash" if info.deleted_at else "folder is gone" if info.missing else ""
    updated = info.updated_at and local_time(info.updated_at)
    return info.name, info.measurements, info.runs, updated, info.key, state
