import click

from measure_widget.agents.clients import CLIENTS
from measure_widget.agents.setup.registration import Scope, clients_in_use, register
from measure_widget.cli.output import say
from measure_widget.model.errors import MeasureError
from measure_widget.workspace.checkout import find_checkout

_SCOPES = {
    "local": "for you alone, kept out of git",
    "shared": "for the team to commit; everyone needs measure-widget on their agent's PATH",
    "user": "for you, in every project",
}
_THEN = """\
  2. Ask it for a number, such as: "Count the lines of code by language, and file it."
  3. See the card: `measure-widget list`, or `jupyter lab` here and its Measurements tab.
If no card appears, run `measure-widget doctor`."""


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
@click.option("--user", is_flag=True, help="Write to your own settings, for every project.")
def command(names: tuple[str, ...], shared: bool, user: bool) -> None:
    """Register the MCP server with your agents, in this project."""
    if shared and user:
        raise click.UsageError("Give either --shared or --user.")
    scope: Scope = "shared" if shared else "user" if user else "local"
    checkout = find_checkout()
    clients = [CLIENTS[name] for name in dict.fromkeys(names)] or clients_in_use(checkout.top)
    if not clients:
        say("Found no agent, so setting up Claude Code. Choose another with --agent.")
    steps, problems = [], []
    for client in clients or [CLIENTS["claude"]]:
        try:
            done = register(client, checkout, scope)
        except (MeasureError, OSError) as error:
            problems.append(f"{client.label}: {error}")
            continue
        verb = "registered" if done.changed else "already registered"
        say(f"{client.label}: {verb} in {done.path}, {_SCOPES[done.scope]}.")
        steps.append(client.next_step)
    if steps:
        say("\nNext:\n  1. " + "\n     ".join(steps) + "\n" + _THEN)
    if problems:
        raise MeasureError("\n".join(problems))
