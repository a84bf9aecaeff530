"""What a run says of a measurement that its reader may not see."""

from measure_widget.model.run import Check, Run

_OFF_PARENT = "The segments do not add up to the number that they explain."


def without_parent(run: Run) -> Run:
    """A breakdown names its parent, and a check may give that one's title and value."""
    checks = [
        Check(code=it.code, message=_OFF_PARENT) if it.code == "segments_mismatch" else it
        for it in run.checks
    ]
    return run.model_copy(update={"parent": None, "checks": checks})
