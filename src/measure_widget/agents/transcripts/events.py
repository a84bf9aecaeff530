"""What a transcript tells, in the same terms for every client."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Protocol

import msgspec

MAIN = "main"
UNTIMED = datetime.fromtimestamp(0, UTC)  # For a call whose row has no time.


@dataclass(frozen=True)
class Thread:
    """The file of one agent of a session: the main one, or a sub-agent."""

    path: Path
    session: str
    agent: str = MAIN


class Response(msgspec.Struct, gc=False):
    """One answer of a model. It may be reported in parts; the last has the final counts."""

    id: str
    time: datetime | None
    model: str | None
    tokens: tuple[int, int, int, int]  # Uncached input, output, cache read, cache write.
    tools: dict[str, str]  # Names, by the id of the call.


@dataclass
class ClientTotal:
    """The client's own running total, which includes requests that have no row."""

    cost_usd: float
    tokens: tuple[int, ...]


class Damaged:
    """A line that should have told of a response or a call, and cannot be read."""


@dataclass
class Started:
    """A tool call. `command` is set for a shell; `server` for an MCP tool."""

    id: str
    time: datetime
    message: str | None = None  # Shared by the calls of one response.
    command: str | None = None
    folder: str | None = None
    server: str | None = None
    tool: str = ""
    arguments: Any = field(default_factory=dict)


@dataclass
class Finished:
    """The outcome of a call. `ok` is `None` if the transcript does not say."""

    id: str
    time: datetime
    ok: bool | None
    output: str = ""
    output_file: Path | None = None  # Where the client put output that has no room in a row.


@dataclass
class Backgrounded:
    """A call that goes on as a task. Its `Finished` may carry either id."""

    id: str
    task: str


CallEvent = Started | Finished | Backgrounded | Damaged


class Format(Protocol):
    """A module that knows one client's transcripts."""

    CLIENT: str
    LABEL: str
    DISPATCH_TOOLS: frozenset[str]

    def folder(self) -> Path: ...

    def find(self, session: str) -> Path | None:
        """The session's main file."""

    def sub_agents(self, main: Thread, since: datetime | None) -> list[Thread]:
        """Lists the sub-agents, of any depth, that have written since that time."""

    def spending(
        self, thread: Thread, lines: Iterable[bytes]
    ) -> Iterator[Response | ClientTotal | Damaged]:
        """Yields what was spent, leaving out rows that are marked as copied from a parent."""

    def inherited(self, main: Thread) -> set[str]:
        """The ids of responses that a fork may have copied without such a mark."""

    def calls(self, thread: Thread, line: bytes) -> Iterator[CallEvent]: ...

    def is_prompt(self, line: bytes) -> bool: ...
