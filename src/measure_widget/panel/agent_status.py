"""Links, requests and schedules, as the header and the cards show them."""

from measure_widget.agents.requests.reruns import Reruns
from measure_widget.agents.requests.types import Link, Request, Schedule
from measure_widget.model.errors import MeasureError
from measure_widget.panel.views import Action, Activity, Header, Text, Tone

_STATES: dict[str, tuple[str, Tone]] = {
    "sent": ("Sent to the agent.", "muted"),
    "received": ("Received by the agent.", "muted"),
    "done": ("✓ Done: the agent filed its answer.", "good"),
    "failed": ("✕ Failed; these are the old numbers.", "bad"),
    "cancelled": ("Cancelled.", "muted"),
    "timed_out": ("! Timed out; these are the old numbers.", "warn"),
}


def add_agents(header: Header, reruns: Reruns) -> None:
    """Trouble with the private folder is shown in place of the links: the cards still show."""
    try:
        links, contents = reruns.links(), reruns.file.read()
        if contents.requests or contents.schedules:
            contents = reruns.settle(
                filter(reruns.project.reaches, {*contents.requests, *contents.schedules})
            )
    except MeasureError as error:
        header.links = [Text(text=str(error), tone="bad")]
        return
    header.can_send = any(link.can_send for link in links)
    header.links = [
        Text(text=link_text(link), tone="good" if link.can_send else "muted") for link in links
    ] or [Text(text="No agent linked", tone="muted")]
    header.activity = {
        id: _activity(request)
        for id, request in contents.requests.items()
        if reruns.project.reaches(id) and not (request.scheduled and request.state == "done")
    }
    header.schedules = {
        id: _schedule(schedule)
        for id, schedule in contents.schedules.items()
        if reruns.project.reaches(id)
    }
    if header.can_send:
        header.actions.insert(0, Action(label="Re-run all stale", name="rerun_stale"))


def link_text(link: Link) -> str:
    return " · ".join(filter(None, [link.label, link.branch]))


def _activity(request: Request) -> Activity:
    text, tone = _STATES[request.state]
    copied = request.open and request.link is None
    if copied:
        text = "Waiting for an answer to the copied prompt. Paste it into your agent."
    if request.by:
        text = text.replace("; these are the old numbers", "")
    label = None
    if request.by:
        label = f"Breakdown by {request.by}:"
    elif request.more:
        label = "Confirm:"
    elif request.scheduled:
        label = "Scheduled:"
    end = Action(
        label="Cancel" if request.open else "Dismiss", name="cancel", id=request.measurement
    )
    return Activity(
        status=Text(label=label, text=f"{text} {request.reason or ''}".strip(), tone=tone),
        since=request.created_at if request.open and not copied else None,
        actions=[end],
    )


def _schedule(schedule: Schedule) -> Text:
    if schedule.paused:
        return Text(text=f"Schedule paused: {schedule.paused}", tone="warn")
    where = f" on {schedule.branch}" if schedule.branch else ""
    slower = ", less often after failures" if schedule.failures else ""
    return Text(text=f"re-runs every {schedule.every}{where}{slower}", tone="muted")
