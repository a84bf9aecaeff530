import time
from datetime import timedelta

import click

from measure_widget.agents.clients import client_named
from measure_widget.agents.requests.reruns import NeedsChoice, Reruns
from measure_widget.agents.requests.types import Request
from measure_widget.analysis.phrases import result_text
from measure_widget.cli.asking import (
    approve_option,
    branch_option,
    by_option,
    confirm_option,
    pick_link,
    with_approval,
)
from measure_widget.cli.output import json_option, print_json, say, warn
from measure_widget.model.card import Card
from measure_widget.model.errors import MeasureError
from measure_widget.model.findings import MoreRuns
from measure_widget.model.numbers import counted
from measure_widget.project import open_project
from measure_widget.project.judging import Judging


@click.command()
@click.argument("id", required=False)
@click.option("--stale", is_flag=True, help="Re-run every stale measurement.")
@click.option("--wait", is_flag=True, help="Wait for the answer. Status 0 means a new run arrived.")
@click.option("--cancel", is_flag=True, help="Stop waiting for ID, or dismiss its failure.")
@click.option("--session", help="The session to ask; see `sessions`.")
@click.option(
    "--timeout",
    type=click.IntRange(1, 86_400),
    metavar="SECONDS",
    help="Default: 180, or longer for a slow query.",
)
@branch_option
@by_option
@confirm_option
@approve_option
@json_option
def command(
    id: str | None,
    stale: bool,
    wait: bool,
    cancel: bool,
    session: str | None,
    timeout: int | None,
    branch: str | None,
    by: str | None,
    confirm: bool,
    approve: str | None,
    as_json: bool,
) -> None:
    """Ask a live agent to measure ID again. The agent runs the query; this command never does."""
    if stale == (id is not None):
        raise click.UsageError("Give either an ID or --stale.")
    if stale and (cancel or timeout or branch or by or confirm or approve):
        raise click.UsageError("--stale goes only with --wait, --session and --json.")
    reruns = Reruns(open_project())
    problems = []
    if id is None:
        outcomes = reruns.send_stale(session)
        requests = [outcome.request for outcome in outcomes if outcome.request]
        problems = [f"{each.id}: skipped. {each.skipped}" for each in outcomes if each.skipped]
        if not outcomes:
            warn("Nothing is stale.")
    elif cancel:
        reruns.cancel(reruns.project.card(id).id)
        warn(f"No longer waiting for {id}.")
        return
    else:
        patience = timedelta(seconds=timeout) if timeout else None
        card = reruns.project.current(reruns.project.card(id, branch))
        more = Judging(reruns.project).runs_to_settle(card) if confirm and not by else None
        requests = [_send(reruns, card, session, approve, by, patience, more)]
    if wait and requests:
        warn(f"Waiting for {counted(len(requests), 'answer')}…")
    # Even without --wait, stay long enough to see a delivery that fails at once.
    deadline = None if wait else time.monotonic() + 0.5
    requests = [_await(reruns, request, deadline) for request in requests]
    if as_json:
        print_json(requests if stale else requests[0])
    for request in requests:
        if not request.open and request.state != "done":
            state = request.state.replace("_", " ")
            problems.append(f"{request.measurement}: {state}. {request.reason or ''}".strip())
        elif not as_json:
            say(_progress(reruns, request))
    if problems:
        raise MeasureError("\n".join(problems))


def _send(
    reruns: Reruns,
    card: Card,
    session: str | None,
    approve: str | None,
    by: str | None,
    timeout: timedelta | None,
    more: MoreRuns | None,
) -> Request:
    def send(digest: str | None) -> Request:
        try:
            return reruns.send(card, session, digest, by, timeout, more)
        except NeedsChoice as choice:
            return reruns.send(card, pick_link(choice).id, digest, by, timeout, more)

    return with_approval(send, approve, "May the agent run this?")


def _await(reruns: Reruns, request: Request, deadline: float | None) -> Request:
    """Until it ends or, with a deadline, until it is received."""
    while request.open:
        if deadline and (request.state == "received" or time.monotonic() > deadline):
            break
        time.sleep(0.1)
        request = reruns.follow(request)
    return request


def _progress(reruns: Reruns, request: Request) -> str:
    if request.run_id:
        run = reruns.project.run(request.run_id)
        return f"{run.id}: done, {result_text(run)}. {request.reason or run.claim}"
    agent = client_named(request.client).label
    return f"{request.measurement}: {request.state} ({agent}, session {request.session})."
