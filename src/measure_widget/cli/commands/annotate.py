import click

from measure_widget.cli.output import say
from measure_widget.project import open_project


@click.command()
@click.argument("run_id")
@click.option("--note", help='A note on the run; "" removes it.')
@click.option("--exclude", metavar="REASON", help='Leave it out of trends; "" puts it back.')
def command(run_id: str, note: str | None, exclude: str | None) -> None:
    """Add a note to a run, or exclude it from trends. `history --json` gives run ids."""
    if note is None and exclude is None:
        raise click.UsageError("Give --note or --exclude.")
    run = open_project().annotate(run_id, note=note, excluded=exclude)
    say(f"Saved. That run of {run.id} is {'left out of' if run.excluded else 'in'} its trend.")
