"""One MCP connection, and who is at its other end."""

import logging
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

from measure_widget.agents.clients import client_named
from measure_widget.model.times import now

log = logging.getLogger("measure_widget")


class Caller(NamedTuple):
    client: str | None
    session: str
    call_id: str | None


@contextmanager
def best_effort(what: str) -> Iterator[None]:
    """Logs and swallows any error in the block, so that it cannot fail a filing or the server."""
    try:
        yield
    except Exception as error:
        log.warning("Could not %s: %s", what, error)


class Connection:
    def __init__(self, client_name: str | None) -> None:
        self.name = client_name
        self.client = client_named(client_name)()
        self.active_at = now()
        self._own_session = str(uuid.uuid4())

    def caller(self, meta: Mapping[str, Any]) -> Caller:
        call_id = None
        with best_effort("tell who is calling"):
            call_id = self.client.note_call(meta)
            self.client.refresh()
        self.active_at = now()
        return Caller(self.name, self.client.session or self._own_session, call_id)
