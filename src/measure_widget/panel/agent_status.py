"""Links, requests and schedules, as the header and the cards show them."""

from measure_widget.agents.requests.answers import latest_run
from measure_widget.agents.requests.approval import why_not_rerunnable
from measure_widget.agents.requests.request_file import RequestFileContents
from measure_widget.agents.requests.reruns import Reruns
from measure_widget.agents.requests.types import Link, Request, Schedule
from measure_widget.model.errors import MeasureError
from measure_widget.model.run import Run
from measure_widget.model.times import now, utc_text
from measure_widget.panel.movement import NO_BRANCH
from measure_widget.panel.views import Action, Activity, Header, Text, Tone

_STATES: dict[str, tuple[str, Tone]] = {
    "sent": ("Sent to the agent.", "muted"),
    "received": ("Received by the agent.", "muted"),
    "done": ("✓ Done: the agent filed its answer.", "good"),
    "failed": ("✕ Failed; these are the old numbers.", "bad"),
    "cancelled": ("Cancelled.", "muted"),
    "timed_out": ("! Timed out; these are the old numbers.", "warn"),
}


def add_agents(header: Header, reruns: Reruns, branch: str | None) -> None:
    """Trouble with the private folder is shown in place of the links: the cards still show."""
    project = reruns.project
    try:
        links, contents = reruns.links(), reruns.file.read()
        if ids := list(filter(project.reaches, {*contents.requests, *contents.schedules})):
            contents = reruns.settle(ids)
    except MeasureError as error:
        header.links = [Text(text=str(error), tone="bad")]
        return
    header.can_send = any(link.can_send for link in links)
    header.links = [
        Text(text=link_text(link), tone="good" if link.can_send else "muted") for link in links
    ] or [Text(text="No agent linked", tone="muted")]
    for card in project.cards(None, ids=ids, branch=branch) if ids else ():
        shown = project.current(card).latest
        request, schedule = contents.requests.get(card.id), contents.schedules.get(card.id)
        if request and (activity := _activity(request, shown, reruns)):
            header.activity[card.id] = activity
        if schedule:
            stop = Action(label="Turn off", name="unschedule", id=card.id)
            header.schedules[card.id] = Activity(
                status=_schedule(schedule, links, contents),
                actions=[stop] if why_not_rerunnable(shown) else [],  # Else its menu has that.
            )
    if header.can_send:
        header.actions.insert(0, Action(label="Re-run all stale", name="rerun_stale"))


def link_text(link: Link) -> str:
    return " · ".join(filter(None, [link.label, link.branch]))


def _activity(request: Request, shown: Run, reruns: Reruns) -> Activity | None:
    """How a request ended is said only over the numbers that it is true of."""
    text, tone = _STATES[request.state]
    copied = request.open and request.link is None
    if request.scheduled and request.state == "done":
        return None
    if request.state == "done" and not request.by_agent:
        text = "✓ Done: a new run has been filed."
    if copied:
        text = "Waiting for an answer to the copied prompt. Paste it into your agent."
    elif request.by:
        text = text.replace("; these are the old numbers", "")
    elif request.state == "done" and shown.measured_at < request.created_at:
        answer = latest_run(reruns.project, shown.id, request.answered_on or "")
        if answer and answer.branch == shown.branch:  # The answer has been excluded since.
            return None
        where = request.answered_on or NO_BRANCH
        text, tone = f"The agent's answer is on {where}. These are earlier numbers.", "muted"
    elif not _is_true_of(shown, request):
        return None
    end = Action(
        label="Cancel" if request.open else "Dismiss", name="cancel", id=request.measurement
    )
    return Activity(
        status=Text(
            label=_label(request), text=f"{text} {request.reason or ''}".strip(), tone=tone
        ),
        since=request.created_at if request.open and not copied else None,
        actions=[end],
    )


def _is_true_of(shown: Run, request: Request) -> bool:
    """An answer is true of the runs that were asked for; a failure, of those it left standing."""
    if request.state == "done":
        is_of_several = request.more and shown.branch == request.answered_on
        is_asked = is_of_several and request.created_at < shown.measured_at < request.expires_at
        return bool(is_asked) or request.run_id == shown.run_id
    if request.state not in ("failed", "timed_out"):
        return True
    is_older = shown.branch == request.branch and shown.measured_at <= request.created_at
    return is_older or shown.run_id == request.after_run


def _label(request: Request) -> str | None:
    if request.by:
        return f"Breakdown by {request.by}:"
    if request.more:
        return "Confirm:"
    return "Scheduled:" if request.scheduled else None


def _schedule(schedule: Schedule, links: list[Link], contents: RequestFileContents) -> Text:
    if schedule.paused:
        return Text(text=f"Schedule paused: {schedule.paused}", tone="warn")
    where = f" on {schedule.branch}" if schedule.branch else ""
    when = "due now" if schedule.next_at <= now() else f"next at {utc_text(schedule.next_at)}"
    obstacle = None
    if not any(link.can_send and schedule.branch in (None, link.branch) for link in links):
        obstacle = f"no agent is linked{where}"
    elif len(contents.scheduled_at) >= contents.daily_cap:
        obstacle = f"the daily cap of {contents.daily_cap} prompts is reached"
    if obstacle:
        text = f"Scheduled every {schedule.every}, {when}, but {obstacle}, so nothing is sent."
        return Text(text=text, tone="warn")
    slower = ", less often after failures" if schedule.failures else ""
    return Text(text=f"re-runs every {schedule.every}{where}{slower}, {when}", tone="muted")
