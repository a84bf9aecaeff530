"""What is under an average: its segments, and a change split into mix and rate."""

from collections.abc import Iterator

from measure_widget.analysis.phrases import change_text
from measure_widget.model.findings import BreakdownSummary, SegmentEffect
from measure_widget.model.numbers import format_number, format_quantity
from measure_widget.model.run import Run
from measure_widget.panel.plotting import (
    COLOURS,
    NEUTRAL,
    figure,
    literal,
    number_axis,
    room_for_labels,
)
from measure_widget.panel.tables import table_view
from measure_widget.panel.views import Block, Cell, Figure, TableBlock, Text


def breakdown_blocks(run: Run, summary: BreakdownSummary) -> Iterator[Block]:
    yield segment_table(run, summary)
    if summary.groups:
        rows = [
            [group.name, _step(None, group.total, run.unit), _step(None, group.adjusted, run.unit)]
            for group in summary.groups
        ]
        yield table_view("Groups", ["Group", "Overall", "At the same mix"], rows)
    before, mix, rate = summary.total_before, summary.mix_effect, summary.rate_effect
    if before is None or mix is None or rate is None:
        yield Text(label="Weighted mean:", text=format_quantity(summary.total, run.unit))
    else:
        yield _waterfall(run, before, mix, rate, summary.total)


def segment_table(run: Run, summary: BreakdownSummary) -> TableBlock:
    compared = summary.mix_effect is not None
    grouped = any(segment.group for segment in summary.segments)

    def row(segment: SegmentEffect) -> list[str | Cell]:
        shares = [it and it * 100 for it in (segment.share_before, segment.share)]
        cells: list[str | Cell] = [
            *[segment.group or ""] * grouped,
            segment.name,
            _step(shares[0], shares[1], "%", compared),
            _step(segment.value_before, segment.value, run.unit, compared),
        ]
        for effect in (segment.mix_effect, segment.rate_effect) * compared:
            text = "" if effect is None else change_text(effect, None, run.unit)
            cells.append(Cell(text=text, value=effect))
        return cells

    by = run.breakdown.by if run.breakdown else "Segment"
    columns = [
        *["Group"] * grouped,
        by,
        "Share",
        "Value",
        *["Mix effect", "Rate effect"] * compared,
    ]
    return table_view(f"Segments of {run.title}", columns, [row(it) for it in summary.segments])


def _step(before: float | None, now: float | None, unit: str | None, both: bool = False) -> Cell:
    old, new = ("none" if it is None else format_quantity(it, unit, 3) for it in (before, now))
    if not both:
        return Cell(text=new, value=now)
    return Cell(text=f"{old} → {new}", value=before if now is None else now)


def _waterfall(run: Run, before: float, mix: float, rate: float, after: float) -> Figure:
    levels = [0, before, before + mix, after]
    ends = [f"{format_number(it, 3)}{'%' * (run.unit == '%')}" for it in (before, after)]
    texts = [ends[0], *(change_text(it, None, run.unit) for it in (mix, rate)), ends[1]]
    bars = {
        "type": "bar",
        "x": ["Before", "Mix", "Rate", "After"],
        "base": [0, before, before + mix, 0],
        "y": [before, mix, rate, after],
        "text": [literal(text) for text in texts],
        "textposition": "outside",
        "constraintext": "none",
        "cliponaxis": False,
        "hoverinfo": "skip",
        "width": 0.55,
        "marker": {"color": [COLOURS[0], NEUTRAL, NEUTRAL, COLOURS[0]], "line": {"width": 0}},
    }
    label = f"{run.title}: from {texts[0]}, mix {texts[1]}, rate {texts[2]}, to {texts[3]}"
    values = number_axis(levels, run.unit) | room_for_labels(levels, 0.15)
    return figure(label, [bars], {"type": "category"}, values, 160)
