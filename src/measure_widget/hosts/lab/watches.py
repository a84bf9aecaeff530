"""Tells open pages, on Jupyter's event bus, that their project has changed.

Every page of the server hears every event, so an event holds only the id that one view chose.
"""

import asyncio
from dataclasses import dataclass

from jupyter_events import EventLogger

from measure_widget.hosts.notebook.watcher import Listener, unwatch, watch
from measure_widget.panel.backend import Backend

EVENT = "urn:measure-widget:changed"
LEASE_SECONDS = 150
"""A page renews its watch more often than this, even from a background tab."""
_SCHEMA = {
    "$id": EVENT,
    "version": "1",
    "title": "A project that a measure-widget panel shows has changed",
    "type": "object",
    "properties": {"view": {"type": "string"}},
    "required": ["view"],
}


@dataclass
class _Lease:
    listener: Listener
    expiry: asyncio.TimerHandle


class Watches:
    """The open views' watches. Use it from the event loop only; another thread polls the store."""

    def __init__(self, events: EventLogger) -> None:
        events.register_event_schema(_SCHEMA)
        self._events = events
        self._watches: dict[str, _Lease] = {}

    def renew(self, view: str, backend: Backend, seen: object) -> None:
        """Starts or extends a view's watch. `seen` is the version that its page was just told."""
        loop = asyncio.get_running_loop()

        def listener(version: object) -> None:
            nonlocal seen
            if version != seen and not loop.is_closed():
                seen = version
                loop.call_soon_threadsafe(self._emit, view)

        self.end(view)
        self._watches[view] = _Lease(listener, loop.call_later(LEASE_SECONDS, self.end, view))
        watch(listener, backend)

    def end(self, view: str) -> None:
        if ended := self._watches.pop(view, None):
            ended.expiry.cancel()
            unwatch(ended.listener)

    def _emit(self, view: str) -> None:
        self._events.emit(schema_id=EVENT, data={"view": view})
