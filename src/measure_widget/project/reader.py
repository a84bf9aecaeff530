"""Reading a project."""

import warnings
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from measure_widget.analysis.line import Line
from measure_widget.model.card import Card, Unreadable
from measure_widget.model.errors import NotFoundError, StoreError, did_you_mean
from measure_widget.model.metric import Metric
from measure_widget.model.run import Run
from measure_widget.project.scope import Scope
from measure_widget.store import cards, runs
from measure_widget.store.cards import Selection
from measure_widget.store.codec import DamageWarning
from measure_widget.store.writer import MeasurementRow, find_measurement
from measure_widget.workspace.git_state import default_branch
from measure_widget.workspace.metrics import load_metrics

_EVERYTHING = Selection()


class ProjectReader:
    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.store = scope.store
        self.key = scope.key
        self.name = scope.name
        self.checkout = scope.checkout

    def __repr__(self) -> str:
        return f"<Project {self.name}>"

    def cards(self, limit: int | None = 50, offset: int = 0, **selection: Any) -> list[Card]:
        """Newest first. Filter by `search`, `branch`, `origin`, `session`, `ids` or `stale`."""
        page = self.page(Selection(**selection), limit, offset)
        for card in page:
            if isinstance(card, Unreadable):
                warnings.warn(card.error, DamageWarning, stacklevel=2)
        return [card for card in page if isinstance(card, Card)]

    def page(
        self, selection: Selection, limit: int | None = 50, offset: int = 0
    ) -> list[Card | Unreadable]:
        """Like `cards`, but a damaged card keeps its place."""
        page = cards.list_cards(self.store, self._id(), selection, limit, offset)
        for card in page:
            if isinstance(card, Card):
                object.__setattr__(card, "_project", self)
        return page

    def count(self, selection: Selection = _EVERYTHING) -> int:
        project = self._id()
        return cards.count_cards(self.store, project, selection) if project else 0

    def card(self, id: str, branch: str | None = None) -> Card:
        """With a branch, the card as that branch last measured it."""
        for card in self.page(Selection(ids=[id], branch=branch)):
            if isinstance(card, Unreadable):
                raise StoreError(card.error)
            return card
        self._measurement(id)
        raise NotFoundError(f"{id!r} has no run on the branch {branch!r}.")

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
        measurement = self._measurement(id, trashed).id
        keys = runs.run_keys(self.store, measurement, branch, limit, offset)
        return (run for _, run in runs.load_runs(self.store, measurement, keys))

    def run(self, run_id: str) -> Run:
        if run := runs.find_run(self.store, self._id(), run_id):
            return run
        raise NotFoundError(
            f"There is no run {run_id!r}. `measure-widget history ID --json` gives their ids."
        )

    def run_count(self, id: str) -> int:
        """Of a measurement in the trash too."""
        return self._measurement(id, trashed=True).run_count

    def lines(self, id: str) -> list[Line]:
        """One summary a branch, most recently measured first."""
        return cards.list_lines(self.store, self._id(), id)

    def measurements(self) -> list[tuple[str, datetime, datetime | None]]:
        """Each one's id, creation time and, if it is in the trash, deletion time. Oldest first."""
        return cards.created_and_deleted(self.store, self._id())

    def branches(self) -> list[str]:
        return cards.list_branches(self.store, self._id())

    def revision(self) -> int:
        """Differs after any change to the project. Cheap enough to poll."""
        row = self.scope.row()
        return row.revision if row else 0

    def changed_since(self, revision: int) -> list[str] | None:
        """The ids filed to, annotated, deleted or restored since. `None` after a purge."""
        return cards.changed_ids(self.store, self._id(), revision)

    def metrics(self) -> dict[str, Metric]:
        return load_metrics(self.checkout.top) if self.checkout else {}

    def default_branch(self) -> str | None:
        return default_branch(self.checkout) if self.checkout else None

    def _id(self) -> int:
        row = self.scope.row()
        return row.id if row else 0

    def _measurement(self, id: str, trashed: bool = False) -> MeasurementRow:
        row = find_measurement(self.store, self._id(), id)
        if row is None:
            advice = did_you_mean(id, cards.newest_ids(self.store, self._id()))
            raise NotFoundError(
                f"The project {self.name!r} has no measurement {id[:200]!r}."
                + (advice or " `measure-widget list` shows the ids.")
            )
        if row.deleted_at and not trashed:
            raise NotFoundError(f"{id!r} is in the trash. `measure-widget restore` brings it back.")
        return row
