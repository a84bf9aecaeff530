"""Asking an agent to measure again. Nothing here runs a query: it only writes prompts."""

import uuid
from collections.abc import Iterable
from datetime import timedelta

from measure_widget.agents.requests.answers import answer_to, latest_run
from measure_widget.agents.requests.approval import NeedsApproval, pass_gate
from measure_widget.agents.requests.links import branch_in, live_links, one_per_session
from measure_widget.agents.requests.prompts import write_prompt
from measure_widget.agents.requests.schedules import new_schedule, why_paused
from measure_widget.agents.requests.state import RequestFile, RequestState
from measure_widget.agents.requests.targets import NeedsChoice, NoLink, natural_target, reachable
from measure_widget.agents.requests.types import Link, Request, Schedule, StaleResult
from measure_widget.model import limits
from measure_widget.model.card import Card
from measure_widget.model.credentials import mask_credentials
from measure_widget.model.errors import MeasureError, NotFoundError
from measure_widget.model.filing import text_fault
from measure_widget.model.run import Run
from measure_widget.model.times import now
from measure_widget.project import Project
from measure_widget.workspace.trust import query_hash
from measure_widget.workspace.user import private_folder

__all__ = ["NeedsApproval", "NeedsChoice", "NoLink", "Reruns"]

TIMEOUT = timedelta(seconds=180)
TIME_TO_PASTE = timedelta(minutes=12)
STALE_AT_ONCE = 20


