"""A change of method between two runs."""

from collections.abc import Iterator

from measure_widget.analysis.checks.context import Context
from measure_widget.analysis.delta import same_query
from measure_widget.analysis.units import conversion
from measure_widget.model.run import Check, Run


def changed_method(run: Run, context: Context) -> Iterator[Check]:
    previous = context.previous
    if previous is None:
        return
    if not same_query(previous.query, run.query):
        yield Check(
            code="query_changed",
            message="The query differs from the previous run's, so the two are not compared.",
        )
    elif conversion(previous.unit, run.unit) is None:
        yield Check(
            code="unit_changed",
            message=f"The unit changed from {previous.unit or 'none'} to {run.unit or 'none'}, "
            "so this run is not compared with the previous one.",
        )
