"""Answers a page's requests about one project. Every host uses it, unchanged."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property
from typing import Any, Literal, NamedTuple, TypeVar, assert_never

from pydantic import TypeAdapter, ValidationError

from measure_widget.agents.requests.reruns import Reruns
from measure_widget.model.card import Card, Unreadable
from measure_widget.model.errors import MeasureError, NotFoundError, StoreError
from measure_widget.model.run import Run
from measure_widget.panel import manage, rerun
from measure_widget.panel.agent_status import add_agents
from measure_widget.panel.cards import Presenter
from measure_widget.panel.guard import OWNER, READER, Button, Guard
from measure_widget.panel.press import Press
from measure_widget.panel.protocol import (
    ActRequest,
    Blocks,
    BranchesRequest,
    Changes,
    ChangesRequest,
    CompareRequest,
    Page,
    PageRequest,
    Query,
    Request,
    Runs,
    RunsRequest,
    SectionRequest,
)
from measure_widget.panel.summary import summary_blocks
from measure_widget.panel.views import Action, Block, CardView, Header, Outcome, StaleList, View
from measure_widget.project import Project, Selection
from measure_widget.store.cards import EVERYTHING

PAGE_CARDS = 12
PAGE_RUNS = 10
PAGE_BYTES = 150_000
BULK_PAGES = 8
MAX_CHANGED = 50
BUTTONS = {
    **{name: Button("change", handler) for name, handler in manage.HANDLERS.items()},
    **{name: Button("ask_agents", handler) for name, handler in rerun.HANDLERS.items()},
}

log = logging.getLogger(__name__)
V = TypeVar("V", bound=View)


class Extra(NamedTuple):
    """A button that a host adds to each card's menu or to the Export menu. It must only read."""

    name: str
    label: str
    on: Literal["card", "panel"]
    handler: Callable[[Press], Outcome]