class Reruns:
    """A project's links, requests and schedules. They are private to this user and this store."""

    def __init__(self, project: Project) -> None:
        self.project = project
        scope = query_hash(f"{project.store.location}\n{project.key}")
        self.file = RequestFile(private_folder("agents", scope))

    def links(self) -> list[Link]:
        links = one_per_session(live_links(self.file.folder))
        for link in links:
            link.branch = branch_in(link.folder)
        return links

    def token(self) -> str:
        """Differs whenever anything that a panel shows of links or requests would."""
        stamp, state = self.file.stamp(), self.file.read()
        states = [request.state for request in state.requests.values()]
        links = sorted(link.model_dump_json(exclude={"active_at"}) for link in self.links())
        return query_hash(repr((stamp, states, links)))

    def send(
        self,
        card: Card,
        link: str | None = None,
        approve: str | None = None,
        by: str | None = None,
        timeout: timedelta | None = None,
    ) -> Request:
        """Prompt a live agent to re-run the card as shown or, with `by`, to break it down."""
        run = card.latest
        pass_gate(self.project.key, run, approve)
        links = reachable(self.links(), link)
        target = links[0] if link else natural_target(run, links)
        self.settle([run.id])
        with self.file.edit() as state:
            return self.post(state, run, target, by=by, timeout=timeout)

    def prompt(self, card: Card, approve: str | None = None, by: str | None = None) -> str:
        """The prompt, for the person to carry to an agent. The card then waits for its answer."""
        run = card.latest
        pass_gate(self.project.key, run, approve)
        request = _new_request(run, _patience(run) + TIME_TO_PASTE, by)
        self.settle([run.id])
        with self.file.edit() as state:
            waiting = state.requests.get(run.id)
            if waiting and _repeats(request, waiting):
                waiting.expires_at = max(waiting.expires_at, request.expires_at)
                request = waiting
            else:
                state.add(request)
        return write_prompt(run, request)

    def post(
        self,
        state: RequestState,
        run: Run,
        link: Link,
        *,
        by: str | None = None,
        timeout: timedelta | None = None,
        scheduled: bool = False,
    ) -> Request:
        """Leave a prompt for a link's server to deliver, unless the same one is on its way."""
        pass_gate(self.project.key, run, None)
        request = _new_request(run, timeout or _patience(run), by)
        waiting = state.requests.get(run.id)
        if waiting and _repeats(request, waiting) and waiting.session == link.session:
            return waiting
        if waiting and waiting.open and waiting.link:
            raise MeasureError(f"{run.id!r} is waiting for another answer. Wait, or cancel that.")
        request.link, request.session, request.client = link.id, link.session, link.client
        request.branch, request.scheduled = link.branch, scheduled
        state.add(request)
        state.outbox[request.id] = write_prompt(run, request)
        return request

    def send_stale(self, link: str | None = None) -> list[StaleResult]:
        """Re-run what is stale on the branches where an agent is. Skips rather than asks."""
        links = reachable(self.links(), link)
        stale: dict[str, Card] = {}
        for branch in dict.fromkeys([*(each.branch or "" for each in links), None]):
            for card in self.project.cards(None, stale=True, branch=branch):
                stale.setdefault(card.id, card)
        self.settle(stale)
        outcomes = {id: StaleResult(id=id, title=card.title) for id, card in stale.items()}
        # An agent answers in turn, so each request also waits out those ahead of it.
        queues = {each.id: timedelta() for each in links}
        sent = 0
        with self.file.edit() as state:
            for id, card in stale.items():
                run = card.latest
                try:
                    pass_gate(self.project.key, run, None)
                    target = natural_target(run, links)
                    if sent == STALE_AT_ONCE:
                        raise MeasureError(f"{sent} go at a time. Ask again when they are done.")
                    timeout = queues[target.id] + _patience(run)
                    outcomes[id].request = self.post(state, run, target, timeout=timeout)
                    queues[target.id], sent = timeout, sent + 1
                except MeasureError as error:
                    outcomes[id].skipped = str(error)
        return list(outcomes.values())

    def cancel(self, id: str) -> None:
        """Stop waiting for a card's answer or, if the wait has ended, dismiss its mark."""
        with self.file.edit() as state:
            if (request := state.requests.get(id)) and request.open:
                recalled = request.id in state.outbox
                state.end(request, "cancelled", None if recalled else "The agent may still answer.")
            elif request:
                del state.requests[id]

    def fail(self, id: str, reason: str, client: str | None, session: str | None) -> None:
        """An agent says that the query failed, whether or not it was asked from here."""
        run = self.project.card(id).latest
        _require_text("reason", reason, limits.CLAIM_CHARS)
        self.settle([id])
        with self.file.edit() as state:
            request = state.requests.get(id)
            if request is None or request.state == "done":
                request = state.requests[id] = _new_request(run, timedelta())
                request.client, request.session = client, session
            state.end(request, "failed", mask_credentials(reason.strip()))

    def schedule(self, card: Card, every: str, approve: str | None = None) -> Schedule:
        """Only for a person: no MCP tool and no file of a project may reach this."""
        schedule = new_schedule(card.latest, every)
        pass_gate(self.project.key, card.latest, approve, must_see=True)
        with self.file.edit() as state:
            state.schedules[card.id] = schedule
        return schedule

    def unschedule(self, id: str) -> None:
        with self.file.edit() as state:
            if state.schedules.pop(id, None) is None:
                raise NotFoundError(f"{id!r} has no schedule.")

    def settle(self, ids: Iterable[str]) -> RequestState:
        """Updates requests and schedules from the store, however a run arrived there."""
        # The store is read before the file is locked: a team store can be slow to answer.
        state = self.file.read()
        answers, pauses = {}, {}
        for id in ids:
            request, schedule = state.requests.get(id), state.schedules.get(id)
            if request and request.state != "done" and (run := answer_to(self.project, request)):
                answers[request.id] = run
            if schedule is None or schedule.paused:
                continue
            if why := why_paused(schedule, latest_run(self.project, id, schedule.branch or "")):
                pauses[id, schedule.query_hash] = why
        if not answers and not pauses:
            return state
        with self.file.edit() as state:
            for request in state.requests.values():
                if request.id in answers and request.state != "done":
                    state.answer(request, answers[request.id])
            for id, schedule in state.schedules.items():
                schedule.paused = pauses.get((id, schedule.query_hash), schedule.paused)
        return state

    def follow(self, request: Request) -> Request:
        """The request as it stands now, even if another has taken its place."""
        state = self.settle([request.measurement])
        current = state.requests.get(request.measurement)
        if current and current.id == request.id:
            return current
        gone = request.model_copy()
        if run := answer_to(self.project, gone):
            state.answer(gone, run)
        else:
            state.end(gone, "cancelled", "It was dismissed, or a newer request took its place.")
        return gone


def _new_request(run: Run, wait: timedelta, by: str | None = None) -> Request:
    if by is not None:
        _require_text("The dimension", by, limits.NAME_CHARS)
    created = now()
    return Request(
        id=uuid.uuid4().hex[:12],
        measurement=run.id,
        by=by and by.strip(),
        query_hash=query_hash(run.query) if run.query else None,
        after_run=run.run_id,
        created_at=created,
        expires_at=created + wait,
    )


def _repeats(request: Request, waiting: Request) -> bool:
    return waiting.open and (waiting.by, waiting.query_hash) == (request.by, request.query_hash)


def _patience(run: Run) -> timedelta:
    """Longer for a query that was seen to be slow: twice its time, and two minutes to file."""
    started, finished = run.verification.started_at, run.verification.finished_at
    took = finished - started if started and finished else timedelta()
    return max(TIMEOUT, min(2 * took + timedelta(minutes=2), timedelta(days=1)))


def _require_text(name: str, text: str, limit: int) -> None:
    if not 0 < len(text.strip()) <= limit:
        raise MeasureError(f"{name} must have 1 to {limit:,} characters.")
    if (fault := text_fault([mask_credentials(text)])) is not None:
        raise MeasureError(f"{name} {fault}.")
