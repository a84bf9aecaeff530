import click

from measure_widget.agents.requests.reruns import Reruns
from measure_widget.cli.output import json_option, print_json, print_table, say
from measure_widget.project import open_project

_STATES = {True: "busy", False: "idle", None: ""}


@click.command()
@json_option
def command(as_json: bool) -> None:
    """List the agent sessions that are live in this project."""
    links = Reruns(open_project()).links()
    if as_json:
        print_json(links)
    elif not links:
        say("No agent is linked. Run `measure-widget init`, then start one in this project.")
    else:
        rows = [
            (x.session, x.label, x.branch, "send" if x.can_send else "copy", _STATES[x.busy])
            for x in links
        ]
        print_table(("Session", "Client", "Branch", "Prompts", "State"), rows)
