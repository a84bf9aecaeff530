"""What a command says of a run that it has filed."""

from collections.abc import Iterator

from measure_widget.analysis.phrases import briefs, result_text
from measure_widget.model.card import Card
from measure_widget.model.numbers import counted
from measure_widget.model.run import Run
from measure_widget.project.judging import Standing


def filed_lines(
    card: Card, run: Run, standing: Standing | None
) -> Iterator[tuple[str, str | None]]:
    """Each line, with its colour. A back-filled run has no standing."""
    where = f" in {run.environment}" if run.environment else ""
    found = ", ".join(filter(None, [result_text(run), briefs(standing.own) if standing else ""]))
    yield f"Filed {card.id}, run {card.run_count:,}{where}: {found}", None
    if run.excluded:
        yield f"  excluded: {run.excluded}", "yellow"
    if standing and standing.against_base:
        yield f"  against {standing.base}: {briefs(standing.against_base)}", None
    if more := standing and standing.more_runs():
        base = f", and {more.of_base} at {(more.base_commit or '')[:7]}" if more.of_base else ""
        yield f"  unsettled: file {counted(more.here, 'more run')} of this code{base}.", "yellow"
    for check in run.checks:
        yield f"  check: {check.message}", "yellow"
