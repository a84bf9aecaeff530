"""Links, requests and schedules, as they are kept in the private folder and shown to people."""

from datetime import datetime
from typing import Literal

from measure_widget.model.fields import Model
from measure_widget.model.findings import MoreRuns

RequestState = Literal["sent", "received", "done", "failed", "cancelled", "timed_out"]


class Link(Model):
    """A running MCP server, and so a live agent session."""

    id: str
    session: str
    client: str | None
    label: str
    branch: str | None = None
    folder: str
    """The full path of the folder where the server runs."""
    can_send: bool
    busy: bool | None
    active_at: datetime

    @property
    def idle(self) -> bool:
        """Whether the agent takes prompts and is not known to be busy."""
        return self.can_send and not self.busy


class Request(Model):
    """One prompt asking for a new run or, with `by`, for a breakdown."""

    id: str
    measurement: str
    query_hash: str | None = None
    after_run: str | None = None
    """The run that the card showed when the request was made."""
    by: str | None = None
    more: MoreRuns | None = None
    """What Confirm asks for, to settle a verdict."""
    state: RequestState = "sent"
    reason: str | None = None
    link: str | None = None
    """The id of the link that delivers the prompt, or None if the person pastes it."""
    session: str | None = None
    client: str | None = None
    branch: str | None = None
    scheduled: bool = False
    created_at: datetime
    first_asked_at: datetime | None = None
    """When the unanswered request that this one replaced was made. The agent may still be on it."""
    expires_at: datetime
    ended_at: datetime | None = None
    run_id: str | None = None
    """The run that answered the request."""
    answered_on: str | None = None
    """That run's branch."""
    by_agent: bool = True
    """Whether an agent filed that run through its server."""

    @property
    def open(self) -> bool:
        return self.state in ("sent", "received")


class Schedule(Model):
    measurement: str
    every: str
    branch: str | None
    query_hash: str
    run_id: str | None = None
    """The run that it was made for. It ends when that one is purged."""
    next_at: datetime
    failures: int = 0
    """How many requests in a row brought no run."""
    paused: str | None = None


class StaleResult(Model):
    """What "re-run all stale" did with one card."""

    id: str
    title: str
    request: Request | None = None
    skipped: str | None = None
