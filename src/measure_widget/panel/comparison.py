"""Any two runs of a measurement, side by side."""

from collections import Counter
from collections.abc import Iterator

from measure_widget.analysis.compare import compare_runs
from measure_widget.analysis.phrases import change_text
from measure_widget.model.findings import Change
from measure_widget.model.numbers import format_quantity, format_signed
from measure_widget.model.run import Run
from measure_widget.model.times import utc_text
from measure_widget.model.units import is_percent
from measure_widget.panel.movement import DIGITS, NO_BRANCH
from measure_widget.panel.tables import table_view
from measure_widget.panel.views import Block, Cell, Text

ROWS_OF_A_KIND = 250


def comparison_blocks(one: Run, other: Run) -> Iterator[Block]:
    before, after = sorted([one, other], key=lambda run: run.measured_at)
    yield Text(label="From", text=f"{_named(before)} to {_named(after)}")
    found = compare_runs(before, after)
    if found.refusal:
        yield Text(text=found.refusal, tone="warn")
        return
    counts: Counter[str] = Counter()
    rows = []
    for change in found.changes:
        counts[change.kind] += 1
        if counts[change.kind] <= ROWS_OF_A_KIND:
            rows.append(_row(change))
    tally = [f"{count:,} {kind}" for kind, count in counts.items()]
    text = ", ".join([*tally, f"{found.unchanged:,} unchanged"]) + "."
    if len(rows) < len(found.changes):
        text += f" The table has the first {ROWS_OF_A_KIND} of each kind."
    yield Text(text=text, tone="muted")
    if rows:
        yield table_view("Changes", ["What", "Before", "After", "Change"], rows)


def _named(run: Run) -> str:
    place = " @ ".join(filter(None, [run.branch or NO_BRANCH, (run.provenance.commit or "")[:7]]))
    changes = " with local changes" if run.provenance.dirty else ""
    return f"{utc_text(run.measured_at)} ({place}{changes})"


def _row(change: Change) -> list[object]:
    text: str = change.kind
    if change.absolute is not None:
        text = f"{format_signed(change.absolute)} {change.unit or ''}".rstrip()
        if is_percent(change.unit):
            text = change_text(change.absolute, change.percent, change.unit)
        elif change.percent is not None:
            text += f" ({change_text(change.absolute, change.percent, None)})"
    what = " · ".join(filter(None, [change.label, change.series])) or "Value"
    ends = [
        None if it is None else Cell(text=format_quantity(it, change.unit, DIGITS), value=it)
        for it in (change.before, change.after)
    ]
    return [what, *ends, Cell(text=text, value=change.absolute)]
