"""Stored cards and runs as views."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from measure_widget.agents.requests.approval import why_not_rerunnable
from measure_widget.analysis.breakdown import summarize
from measure_widget.analysis.durations import spoken
from measure_widget.model.card import Card, Unreadable
from measure_widget.model.errors import NotFoundError
from measure_widget.model.run import Run
from measure_widget.model.times import parse_duration
from measure_widget.panel import details, manage, rerun, scores, segments, trend
from measure_widget.panel.charts import chart_figure
from measure_widget.panel.plotting import COLOURS
from measure_widget.panel.tables import chart_table, table_view
from measure_widget.panel.views import Block, CardView, RunView, Section, Text
from measure_widget.project import Project, Selection

CHILDREN_SHOWN = 6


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
        view.rerunnable = not self.read_only and not why_not_rerunnable(run)
        if view.rerunnable:
            view.actions[:0] = rerun.card_actions(card)
        return view

    def run(self, run: Run, card: Card | None = None) -> RunView:
        """With its card, a run is shown against the history before it."""
        value = run.scalar
        sections = list(details.sections(run))
        if run.chart and _has_chart(run):
            blocks = self.section(run, "table") if self.whole else None
            sections.insert(bool(run.query), Section(key="table", label="Table", blocks=blocks))
        meta = list(details.origin(run, self.project.store.shared))
        if run.parent:
            parent = self.find(run.parent)
            title = parent.title if isinstance(parent, Card) else run.parent
            meta.append(f"{'breakdown of' if run.breakdown else 'explains'} {title}")
        if card:
            sections += self._children(card)
        if card and card.scorecard and run.scorecard:
            graded = list(scores.score_blocks(run.scorecard))
            sections.append(Section(key="scores", label="Latest scores", blocks=graded))
        note = [Text(label="Note:", text=run.note)] if run.note else []
        return RunView(
            run_id=run.run_id,
            measured_at=run.measured_at,
            meta=meta,
            value=None if value is None else spoken(value, run.unit, trend.DIGITS),
            claim=run.claim,
            blocks=[*self._data(run, card), *note, details.caveats(run)],
            sections=sections,
            footer=list(details.footer(run)),
            actions=[] if self.read_only or card else list(manage.run_actions(run)),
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
            yield from self._trend(card)
        if run.breakdown and (summary := (card and card.breakdown) or summarize(run, None)):
            yield from segments.breakdown_blocks(run, summary)
        if card and card.scorecard:
            yield from scores.summary_blocks(run, card.scorecard)
        elif run.scorecard:
            yield from scores.score_blocks(run.scorecard)
        if run.table:
            yield table_view(run.title, run.table.columns, run.table.rows)

    def _trend(self, card: Card) -> Iterator[Block]:
        if card.run_count == 1:
            return
        lines, default = self.project.lines(card.id), self.default_branch
        elsewhere = default not in (None, card.latest.branch)
        bases = self.project.history(card.id, 1, branch=default) if elsewhere else []
        yield from trend.movements(card.latest, lines, next(iter(bases), None))
        if figure := trend.trend_figure(card, lines, default):
            yield figure
        if len(lines) > len(COLOURS):
            text = f"The trend shows {len(COLOURS)} of {len(lines)} branches: the most recent."
            yield Text(text=text, tone="muted")

    def _children(self, card: Card) -> Iterator[Section]:
        """What explains this card. Each has a card of its own too; the newest breakdown is open."""
        first = True
        for child in self.project.page(replace(self.selection, parent=card.id), CHILDREN_SHOWN):
            if isinstance(child, Unreadable):
                continue
            run, key = child.latest, f"breakdown:{child.id}"
            if run.breakdown and child.breakdown:
                when = f"{run.measured_at:%Y-%m-%d} · {run.branch or trend.NO_BRANCH}"
                blocks: list[Block] = [
                    Text(text=run.claim),
                    Text(text=when, tone="muted"),
                    segments.segment_table(run, child.breakdown),
                ]
                if (caveats := details.caveats(run)).items:
                    blocks.append(caveats)
                yield Section(key=key, label=f"By {run.breakdown.by}", blocks=blocks, open=first)
                first = False
            elif reasons := list(details.reasons(run)):
                yield Section(
                    key=f"why:{child.id}", label=f"Why this way: {run.title}", blocks=reasons
                )


def _has_chart(run: Run) -> bool:
    """A chart of one point is a single number, never a lone bar."""
    return run.chart is not None and sum(len(it.points) for it in run.chart.series) > 1


def standalone_view(card: Card) -> CardView:
    """The whole view of a card that the Python API returned."""
    project = getattr(card, "_project", None)
    if project is None:
        raise NotFoundError("This card is a copy. Read it with project.card(id) to draw it.")
    return Presenter(project, Selection(), whole=True).card(card)
