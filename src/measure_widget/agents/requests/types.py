"""Links, requests and schedules, as they are kept in the private folder and shown to people."""

from datetime import datetime
from typing import Literal

from measure_widget.model.fields import Model

State = Literal["sent", "received", "done", "failed", "cancelled", "timed_out"]


class Link(Model):
    """A running MCP server, and so a live agent session."""

    id: str
    session: str
    client: str | None
    label: str
    branch: str | None = None
    folder: str
    """Where the server runs; a full path."""
    can_send: bool
    busy: bool | None
    active_at: datetime

    @property
    def idle(self) -> bool:
        """It takes prompts, and is not known to be busy."""
        return self.can_send and not self.busy


class Request(Model):
    """One prompt asking for a new run or, with `by`, for a breakdown."""

    id: str
    measurement: str
    query_hash: str | None = None
    after_run: str | None = None
    """The run that was shown when it was made."""
    by: str | None = None
    state: State = "sent"
    reason: str | None = None
    link: str | None = None
    """None when the person carries the prompt to an agent."""
    session: str | None = None
    client: str | None = None
    branch: str | None = None
    scheduled: bool = False
    created_at: datetime
    first_asked_at: datetime | None = None
    """If it replaced an unanswered request, on which the agent may still be working."""
    expires_at: datetime
    ended_at: datetime | None = None
    run_id: str | None = None
    """The run that answered it."""

    @property
    def open(self) -> bool:
        return self.state in ("sent", "received")


class Schedule(Model):
    measurement: str
    every: str
    branch: str | None
    query_hash: str
    next_at: datetime
    failures: int = 0
    """Requests in a row that brought no run."""
    paused: str | None = None


class StaleResult(Model):
    """What "re-run all stale" did with one card."""

    id: str
    title: str
    request: Request | None = None
    skipped: str | None = None
