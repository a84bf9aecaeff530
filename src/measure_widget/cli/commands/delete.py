import click

from measure_widget.cli.output import confirm, say, yes_option
from measure_widget.model.numbers import counted
from measure_widget.project import open_project


@click.command()
@click.argument("id")
@click.option("--purge", is_flag=True, help="Remove it for good, trash and all.")
@yes_option
def command(id: str, purge: bool, yes: bool) -> None:
    """Move a measurement, with all its runs, to the trash."""
    project = open_project()
    runs = counted(project.run_count(id), "run")
    if purge:
        confirm(f"Remove {id} and its {runs} for good?", yes)
    project.delete(id)
    if purge:
        project.purge(id)
        say(f"Removed {id} and its {runs} for good.")
    else:
        say(f"Moved {id} and its {runs} to the trash. `measure-widget restore` undoes this.")
