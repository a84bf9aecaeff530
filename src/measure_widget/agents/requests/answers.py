"""Finds the run that answers a request in the store, so it does not matter how it arrived."""

from measure_widget.agents.requests.types import Request, Schedule
from measure_widget.model.run import Run
from measure_widget.project import Project


def latest_run(project: Project, id: str, branch: str | None) -> Run | None:
    """Returns a card's newest run. `branch` is None for any, and empty for runs with none."""
    cards = project.cards(1, ids=[id], branch=branch)
    return cards[0].latest if cards else None


def scheduled_run(project: Project, schedule: Schedule) -> Run | None:
    """The run that a schedule would repeat. One for a run with no branch follows any branch."""
    cards = project.cards(1, ids=[schedule.measurement], branch=schedule.branch)
    return project.current(cards[0]).latest if cards else None


def answer_to(project: Project, request: Request) -> Run | None:
    """Finds a run that is newer than the request, and on its branch or from its session."""
    if request.by:
        children = project.cards(None, parent=request.measurement)
        runs = [card.latest for card in children if card.latest.breakdown]
    else:
        branches = dict.fromkeys([request.branch, None])
        runs = [run for name in branches if (run := latest_run(project, request.measurement, name))]
    for run in runs:
        new = run.measured_at >= request.created_at and run.run_id != request.after_run
        ours = run.branch == request.branch or run.provenance.session == request.session
        is_of_base = request.more and request.more.of_base and run.branch is None
        if new and not is_of_base and (ours or request.session is None):
            return run
    return None
