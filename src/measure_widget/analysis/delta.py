"""How a run compares with the one before it."""

import math

from measure_widget.analysis.units import conversion
from measure_widget.model.content import Content
from measure_widget.model.findings import Delta, Verdict


def same_query(one: str | None, other: str | None) -> bool:
    """Line endings and space around the whole query do not count."""
    return one == other or (one or "").strip().splitlines() == (other or "").strip().splitlines()


def comparable(previous: Content, run: Content) -> float | None:
    """The factor that puts `previous` in `run`'s unit, or `None` if they are not alike."""
    return conversion(previous.unit, run.unit) if same_query(previous.query, run.query) else None


def delta(values: list[float], higher_is_better: bool | None) -> Delta | None:
    """The last of some comparable values against the one before it."""
    if len(values) < 2:
        return None
    before, after = values[-2:]
    change = 0.0 if math.isclose(before, after, rel_tol=1e-12) else after - before
    if not math.isfinite(change):
        return None
    percent = change / abs(before) * 100 if before else math.inf
    verdict: Verdict
    if change == 0:
        verdict = "unchanged"
    elif higher_is_better is None:
        verdict = "unknown"
    else:
        verdict = "better" if (change > 0) == higher_is_better else "worse"
    return Delta(
        absolute=change, percent=percent if math.isfinite(percent) else None, verdict=verdict
    )
