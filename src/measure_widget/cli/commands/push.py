from textwrap import indent

import click

from measure_widget.cli.output import confirm, say, yes_option
from measure_widget.cli.progress import Progress
from measure_widget.hosts.remote.outgoing import Outgoing
from measure_widget.hosts.remote.transfer import push
from measure_widget.model.errors import NotFoundError
from measure_widget.model.numbers import counted
from measure_widget.project import Project, Selection, open_project

_QUERIES = 10


@click.command()
@click.argument("remote", default="origin")
@click.option("--id", "ids", multiple=True, help="Only this measurement. Can be repeated.")
@click.option("--search", help="Only cards that hold all these words.")
@click.option("--tag", help="Only cards with this tag.")
@yes_option
def command(
    remote: str, ids: tuple[str, ...], search: str | None, tag: str | None, yes: bool
) -> None:
    """Send runs, notes and deletions to a git remote, on a ref of their own.

    REMOTE is a remote's name, origin by default. What is pushed stays in git's history.
    Local paths, host and login names and session ids stay behind.
    """
    project = open_project()
    for id in ids:
        project.measurement(id, trashed=True)
    if "" in (search and search.strip(), tag):
        raise click.UsageError("--search and --tag cannot be empty: that would push everything.")
    chosen = Selection(ids=list(ids) or None, search=search, tag=tag)

    def allow(new: list[Outgoing]) -> None:
        _show(project, new, remote)
        confirm(f"Push {counted(len(new), 'new measurement')} to {remote}?", yes)

    progress = Progress()
    try:
        pushed = push(project, remote, chosen, allow, progress)
    finally:
        progress.clear()
    counts = [counted(n, noun) for n, noun in zip(pushed, ("run", "edit"), strict=True) if n]
    if not counts and (search or tag) and not project.count(chosen):
        raise NotFoundError("No measurement matches, so nothing was pushed.")
    say(f"Pushed {' and '.join(counts)} to {remote}." if counts else f"Nothing new for {remote}.")


def _show(project: Project, new: list[Outgoing], remote: str) -> None:
    """Each with its last claim, and the queries that were not shown for an earlier one."""
    say(f"New to {remote}:", bold=True)
    shown: set[str] = set()
    for outgoing in new:
        ids, queries, last = set(outgoing.new_runs), dict[str, None](), None
        for run in project.runs(outgoing.row.slug):
            if run.run_id in ids:
                last = run
                queries |= {run.query: None} if run.query and run.query not in shown else {}
        if last:
            say(f"  {last.id}: {last.title} ({counted(len(ids), 'run')})")
            more = [f"and {len(queries) - _QUERIES:,} other queries"] * (len(queries) > _QUERIES)
            say(
                indent("\n".join([last.claim, *list(queries)[:_QUERIES], *more]), " " * 6), dim=True
            )
            shown.update(queries)
    say(
        "All their runs go, with queries, data and notes, and later ones without asking. Whoever "
        f"can read {remote} can read them. What is pushed stays in git's history."
    )
