"""Stored cards and runs as views."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from measure_widget.analysis.line import Line
from measure_widget.model.card import Card, Unreadable
from measure_widget.model.errors import NotFoundError
from measure_widget.model.numbers import format_quantity
from measure_widget.model.run import Run
from measure_widget.model.times import parse_duration
from measure_widget.panel import details, manage, trend
from measure_widget.panel.charts import chart_figure
from measure_widget.panel.tables import chart_table, table_view
from measure_widget.panel.views import Block, CardView, RunView, Section, Text
from measure_widget.project import Project, Selection


@dataclass
class Presenter:
    """Makes the views for one reply. It shows no card that is outside `selection`."""

    project: Project
    selection: Selection
    read_only: bool = True
    whole: bool = False
    """Fill in the sections that a live panel asks for only when they are opened."""

    def card(self, card: Card | Unreadable) -> CardView:
        actions = [] if self.read_only else list(manage.card_actions(card))
        if isinstance(card, Unreadable):
            return CardView(id=card.id, title=card.id, error=card.error, actions=actions)
        run = card.latest
        view = CardView(id=card.id, title=card.title, created_at=card.created_at, actions=actions)
        try:
            view.latest = self.run(run, card)
            if run.stale_after:
                view.stale_at = run.measured_at + parse_duration(run.stale_after)
        except (ArithmeticError, LookupError, TypeError, ValueError) as error:
            view.error = f"its data cannot be drawn ({type(error).__name__})."
        view.question, view.run_count = run.question, card.run_count
        return view

    def run(self, run: Run, card: Card | None = None) -> RunView:
        """With its card, a run is shown against the history before it."""
        value = run.scalar
        sections = list(details.sections(run))
        if run.chart and _has_chart(run):
            blocks = self.section(run, "table") if self.whole else None
            sections.insert(bool(run.query), Section(key="table", label="Table", blocks=blocks))
        note = [Text(label="Note:", text=run.note)] if run.note else []
        return RunView(
            run_id=run.run_id,
            measured_at=run.measured_at,
            meta=list(details.origin(run, self.project.store.shared)),
            value=None if value is None else format_quantity(value, run.unit, trend.DIGITS),
            claim=run.claim,
            blocks=[*self._data(run, card), *note, details.caveats(run)],
            sections=sections,
            footer=list(details.footer(run)),
            actions=[] if self.read_only else list(manage.run_actions(run)),
        )

    def section(self, run: Run, key: str) -> list[Block]:
        if key == "table" and run.chart:
            return [chart_table(run.chart, f"Data of {run.title}")]
        raise NotFoundError("This run has no such section.")

    def find(self, id: str) -> Card | Unreadable | None:
        if self.selection.ids is not None and id not in self.selection.ids:
            return None
        return next(iter(self.project.page(replace(self.selection, ids=[id]))), None)

    @cached_property
    def default_branch(self) -> str | None:
        return self.project.default_branch()

    def _data(self, run: Run, card: Card | None) -> Iterator[Block]:
        if (value := run.scalar) is not None:
            yield trend.headline(run, value, card.delta if card else None)
            if run.chart and not _has_chart(run):
                yield Text(text=str(run.chart.series[0].points[0].x), tone="muted")
        if run.chart and _has_chart(run):
            yield chart_figure(run.chart, run.title, run.unit if value is None else None)
        if card and value is not None:
            yield from self._trend(card, self.project.lines(card.id))
        if run.table:
            yield table_view(run.title, run.table.columns, run.table.rows)

    def _trend(self, card: Card, lines: list[Line]) -> Iterator[Block]:
        yield from trend.movements(card, lines, self.default_branch)
        if figure := trend.trend_figure(card, lines, self.default_branch):
            yield figure


def _has_chart(run: Run) -> bool:
    """A chart of one point is a single number, never a lone bar."""
    return run.chart is not None and sum(len(it.points) for it in run.chart.series) > 1


def standalone_view(card: Card) -> CardView:
    """The whole view of a card that the Python API returned."""
    project = getattr(card, "_project", None)
    if project is None:
        raise NotFoundError("This card is a copy. Read it with project.card(id) to draw it.")
    return Presenter(project, Selection(), whole=True).card(card)
