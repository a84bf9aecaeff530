"""The options by which `export` and `report` choose their cards."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import click

from measure_widget.model.errors import NotFoundError
from measure_widget.project import Project, Selection

F = TypeVar("F", bound=Callable[..., Any])


def choosing_options(command: F) -> F:
    for option in (
        click.option("--title", help="The page's heading."),
        click.option("--branch", help="Show each card as this branch last measured it."),
        click.option("--search", help="Only cards that hold all these words."),
        click.option("--id", "ids", multiple=True, help="Only this measurement. Can be repeated."),
    ):
        command = option(command)
    return command


def choose(
    project: Project, ids: Sequence[str], search: str | None, branch: str | None
) -> Selection:
    """A misspelt id or branch is an error, rather than a page that lacks a card."""
    if branch and branch not in (branches := project.branches()):
        known = f" Those with runs: {', '.join(branches[:20])}." if branches else ""
        raise NotFoundError(f"Nothing was measured on the branch {branch!r}.{known}")
    for id in ids:
        project.card(id, branch or None)
    return Selection(ids=list(ids) or None, search=search or None, branch=branch or None)
