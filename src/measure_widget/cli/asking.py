"""The questions that the re-run commands put to a person, or refuse to guess without one."""

import os
from collections.abc import Callable
from typing import TypeVar

import click

from measure_widget.agents.requests.approval import NeedsApproval, visible
from measure_widget.agents.requests.targets import NeedsChoice
from measure_widget.agents.requests.types import Link
from measure_widget.cli.output import warn
from measure_widget.model.errors import MeasureError

T = TypeVar("T")

approve_option = click.option(
    "--approve", metavar="HASH", help="The hash of a query that you have read, for scripts."
)
branch_option = click.option("--branch", help="Take the card as this branch last measured it.")
by_option = click.option(
    "--by", metavar="DIMENSION", help="Ask for a breakdown by this dimension instead."
)
confirm_option = click.option(
    "--confirm", is_flag=True, help="Ask for the runs that would settle an unsettled verdict."
)


def with_approval(act: Callable[[str | None], T], approve: str | None, question: str) -> T:
    """Calls `act` with a query's hash only once the person has seen that query."""
    try:
        return act(approve)
    except NeedsApproval as gate:
        quoted = "".join(f"  | {line}\n" for line in visible(gate.query).split("\n"))
        shown = f"{gate}\n\n{quoted}"
        if not _person_present():
            advice = f"Read it. If an agent may run it, add: --approve {gate.hash}"
            raise MeasureError(f"{shown}\n{advice}") from None
        warn(shown)
        click.confirm(question, abort=True, err=True)
        return act(gate.hash)


def pick_link(choice: NeedsChoice) -> Link:
    lines = [
        f"  {number}. {link.label} on {link.branch or 'no branch'}: --session {link.session}"
        for number, link in enumerate(choice.links, start=1)
    ]
    shown = "\n".join([str(choice), *lines])
    if not _person_present():
        raise MeasureError(shown) from None
    warn(shown)
    number: int = click.prompt("Session", type=click.IntRange(1, len(lines)), err=True)
    return choice.links[number - 1]


def _person_present() -> bool:
    return os.isatty(0) and os.isatty(2)  # `sys.stdin` is None if a daemon has closed it.
