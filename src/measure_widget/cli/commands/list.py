from typing import Any

import click

from measure_widget.analysis.phrases import result_text
from measure_widget.cli.output import json_option, local_time, print_json, print_table, say
from measure_widget.model.card import Card
from measure_widget.project import Selection, open_project
from measure_widget.project.judging import Judging


@click.command()
@click.argument("words", nargs=-1)
@click.option("--limit", type=click.IntRange(min=0), default=50, show_default=True)
@click.option("--offset", type=click.IntRange(min=0), default=0, help="Skip this many.")
@click.option("--search", help="The same as WORDS.")
@click.option("--branch", help="Show each card as this branch last measured it.")
@click.option("--origin", help="With a run from mcp, cli, python, notebook, import…")
@click.option("--session", help="With a run from this agent session.")
@click.option("--tag", help="With this tag.")
@click.option("--stale", is_flag=True, help="Only those past their stale_after.")
@click.option("--trash", "trashed", is_flag=True, help="List the trash instead.")
@json_option
def command(words: tuple[str, ...], limit: int, offset: int, as_json: bool, **chosen: Any) -> None:
    """List measurements, newest first. WORDS must all occur in a card's text."""
    chosen["search"] = " ".join([*words, chosen["search"] or ""]).strip() or None
    project = open_project()
    cards = project.cards(limit, offset, **chosen)
    if as_json:
        print_json(cards)
    elif cards:
        judging = Judging(project)
        columns = ("ID", "TITLE", "LATEST", "CHANGE", "RUNS", "BRANCH", "UPDATED", "")
        print_table(columns, (_row(project.current(card), judging) for card in cards), right=[2, 4])
        if len(cards) == limit and (more := project.count(Selection(**chosen)) - offset - limit):
            say(f"{more:,} more: use --limit or --offset.", dim=True)
    elif any(chosen.values()) or offset or not limit:
        say("No measurement matches.")
    else:
        from measure_widget.project.catalog import moved_advice

        say(
            moved_advice(project)
            or f"No measurements in {project.name} yet. Connect an agent with "
            "`measure-widget init`, or file one with `measure-widget record`."
        )


def _row(card: Card, judging: Judging) -> tuple[object, ...]:
    run = card.latest
    marks = [check.code for check in run.checks]
    states = {"failed": run.failure, "excluded": run.excluded, "stale": card.stale}
    marks[:0] = [name for name, holds in states.items() if holds]
    when = local_time(card.updated_at)
    moved = judging.standing(card).in_brief()
    return (
        card.id,
        card.title,
        result_text(run),
        moved,
        card.run_count,
        " · ".join(filter(None, [run.branch, run.environment])),
        when,
        " ".join(marks),
    )
