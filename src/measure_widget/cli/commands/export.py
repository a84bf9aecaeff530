from pathlib import Path
from typing import Any

import click
from pydantic_core import to_json

from measure_widget.cli.choosing import choose, choosing_options
from measure_widget.cli.output import warn
from measure_widget.cli.replacing import require_nothing_lost, run_ids_in, written
from measure_widget.model.errors import MeasureError
from measure_widget.model.numbers import counted
from measure_widget.project import Project, Selection, open_project
from measure_widget.project.catalog import moved_advice

FORMATS = ("html", "md", "csv", "json")


@click.command()
@click.option(
    "--output",
    "-o",
    required=True,
    type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
    help="The file to write or replace, or - for standard output.",
)
@click.option("--format", type=click.Choice(FORMATS), help="Default: the file's extension.")
@choosing_options
@click.option("--base", metavar="BRANCH", help="What HTML and Markdown compare branches with.")
@click.option(
    "--trajectory",
    metavar="ID",
    help="Write one run as a trajectory contract file: a run's id, or a measurement's latest.",
)
def command(
    output: Path,
    format: str | None,
    title: str | None,
    base: str | None,
    trajectory: str | None,
    **chosen: Any,
) -> None:
    """Write measurements to one HTML page, or to Markdown, CSV or JSON.

    JSON holds everything, local paths and agent sessions included, and `import` restores it.
    """
    from measure_widget.hosts.export.formats import Export

    project = open_project()
    if output.resolve() == Path(project.store.location).resolve():
        raise MeasureError(f"{output} is the store itself. Choose another file.")
    selection = choose(project, **chosen)
    format = format or output.suffix[1:].lower()
    if trajectory:
        if chosen["ids"] or chosen["search"] or format not in ("json", ""):
            raise MeasureError("--trajectory writes one run as JSON. Give only -o FILE.json too.")
        contract = _trajectory(project, trajectory, selection.branch)
        with written(output) as stream:
            stream.write(to_json(contract, indent=2) + b"\n")
        return
    if format not in FORMATS:
        raise MeasureError(
            f"Cannot tell a format from the name {output}. "
            "End it in .html, .md, .csv or .json, or pass --format."
        )
    require_nothing_lost(output, project, selection)
    if not project.count() and (advice := moved_advice(project)):
        warn(advice)
    before = set() if selection == Selection() else run_ids_in(output)
    with written(output) as stream:
        Export(project, selection, title, base=base).write(format, stream)
    if left := before and len(before - run_ids_in(output)):
        warn(f"{output} had {counted(left, 'more run')}, which only the store holds now.")
    if str(output) != "-":
        warn(f"Wrote {counted(project.count(selection), 'measurement')} to {output}.")


def _trajectory(project: Project, id: str, branch: str | None) -> dict[str, Any]:
    from measure_widget.importers.contract import trajectory_contract

    is_card = project.cards(ids=[id])
    run = project.card(id, branch).latest if is_card else project.run(id)
    return trajectory_contract(run, project.name)
