"""Asks an agent to measure again. Nothing here runs a query: it only writes prompts."""

import uuid
from collections.abc import Iterable
from contextlib import suppress
from datetime import timedelta

from measure_widget.agents.requests.answers import answer_to, latest_run, scheduled_run
from measure_widget.agents.requests.approval import NeedsApproval, require_approval
from measure_widget.agents.requests.links import branch_in, live_links, one_per_session
from measure_widget.agents.requests.prompts import write_prompt
from measure_widget.agents.requests.request_file import RequestFile, RequestFileContents
from measure_widget.agents.requests.schedules import new_schedule, why_paused
from measure_widget.agents.requests.targets import NeedsChoice, NoLink, default_target, reachable
from measure_widget.agents.requests.types import Link, Request, Schedule, StaleResult
from measure_widget.model import limits
from measure_widget.model.card import Card
from measure_widget.model.credentials import mask_credentials
from measure_widget.model.errors import MeasureError, NotFoundError
from measure_widget.model.filing import text_fault
from measure_widget.model.findings import MoreRuns
from measure_widget.model.run import Run
from measure_widget.model.times import now
from measure_widget.project import Project
from measure_widget.store.runs import known_runs
from measure_widget.workspace.git_state import head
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
        """Returns a digest that changes whenever what a panel shows of links or requests does."""
        stamp, contents = self.file.stamp(), self.file.read()
        states: list[object] = [request.state for request in contents.requests.values()]
        states += (schedule.next_at <= now() for schedule in contents.schedules.values())
        links = sorted(link.model_dump_json(exclude={"active_at"}) for link in self.links())
        return query_hash(repr((stamp, states, links)))

    def send(
        self,
        card: Card,
        link: str | None = None,
        approve: str | None = None,
        by: str | None = None,
        timeout: timedelta | None = None,
        more: MoreRuns | None = None,
    ) -> Request:
        """Prompt a live agent to re-run the card: with `by` to break it down, `more` to confirm."""
        run = card.latest
        require_approval(self.project.key, run, approve)
        links = reachable(self.links(), link)
        target = links[0] if link else default_target(run, links)
        self.settle([run.id])
        with self.file.edit() as contents:
            return self.post(contents, run, target, by=by, timeout=timeout, more=more)

    def prompt(
        self,
        card: Card,
        approve: str | None = None,
        by: str | None = None,
        more: MoreRuns | None = None,
    ) -> str:
        """Returns a prompt for the person to paste. The card then waits for the answer."""
        run = card.latest
        require_approval(self.project.key, run, approve)
        request = _new_request(run, _default_timeout(run, more) + TIME_TO_PASTE, by, more)
        self.settle([run.id])
        with self.file.edit() as contents:
            waiting = contents.requests.get(run.id)
            if waiting and _repeats(request, waiting):
                waiting.expires_at = max(waiting.expires_at, request.expires_at)
                request = waiting
            else:
                _require_free(waiting, request)
                contents.add(request)
        return write_prompt(run, request)

    def post(
        self,
        contents: RequestFileContents,
        run: Run,
        link: Link,
        *,
        by: str | None = None,
        timeout: timedelta | None = None,
        scheduled: bool = False,
        more: MoreRuns | None = None,
    ) -> Request:
        """Leave a prompt for a link's server to deliver, unless the same one is on its way."""
        require_approval(self.project.key, run, None)
        request = _new_request(run, timeout or _default_timeout(run, more), by, more)
        waiting = contents.requests.get(run.id)
        if waiting and _repeats(request, waiting) and waiting.session == link.session:
            return waiting
        _require_free(waiting, request)
        request.link, request.session, request.client = link.id, link.session, link.client
        request.branch, request.scheduled = link.branch, scheduled
        contents.add(request)
        contents.outbox[request.id] = write_prompt(run, request)
        return request

    def send_stale(self, link: str | None = None) -> list[StaleResult]:
        """Re-run the stale cards. One that needs an approval or a choice of agent is skipped."""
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
        with self.file.edit() as contents:
            for id, card in stale.items():
                run = card.latest
                try:
                    require_approval(self.project.key, run, None)
                    target = default_target(run, links)
                    if sent == STALE_AT_ONCE:
                        raise MeasureError(f"{sent} go at a time. Ask again when they are done.")
                    timeout = queues[target.id] + _default_timeout(run)
                    outcomes[id].request = self.post(contents, run, target, timeout=timeout)
                    queues[target.id], sent = timeout, sent + 1
                except MeasureError as error:
                    outcomes[id].skipped = str(error)
        return list(outcomes.values())

    def cancel(self, id: str) -> None:
        """Stop waiting for a card's answer or, if the wait has ended, dismiss its mark."""
        with self.file.edit() as contents:
            if (request := contents.requests.get(id)) and request.open:
                recalled = request.id in contents.outbox
                contents.end(
                    request, "cancelled", None if recalled else "The agent may still answer."
                )
            elif request:
                del contents.requests[id]
        if request and request.state != "failed":
            return
        with suppress(NotFoundError):  # With no request, the failure was reported elsewhere.
            after_run = request and request.after_run
            project = self.project
            run = project.run(after_run) if after_run else project.current(project.card(id)).latest
            if run.failure:
                project.annotate(run.run_id, failure="")

    def fail(self, id: str, reason: str, client: str | None, session: str | None) -> None:
        """Record an agent's report that a query failed, whether or not a request asked for it."""
        project = self.project
        branch = head(project.checkout)[0] if project.checkout else None
        own = latest_run(project, id, branch or "")
        run = project.current(project.card(id, branch or "" if own else None)).latest
        _require_text("reason", reason, limits.CLAIM_CHARS)
        reason = mask_credentials(reason.strip())
        self.settle([id])
        with self.file.edit() as contents:
            request = contents.requests.get(id)
            if request is None or not (request.open or request.state == "timed_out"):
                request = contents.requests[id] = _new_request(run, timedelta())
                request.client, request.session, request.branch = client, session, branch
            request.after_run = run.run_id
            contents.end(request, "failed", reason)
        if not request.by:  # With the run, so that every reader of its number is told.
            project.annotate(run.run_id, failure=reason)

    def card_to_schedule(self, id: str, branch: str | None) -> Card:
        """A schedule stays on its branch, unless another is named."""
        current = self.file.read().schedules.get(id)
        if branch is None and current and scheduled_run(self.project, current):
            branch = current.branch
        return self.project.current(self.project.card(id, branch))

    def schedule(self, card: Card, every: str, approve: str | None = None) -> Schedule:
        """Turn on a schedule. Only a person may: no MCP tool or project file may reach this."""
        schedule = new_schedule(card.latest, every)
        require_approval(self.project.key, card.latest, approve, must_see=True)
        with self.file.edit() as contents:
            contents.schedules[card.id] = schedule
        return schedule

    def unschedule(self, id: str) -> None:
        with self.file.edit() as contents:
            if contents.schedules.pop(id, None) is None:
                raise NotFoundError(f"{id!r} has no schedule.")

    def settle(self, ids: Iterable[str]) -> RequestFileContents:
        """End these cards' answered requests, and pause their outdated schedules."""
        # The store is read before the file is locked: a team store can be slow to answer.
        contents = self._without_purged(ids := list(ids))
        answers, pauses = {}, {}
        for id in ids:
            request, schedule = contents.requests.get(id), contents.schedules.get(id)
            if request and request.state != "done" and (run := answer_to(self.project, request)):
                answers[request.id] = run
            if schedule is None or schedule.paused:
                continue
            if why := why_paused(schedule, scheduled_run(self.project, schedule)):
                pauses[id, schedule.query_hash] = why
        if not answers and not pauses:
            return contents
        with self.file.edit() as contents:
            for request in contents.requests.values():
                if request.id in answers and request.state != "done":
                    contents.answer(request, answers[request.id])
            for id, schedule in contents.schedules.items():
                schedule.paused = pauses.get((id, schedule.query_hash), schedule.paused)
        return contents

    def _without_purged(self, ids: list[str]) -> RequestFileContents:
        """What was asked of a purged measurement must not pass to a new one with its id."""
        contents = self.file.read()
        anchors = [contents.schedules[id].run_id for id in ids if id in contents.schedules]
        anchors += [contents.requests[id].after_run for id in ids if id in contents.requests]
        if not (wanted := set(filter(None, anchors))):
            return contents
        row = self.project.scope.stored()
        if not (
            gone := wanted - known_runs(self.project.store, row.id if row else 0, [*wanted]).keys()
        ):
            return contents
        with self.file.edit() as contents:
            schedules, requests = contents.schedules.items(), contents.requests.items()
            contents.schedules = {id: it for id, it in schedules if it.run_id not in gone}
            contents.requests = {id: it for id, it in requests if it.after_run not in gone}
        return contents

    def follow(self, request: Request) -> Request:
        """Returns the request as it stands now, even if another has taken its place."""
        contents = self.settle([request.measurement])
        current = contents.requests.get(request.measurement)
        if current and current.id == request.id:
            return current
        gone = request.model_copy()
        if run := answer_to(self.project, gone):
            contents.answer(gone, run)
        else:
            contents.end(gone, "cancelled", "It was dismissed, or a newer request took its place.")
        return gone


