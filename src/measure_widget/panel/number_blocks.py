"""A run's tracked numbers on its card: the single one large, and a row for each named one."""

from collections.abc import Iterator
from functools import cached_property

from measure_widget.analysis.durations import spoken
from measure_widget.analysis.gate import other_machine
from measure_widget.analysis.line import Line
from measure_widget.analysis.nature import is_timed
from measure_widget.analysis.phrases import brief, result_text
from measure_widget.model.card import Card
from measure_widget.model.errors import NotFoundError
from measure_widget.model.findings import Delta
from measure_widget.model.quantities import Quantity, tracked
from measure_widget.model.run import Run
from measure_widget.panel import movement
from measure_widget.panel.distribution import distribution_figure
from measure_widget.panel.plotting import COLOURS
from measure_widget.panel.trend import trend_figure
from measure_widget.panel.views import Block, NumberRow, NumberRows, Text
from measure_widget.project import Project
from measure_widget.project.judging import Judging, Standing
from measure_widget.store.lines import StoredLines

FIRST_ROWS = 10
DETAILED_ROWS = 50
"""So many rows name their shift and, in a file, can be opened."""
OTHER_ENVIRONMENTS = 8
_SPARK_POINTS = 30
_URGENCY = {"worse": 0, "better": 1, "unsettled": 2}


