"""`measure-widget usage`."""

import json
import sys
from typing import TYPE_CHECKING, Any

import click

from measure_widget.cli.output import json_option, print_table, say, warn

if TYPE_CHECKING:
    from measure_widget.agents.transcripts.usage import Usage


@click.command()
@click.argument("session")
@click.option("--record", is_flag=True, help="File the result, so that sessions form a trend.")
@click.option("--id", "card_id", help="With --record: the measurement to add the run to.")
@click.option("--title", help="With --record: its title, such as the kind of task.")
@json_option
def command(
    session: str, record: bool, card_id: str | None, title: str | None, as_json: bool
) -> None:
    """Show the tokens that a Claude Code or Codex session spent.

    SESSION is its id, as `sessions` or `show ID --json` prints it.
    """
    import msgspec

    from measure_widget.agents.transcripts import report
    from measure_widget.agents.transcripts.usage import session_usage

    if (card_id or title) and not record:
        raise click.UsageError("--id and --title name what --record files. Add --record.")
    usage = session_usage(session)
    if as_json:  # `print_json` would import pydantic, which takes as long as reading 50 MB.
        indent = 2 if sys.stdout.isatty() else None
        click.echo(json.dumps(msgspec.to_builtins(usage), indent=indent))
        if usage.unread_lines:
            warn(f"Warning: {report.unread_warning(usage)}")
    else:
        _show(usage)
    if record:
        _record(report.filing_fields(usage, card_id, title))


def _show(usage: "Usage") -> None:
    from measure_widget.agents.transcripts import report

    say(f"{report.source(usage)}: {usage.total:,} tokens", bold=True)
    for heading, parts in (("Model", usage.by_model), ("Agent", usage.by_agent)):
        named = [*parts.items(), *[("all", usage)] * (len(parts) > 1)]
        rows = [[name, *(f"{count:,}" for count in report.counts(spent))] for name, spent in named]
        say()
        print_table([heading, *report.COLUMNS], rows, right=range(1, 7))
    say("\n".join(["", *report.findings(usage), *report.caveats(usage)]))


def _record(fields: dict[str, Any]) -> None:
    from measure_widget.model.filing import Filing
    from measure_widget.project import Filer, open_project

    receipt = open_project().file(Filing.parse(fields), Filer("cli"))
    for note in receipt.notes:
        warn(note)
    warn(f"Filed run {receipt.card.run_count} of {receipt.card.id}.")
