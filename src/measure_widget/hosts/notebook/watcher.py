"""One thread for a kernel, which tells its panels when their project may have changed.

A thread, unlike an asyncio task, goes on while a cell runs.
"""

import logging
import threading
import time
from collections.abc import Callable

from measure_widget.panel.backend import Backend

POLL_SECONDS = 0.05
RETRY_SECONDS = 1

Listener = Callable[[object], None]
"""Called at every poll with the backend's version, or with `None` if it cannot be read."""

_lock = threading.Lock()
_watched: dict[Listener, Backend] = {}
_thread: threading.Thread | None = None


def watch(listener: Listener, backend: Backend) -> None:
    global _thread
    with _lock:
        _watched[listener] = backend
        if _thread is None:
            _thread = threading.Thread(target=_run, name="measure-widget", daemon=True)
            _thread.start()


def unwatch(listener: Listener) -> None:
    with _lock:
        _watched.pop(listener, None)


def _run() -> None:
    global _thread
    healthy = True
    while True:
        time.sleep(POLL_SECONDS if healthy else RETRY_SECONDS)
        with _lock:
            if not (watched := dict(_watched)):
                _thread = None
                return
        healthy = _poll(watched)


def _poll(watched: dict[Listener, Backend]) -> bool:
    versions: dict[object, object] = {}
    healthy = True
    for listener, backend in watched.items():
        key = (backend.project.store.location, backend.project.key, backend.read_only)
        try:
            if key not in versions:
                versions[key] = backend.version()
            listener(versions[key])
        except Exception:  # One panel's trouble must not stop the others. Its page reports it.
            logging.getLogger(__name__).debug("A panel could not be updated", exc_info=True)
            healthy = False
            listener(None)
    return healthy
