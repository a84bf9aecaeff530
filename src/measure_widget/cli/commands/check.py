"""`measure-widget check`: a CI gate on regressions and staleness."""

import math
from collections.abc import Iterator

import click

from measure_widget.analysis.baseline import against_base
from measure_widget.analysis.gate import Status, judge
from measure_widget.cli.output import json_option, print_json, say
from measure_widget.hosts.export.gfm import escape, table
from measure_widget.model.card import Card, Unreadable
from measure_widget.model.errors import MeasureError, StoreError, did_you_mean
from measure_widget.model.fields import Model
from measure_widget.model.findings import Delta
from measure_widget.model.numbers import counted, format_number, format_quantity, format_signed
from measure_widget.project import Project, Selection, open_project
from measure_widget.workspace.git_state import git_state

_PAGE = 200
_COLUMNS = ("Result", "Measurement", "Latest", "Change", "Usual range", "Why")


class Result(Model):
    id: str
    title: str
    branch: str | None
    failed: bool
    status: Status
    stale: bool
    reason: str
    value: float | None
    unit: str | None
    delta: Delta | None


@click.command()
@click.argument("ids", nargs=-1)
@click.option("--base", metavar="BRANCH", help="Compare with this branch, not with earlier runs.")
@click.option("--branch", help="The branch to judge.  [default: the one checked out]")
@click.option(
    "--threshold",
    type=click.FloatRange(min=0),
    metavar="PERCENT",
    help="The least change that fails. It also judges histories too short for a usual range.",
)
@json_option
def command(
    ids: tuple[str, ...],
    base: str | None,
    branch: str | None,
    threshold: float | None,
    as_json: bool,
) -> None:
    """Fail if a measurement got worse beyond its usual range, or is stale.

    Judges the given IDS, or every measurement, and prints a Markdown summary.
    """
    if threshold is not None and not math.isfinite(threshold):
        raise MeasureError("--threshold must be a number of percent, such as 5.")
    project = open_project()
    if branch is not None:
        branch = _measured_branch(project, branch)
    elif project.checkout:
        branch = git_state(project.checkout).branch
    base = base if base is None else _measured_branch(project, base)
    results = [_result(project, card, branch, base, threshold) for card in _cards(project, ids)]
    results.sort(key=lambda result: (not result.failed, result.status == "not_judged"))
    if as_json:
        print_json(results)
    else:
        say(_summary(results, base))
    if any(result.failed for result in results):
        raise click.exceptions.Exit(1)


def _measured_branch(project: Project, name: str) -> str:
    """A mistyped branch would otherwise pass every check."""
    known = project.branches()
    for candidate in (name, name.removeprefix("origin/"), name.removeprefix("refs/heads/")):
        if candidate in known:
            return candidate
    advice = did_you_mean(name, known) or " File there first, or import its history."
    raise MeasureError(f"Nothing was measured on the branch {name!r}.{advice}")


def _cards(project: Project, ids: tuple[str, ...]) -> Iterator[Card]:
    yield from map(project.card, dict.fromkeys(ids))
    after = None
    while not ids and (page := project.page(Selection(after=after), _PAGE)):
        for card in page:
            if isinstance(card, Unreadable):
                raise StoreError(card.error)
            yield card
        after = page[-1].id


def _result(
    project: Project, card: Card, branch: str | None, base: str | None, threshold: float | None
) -> Result:
    """Runs with no branch, such as back-filled ones, stand in for a branch that has none."""
    elsewhere = branch is not None and card.latest.branch != branch
    lines = {line.branch: line for line in project.lines(card.id)} if elsewhere or base else {}
    if elsewhere and (branch in lines or None in lines):
        card, elsewhere = project.card(card.id, branch if branch in lines else ""), False
    run, delta = card.latest, None if elsewhere else card.delta
    verdict: tuple[Status, str] | None = None
    if elsewhere:
        verdict = "not_judged", f"not measured on {branch}"
    elif base and base not in lines:
        delta, verdict = None, ("not_judged", f"not measured on {base}")
    elif base and base != run.branch:
        delta = against_base(run, project.card(card.id, base).latest, lines[base])
    status, reason = verdict or judge(run, delta, threshold)
    if card.stale:
        stale = f"stale: measured {run.measured_at:%Y-%m-%d}, and good for {run.stale_after}"
        reason = f"{reason}; {stale}" if status == "worse" else stale
    return Result(
        id=card.id,
        title=card.title,
        branch=run.branch,
        failed=status == "worse" or card.stale,
        status=status,
        stale=card.stale,
        reason=reason,
        value=run.scalar,
        unit=run.unit,
        delta=delta,
    )


def _summary(results: list[Result], base: str | None) -> str:
    if not results:
        return "## Measurements: none to check"
    failed = sum(result.failed for result in results)
    unjudged = sum(result.status == "not_judged" and not result.failed for result in results)
    against = escape(base) if base else "earlier runs"
    return "\n\n".join(
        [
            f"## Measurements: {f'{failed:,} failed' if failed else 'none failed'}",
            f"{counted(len(results), 'measurement')} against {against}: {failed:,} failed, "
            f"{len(results) - failed - unjudged:,} passed, {unjudged:,} not judged.",
            table(_COLUMNS, map(_row, results)),
        ]
    )


def _row(result: Result) -> list[str]:
    delta, change, usual = result.delta, "", ""
    if delta:
        change = (
            f"{format_signed(delta.percent)}%" if delta.percent else format_signed(delta.absolute)
        )
    if delta and delta.usual_range:
        low, high = delta.usual_range
        usual = f"{format_number(low)} to {format_quantity(high, result.unit)}"
    outcome = "FAIL" if result.failed else "skip" if result.status == "not_judged" else "pass"
    value = "" if result.value is None else format_quantity(result.value, result.unit)
    return [outcome, f"{result.title} ({result.id})", value, change, usual, result.reason]
