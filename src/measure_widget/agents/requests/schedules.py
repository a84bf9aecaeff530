"""The rules of a schedule: when it is due, when it pauses, and which link may serve it."""

from datetime import timedelta

from measure_widget.agents.requests.request_file import RequestFileContents
from measure_widget.agents.requests.targets import on_branch_of
from measure_widget.agents.requests.types import Link, Schedule
from measure_widget.model.errors import MeasureError
from measure_widget.model.run import Run
from measure_widget.model.times import now, parse_duration
from measure_widget.workspace.trust import query_hash

SHORTEST, LONGEST = timedelta(minutes=1), timedelta(days=366)


def new_schedule(run: Run, every: str) -> Schedule:
    """A new schedule is first due one interval after the run, or at once if that has passed."""
    try:
        interval = parse_duration(every)
    except ValueError as error:
        raise MeasureError(f"{error}.") from None
    if not SHORTEST <= interval <= LONGEST:
        raise MeasureError("A schedule's interval must be between 1m and 366d.")
    return Schedule(
        measurement=run.id,
        every=every.strip(),
        branch=run.branch,
        query_hash=query_hash(run.to_rerun),
        run_id=run.run_id,
        next_at=min(run.measured_at, now()) + interval,
    )


def why_paused(schedule: Schedule, latest: Run | None) -> str | None:
    if latest is None:
        return "The measurement was deleted, or its branch was renamed. Schedule it again."
    if query_hash(latest.to_rerun) != schedule.query_hash:
        return "The query changed. Look at the new one, and schedule it again."
    return None


def due(contents: RequestFileContents) -> list[Schedule]:
    """Lists the due schedules, longest overdue first. None is due after the day's cap."""
    if len(contents.scheduled_at) >= contents.daily_cap:
        return []
    waiting = {request.measurement for request in contents.open_requests()}
    ready = (
        schedule
        for id, schedule in contents.schedules.items()
        if not schedule.paused and schedule.next_at <= now() and id not in waiting
    )
    return sorted(ready, key=lambda schedule: schedule.next_at)


def idle_link(contents: RequestFileContents, run: Run, links: list[Link]) -> Link | None:
    """The most recently active link on the run's branch that has nothing to do."""
    asked = {request.session for request in contents.open_requests()}
    free = (link for link in links if link.idle and link.session not in asked)
    return next((link for link in free if on_branch_of(run, link)), None)
