"""A branch against the branch that it will be merged into."""

import math

from measure_widget.analysis.delta import delta, same_query
from measure_widget.analysis.line import Line
from measure_widget.analysis.units import conversion
from measure_widget.model.findings import Delta
from measure_widget.model.run import Run


def against_base(run: Run, base: Run, base_line: Line) -> Delta | None:
    """`run` against the base branch's newest number and its usual range, if they are alike.

    `base` is that branch's latest run. If it is excluded, it only lends its query.
    """
    value = run.scalar
    if value is None or run.excluded is not None or not base_line.stretch:
        return None
    newest = base_line.points[-1]
    factor = conversion(newest.unit, run.unit)
    if factor is None or not same_query(base.query, run.query):
        return None
    usual = base_line.usual()
    if usual:
        usual = usual[0] * factor, usual[1] * factor
    if usual and not math.isfinite(usual[1] - usual[0]):
        return None
    return delta(newest.value * factor, value, run.higher_is_better, usual)