class Backend:
    def __init__(
        self,
        project: Project,
        selection: Selection = EVERYTHING,
        read_only: bool = False,
        summary: bool = False,
        extras: Sequence[Extra] = (),
    ) -> None:
        """No request reads or changes anything outside `selection`."""
        self._guard = Guard(project, selection, READER if read_only else OWNER)
        self.project, self._can = self._guard.project, self._guard.capabilities
        self.read_only = read_only
        self._extras = extras
        self._buttons = BUTTONS | {it.name: Button("read", it.handler) for it in extras}
        self._has_summary = summary
        self._summary: tuple[object, list[Block | StaleList]] = None, []
        self._sent: set[str] = set()

    def handle(self, message: object) -> dict[str, Any]:
        """The reply to a request from a page, which may have sent anything at all."""
        try:
            request = _requests().validate_python(message)
        except ValidationError:
            return {"error": "The page sent a request that is not understood. Reload it."}
        is_private = "see_private" in self._can
        try:
            return {"result": self._answer(request).model_dump(mode="json")}
        except MeasureError as error:
            if isinstance(error, StoreError) and not is_private:  # Its text names the store.
                log.debug("%s", error)
                return {"error": "The measurements cannot be read just now."}
            return {"error": str(error)}
        except Exception as error:
            # Under Voila, what a kernel prints reaches the viewer, and a traceback holds paths.
            level = logging.ERROR if is_private else logging.DEBUG
            log.log(level, "The panel's %s request failed", request.type, exc_info=True)
            return {"error": f"That failed unexpectedly ({type(error).__name__})."}

    def version(self) -> object:
        """Differs whenever a panel has something new to show. Cheap enough to poll."""
        agents = None
        if "ask_agents" in self._can:
            with suppress(MeasureError):  # The header reports it.
                agents = self._reruns.token()
        return self.project.revision(), agents

    def page(self, request: PageRequest) -> Page:
        # The revision is read first: a later change is then sent twice, rather than never.
        revision = self.project.revision()
        chosen = replace(request.query.selection(), after=request.after)
        pages = BULK_PAGES if request.bulk else 1
        found = self.project.page(chosen, pages * PAGE_CARDS + 1)
        cards = _within_budget(self.views(found[: pages * PAGE_CARDS]), pages * PAGE_BYTES)
        more = len(found) > len(cards)
        return Page(
            revision=revision,
            query=request.query,
            header=self.header(request.query),
            cards=cards,
            more=more,
        )

    def changes(self, request: ChangesRequest) -> Changes:
        since, query, revision = request.since, request.query, self.project.revision()
        ids = self.project.changed_since(since, self._sent) if revision > since else []
        if ids is None or revision < since or len(ids) > MAX_CHANGED:
            return Changes(since=since, reload=True, **dict(self.page(PageRequest(query=query))))
        ids += filter(self.project.reaches, self._parents(ids) - set(ids)) if ids else []
        chosen = Selection(ids=ids).within(query.selection())
        cards = list(self.views(self.project.page(chosen, None) if ids else []))
        removed = sorted(set(ids) - {card.id for card in cards})
        header = self.header(query)
        return Changes(
            since=since, revision=revision, query=query, header=header, cards=cards, removed=removed
        )

    def runs(self, request: RunsRequest) -> Runs:
        found = self.project.history(request.id, PAGE_RUNS + 1, request.offset)[::-1]
        runs = _within_budget(map(self._presenter().run, found[:PAGE_RUNS]))
        return Runs(runs=runs, more=len(found) > len(runs))

    def whole_runs(self, id: str, limit: int) -> Runs:
        """A card's newest runs, with all their sections filled in."""
        found = self.project.history(id, limit + 1)[::-1]
        runs = list(map(self._presenter(whole=True).run, found[:limit]))
        return Runs(runs=runs, more=len(found) > limit)

    def snapshot(self, query: Query | None = None, step: int = 100) -> Iterator[CardView]:
        """Every chosen card, read `step` at a time, with all its sections filled in."""
        cards = self.project.all_cards((query or Query()).selection(), step)
        return self.views(cards, whole=True)

    def header(self, query: Query) -> Header:
        count = self.project.count()
        header = Header(
            project=self.project.name,
            count=count,
            matching=count if query == Query() else self.project.count(query.selection()),
            branches=self.project.branches(),
            read_only="change" not in self._can,
            exports=self._extra_actions("panel"),
            actions=[manage.TRASH] if "change" in self._can else [],
        )
        header.empty = None if header.matching else self.why_empty(query)
        header.compared = header.branches if len(header.branches) > 1 else []
        if "ask_agents" in self._can:
            add_agents(header, self._reruns, query.branch)
        if self._has_summary:
            if self._summary[0] != (key := (self.project.revision(), query.branch)):
                self._summary = key, summary_blocks(self.project, query.branch)
            header.summary = self._summary[1]
        return header

    def why_empty(self, query: Query) -> str | None:
        """`None` if nothing has been filed yet."""
        project, is_owner = self.project, "see_private" in self._can
        if (row := project.scope.stored()) and row.deleted_at:
            return "This project is in the trash." if is_owner else "No measurement is here."
        if query.id is not None:
            return "The measurement that this link names is not here."
        if project.count():
            return "No measurement matches"
        if project.confinement == EVERYTHING:
            return None
        if is_owner and project.count(Selection(trashed=True)):
            return "What was shown here is in the trash."
        return "No such measurement is here."

    def _answer(self, request: Request) -> View:
        match request:
            case PageRequest():
                return self.page(request)
            case ChangesRequest():
                return self.changes(request)
            case RunsRequest():
                return self.runs(request)
            case SectionRequest():
                run = self._run(request.id, request.run_id)
                blocks = self._presenter().section(run, request.key, request.on_card)
                return Blocks(blocks=blocks)
            case CompareRequest():
                from measure_widget.panel.comparison import comparison_blocks

                runs = [self._run(request.id, run_id) for run_id in request.run_ids]
                return Blocks(blocks=list(comparison_blocks(*runs)))
            case BranchesRequest():
                from measure_widget.panel.branches import branch_comparison, default_pair

                pair = default_pair(self.project, request.branch, request.base)
                return branch_comparison(self.project, *pair)
            case ActRequest():
                return self._guard.press(self._buttons.get(request.name), request)
            case _:
                assert_never(request)

    def _presenter(self, whole: bool = False) -> Presenter:
        return Presenter(self.project, self._can, whole, all_rows=self._has_summary)

    def views(self, cards: Iterable[Card | Unreadable], whole: bool = False) -> Iterator[CardView]:
        for view in map(self._presenter(whole).card, cards):
            self._sent.add(view.id)
            if view.latest:
                view.actions[:0] = self._extra_actions("card", view.id)
            yield view

    def _extra_actions(self, on: str, id: str | None = None) -> list[Action]:
        return [Action(label=it.label, name=it.name, id=id) for it in self._extras if it.on == on]

    @cached_property
    def _reruns(self) -> Reruns:
        return Reruns(self.project)

    def _parents(self, ids: list[str]) -> set[str]:
        """A card shows its breakdowns, so it changes when one of them does."""
        pages = (self.project.page(Selection(ids=ids, trashed=it), None) for it in (False, True))
        cards = (card for page in pages for card in page if isinstance(card, Card))
        return {card.latest.parent for card in cards if card.latest.parent}

    def _run(self, id: str, run_id: str) -> Run:
        self.project.measurement(id)
        run = self.project.run(run_id)
        if run.id != id:
            raise NotFoundError("That run is not one of this measurement's.")
        return run


@cache
def _requests() -> TypeAdapter[Request]:
    return TypeAdapter(Request)


def _within_budget(views: Iterable[V], budget: int = PAGE_BYTES) -> list[V]:
    """As many as make a reply of a modest size, and at least one."""
    taken: list[V] = []
    size = 0
    for view in views:
        size += len(view.model_dump_json())
        if taken and size > budget:
            break
        taken.append(view)
    return taken
