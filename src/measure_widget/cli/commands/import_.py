from pathlib import Path
from typing import Any

import click

from measure_widget.cli.omissions import omission_lines
from measure_widget.cli.output import json_option, print_json, say, warn
from measure_widget.cli.progress import Progress
from measure_widget.importers.formats import FORMATS
from measure_widget.importers.job import import_paths
from measure_widget.importers.outcome import ImportOutcome, Written
from measure_widget.importers.placement import Placement
from measure_widget.model.errors import MeasureError
from measure_widget.model.numbers import counted
from measure_widget.project import open_project


@click.command("import")
@click.argument("paths", nargs=-1, required=True, type=click.Path(allow_dash=True, path_type=Path))
@click.option(
    "--format",
    type=click.Choice(list(FORMATS)),
    help="Read the named files as this format, and take only its files from folders.",
)
@click.option("--attach", metavar="ID", help="Attach trajectories to the measurement they explain.")
@click.option("--here", is_flag=True, help="The results were measured at the checked-out code.")
@click.option("--branch", help="The branch of results that name none.")
@click.option("--commit", help="The commit of results that name none.")
@click.option(
    "--query", help="The command that gave the results, so that measure-run continues them."
)
@click.option("--suite", metavar="NAME", help="Put this before each title, to keep results apart.")
@click.option(
    "--higher-is-better/--lower-is-better",
    default=None,
    help="The direction of results whose file and unit do not tell it.",
)
@click.option("--dry-run", is_flag=True, help="Say what would be added, and add nothing.")
@json_option
def command(
    paths: tuple[Path, ...],
    format: str | None,
    attach: str | None,
    dry_run: bool,
    as_json: bool,
    **placement: Any,
) -> None:
    """Read other tools' histories, or a JSON export. Importing twice adds nothing.

    PATHS are files, folders, or - for standard input. Formats are told apart by content.
    If a record is damaged, the others are imported and the exit status is 1.
    """
    progress = Progress()
    try:
        report = import_paths(
            open_project(),
            paths,
            format=format,
            attach=attach,
            placement=Placement(**placement),
            dry_run=dry_run,
            progress=progress,
        )
    finally:
        progress.clear()
    for line in omission_lines(report):
        warn(line)
    for note in dict.fromkeys(report.notes):
        warn(f"Dry run: {note}" if dry_run else note)
    if as_json:
        print_json(report)
    else:
        _summarize(report)
    if report.failed:
        raise click.exceptions.Exit(1)
    if not report.formats:
        raise MeasureError("Found nothing to import.")


def _summarize(report: ImportOutcome) -> None:
    for project in report.projects:
        say(_outcome(project, report.dry_run))
    if report.formats and not report.projects:
        say("No run was imported.")
    if not report.dry_run and any(it.added and not it.missing for it in report.projects):
        say("See them with `measure-widget list --origin import`.")
    if any(project.missing and project.added for project in report.projects):
        say("To give a project a folder, run `measure-widget projects attach NAME` in it.")


def _outcome(project: Written, dry_run: bool) -> str:
    name = f"{project.name} (it has no folder here)" if project.missing else project.name
    edits = f"{counted(project.edits, 'edit')} (notes, exclusions and the like)"
    if project.edits and not project.added:
        return f"{'Would import' if dry_run else 'Imported'} {edits} into {name}, and no new run."
    if not project.added:
        return f"Nothing new for {name}: {counted(project.present, 'run')} already there."
    present = f" {project.present:,} already there." if project.present else ""
    what = f"{counted(project.added, 'run')} of {counted(project.measurements, 'measurement')}"
    what += f", and {edits}," if project.edits else ""
    return f"{'Would import' if dry_run else 'Imported'} {what} into {name}.{present}"