def _new_request(
    run: Run, wait: timedelta, by: str | None = None, more: MoreRuns | None = None
) -> Request:
    if by is not None:
        _require_text("The dimension", by, limits.NAME_CHARS)
    created = now()
    return Request(
        id=uuid.uuid4().hex[:12],
        measurement=run.id,
        by=by and by.strip(),
        more=more,
        query_hash=query_hash(run.to_rerun) if run.query else None,
        after_run=run.run_id,
        created_at=created,
        expires_at=created + wait,
    )


def _repeats(request: Request, waiting: Request) -> bool:
    asked = {"by", "more", "query_hash"}
    return waiting.open and waiting.model_dump(include=asked) == request.model_dump(include=asked)


def _require_free(waiting: Request | None, request: Request) -> None:
    """Only a copied prompt gives way, and only to a request for the same thing."""
    if waiting and waiting.open and (waiting.link or waiting.by != request.by):
        what = f"its breakdown by {waiting.by}" if waiting.by else "another answer"
        raise MeasureError(f"{request.measurement!r} is waiting for {what}. Wait, or cancel that.")


def _default_timeout(run: Run, more: MoreRuns | None = None) -> timedelta:
    """A query that was seen to be slow gets twice its time, and two minutes for the filing."""
    started, finished = run.verification.started_at, run.verification.finished_at
    took = finished - started if started and finished else timedelta()
    runs = more.here + more.of_base if more else 1
    return runs * max(TIMEOUT, min(2 * took + timedelta(minutes=2), timedelta(days=1)))


def _require_text(name: str, text: str, limit: int) -> None:
    if not 0 < len(text.strip()) <= limit:
        raise MeasureError(f"{name} must have 1 to {limit:,} characters.")
    if (fault := text_fault([mask_credentials(text)])) is not None:
        raise MeasureError(f"{name} {fault}.")
