import click

from measure_widget.cli.output import say
from measure_widget.model.numbers import counted
from measure_widget.project import open_project


@click.command()
@click.argument("id")
def command(id: str) -> None:
    """Bring a measurement back from the trash. `list --trash` shows what is there."""
    say(f"Restored {id} with its {counted(open_project().restore(id), 'run')}.")
