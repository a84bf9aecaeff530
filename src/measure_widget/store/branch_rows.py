"""The row from which a card is listed: a branch's latest run, and what is found in it."""

from collections.abc import Callable
from functools import partial

from pydantic_core import to_json

from measure_widget.analysis.baseline import Baseline
from measure_widget.analysis.breakdown import summarize
from measure_widget.analysis.cases import gather
from measure_widget.analysis.judge import judge
from measure_widget.analysis.line import Line
from measure_widget.model.findings import Findings, JudgedQuantity
from measure_widget.model.run import Run
from measure_widget.store.codec import Order, to_ticks
from measure_widget.store.database import Database
from measure_widget.store.lines import StoredLines
from measure_widget.store.measurements import MeasurementRow
from measure_widget.store.runs import run_before


def save_branch(
    store: Database,
    measurement: MeasurementRow,
    lines: StoredLines,
    branch: str,
    order: Order | None,
    run: Run | None,
) -> None:
    """`order` is that of its latest run, if it has any. `run` is `None` if that is damaged."""
    if order is None:
        sql = "DELETE FROM branches WHERE measurement_id = ? AND branch = ?"
        store.query(sql, measurement.id, branch)
        return
    findings, quantities = Findings(), list[JudgedQuantity]()
    if run:
        previous = partial(run_before, store, measurement, branch, order, run.environment or "")
        findings, quantities = findings_of(run, lines, previous)
    store.insert_later(
        """
        INSERT INTO branches (
            measurement_id, branch, project_id, latest_at,
            latest_run, stale_at, search, findings, quantities
        ) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)
        ON CONFLICT (measurement_id, branch) DO UPDATE SET
            latest_at = excluded.latest_at, latest_run = excluded.latest_run,
            stale_at = excluded.stale_at, search = excluded.search,
            findings = excluded.findings, quantities = excluded.quantities
        """,
        measurement.id,
        branch,
        measurement.project,
        order[0],
        run.run_id if run else "",
        to_ticks(run.stale_at) if run and run.stale_at else None,
        search_text(run) if run else measurement.slug.casefold(),
        findings.model_dump_json(exclude_defaults=True),
        to_json(quantities).decode(),
    )


def findings_of(
    run: Run, lines: StoredLines, previous: Callable[[], Run | None]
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
        import logging  # Only now: it is slow to import.

        logging.getLogger(__name__).debug("analysis failed", exc_info=True)
        return Findings(), []
    return findings, quantities


def search_text(run: Run) -> str:
    texts = (run.id, run.title, run.claim, run.question, run.source, run.query, run.environment)
    return "\n".join(filter(None, (*texts, *run.caveats, *(run.values or ())))).casefold()
