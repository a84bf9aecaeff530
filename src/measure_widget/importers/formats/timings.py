"""What benchmark tools have in common: the statistics of repeated runs."""

import math
from collections.abc import Sequence
from typing import Any

import msgspec

from measure_widget.analysis.durations import spoken
from measure_widget.analysis.nature import Z
from measure_widget.importers.entry import Finite
from measure_widget.model import limits


class TimingStats(msgspec.Struct, kw_only=True):
    mean: Finite
    stddev: Finite | None = None
    median: Finite | None = None
    min: Finite | None = None
    max: Finite | None = None


def stats_fields(
    stats: TimingStats, n: int | None, unit: str | None = "s", repeats: Sequence[float] = ()
) -> dict[str, Any]:
    spread = [stats.median, stats.stddev, stats.min, stats.max]
    names = [f"{name} ({unit})" if unit else name for name in ("Median", "Std dev", "Min", "Max")]
    fields = {
        "claim": f"The mean is {spoken(stats.mean, unit)}.",
        "value": stats.mean,
        "statistic": "mean",
        "unit": unit,
        "higher_is_better": False,
        "sample": {"n": n} if n else None,
        "table": {"columns": names, "rows": [spread]} if any(spread) else None,
    }
    if 1 < len(repeats) <= limits.REPEATS:
        return fields | {"repeats": list(repeats)}
    return fields | interval(stats.mean, reach_of_mean(stats.stddev or 0, n))


def reach_of_mean(deviation: float, n: int | None) -> float:
    """Half the 95% interval of a mean. If `n` is not known, that of a single observation."""
    return Z * deviation / math.sqrt(min(max(n or 1, 1), 2**63))


def interval(value: float, reach: float) -> dict[str, float]:
    """What is never negative stays so."""
    if not 0 < reach < 1e300:
        return {}
    return {"low": max(value - reach, 0) if value >= 0 else value - reach, "high": value + reach}
