"""Live links. A server holds a lock for as long as it runs, so even a killed one is seen to go."""

import uuid
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from filelock import FileLock, Timeout

from measure_widget.agents.requests.types import Link
from measure_widget.model.errors import MeasureError
from measure_widget.workspace.checkout import Checkout, find_checkout
from measure_widget.workspace.files import replace_file
from measure_widget.workspace.git_state import head

_HEAD_FILES = ("HEAD", "reftable/tables.list")


class LinkFile:
    """The file by which a running MCP server tells panels that its agent is there."""

    def __init__(self, folder: Path) -> None:
        self.id = uuid.uuid4().hex
        self._path = folder / f"{self.id}.link"
        self._lock = FileLock(self._path.with_suffix(".lock"), thread_local=False)

    def write(self, link: Link) -> None:
        if not self._lock.is_locked:
            self._lock.acquire()
        replace_file(self._path, link.model_dump_json())

    def close(self) -> None:
        self._lock.release()
        _remove(self._path)


def _remove(path: Path) -> None:
    path.unlink(missing_ok=True)
    path.with_suffix(".lock").unlink(missing_ok=True)


def live_links(folder: Path) -> list[Link]:
    """Lists running servers, the most recently active first, and removes dead ones' files."""
    links = []
    for path in folder.glob("*.link"):
        with suppress(OSError, ValueError):  # Gone meanwhile, or written by another version.
            try:
                with FileLock(path.with_suffix(".lock"), blocking=False):
                    _remove(path)
            except Timeout:
                links.append(Link.model_validate_json(path.read_bytes()))
    return sorted(links, key=lambda link: link.active_at, reverse=True)


def branch_in(folder: str) -> str | None:
    """Returns the folder's current branch. git is asked only when HEAD has changed."""
    try:
        checkout = find_checkout(folder)
        files = [checkout.git_dir / name for name in _HEAD_FILES] if checkout.git_dir else []
        return _branch(checkout, tuple(file.read_bytes() for file in files if file.exists()))
    except (MeasureError, OSError):
        return None


@lru_cache(maxsize=64)
def _branch(checkout: Checkout, pointers: tuple[bytes, ...]) -> str | None:
    return head(checkout)[0]


def one_per_session(links: list[Link]) -> list[Link]:
    """Keeps each session's first link, since Codex starts a server for each sub-agent too."""
    first: dict[str, Link] = {}
    for link in links:
        first.setdefault(link.session, link)
    return list(first.values())
