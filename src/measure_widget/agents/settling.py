"""Updates requests and schedules from the store, so that it does not matter how a run arrived."""

from collections.abc import Iterable

from measure_widget.agents.ledger import Book, Ledger
from measure_widget.agents.schedules import why_paused
from measure_widget.agents.types import Request
from measure_widget.model.run import Run
from measure_widget.project import Project


def settle(project: Project, ledger: Ledger, ids: Iterable[str]) -> Book:
    """The store is read before the ledger is locked: a team store can be slow to answer."""
    book = ledger.read()
    answers, pauses = {}, {}
    for id in ids:
        request, schedule = book.requests.get(id), book.schedules.get(id)
        if request and request.state != "done" and (run := answer_to(project, request)):
            answers[request.id] = run
        if schedule is None or schedule.paused:
            continue
        if why := why_paused(schedule, latest_run(project, id, schedule.branch or "")):
            pauses[id, schedule.query_hash] = why
    if not answers and not pauses:
        return book
    with ledger.edit() as book:
        for request in book.requests.values():
            if request.id in answers and request.state != "done":
                book.answer(request, answers[request.id])
        for id, schedule in book.schedules.items():
            schedule.paused = pauses.get((id, schedule.query_hash), schedule.paused)
    return book


def latest_run(project: Project, id: str, branch: str | None) -> Run | None:
    """`branch` is None for any, and empty for runs that have none."""
    cards = project.cards(1, ids=[id], branch=branch)
    return cards[0].latest if cards else None


def answer_to(project: Project, request: Request) -> Run | None:
    """A run since the request: on its branch, or from its session if that has moved on."""
    if request.by:
        children = project.cards(None, parent=request.measurement)
        runs = [card.latest for card in children if card.latest.breakdown]
    else:
        branches = dict.fromkeys([request.branch, None])
        runs = [run for name in branches if (run := latest_run(project, request.measurement, name))]
    for run in runs:
        new = run.measured_at >= request.created_at and run.run_id != request.after_run
        ours = run.branch == request.branch or run.provenance.session == request.session
        if new and (ours or request.link is None):
            return run
    return None
