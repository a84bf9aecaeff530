"""A project's requests and schedules: one private file, shared by its panels and servers.

Time-outs and lost links are worked out on reading, so a wait ends even if nothing is running.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import Field

from measure_widget.agents.clients import client_named
from measure_widget.agents.requests.links import live_links
from measure_widget.agents.requests.types import Link, Request, RequestState, Schedule
from measure_widget.model.errors import MeasureError
from measure_widget.model.fields import Model
from measure_widget.model.run import Run
from measure_widget.model.times import now, parse_duration
from measure_widget.workspace.files import replace_file
from measure_widget.workspace.trust import query_hash

DAILY_CAP = 24
LONGEST_BACK_OFF = 64
KEEP_FINISHED = timedelta(hours=1)


class RequestFileContents(Model):
    """Everything that the request file holds."""

    requests: dict[str, Request] = Field(default_factory=dict)
    """Each measurement's newest request, by the measurement's id."""
    outbox: dict[str, str] = Field(default_factory=dict)
    """Prompts that no server has picked up yet, by request id."""
    schedules: dict[str, Schedule] = Field(default_factory=dict)
    scheduled_at: list[datetime] = Field(default_factory=list)
    """The times at which schedules sent a prompt, over the last day."""
    daily_cap: int = DAILY_CAP

    def open_requests(self) -> list[Request]:
        return [request for request in self.requests.values() if request.open]

    def add(self, request: Request) -> None:
        earlier = self.requests.get(request.measurement)
        if earlier and earlier.state not in ("done", "failed"):
            request.first_asked_at = earlier.first_asked_at or earlier.created_at
        self.requests[request.measurement] = request

    def end(self, request: Request, state: RequestState, reason: str | None = None) -> None:
        ended = min(now(), request.expires_at) if state == "timed_out" else now()
        schedule = self.schedules.get(request.measurement)
        if schedule and request.scheduled and (request.open or state == "done"):
            schedule.failures = 0 if state == "done" else schedule.failures + 1
            waits = min(2**schedule.failures, LONGEST_BACK_OFF)
            schedule.next_at = ended + parse_duration(schedule.every) * waits
        request.state, request.reason, request.ended_at = state, reason, ended
        self.outbox.pop(request.id, None)

    def answer(self, request: Request, run: Run) -> None:
        as_asked = request.by or query_hash(run.to_rerun) == request.query_hash
        self.end(request, "done", None if as_asked else "The new run has a different query.")
        request.run_id, request.answered_on = run.run_id, run.branch
        request.by_agent = run.provenance.session is not None

    def expire(self, links: list[Link]) -> bool:
        """Ends the requests that timed out or lost their link, and forgets old ones.

        Returns whether a link was lost. That must be saved, as a later reader could not tell.
        """
        moment, lost = now(), False
        live = {link.id for link in links} | {link.session for link in links}
        for request in self.open_requests():
            if moment >= request.expires_at:
                self.end(request, "timed_out", _timeout_reason(request))
            elif request.link and not live & {request.link, request.session}:
                self.end(request, "failed", "The agent's session ended before it answered.")
                lost = True
        self.requests = {
            id: request
            for id, request in self.requests.items()
            if request.state not in ("done", "cancelled")
            or moment - (request.ended_at or moment) < KEEP_FINISHED
        }
        waiting = {request.id for request in self.open_requests()}
        self.outbox = {id: prompt for id, prompt in self.outbox.items() if id in waiting}
        self.scheduled_at = [at for at in self.scheduled_at if moment - at < timedelta(days=1)]
        return lost


def _timeout_reason(request: Request) -> str:
    seconds = (request.expires_at - request.created_at).total_seconds()
    if request.link is None:
        cause = "Paste the prompt into an agent that has the `measure` server."
    elif request.state == "sent":
        cause = client_named(request.client).receipt_hint or "The prompt was never confirmed."
    else:
        cause = "The agent has the prompt; it may be busy, or waiting for your permission."
    return f"No answer in {seconds:.0f} s. {cause} A late result will still appear."


class RequestFile:
    """Reads and changes `requests.json` in a project's private folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.path = folder / "requests.json"

    def stamp(self) -> tuple[int, ...]:
        """Returns a value that changes whenever the file does. It costs one system call."""
        try:
            status = self.path.stat()
        except FileNotFoundError:
            return ()
        return status.st_ino, status.st_mtime_ns, status.st_size

    def read(self) -> RequestFileContents:
        contents = self._load()
        if contents.expire(live_links(self.folder)):
            with self.edit() as contents:
                return contents
        return contents

    def _load(self) -> RequestFileContents:
        try:
            return RequestFileContents.model_validate_json(self.path.read_bytes())
        except FileNotFoundError:
            return RequestFileContents()
        except (OSError, ValueError) as error:
            raise MeasureError(
                f"Cannot read {self.path}. Delete it to start again: it holds only "
                "this project's re-run states and schedules."
            ) from error

    @contextmanager
    def edit(self) -> Iterator[RequestFileContents]:
        """Locks the file against other processes, and saves it unless the block raises."""
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(self.path.with_suffix(".lock"), timeout=10, poll_interval=0.005):
                contents = self._load()
                before = contents.model_dump_json()
                contents.expire(live_links(self.folder))
                yield contents
                if (after := contents.model_dump_json()) != before:
                    replace_file(self.path, after)
        except Timeout:
            raise MeasureError(f"Another process has kept {self.path} locked for 10 s.") from None
        except OSError as error:
            raise MeasureError(f"Cannot write {self.path}: {error.strerror}.") from error
