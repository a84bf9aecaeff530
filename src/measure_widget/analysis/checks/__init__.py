"""Checks: the caveats that we work out. A rule is a generator of them, listed in `RULES`."""

import logging

from measure_widget.analysis.checks.changes import changed_method
from measure_widget.analysis.checks.context import Context
from measure_widget.model.run import Check, Run

RULES = (changed_method,)


def run_checks(run: Run, context: Context) -> list[Check]:
    checks: list[Check] = []
    for rule in RULES:
        try:
            checks += rule(run, context)
        except Exception:  # A check is an extra, and may never fail a valid filing.
            logging.getLogger(__name__).debug("%s failed", rule.__name__, exc_info=True)
    return checks
