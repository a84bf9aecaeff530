"""Checks: the caveats that we work out.

A rule is a generator of them, listed in `RULES`. It runs inside the write transaction of every
filing, so it returns at once when it has nothing to look at, and bounds its work when it has.
"""

from measure_widget.analysis.checks.changes import changed_method, departed_from_metric
from measure_widget.analysis.checks.claim import contradicted_claim
from measure_widget.analysis.checks.context import Context
from measure_widget.analysis.checks.joins import multiplied_rows
from measure_widget.analysis.checks.periods import unfinished_period
from measure_widget.analysis.checks.sample import missing_values, small_sample
from measure_widget.analysis.checks.segments import segments_off_parent, simpsons_paradox
from measure_widget.analysis.checks.top_n import reached_limit
from measure_widget.model.run import Check, Run

RULES = (
    contradicted_claim,
    small_sample,
    missing_values,
    multiplied_rows,
    unfinished_period,
    reached_limit,
    changed_method,
    departed_from_metric,
    segments_off_parent,
    simpsons_paradox,
)


def run_checks(run: Run, context: Context) -> list[Check]:
    checks: list[Check] = []
    for rule in RULES:
        try:
            checks += rule(run, context)
        except Exception:  # A check is an extra, and may never fail a valid filing.
            import logging  # Only now: it is slow to import.

            logging.getLogger(__name__).debug("%s failed", rule.__name__, exc_info=True)
    return checks
