"""A figure in the claim that the data contradicts."""

from collections.abc import Iterator

from measure_widget.analysis.checks.context import Context
from measure_widget.analysis.claims.data import columns
from measure_widget.analysis.claims.figures import figures
from measure_widget.analysis.claims.matching import states
from measure_widget.analysis.likeness import comparable
from measure_widget.model.quantities import single_number
from measure_widget.model.run import Check, Run


def contradicted_claim(run: Run, context: Context) -> Iterator[Check]:
    said = figures(run.claim)
    data = list(columns(run)) if said else []
    is_single = len(data) == 1 and len(data[0].values) == 1
    if not data or (is_single and all(states(x, data[0].values[0], data[0]) for x in said)):
        return
    # Most claims end here, and a cold process is spared the rest.
    from measure_widget.analysis.claims.reading import Reading

    reading, previous = Reading(run, said), context.previous
    if is_single:
        from measure_widget.analysis.claims.single import SingleNumber

        factor = previous and comparable(previous, run)
        before = single_number(previous) if previous else None
        converted = before * factor if factor and before is not None else None
        found = SingleNumber(reading, data[0], converted).contradictions()
    else:
        from measure_widget.analysis.claims.several import SeveralNumbers

        earlier = list(columns(previous)) if previous else []
        found = SeveralNumbers(reading, data, earlier).contradictions()
    for figure, actual in found:
        yield Check(code="claim_mismatch", message=f"The claim says {figure.text}, but {actual}.")
        return
