"""A server's background thread: writes its link file, delivers prompts, and runs the schedules."""

import threading
import time
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

from measure_widget.agents.clients.base import DeliveryError
from measure_widget.agents.requests.links import LinkFile
from measure_widget.agents.requests.reruns import Reruns
from measure_widget.agents.requests.scheduler import send_due
from measure_widget.agents.requests.types import Link, Request
from measure_widget.agents.transcripts.session import Session
from measure_widget.hosts.mcp.connection import Connection, best_effort
from measure_widget.model.credentials import mask_credentials
from measure_widget.model.times import now
from measure_widget.project import open_project
from measure_widget.project.scope import printable

# In seconds. Polling works on every file system, and a look costs one `stat`.
TICK = 0.05
AFTER_A_FAULT = 5.0


class Delivery:
    """The thread runs from the client's first message until `close`."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._client = connection.client
        self._last_written: object = None
        self._seen_stamp: object = None
        self._unconfirmed: list[tuple[Request, Session]] = []
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    @cached_property
    def _reruns(self) -> Reruns:
        return Reruns(open_project())

    @cached_property
    def _link_file(self) -> LinkFile:
        return LinkFile(self._reruns.file.folder)

    def close(self) -> None:
        self._closed.set()
        self._thread.join(timeout=1)

    def _run(self) -> None:
        tasks: dict[str, tuple[Callable[[], None], float]] = {
            "read the client's session": (self._client.refresh, 1),
            "write the link": (self._write_link, 0),
            "deliver prompts": (self._deliver, 0),
            "look for receipts": (self._look_for_receipts, 0.2),
            "run the schedules": (lambda: send_due(self._reruns), 2),
        }
        next_at = dict.fromkeys(tasks, 0.0)
        while not self._closed.is_set():
            for name, (task, interval) in tasks.items():
                if next_at[name] <= (moment := time.monotonic()):
                    next_at[name] = moment + AFTER_A_FAULT
                    with best_effort(name):
                        task()
                        next_at[name] = moment + interval
            time.sleep(TICK)
        if self._last_written:
            with best_effort("remove the link"):
                self._link_file.close()

    def _write_link(self) -> None:
        client, connection = self._client, self._connection
        facts = (session := client.session, client.busy, connection.active_at)
        if session is None or facts == self._last_written:
            return
        link = Link(
            id=self._link_file.id,
            session=session,
            client=connection.name,
            label=client.label or connection.name or "Unknown client",
            folder=printable(str(Path.cwd())),
            can_send=client.can_send,
            busy=client.busy,
            active_at=connection.active_at,
        )
        self._link_file.write(link)
        self._last_written = facts

    def _deliver(self) -> None:
        file = self._reruns.file
        if (stamp := file.stamp()) == self._seen_stamp:
            return
        contents = file.read()
        waiting = {request.id for request in contents.open_requests()}
        self._unconfirmed = [each for each in self._unconfirmed if each[0].id in waiting]
        ours = [
            request
            for request in contents.open_requests()
            if request.link == self._link_file.id and request.id in contents.outbox
        ]
        for request in sorted(ours, key=lambda request: request.expires_at):
            with file.edit() as contents:  # Taken under the lock, so a cancel either wins or loses.
                prompt = contents.outbox.pop(request.id, None)
            if prompt is None:
                continue
            try:
                self._client.deliver(prompt)
            except DeliveryError as error:
                self._record_outcome(request, failure=mask_credentials(str(error)))
                continue
            if self._client.receipt_hint is None:  # It has acknowledged the prompt.
                self._record_outcome(request)
            else:
                session = Session(self._connection.name, self._client.session)
                self._unconfirmed.append((request, session))
        self._seen_stamp = stamp

    def _look_for_receipts(self) -> None:
        for request, session in list(self._unconfirmed):
            arrived = session.received(request.id, request.created_at)
            if arrived:
                self._record_outcome(request)
            if arrived or request.expires_at < now():
                self._unconfirmed.remove((request, session))

    def _record_outcome(self, sent: Request, failure: str | None = None) -> None:
        with self._reruns.file.edit() as contents:
            request = contents.requests.get(sent.measurement)
            if request and request.id == sent.id and request.state == "sent":
                if failure:
                    contents.end(request, "failed", failure)
                else:
                    request.state = "received"
