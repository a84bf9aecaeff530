"""A server's background thread: shows its link, delivers prompts, and runs the schedules."""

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
from measure_widget.hosts.mcp.connection import Connection, extra
from measure_widget.model.credentials import mask_credentials
from measure_widget.model.times import now
from measure_widget.project import open_project
from measure_widget.project.scope import printable

# In seconds. Polling works on every file system, and a look costs one `stat`.
TICK = 0.05
AFTER_A_FAULT = 5.0


class Delivery:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._client = connection.client
        self._shown_state: object = None
        self._seen_stamp: object = None
        self._unconfirmed: list[tuple[Request, Session]] = []
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._attend, daemon=True)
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

    def _attend(self) -> None:
        chores: dict[str, tuple[Callable[[], None], float]] = {
            "read the client's session": (self._client.refresh, 1),
            "show the link": (self._show_link, 0),
            "deliver prompts": (self._deliver, 0),
            "look for receipts": (self._confirm, 0.2),
            "run the schedules": (lambda: send_due(self._reruns), 2),
        }
        next_at = dict.fromkeys(chores, 0.0)
        while not self._closed.is_set():
            for name, (chore, interval) in chores.items():
                if next_at[name] <= (moment := time.monotonic()):
                    next_at[name] = moment + AFTER_A_FAULT
                    with extra(name):
                        chore()
                        next_at[name] = moment + interval
            time.sleep(TICK)
        if self._shown_state:
            with extra("remove the link"):
                self._link_file.close()

    def _show_link(self) -> None:
        client, connection = self._client, self._connection
        state = (session := client.session, client.busy, connection.active_at)
        if session is None or state == self._shown_state:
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
        self._link_file.show(link)
        self._shown_state = state

    def _deliver(self) -> None:
        file = self._reruns.file
        if (stamp := file.stamp()) == self._seen_stamp:
            return
        state = file.read()
        waiting = {request.id for request in state.open_requests()}
        self._unconfirmed = [each for each in self._unconfirmed if each[0].id in waiting]
        ours = [
            r
            for r in state.open_requests()
            if r.link == self._link_file.id and r.id in state.outbox
        ]
        for request in sorted(ours, key=lambda request: request.expires_at):
            with file.edit() as state:  # Taken under the lock, so a cancel either wins or loses.
                prompt = state.outbox.pop(request.id, None)
            if prompt is None:
                continue
            try:
                self._client.deliver(prompt)
            except DeliveryError as error:
                self._mark(request, failure=mask_credentials(str(error)))
                continue
            if self._client.receipt_hint is None:  # It has acknowledged the prompt.
                self._mark(request)
            else:
                session = Session(self._connection.name, self._client.session)
                self._unconfirmed.append((request, session))
        self._seen_stamp = stamp

    def _confirm(self) -> None:
        for request, session in list(self._unconfirmed):
            arrived = session.received(request.id, request.created_at)
            if arrived:
                self._mark(request)
            if arrived or request.expires_at < now():
                self._unconfirmed.remove((request, session))

    def _mark(self, sent: Request, failure: str | None = None) -> None:
        with self._reruns.file.edit() as state:
            request = state.requests.get(sent.measurement)
            if request and request.id == sent.id and request.state == "sent":
                if failure:
                    state.end(request, "failed", failure)
                else:
                    request.state = "received"
