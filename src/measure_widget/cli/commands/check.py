"""`measure-widget check`: a CI gate on regressions and staleness."""

import math
from collections.abc import Iterator

import click

from measure_widget.analysis.baseline import against_base
from measure_widget.analysis.durations import spoken, spoken_range
from measure_widget.analysis.gate import Status, judge
from measure_widget.analysis.usual import MIN_RUNS
from measure_widget.cli.output import json_option, print_json, say
from measure_widget.hosts.export.gfm import escape, table
from measure_widget.model.card import Card, Unreadable
from measure_widget.model.errors import MeasureError, StoreError, did_you_mean
from measure_widget.model.fields import Model
from measure_widget.model.findings import Delta
from measure_widget.model.numbers import counted, format_signed
from measure_widget.project import Project, Selection, open_project
from measure_widget.workspace.git_state import git_state

_PAGE = 200
_COLUMNS = ("Result", "Measurement", "Latest", "Change", "Usual range", "Why")
_TO_BE_JUDGED = (
    f"To be judged, a number needs `higher_is_better` and {MIN_RUNS} earlier runs of the same "
    "query. `--base BRANCH` takes those from another branch, `--threshold PERCENT` needs only one, "
    "and `--branch BRANCH` judges what was measured elsewhere."
)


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
    candidates = (name, name.removeprefix("origin/"), name.removeprefix("refs/heads/"))
    for candidate in candidates:
        if candidate in known:
            return candidate
    default = project.default_branch()
    if default and default in candidates and project.count(Selection(branch="")):
        return default  # Imported histories often name no branch.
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
    """Runs with no branch, such as imported ones, stand in for a branch that has too few."""
    elsewhere = branch is not None and card.latest.branch != branch
    needed = elsewhere or base or not _has_range(card.delta)
    lines = {line.branch: line for line in project.lines(card.id)} if needed else {}
    if elsewhere and (branch in lines or None in lines):
        card, elsewhere = project.card(card.id, branch if branch in lines else ""), False
    run, delta = card.latest, None if elsewhere else card.delta
    verdict: tuple[Status, str] | None = None
    if elsewhere:
        verdict = "not_judged", f"not measured on {branch}"
    elif base and base not in lines and None not in lines:
        delta, verdict = None, ("not_judged", f"not measured on {base}")
    elif base and base != run.branch and base in lines:
        delta = against_base(run, project.card(card.id, base).latest, lines[base])
    elif base and base != run.branch and run.branch is not None:
        delta = None  # The branch's own runs do not speak for the base.
    if not verdict and run.branch is not None and None in lines and not _has_range(delta):
        stand_in = against_base(run, project.card(card.id, "").latest, lines[None])
        delta = stand_in if delta is None or _has_range(stand_in) else delta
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


def _has_range(delta: Delta | None) -> bool:
    return bool(delta and delta.usual_range)


def _summary(results: list[Result], base: str | None) -> str:
    if not results:
        return (
            "## Measurements: none to check\n\nThe store holds none for this project. Import a "
            "history first, or set `MEASURE_WIDGET_STORE` to a store that has one."
        )
    failed = sum(result.failed for result in results)
    unjudged = sum(result.status == "not_judged" and not result.failed for result in results)
    against = escape(base) if base else "earlier runs"
    fine = "none judged" if unjudged == len(results) else "none failed"
    skipped = any(it.status == "not_judged" and it.value is not None for it in results)
    return "\n\n".join(
        [
            f"## Measurements: {f'{failed:,} failed' if failed else fine}",
            f"{counted(len(results), 'measurement')} against {against}: {failed:,} failed, "
            f"{len(results) - failed - unjudged:,} passed, {unjudged:,} not judged.",
            table(_COLUMNS, map(_row, results)),
            *[_TO_BE_JUDGED] * skipped,
        ]
    )


def _row(result: Result) -> list[str]:
    delta, change, usual = result.delta, "", ""
    if delta:
        change = (
            f"{format_signed(delta.percent)}%" if delta.percent else format_signed(delta.absolute)
        )
    if delta and delta.usual_range:
        usual = spoken_range(*delta.usual_range, result.unit)
    outcome = "FAIL" if result.failed else "skip" if result.status == "not_judged" else "pass"
    value = "" if result.value is None else spoken(result.value, result.unit)
    return [outcome, f"{result.title} ({result.id})", value, change, usual, result.reason]
