"""Stored cards and runs as views."""

from collections.abc import Iterator

from measure_widget.agents.requests.approval import why_not_rerunnable
from measure_widget.analysis.breakdown import summarize
from measure_widget.analysis.durations import spoken
from measure_widget.analysis.phrases import result_text
from measure_widget.model.card import Card, Unreadable
from measure_widget.model.errors import NotFoundError
from measure_widget.model.quantities import chart_unit, quantities, single_number
from measure_widget.model.run import Run
from measure_widget.model.times import utc_text
from measure_widget.panel import details, manage, movement, rerun, scores, segments
from measure_widget.panel.charts import chart_figure
from measure_widget.panel.guard import READER, Capability
from measure_widget.panel.number_blocks import FIRST_ROWS, Numbers
from measure_widget.panel.tables import chart_table, filed_table
from measure_widget.panel.views import Block, CardView, RunView, Section, Text
from measure_widget.project import Project, Selection
from measure_widget.project.judging import Judging

CHILDREN_SHOWN = 6


class Presenter:
    """Makes the views for one reply."""

    def __init__(
        self,
        project: Project,
        can: frozenset[Capability],
        whole: bool = False,
        all_rows: bool = False,
    ) -> None:
        """`whole` fills in the sections that a live panel asks for only when they are opened."""
        self._project, self._can, self._whole = project, can, whole
        self._rows = None if whole or all_rows else FIRST_ROWS
        self._judging = Judging(project)

    def card(self, card: Card | Unreadable) -> CardView:
        filed = card
        card = self._project.current(card) if isinstance(card, Card) else card
        actions = list(manage.card_actions(card)) if "change" in self._can else []
        if isinstance(card, Unreadable):
            return CardView(id=card.id, title=card.id, error=card.error, actions=actions)
        run, numbers = card.latest, self._numbers(card.latest, card)
        view = CardView(id=card.id, title=card.title, created_at=card.created_at, actions=actions)
        view.question, view.run_count = run.question, card.run_count
        view.rerunnable = "ask_agents" in self._can and not why_not_rerunnable(run)
        try:
            view.latest = self._run(run, card, numbers)
            if isinstance(filed, Card) and filed is not card:
                view.latest.blocks.insert(-1, _passed_over(filed.latest))
                if "change" in self._can:
                    view.actions.insert(-1, manage.include_later(filed.latest))
            view.unsettled = numbers.unsettled()
            view.stale_at = run.stale_at
        except (ArithmeticError, LookupError, TypeError, ValueError) as error:
            view.error = f"its data cannot be drawn ({type(error).__name__})."
        if view.rerunnable:
            view.actions[:0] = rerun.card_actions(card)
        return view

    def run(self, run: Run) -> RunView:
        """A run by itself, as a card's history lists it."""
        return self._run(run, None, self._numbers(run, None))

    def section(self, run: Run, key: str, on_card: bool = False) -> list[Block]:
        """`on_card` says that the run is shown as its card, and so against its history."""
        if key == "table" and run.chart:
            return [chart_table(run.chart, f"Data of {run.title}", chart_unit(run))]
        card = self._project.card(run.id, run.branch or "") if on_card else None
        card = card and self._project.current(card)
        numbers = self._numbers(card.latest if card else run, card)
        if key == "numbers":
            return list(filter(None, [numbers.rows(None)]))
        if key.startswith("number:"):
            return numbers.opened(key.removeprefix("number:"))
        raise NotFoundError("This run has no such section.")

    def _numbers(self, run: Run, card: Card | None) -> Numbers:
        return Numbers(self._project, self._judging, run, card)

    def _run(self, run: Run, card: Card | None, numbers: Numbers) -> RunView:
        sections = list(details.sections(run))
        if run.chart and run.chart.size > 1:
            blocks = self.section(run, "table") if self._whole else None
            sections.insert(bool(run.query), Section(key="table", label="Table", blocks=blocks))
        meta = list(details.origin(run, self._project.store.shared, "see_private" in self._can))
        if run.parent:
            parents = self._project.page(Selection(ids=[run.parent], branch=run.branch))
            parents = parents or self._project.page(Selection(ids=[run.parent]))
            title = next((it.title for it in parents if isinstance(it, Card)), run.parent)
            meta.append(f"{'breakdown of' if run.breakdown else 'explains'} {title}")
        if card:
            sections += self._children(card)
        if card and card.scorecard and run.scorecard:
            graded = list(scores.score_blocks(run.scorecard))
            sections.append(Section(key="scores", label="Latest scores", blocks=graded))
        note = [Text(label="Note:", text=run.note)] if run.note and card else []
        value = single_number(run)
        named = result_text(run) if run.values else None
        return RunView(
            run_id=run.run_id,
            measured_at=run.measured_at,
            meta=meta,
            value=named if value is None else spoken(value, run.unit, movement.DIGITS),
            claim=run.claim,
            note=run.note,
            failure=details.failure(run),
            blocks=[*self._data(run, card, numbers), *note, details.caveats(run)],
            sections=sections,
            footer=list(details.footer(run)),
            actions=list(manage.run_actions(run)) if "change" in self._can and not card else [],
        )

    def _data(self, run: Run, card: Card | None, numbers: Numbers) -> Iterator[Block]:
        yield from numbers.single()
        if run.chart and run.chart.size > 1:
            yield chart_figure(run.chart, run.title, chart_unit(run))
        elif run.chart and (run.value is not None or run.values):
            yield from _lone_point(run)
        yield from numbers.history(None)
        if rows := numbers.rows(self._rows, self._whole and bool(card)):
            yield rows
        yield from numbers.remarks()
        if card and (base := numbers.standing.base):
            for other in self._project.cards(ids=[run.id], branch=base):
                if failure := details.failure(other.latest):
                    yield failure.model_copy(update={"label": f"On {base}:"})
        yield from numbers.other_environments()
        if run.breakdown and (summary := (card and card.breakdown) or summarize(run, None)):
            yield from segments.breakdown_blocks(run, summary)
        if card and card.scorecard:
            yield from scores.summary_blocks(run, card.scorecard)
        elif run.scorecard:
            yield from scores.score_blocks(run.scorecard)
        if run.table:
            yield from filed_table(run, run.table)

    def _children(self, card: Card) -> Iterator[Section]:
        """What explains this card. Each has a card of its own too; the newest breakdown is open."""
        first = True
        chosen = Selection(parent=card.id, branch=card.chosen_branch)
        children = self._project.page(chosen, CHILDREN_SHOWN)
        for child in (self._project.current(it) for it in children if isinstance(it, Card)):
            run, key = child.latest, f"breakdown:{child.id}"
            if run.breakdown and child.breakdown:
                when = f"{run.measured_at:%Y-%m-%d} · {run.branch or movement.NO_BRANCH}"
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


def _passed_over(excluded: Run) -> Text:
    when, where = utc_text(excluded.measured_at), excluded.branch or movement.NO_BRANCH
    text = f"A later run, of {when} on {where}, is excluded: {excluded.excluded}"
    return Text(text=text, tone="muted")


def _lone_point(run: Run) -> Iterator[Text]:
    """A chart of one point, beside other numbers, is a line of text and never a lone bar."""
    for point in quantities(run):
        if point.part == "chart":
            yield Text(label=f"{point.row}:", text=spoken(point.value, point.unit, movement.DIGITS))


def standalone_view(project: Project, card: Card) -> CardView:
    """The whole view of one card, for a terminal or a figure."""
    return Presenter(project, READER | {"see_private"}, whole=True).card(card)
