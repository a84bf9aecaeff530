"""What the summary of a branch says of its latest run."""

import logging
from collections.abc import Callable

from measure_widget.analysis.baseline import Baseline
from measure_widget.analysis.breakdown import summarize
from measure_widget.analysis.evidence import gather
from measure_widget.analysis.judge import judge
from measure_widget.analysis.line import Line
from measure_widget.model.findings import Findings, JudgedQuantity
from measure_widget.model.run import Run
from measure_widget.store.lines import Lines


def findings_of(
    run: Run, lines: Lines, previous: Callable[[], Run | None]
) -> tuple[Findings, list[JudgedQuantity]]:
    """`previous` gives the run before it on its line."""
    try:
        line = lines.get(run.branch, run.environment) or Line(run.branch)
        quantities = judge(
            run, gather(run, line, Baseline(lambda: lines.get(None, run.environment)))
        )
        is_compared = run.breakdown and run.excluded is None
        findings = Findings(
            delta=next((it.delta for it in quantities if it.name is None), None),
            scorecard=line.tally.summary() if line.tally else None,
            breakdown=summarize(run, previous() if is_compared else None),
        )
    except (ArithmeticError, LookupError, TypeError, ValueError):
        # Findings are an extra, and may never fail a valid filing.
        logging.getLogger(__name__).debug("analysis failed", exc_info=True)
        return Findings(), []
    return findings, quantities


def search_text(run: Run) -> str:
    texts = (run.id, run.title, run.claim, run.question, run.source, run.query, run.environment)
    return "\n".join(filter(None, (*texts, *run.caveats, *(run.values or ())))).casefold()
