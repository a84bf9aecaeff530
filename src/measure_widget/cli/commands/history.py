import click

from measure_widget.analysis.durations import spoken
from measure_widget.analysis.phrases import result_text
from measure_widget.cli.output import json_option, local_time, print_json, print_table
from measure_widget.model.quantities import tracked
from measure_widget.model.run import Run
from measure_widget.project import open_project


@click.command()
@click.argument("id")
@click.option("--limit", type=click.IntRange(min=0), help="Only the newest so many.")
@click.option("--branch")
@click.option("--name", help="Show this named number as each run's result.")
@json_option
def command(
    id: str, limit: int | None, branch: str | None, name: str | None, as_json: bool
) -> None:
    """List a measurement's runs, oldest first."""
    runs = open_project().runs(id, limit, branch=branch)
    if as_json:
        print_json(list(runs))
    else:
        rows = (_row(run, name) for run in runs)
        print_table(("MEASURED", "BRANCH", "COMMIT", "RESULT", "CLAIM"), rows, right=[3])


def _row(run: Run, name: str | None) -> tuple[object, ...]:
    commit = (run.provenance.commit or "")[:7] + ("*" if run.provenance.dirty else "")
    marks = [check.code for check in run.checks]
    if run.excluded:
        marks.append("excluded")
    claim = run.claim + "".join(f" [{mark}]" for mark in marks)
    result = result_text(run)
    if name is not None:
        result = next((spoken(it.value, it.unit) for it in tracked(run) if it.name == name), "none")
    line = " · ".join(filter(None, [run.branch, run.environment]))
    return local_time(run.measured_at), line, commit, result, claim