class Numbers:
    """With its card, a run is shown against the history before it."""

    def __init__(self, project: Project, judging: Judging, run: Run, card: Card | None) -> None:
        self._project, self._judging, self._run = project, judging, run
        self._card = card if card and card.run_count > 1 else None
        self._quantities = {quantity.name: quantity for quantity in tracked(run)}

    @cached_property
    def standing(self) -> Standing:
        if not (self._card and self._quantities):
            return Standing([], [], None)
        return self._judging.standing(self._card, self._all_lines)

    def single(self) -> Iterator[Block]:
        """The top of the card, if the run has a single number."""
        if (quantity := self._quantities.get(None)) and self._run.excluded is not None:
            yield Text(label="Excluded:", text=spoken(quantity.value, quantity.unit), tone="muted")
        elif quantity:
            yield movement.headline(quantity, self._deltas.get(None))
            if quantity.row is not None:  # A chart of one point is never drawn as a lone bar.
                yield Text(text=str(quantity.row), tone="muted")
            yield from filter(None, [movement.spread_text(quantity, self._run.statistic)])

    def history(self, name: str | None) -> Iterator[Block]:
        """A quantity's latest shift, its standing against the default branch, and its figures."""
        if (quantity := self._quantities.get(name)) is None:
            return
        run, title = self._run, " · ".join(filter(None, [self._run.title, name]))
        if self._card:
            own = self._own_line
            if shift := own and own.current_shift(own.key_of(quantity)):
                yield movement.shift_text(shift, quantity.higher_is_better)
            if delta := self._base_deltas.get(name):
                against = movement.delta_text(delta, quantity.unit, self.standing.base)
                yield against.model_copy(update={"label": f"{run.branch}:"})
            shifts = own.shifts(own.key_of(quantity)) if own else []
            usual = self._base_deltas.get(name) or self._deltas.get(name)
            yield from filter(None, [trend_figure(quantity, title, self._lines, shifts, usual)])
            if (count := len(self._all_lines.places)) > len(COLOURS):
                text = f"The trend shows {len(COLOURS)} of {count} branches: the most recent."
                yield Text(text=text, tone="muted")
        yield from filter(None, [distribution_figure(quantity, title)])

    def remarks(self) -> Iterator[Text]:
        """Why numbers that a reader expects have no row, or no comparison."""
        run, line = self._run, self._own_line
        if line is None or (number := line.number_of(run.run_id)) is None:
            return
        gone = [
            name
            for name, stretches in line.stretches.items()
            if name and stretches[-1].numbers[-1:] == [number - 1]
        ]
        if gone:
            more = f" and {len(gone) - 3:,} more" if len(gone) > 3 else ""
            yield Text(
                text=f"Not in this run, unlike the last: {', '.join(gone[:3])}{more}.", tone="muted"
            )
        if not self.standing.deltas() and (machine := other_machine(run, self._lines)):
            text = (
                f"Not compared: the other runs were timed on another kind of machine ({machine})."
            )
            yield Text(text=text, tone="muted")

    def unsettled(self) -> str | None:
        """What stands beside Confirm."""
        names = {it.name for it, delta, _ in self.standing.deltas() if delta.more_runs}
        if names and len(self._quantities) > 1:
            return f"Unsettled: {len(names):,} of {len(self._quantities):,} numbers."
        return "Noise could explain the change." if names else None

    def other_environments(self) -> Iterator[Text]:
        """A card shows one environment. How each other one stands on its branch is a line."""
        run = self._run
        places = self._all_lines.places if self._card and self._quantities else []
        others = [
            it for it in places if it[0] == (run.branch or "") and it[1] != (run.environment or "")
        ]
        for place in others[:OTHER_ENVIRONMENTS]:
            if line := self._all_lines.get(*place):
                latest = self._project.run(line.marks[-1].run_id)
                standing = self._judging.standing_of(latest, self._all_lines)
                deltas = [delta for _, delta, _ in standing.deltas()]
                worst = min(
                    deltas, key=lambda it: _URGENCY.get(it.verdict, len(_URGENCY)), default=None
                )
                yield Text(
                    label=f"In {latest.environment or 'no environment'}:",
                    text=", ".join(filter(None, [result_text(latest), standing.in_brief()])),
                    tone=movement.verdict_tone(worst) if worst else "muted",
                )

    def opened(self, name: str) -> list[Block]:
        """What a named number's row opens."""
        if (quantity := self._quantities.get(name)) is None:
            raise NotFoundError(f"This run has no number named {name!r}.")
        delta = self._deltas.get(name)
        words = [
            movement.delta_text(delta, quantity.unit) if delta else None,
            movement.spread_text(quantity, None),
        ]
        return [*filter(None, words), *self.history(name)]

    def rows(self, limit: int | None, filled: bool = False) -> NumberRows | None:
        """With `filled`, rows come with what they open, for a page that cannot ask."""
        # Until a bar has something to be compared with, its chart says all.
        has_history = bool(self._deltas.keys() - {None} or self._base_deltas.keys() - {None})
        named = [
            it
            for it in self._quantities.values()
            if it.name and (has_history or it.part == "values")
        ]
        if len(named) > FIRST_ROWS:
            named.sort(key=self._urgency)
        if not named:
            return None
        rows = [self._row(quantity) for quantity in named[:limit]]
        for row, quantity in zip(rows[:DETAILED_ROWS], named, strict=False):
            if shift := self._own_line and self._own_line.current_shift(row.name):
                row.notes.append(movement.shift_text(shift, quantity.higher_is_better))
            if filled and row.opens:
                row.blocks = self.opened(row.name)
        return NumberRows(rows=rows, total=len(named))

    def _row(self, quantity: Quantity) -> NumberRow:
        name, unit = quantity.name or "", quantity.unit
        notes = []
        if delta := self._deltas.get(name):
            notes.append(Text(text=brief(delta, unit), tone=movement.verdict_tone(delta)))
        if delta := self._base_deltas.get(name):
            text = f"against {self.standing.base}: {brief(delta, unit)}"
            notes.append(Text(text=text, tone=movement.verdict_tone(delta)))
        digits = 4 if is_timed(unit) else movement.DIGITS
        return NumberRow(
            name=name,
            value=spoken(quantity.value, unit, digits),
            notes=notes,
            sparkline=_heights(self._recent(name)),
            opens=bool(self._card or quantity.repeats or quantity.low is not None),
        )

    def _recent(self, name: str) -> list[float]:
        """Its newest values. A branch's follow those of its base."""
        stretches = self._own_line.stretches.get(name) if self._own_line else None
        values = stretches[-1].values if stretches else []
        base = self.standing.base and self._all_lines.get(self.standing.base, self._run.environment)
        before = base.stretches.get(name) if base and name in self._base_deltas else None
        if before and stretches and before[-1].unit == stretches[-1].unit:
            return (before[-1].values + values)[-_SPARK_POINTS:]
        delta = self._base_deltas.get(name) or (
            self._deltas.get(name) if len(values) == 1 else None
        )
        return ([delta.base, *values] if delta else values)[-_SPARK_POINTS:]

    def _urgency(self, quantity: Quantity) -> tuple[int, float]:
        deltas = filter(None, (it.get(quantity.name) for it in (self._deltas, self._base_deltas)))
        news = [
            (_URGENCY[it.verdict], -abs(it.percent or 0)) for it in deltas if it.verdict in _URGENCY
        ]
        return min(news, default=(len(_URGENCY), 0))

    @cached_property
    def _deltas(self) -> dict[str | None, Delta]:
        return {it.name: it.delta for it in self.standing.own if it.delta}

    @cached_property
    def _base_deltas(self) -> dict[str | None, Delta]:
        return {it.name: it.delta for it in self.standing.against_base if it.delta}

    @cached_property
    def _all_lines(self) -> StoredLines:
        return self._project.lines(self._run.id)

    @cached_property
    def _own_line(self) -> Line | None:
        return self._all_lines.get(self._run.branch, self._run.environment) if self._card else None

    @cached_property
    def _lines(self) -> list[Line]:
        """Those that a trend has colours for: its own, the default branch's, then the newest."""
        places, own = self._all_lines.places, self._run.branch or ""
        default = self._judging.default_branch if len(places) > 1 else None
        recent = sorted(places, key=lambda place: place[0] not in (own, default))[: len(COLOURS)]
        recent.sort(key=lambda place: (place[0] != default, not place[0], place))
        return [line for place in recent if (line := self._all_lines.get(*place))]


def _heights(values: list[float]) -> list[int]:
    """From 0 to 100. A change of under a tenth is not blown up to the whole height."""
    if len(values) < 2:
        return []
    middle = max(values) / 2 + min(values) / 2
    half = max(max(values) / 2 - min(values) / 2, abs(middle) / 20) or 1
    return [round(50 + (value / 2 - middle / 2) / half * 100) for value in values]
