"""Reading a project."""

import copy
import warnings
from collections.abc import Container, Iterable, Iterator
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, Any, Protocol, Self

from measure_widget.model.card import Card, Unreadable
from measure_widget.model.errors import MeasureError, NotFoundError, StoreError, did_you_mean
from measure_widget.model.findings import Shift
from measure_widget.model.metric import Metric
from measure_widget.model.run import Run
from measure_widget.project.confinement import without_parent
from measure_widget.project.scope import Scope
from measure_widget.store import cards, runs
from measure_widget.store.cards import EVERYTHING, Selection
from measure_widget.store.codec import DamageWarning
from measure_widget.store.measurements import MeasurementRow, all_measurements, find_measurement
from measure_widget.workspace.git_state import default_branch
from measure_widget.workspace.metrics import load_metrics

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

    from measure_widget.store.lines import StoredLines


class Drawer(Protocol):
    """Draws a project's cards. Drawing is a higher layer's job, so that layer hands one in."""

    def figure(self, project: Any, card: Card, name: str | None) -> "Figure": ...

    def mimebundle(self, project: Any, card: Card) -> Any: ...


class ProjectReader:
    def __init__(self, scope: Scope, drawer: Drawer | None = None) -> None:
        self.scope = scope
        self.store = scope.store
        self.key = scope.key
        self.name = scope.name
        self.checkout = scope.checkout
        self.confinement = EVERYTHING
        self._drawer = drawer

    def __repr__(self) -> str:
        return f"<Project {self.name}>"

    def confined(self, selection: Selection) -> Self:
        """The same project, in which nothing outside the selection can be read or changed."""
        narrower = copy.copy(self)
        narrower.confinement = selection.within(self.confinement)
        return narrower

    def cards(self, limit: int | None = 50, offset: int = 0, **selection: Any) -> list[Card]:
        """Newest first. Filter by search, branch, origin, session, tag, ids or stale."""
        page = self.page(Selection(**selection), limit, offset)
        for card in page:
            if isinstance(card, Unreadable):
                warnings.warn(card.error, DamageWarning, stacklevel=2)
        return [card for card in page if isinstance(card, Card)]

    def page(
        self, selection: Selection, limit: int | None = 50, offset: int = 0
    ) -> list[Card | Unreadable]:
        """Like `cards`, but a damaged card keeps its place."""
        return self._page(self._id(), selection, limit, offset)

    def all_cards(
        self, selection: Selection = EVERYTHING, step: int = 100
    ) -> Iterator[Card | Unreadable]:
        """Every selected card, newest first, read `step` at a time."""
        while page := self.page(selection, step):
            yield from page
            selection = replace(selection, after=page[-1].id)

    def count(self, selection: Selection = EVERYTHING) -> int:
        project, chosen = self._id(), selection.within(self.confinement)
        return cards.count_cards(self.store, project, chosen) if project else 0

    def card(self, id: str, branch: str | None = None) -> Card:
        """With a branch, the card as that branch last measured it."""
        return self._card(self._id(), id, branch)

    def current(self, card: Card) -> Card:
        """The card as it is shown: if its latest run is excluded, by the newest one that counts."""
        if card.latest.excluded is None:
            return card
        from measure_widget.project.judging import Judging

        return Judging(self).by_counted_run(card)

    def history(
        self, id: str, limit: int | None = None, offset: int = 0, branch: str | None = None
    ) -> list[Run]:
        """Oldest first. `limit` and `offset` count back from the newest run."""
        return list(self.runs(id, limit, offset, branch))

    def runs(
        self,
        id: str,
        limit: int | None = None,
        offset: int = 0,
        branch: str | None = None,
        trashed: bool = False,
    ) -> Iterator[Run]:
        """`history`, streamed. With `trashed`, a measurement in the trash is read too."""
        branch = Selection(branch=branch).within(self.confinement).branch
        found = runs.load_runs(self.store, self.measurement(id, trashed), branch, limit, offset)
        return found if self.confinement == EVERYTHING else self.within_reach(found)

    def within_reach(self, found: Iterable[Run]) -> Iterator[Run]:
        """The runs, without what they say of measurements outside the confinement."""
        reaches = cache(self.reaches)
        return (
            run if not run.parent or reaches(run.parent) else without_parent(run) for run in found
        )

    def run(self, run_id: str) -> Run:
        run = runs.find_run(self.store, self._id(), run_id)
        if run and self.reaches(run.id) and self.confinement.branch in (None, run.branch or ""):
            return next(self.within_reach([run]))
        raise NotFoundError(
            f"There is no run {run_id!r}. `measure-widget history ID --json` gives their ids."
        )

    def run_count(self, id: str) -> int:
        """Of a measurement in the trash too."""
        return self.measurement(id, trashed=True).run_count

    def lines(self, id: str) -> "StoredLines":
        """The summaries of a measurement's history: one for each branch and environment."""
        from measure_widget.store.lines import StoredLines

        return StoredLines(self.store, self.measurement(id, trashed=True), self.confinement.branch)

    def measurements(self) -> list[MeasurementRow]:
        """Oldest first. Unless the project is confined, those in the trash too."""
        rows = all_measurements(self.store, self._id())
        if self.confinement == EVERYTHING:
            return rows
        chosen = set(cards.selected_ids(self.store, self._id(), self.confinement))
        return [row for row in rows if row.slug in chosen]

    def measurement(self, id: str, trashed: bool = False) -> MeasurementRow:
        """With `trashed`, one in the trash is found too."""
        project = self._id()
        row = find_measurement(self.store, project, id) if self.reaches(id) else None
        if row is None and self.confinement != EVERYTHING:
            raise NotFoundError("That measurement is not here. It may have been deleted.")
        if row is None:
            advice = did_you_mean(id, cards.newest_ids(self.store, project))
            raise NotFoundError(
                f"The project {self.name!r} has no measurement {id[:200]!r}."
                + (advice or " `measure-widget list` shows the ids.")
            )
        if row.deleted_at and not trashed:
            raise NotFoundError(f"{id!r} is in the trash. `measure-widget restore` brings it back.")
        return row

    def reaches(self, id: str) -> bool:
        """Whether the id is inside the selection that the project is confined to."""
        if replace(self.confinement, ids=None) == EVERYTHING:
            return self.confinement.ids is None or id in self.confinement.ids
        return any(self.count(Selection(ids=[id], trashed=it)) for it in (False, True))

    def branches(self, recent_first: bool = False) -> list[str]:
        """Those that have runs, by name."""
        if self.confinement == EVERYTHING and not recent_first:
            return cards.list_branches(self.store, self._id())
        recent = cards.recent_branches(self.store, self._id(), self.confinement)
        return recent if recent_first else sorted(recent)

    def revision(self) -> int:
        """Differs after any change to the project. Cheap enough to poll."""
        row = self.scope.row()
        return row.revision if row else 0

    def changed_since(self, revision: int, known: Container[str] = ()) -> list[str] | None:
        """The ids filed to, annotated, deleted or restored since. `None` if that cannot be told.

        A purge leaves no id behind. An id outside the confinement is given only if it is `known`
        to the reader already: its card may have just left a search.
        """
        ids = cards.changed_ids(self.store, self._id(), revision)
        return ids and [id for id in ids if id in known or self.reaches(id)]

    def metrics(self) -> dict[str, Metric]:
        return load_metrics(self.checkout.top) if self.checkout else {}

    def default_branch(self) -> str | None:
        return default_branch(self.checkout) if self.checkout else None

    def named_shifts(self, card: Card, branch: str | None) -> list[Shift]:
        try:
            lines = list(self.lines(card.id).all(branch))
        except NotFoundError:  # It was purged after the card was read.
            return []
        names = [quantity.name for quantity in card.quantities if quantity.name]
        return [shift for name in names for line in lines for shift in line.shifts(name)]

    def figure(self, card: Card, name: str | None) -> "Figure":
        if self._drawer is None:
            raise MeasureError("Open the project with measure_widget.open() to draw its cards.")
        return self._drawer.figure(self, card, name)

    def mimebundle(self, card: Card) -> Any:
        return self._drawer.mimebundle(self, card) if self._drawer else {}

    def _id(self) -> int:
        row = self.scope.row()
        return row.id if row else 0

    def _page(
        self, project: int, selection: Selection, limit: int | None, offset: int
    ) -> list[Card | Unreadable]:
        chosen = selection.within(self.confinement)
        page = cards.list_cards(self.store, project, chosen, limit, offset)
        for card in page:
            if isinstance(card, Card):
                card.read_from(self, chosen.branch)
                if self.confinement != EVERYTHING:
                    self._confine(project, card)
        return page

    def _confine(self, project: int, card: Card) -> None:
        card.latest = next(self.within_reach([card.latest]))
        if (branch := self.confinement.branch) is not None:
            card.run_count = runs.count_on_branch(self.store, project, card.id, branch)

    def _card(self, project: int, id: str, branch: str | None) -> Card:
        for card in self._page(project, Selection(ids=[id], branch=branch), 1, 0):
            if isinstance(card, Unreadable):
                raise StoreError(card.error)
            return card
        self.measurement(id)
        raise NotFoundError(f"{id!r} has no run on the branch {branch!r}.")
