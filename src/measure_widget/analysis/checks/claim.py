"""A figure in the claim that the data contradicts."""

from collections.abc import Iterator

from measure_widget.analysis.checks.context import Context
from measure_widget.analysis.delta import comparable
from measure_widget.model.run import Check, Run


def contradicted_claim(run: Run, context: Context) -> Iterator[Check]:
    from measure_widget.analysis.claims import several, single
    from measure_widget.analysis.claims.data import columns
    from measure_widget.analysis.claims.figures import figures
    from measure_widget.analysis.claims.reading import Reading

    reading = Reading(run, figures(run.claim))
    if not reading.figures:
        return
    data, previous = list(columns(run)), context.previous
    if not data:
        return
    if len(data) == len(data[0].values) == 1:
        factor = comparable(previous, run) if previous else None
        before = previous.scalar if previous else None
        found = single.contradictions(
            reading, data[0], before * factor if factor and before is not None else None
        )
    else:
        found = several.contradictions(reading, data, list(columns(previous)) if previous else [])
    for figure, actual in found:
        yield Check(code="claim_mismatch", message=f"The claim says {figure.text}, but {actual}.")
        return
