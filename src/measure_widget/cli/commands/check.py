"""`measure-widget check`: a CI gate on regressions and staleness."""

from collections.abc import Iterator

import click

from measure_widget.cli.output import json_option, print_json, say
from measure_widget.hosts.export.check_markdown import check_markdown
from measure_widget.model.check_row import CheckRow
from measure_widget.project import open_project
from measure_widget.project.checking import Checking

_EMPTY = (
    "## Measurements: none to check\n\nThe store holds none for this project. Import a "
    "history first, or set `MEASURE_WIDGET_STORE` to a store that has one."
)
_TO_BE_JUDGED = (
    "To be judged, a number needs `higher_is_better` and an earlier run of the same query; "
    "a timing, one from the same kind of machine. "
    "`--base BRANCH` takes that from another branch, and `--branch BRANCH` judges what was "
    "measured elsewhere."
)
_TO_BE_MEASURED = (
    "A number from other code says nothing of this code. Measure again here, or import this "
    "job's results with `measure-widget import --here FILE`."
)
_TO_BE_SETTLED = (
    "Noise could explain what is unsettled. Measure it again at this commit: the runs count "
    "together."
)


@click.command()
@click.argument("ids", nargs=-1)
@click.option("--base", metavar="BRANCH", help="Compare with this branch, at the merge base.")
@click.option("--branch", help="Judge this branch's latest runs, not the checked-out code.")
@click.option(
    "--threshold",
    type=click.FloatRange(min=0),
    metavar="PERCENT",
    help="The least change that fails. A larger one fails even if it is unsettled.",
)
@click.option("--strict", is_flag=True, help="Also fail what is unsettled.")
@json_option
def command(
    ids: tuple[str, ...],
    base: str | None,
    branch: str | None,
    threshold: float | None,
    strict: bool,
    as_json: bool,
) -> None:
    """Fail if a number got worse by more than noise explains, or is stale.

    Judges the given IDS, or every measurement, and prints a Markdown summary.
    """
    checking = Checking(open_project(), base, branch)
    rows = checking.rows(ids, threshold, strict)
    if as_json:
        print_json(rows)
    else:
        say("\n\n".join(_summary(rows, checking)) if rows else _EMPTY)
    if any(row.failed for row in rows):
        raise click.exceptions.Exit(1)


def _summary(rows: list[CheckRow], checking: Checking) -> Iterator[str]:
    failed = sum(row.failed for row in rows)
    is_judged = any(row.status != "not_judged" for row in rows)
    is_missing = any(row.failed and not row.measured and not row.stale for row in rows)
    if is_missing and not any(row.measured for row in rows):
        yield "## Measurements: nothing was measured at this commit"
    elif failed:
        yield f"## Measurements: {failed:,} failed"
    else:
        yield f"## Measurements: {'none failed' if is_judged else 'none judged'}"
    yield check_markdown(rows, checking.branch, checking.base)
    if is_missing:
        yield _TO_BE_MEASURED
    elif not is_judged:
        yield _TO_BE_JUDGED
    if any(row.status == "unsettled" for row in rows):
        yield _TO_BE_SETTLED
