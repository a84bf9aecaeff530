"""What a session spent, from its own transcripts. It starts without importing pydantic."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime

from msgspec import Struct

from measure_widget.agents.transcripts.events import MAIN, ClientTotal, Response
from measure_widget.agents.transcripts.lines import lines_since
from measure_widget.agents.transcripts.session import FORMATS, Session
from measure_widget.model.errors import NotFoundError

KINDS = ("input", "output", "cache_read", "cache_write")
_RECENT = 64  # The parts of one response are never further apart than this many responses.


class TokenCounts(Struct):
    """Tokens by kind. `input` excludes cached ones, and a turn is one response of a model."""

    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0
    total: int = 0
    turns: int = 0

    def add(self, tokens: tuple[int, ...], turns: int) -> None:
        self.input += tokens[0]
        self.output += tokens[1]
        self.cache_read += tokens[2]
        self.cache_write += tokens[3]
        self.total += sum(tokens)
        self.turns += turns

    @property
    def tokens(self) -> tuple[int, int, int, int]:
        return self.input, self.output, self.cache_read, self.cache_write


class Usage(TokenCounts, kw_only=True):
    session: str
    client: str
    by_model: dict[str, TokenCounts]
    by_agent: dict[str, TokenCounts]
    tool_calls: int = 0
    by_tool: dict[str, int]
    dispatches: int = 0
    cache_read_token_share: float | None = None
    orchestrator_token_share: float | None = None
    cost_usd: float | None = None
    side_requests: dict[str, int] | None = None
    started_at: datetime | None = None
    ended_at: datetime | None = None
    unread_lines: int = 0


def session_usage(id: str) -> Usage:
    """The usage of the session with this id, whichever client it belongs to."""
    for each in FORMATS:
        if usage := read_usage(Session(each.CLIENT, id)):
            if not usage.turns:
                raise NotFoundError(
                    f"The usage of session {id!r} is unknown: its transcript holds no response "
                    "of its own that can be read. Ask again once the agent has answered."
                )
            return usage
    places = " or ".join(str(each.folder()) for each in FORMATS)
    raise NotFoundError(
        f"The usage of session {id[:128]!r} is unknown: it has no transcript in {places}. "
        "Give the whole id, as `measure-widget sessions` or `show ID --json` prints it."
    )


def read_usage(
    session: Session, since: datetime | None = None, until: datetime | None = None
) -> Usage | None:
    """Counts the responses that began after `since` and no later than `until`."""
    threads = session.threads(since)
    if not (threads and session.format):
        return None
    tally = _Tally(since, until)
    if since is None:  # Otherwise their times rule them out.
        tally.seen.update(map(hash, session.format.inherited(threads[0])))
    for thread in threads:
        lines = lines_since(thread.path, since)
        tally.count(thread.agent, session.format.spending(thread, lines))
        tally.unread += lines.skipped
    usage = tally.usage(session.id, session.format.CLIENT)
    usage.dispatches = sum(usage.by_tool.get(name, 0) for name in session.format.DISPATCH_TOOLS)
    return usage


class _Tally:
    def __init__(self, since: datetime | None, until: datetime | None) -> None:
        self.since, self.until = since, until
        self.cells: dict[tuple[str, str], TokenCounts] = defaultdict(TokenCounts)
        self.tools: dict[str, int] = defaultdict(int)
        self.seen: set[int] = set()  # Hashes, which take a third of the room of ids.
        self.first: datetime | None = None
        self.last: datetime | None = None
        self.client_total: ClientTotal | None = None
        self.unread = 0

    def count(self, agent: str, events: Iterable[object]) -> None:
        for response in self.merged(agent, events):
            if time := response.time:
                if (self.since and time <= self.since) or (self.until and time > self.until):
                    continue
                if self.first is None or time < self.first:
                    self.first = time
                if self.last is None or time > self.last:
                    self.last = time
            elif self.since:
                self.unread += 1
                continue
            self.cells[agent, response.model or "unknown"].add(response.tokens, 1)
            for name in response.tools.values():
                self.tools[name] += 1

    def merged(self, agent: str, events: Iterable[object]) -> Iterator[Response]:
        """Yields each response once, with its first part's time and its last part's counts."""
        recent: dict[str, Response] = {}
        for event in events:
            if isinstance(event, Response):
                if earlier := recent.get(event.id):
                    earlier.tokens = event.tokens
                    earlier.tools |= event.tools
                elif (key := hash(event.id)) not in self.seen:
                    self.seen.add(key)
                    recent[event.id] = event
                    if agent == MAIN:
                        self.client_total = None  # The session has gone on since that total.
                    if len(recent) > _RECENT:
                        yield recent.pop(next(iter(recent)))
            elif isinstance(event, ClientTotal):
                self.client_total = event
            else:
                self.unread += 1
        yield from recent.values()

    def usage(self, session: str, client: str) -> Usage:
        usage = Usage(
            session=session,
            client=client,
            by_model={},
            by_agent={},
            tool_calls=sum(self.tools.values()),
            by_tool=dict(Counter(self.tools).most_common()),
            started_at=self.first,
            ended_at=self.last,
            unread_lines=self.unread,
        )
        for (agent, model), cell in self.cells.items():
            by_agent = usage.by_agent.setdefault(agent, TokenCounts())
            for spent in (usage, by_agent, usage.by_model.setdefault(model, TokenCounts())):
                spent.add(cell.tokens, cell.turns)
        if usage.total:
            usage.cache_read_token_share = usage.cache_read / usage.total
            usage.orchestrator_token_share = (
                usage.by_agent.get(MAIN, TokenCounts()).total / usage.total
            )
        if self.client_total:
            usage.cost_usd = self.client_total.cost_usd
            pairs = zip(self.client_total.tokens, usage.tokens, strict=False)
            rest = tuple(billed - counted for billed, counted in pairs)
            if rest and min(rest) >= 0:
                usage.side_requests = dict(zip(KINDS, rest, strict=True))
        return usage
