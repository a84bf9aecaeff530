import sys

import click

from measure_widget.agents.requests.reruns import Reruns
from measure_widget.cli.asking import (
    approve_option,
    branch_option,
    by_option,
    confirm_option,
    with_approval,
)
from measure_widget.cli.output import json_option, print_json, say
from measure_widget.project import open_project
from measure_widget.project.judging import Judging


@click.command()
@click.argument("id")
@branch_option
@by_option
@confirm_option
@approve_option
@json_option
def command(
    id: str, branch: str | None, by: str | None, confirm: bool, approve: str | None, as_json: bool
) -> None:
    """Print the prompt that asks an agent to re-run a measurement."""
    project = open_project()
    card = project.current(project.card(id, branch))
    more = Judging(project).runs_to_settle(card) if confirm and not by else None
    prompt = with_approval(
        lambda digest: Reruns(project).prompt(card, digest, by, more),
        approve,
        "May an agent run this?",
    )
    if as_json:
        print_json({"id": card.id, "prompt": prompt})
    elif sys.stdout.isatty():
        say(prompt.rstrip("\n"))
    else:
        click.echo(prompt.encode(), nl=False)  # An agent must get the query byte for byte.
