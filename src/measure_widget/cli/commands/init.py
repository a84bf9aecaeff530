import click

from measure_widget.agents.clients import CLIENTS
from measure_widget.agents.registration import clients_in_use, register
from measure_widget.cli.output import say
from measure_widget.model.errors import MeasureError
from measure_widget.workspace.checkout import find_checkout


@click.command()
@click.option(
    "--agent",
    "names",
    type=click.Choice(list(CLIENTS)),
    multiple=True,
    help="The client to set up; may be repeated. Default: those found here, else claude.",
)
@click.option(
    "--shared",
    is_flag=True,
    help="Write the bare command, to commit for a team. It must be on each agent's PATH.",
)
def command(names: tuple[str, ...], shared: bool) -> None:
    """Register the MCP server with your agents, in this project."""
    checkout = find_checkout()
    clients = [CLIENTS[name] for name in names] or clients_in_use(checkout.top)
    if not clients:
        say("Found no agent, so setting up Claude Code. Choose another with --agent.")
    problems = []
    for client in clients or [CLIENTS["claude"]]:
        try:
            done = register(client, checkout, shared)
        except MeasureError as error:
            problems.append(f"{client.label}: {error}")
            continue
        verb = "registered" if done.changed else "already registered"
        scope = "for the team to commit" if done.shared else "for you alone, kept out of git"
        say(f"{client.label}: {verb} in {done.path}, {scope}.")
        if done.changed:
            say(f"  {client.next_step}")
    if problems:
        raise MeasureError("\n".join(problems))
