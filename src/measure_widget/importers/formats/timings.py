"""What hyperfine and pytest-benchmark have in common: the statistics of repeated runs."""

from typing import Any

import msgspec

from measure_widget.analysis.durations import spoken
from measure_widget.importers.entry import Finite


class TimingStats(msgspec.Struct, kw_only=True):
    mean: Finite
    stddev: Finite | None = None
    median: Finite | None = None
    min: Finite | None = None
    max: Finite | None = None


def stats_fields(stats: TimingStats, n: int | None, unit: str | None = "s") -> dict[str, Any]:
    spread = [stats.median, stats.stddev, stats.min, stats.max]
    names = [f"{name} ({unit})" if unit else name for name in ("Median", "Std dev", "Min", "Max")]
    return {
        "claim": f"The mean is {spoken(stats.mean, unit)}.",
        "value": stats.mean,
        "unit": unit,
        "higher_is_better": False,
        "sample": {"n": n} if n else None,
        "table": {"columns": names, "rows": [spread]} if any(spread) else None,
    }
