"""Answers a page's requests about one project. Every host uses it, unchanged."""

import logging
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Any, Literal, TypeVar, assert_never

from pydantic import TypeAdapter, ValidationError

from measure_widget.agents.requests.reruns import Reruns
from measure_widget.model.card import Card, Unreadable
from measure_widget.model.errors import MeasureError, NotFoundError, StoreError
from measure_widget.model.run import Run
from measure_widget.panel import manage, rerun
from measure_widget.panel.agent_status import add_agents
from measure_widget.panel.cards import Presenter
from measure_widget.panel.comparison import comparison_blocks
from measure_widget.panel.press import Press
from measure_widget.panel.protocol import (
    ActRequest,
    Blocks,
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
from measure_widget.panel.views import Action, Block, CardView, Header, Outcome, View
from measure_widget.project import Project, Selection

PAGE_CARDS = 12
PAGE_RUNS = 10
PAGE_BYTES = 150_000
MAX_CHANGED = 50
HANDLERS = manage.HANDLERS | rerun.HANDLERS
EVERYTHING = Selection()
log = logging.getLogger(__name__)
V = TypeVar("V", bound=View)


@dataclass(frozen=True)
class Extra:
    """A button that a host adds to each card's menu or to the Export menu. It must only read."""

    name: str
    label: str
    on: Literal["card", "panel"]
    run: "Callable[[Backend, ActRequest], Outcome]"


@dataclass
class Backend:
    project: Project
    selection: Selection = EVERYTHING
    """No request reads a card outside it."""
    read_only: bool = False
    summary: bool = False
    extras: Sequence[Extra] = ()
    _summary: tuple[object, list[Block]] = field(default=(None, []), init=False, repr=False)

    def handle(self, message: object) -> dict[str, Any]:
        """The reply to a request from a page, which may have sent anything at all."""
        try:
            request = _requests().validate_python(message)
        except ValidationError:
            return {"error": "The page sent a request that is not understood. Reload it."}
        try:
            return {"result": self._answer(request).model_dump(mode="json")}
        except MeasureError as error:
            if self.read_only and isinstance(error, StoreError):  # Its text names the store.
                log.debug("%s", error)
                return {"error": "The measurements cannot be read just now."}
            return {"error": str(error)}
        except Exception as error:
            # Under Voila, what a kernel prints reaches the viewer, and a traceback holds paths.
            level = logging.DEBUG if self.read_only else logging.ERROR
            log.log(level, "The panel's %s request failed", request.type, exc_info=True)
            return {"error": f"That failed unexpectedly ({type(error).__name__})."}

    def version(self) -> object:
        """Differs whenever a panel has something new to show. Cheap enough to poll."""
        agents = None
        if not self.read_only:
            with suppress(MeasureError):  # The header reports it.
                agents = self._reruns.token()
        return self.project.revision(), agents

    def page(self, request: PageRequest) -> Page:
        # The revision is read first: a later change is then sent twice, rather than never.
        revision = self.project.revision()
        chosen = replace(self.narrowed(request.query), after=request.after)
        found = self.project.page(chosen, PAGE_CARDS + 1)
        cards = _within_budget(self._views(found[:PAGE_CARDS]))
        more = len(found) > len(cards)
        return Page(
            revision=revision, query=request.query, header=self._header(), cards=cards, more=more
        )

    def changes(self, request: ChangesRequest) -> Changes:
        since, query, revision = request.since, request.query, self.project.revision()
        ids = (self.project.changed_since(since) if revision > since else None) or []
        # A purge leaves no id behind. And a card that left a search was perhaps never in it:
        # its id is not for a reader who is confined to that search.
        reload = not ids or replace(self.selection, ids=None) != EVERYTHING
        ids = [id for id in ids if self._chosen(id)]
        if revision != since and (reload or len(ids) > MAX_CHANGED):
            return Changes(since=since, reload=True, **dict(self.page(PageRequest(query=query))))
        ids += filter(self._chosen, self._parents(ids) - set(ids)) if ids else []
        chosen = replace(self.narrowed(query), ids=[id for id in ids if query.id in (None, id)])
        cards = list(self._views(self.project.page(chosen, None) if ids else []))
        removed = sorted(set(ids) - {card.id for card in cards})
        header = self._header()
        return Changes(
            since=since, revision=revision, query=query, header=header, cards=cards, removed=removed
        )

    def runs(self, request: RunsRequest, whole: bool = False) -> Runs:
        self._require(request.id)
        found = self.project.history(request.id, PAGE_RUNS + 1, request.offset)[::-1]
        runs = _within_budget(map(self._presenter(whole).run, found[:PAGE_RUNS]))
        return Runs(runs=runs, more=len(found) > len(runs))

    def snapshot(self, query: Query | None = None, step: int = 100) -> Iterator[CardView]:
        """Every chosen card, read `step` at a time, with all its sections filled in."""
        chosen = self.narrowed(query or Query())
        while found := self.project.page(chosen, step):
            yield from self._views(found, whole=True)
            chosen = replace(chosen, after=found[-1].id)

    def narrowed(self, query: Query) -> Selection:
        """The part of the selection that a query asks for."""
        chosen, ids = self.selection, self.selection.ids
        if query.id is not None:
            ids = [query.id] if ids is None or query.id in ids else []
        search = f"{chosen.search or ''} {query.search}".strip() or None
        return replace(chosen, search=search, branch=chosen.branch or query.branch, ids=ids)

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
                return Blocks(blocks=self._presenter().section(run, request.key))
            case CompareRequest():
                runs = [self._run(request.id, run_id) for run_id in request.run_ids]
                return Blocks(blocks=list(comparison_blocks(*runs)))
            case ActRequest():
                return self._act(request)
            case _:
                assert_never(request)

    def _act(self, request: ActRequest) -> Outcome:
        for extra in self.extras:
            if extra.name == request.name:
                if extra.on == "card":
                    self._require(request.id or "")
                return extra.run(self, request)
        if self.read_only:
            raise MeasureError("This view is read-only.")
        if request.name not in HANDLERS:
            raise MeasureError("There is no such action. Reload the page.")
        shown = request.query.model_copy(update={"branch": self.narrowed(request.query).branch})
        press = Press(self.project, request.model_copy(update={"query": shown}))
        return HANDLERS[request.name](press)

    def _presenter(self, whole: bool = False) -> Presenter:
        return Presenter(self.project, self.selection, self.read_only, whole)

    def _views(self, cards: list[Card | Unreadable], whole: bool = False) -> Iterator[CardView]:
        for view in map(self._presenter(whole).card, cards):
            if view.latest:
                view.actions[:0] = self._extras("card", view.id)
            yield view

    def _extras(self, on: str, id: str | None = None) -> list[Action]:
        return [Action(label=it.label, name=it.name, id=id) for it in self.extras if it.on == on]

    @cached_property
    def _reruns(self) -> Reruns:
        return Reruns(self.project)

    def _parents(self, ids: list[str]) -> set[str]:
        """A card shows its breakdowns, so it changes when one of them does."""
        pages = (self.project.page(Selection(ids=ids, trashed=it), None) for it in (False, True))
        cards = (card for page in pages for card in page if isinstance(card, Card))
        return {card.latest.parent for card in cards if card.latest.parent}

    def _header(self) -> Header:
        header = Header(
            project=self.project.name,
            count=self.project.count(self.selection),
            branches=self.project.branches() if self.selection == EVERYTHING else [],
            read_only=self.read_only,
            exports=self._extras("panel"),
            actions=[] if self.read_only else [manage.TRASH],
        )
        if not self.read_only:
            add_agents(header, self._reruns)
        if self.summary:
            # Cards go stale by themselves, so a summary lasts a minute at most.
            key = (self.project.revision(), time.time() // 60)
            if self._summary[0] != key:
                self._summary = key, summary_blocks(self.project, self.selection)
            header.summary = self._summary[1]
        return header

    def _chosen(self, id: str) -> bool:
        return self.selection.ids is None or id in self.selection.ids

    def _require(self, id: str) -> None:
        if self._presenter().find(id) is None:
            raise NotFoundError("That measurement is not here. It may have been deleted.")

    def _run(self, id: str, run_id: str) -> Run:
        self._require(id)
        run = self.project.run(run_id)
        if run.id != id:
            raise NotFoundError("That run is not one of this measurement's.")
        return run


@cache
def _requests() -> TypeAdapter[Request]:
    return TypeAdapter(Request)


def _within_budget(views: Iterable[V]) -> list[V]:
    """As many as make a reply of a modest size, and at least one."""
    taken: list[V] = []
    size = 0
    for view in views:
        size += len(view.model_dump_json())
        if taken and size > PAGE_BYTES:
            break
        taken.append(view)
    return taken
