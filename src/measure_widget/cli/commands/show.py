import click

from measure_widget.cli.output import json_option, print_json
from measure_widget.project import open_project


@click.command()
@click.argument("id")
@click.option("--branch", help="As this branch last measured it.")
@json_option
def command(id: str, branch: str | None, as_json: bool) -> None:
    """Show a measurement's card."""
    project = open_project()
    card = project.card(id, branch)
    if as_json:
        print_json(card)
    else:
        from measure_widget.cli.card_text import print_card

        print_card(project, card)
