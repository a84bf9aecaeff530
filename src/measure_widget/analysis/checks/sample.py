"""What a filing says about its own sample."""

import math
import re
from collections.abc import Iterator

from measure_widget.analysis.checks.context import Context
from measure_widget.analysis.nature import Z, proportion
from measure_widget.model.numbers import counted
from measure_widget.model.quantities import tracked
from measure_widget.model.run import Check, Run
from measure_widget.model.units import measure_of

SMALL = 30
FEW_REPETITIONS = 5
"""Repeats of one benchmark differ only by noise, so a handful pins its time down."""
MANY_MISSING = 0.1
_REPEATED = (
    r"(?i)hyperfine|timeit|\bjmh\b|criterion|perf stat|(?<![a-z])bench(?:mark(?:ed|s)?)?(?![a-z])"
    r"|\b{n} (?:timed |warm |cold )?(?:runs|repetitions|iterations|rounds)\b"
)
_TAIL = r"(?i)\bp9\d|percentile"


def small_sample(run: Run, context: Context) -> Iterator[Check]:
    n = run.sample.n if run.sample else None
    if n is None or n >= SMALL or (n >= FEW_REPETITIONS and _is_repeated_timing(run, n)):
        return
    message = f"The sample has only {counted(n, 'observation')}"
    if n and (rate := _proportion(run)) is not None:
        low, high = wilson_interval(rate, n)
        message += f": the true rate may be anywhere from {low:.0%} to {high:.0%} (95% interval)"
    yield Check(code="small_sample", message=f"{message}.")


def missing_values(run: Run, context: Context) -> Iterator[Check]:
    sample = run.sample
    if sample is None or not sample.missing:
        return
    n = sample.n if sample.n is not None else sample.rows_after_join or sample.rows_before_join
    if n is None:
        return
    # More missing than `n` shows that `n` counts only the values that are there.
    rows = n if sample.missing <= n else n + sample.missing
    if (share := sample.missing / rows) >= MANY_MISSING:
        yield Check(
            code="missing_values",
            message=f"{sample.missing:,} of {rows:,} values ({share:.0%}) are missing, "
            "and they may differ from the rest.",
        )


def wilson_interval(rate: float, n: int) -> tuple[float, float]:
    centre = rate + Z**2 / (2 * n)
    reach = Z * math.sqrt(rate * (1 - rate) / n + Z**2 / (4 * n * n))
    scale = 1 + Z**2 / n
    return max(0.0, (centre - reach) / scale), min(1.0, (centre + reach) / scale)


def _is_repeated_timing(run: Run, n: int) -> bool:
    """A tail percentile still needs many observations."""
    parts = [measure_of(part) for part in (run.unit or "").split("/")]
    is_timing = any(part and part[0] == "time" for part in parts)
    said = " ".join(filter(None, (run.title, run.claim, run.source, run.query)))
    is_repeated = is_timing and re.search(_REPEATED.format(n=n), said)
    return bool(is_repeated) and not re.search(_TAIL, run.title)


def _proportion(run: Run) -> float | None:
    single = next((it for it in tracked(run) if it.name is None), None)
    return single and proportion(run, single)
