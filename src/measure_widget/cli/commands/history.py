import click

from measure_widget.cli.output import json_option, print_json, print_table
from measure_widget.cli.phrases import local_time, result
from measure_widget.model.run import Run
from measure_widget.project import open_project


@click.command()
@click.argument("id")
@click.option("--limit", type=click.IntRange(min=0), help="Only the newest so many.")
@click.option("--branch")
@json_option
def command(id: str, limit: int | None, branch: str | None, as_json: bool) -> None:
    """List a measurement's runs, oldest first."""
    runs = open_project().runs(id, limit, branch=branch)
    if as_json:
        print_json(list(runs))
    else:
        print_table(("MEASURED", "BRANCH", "COMMIT", "RESULT", "CLAIM"), map(_row, runs), right=[3])


def _row(run: Run) -> tuple[object, ...]:
    commit = (run.provenance.commit or "")[:7] + ("*" if run.provenance.dirty else "")
    marks = [check.code for check in run.checks] + ["excluded"] * bool(run.excluded)
    claim = run.claim + "".join(f" [{mark}]" for mark in marks)
    return local_time(run.measured_at), run.branch, commit, result(run), claim
