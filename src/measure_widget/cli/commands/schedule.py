import click

from measure_widget.agents.requests.reruns import Reruns
from measure_widget.agents.requests.types import Schedule
from measure_widget.cli.asking import approve_option, branch_option, with_approval
from measure_widget.cli.output import json_option, local_time, print_json, print_table, say
from measure_widget.model.numbers import counted
from measure_widget.project import open_project


@click.command()
@click.argument("id", required=False)
@click.option("--every", metavar="DURATION", help="Turn ID's schedule on, such as 6h or 1d.")
@click.option("--off", is_flag=True, help="Turn ID's schedule off.")
@click.option(
    "--daily-cap",
    type=click.IntRange(0, 1_440),
    help="How many scheduled prompts this project may send in 24 hours. At first, 24.",
)
@branch_option
@approve_option
@json_option
def command(
    id: str | None,
    every: str | None,
    off: bool,
    daily_cap: int | None,
    branch: str | None,
    approve: str | None,
    as_json: bool,
) -> None:
    """List schedules, or have a live, idle agent re-run ID at an interval."""
    if (id is None and (every or off)) or (id is not None and bool(every) == off):
        raise click.UsageError("Give an ID with either --every or --off, or none of them to list.")
    reruns = Reruns(open_project())
    if id and every:
        card = reruns.card_to_schedule(id, branch)
        question = f"May an agent run this every {every}?"
        with_approval(lambda digest: reruns.schedule(card, every, digest), approve, question)
    elif id:
        reruns.unschedule(id)
    if daily_cap is not None:
        with reruns.file.edit() as contents:
            contents.daily_cap = daily_cap
    contents = reruns.settle(reruns.file.read().schedules)
    if as_json:
        print_json(list(contents.schedules.values()))
    elif not contents.schedules:
        say("No schedules. Turn one on with `measure-widget schedule ID --every 1d`.")
    else:
        rows = [(s.measurement, s.branch, s.every, _next(s)) for s in contents.schedules.values()]
        print_table(("Id", "Branch", "Every", "Next"), rows)
        sent = len(contents.scheduled_at)
        say(f"{sent} of at most {contents.daily_cap} sent in the last 24 hours.")
        if not any(link.can_send for link in reruns.links()):
            say("Nothing is sent until Claude Code or Codex is running in this project.")


def _next(schedule: Schedule) -> str:
    if schedule.paused:
        return f"paused: {schedule.paused}"
    late = f", after {counted(schedule.failures, 'failure')}" if schedule.failures else ""
    return local_time(schedule.next_at) + late
