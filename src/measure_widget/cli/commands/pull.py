import click

from measure_widget.cli.output import say, warn
from measure_widget.cli.progress import Progress
from measure_widget.hosts.remote.transfer import pull
from measure_widget.model.numbers import counted
from measure_widget.project import open_project


@click.command()
@click.argument("remote", default="origin")
def command(remote: str) -> None:
    """Merge the history that was pushed to a git remote into this project, all or nothing.

    REMOTE is a remote's name, origin by default.
    """
    progress = Progress()
    try:
        report = pull(open_project(), remote, progress)
    finally:
        progress.clear()
    if report is None:
        return say(f"{remote} has no history yet. `measure-widget push` starts one.")
    for note in dict.fromkeys(report.notes):
        warn(note)
    new = {"run": report.added, "edit": report.edits}
    counts = " and ".join(counted(count, noun) for noun, count in new.items() if count)
    return say(f"Pulled {counts} from {remote}." if counts else f"Nothing new on {remote}.")
