"""What kind of number a quantity is: noisy or exact, how precise, and within which bounds."""

import math
import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from measure_widget.model.content import Content
from measure_widget.model.quantities import Quantity
from measure_widget.model.units import is_percent, measure_of

Z = 1.96
STEADY_RUNS = 5
"""A timing that has come out the same this many times running is exact after all."""
_LOOKED_AT = 30
_LONGEST = (3600, 60)  # Seconds. What takes days, or is counted by the hour, is no benchmark.
_RATES = frozenset({"rps", "qps", "tps", "fps", "ops", "iops", "ips", "hz", "khz", "mhz", "cycles"})
_BIT_RATE = re.compile(r"[kmgt]?i?bps|[kmgt]?flops")
_MEMORY = re.compile(r"(?i)memory|\bmem\b|(?<![a-z])(?:rss|ram|vram)(?![a-z])|heap|resident")
_PROPORTION = re.compile(r"(?i)\b(rate|share|fraction|proportion|accuracy|precision|recall)\b")
_UNBOUNDED = r"cpu|growth|overhead|speed-?up|change|faster|slower"
# A percentage that is not a count of yes and no among the observations has no sampling error.
_NO_PROPORTION = re.compile(
    rf"(?i)\b({_UNBOUNDED}|memory|disk|utili[sz]ation|coverage|margin|average|mean|median)\b"
)


@lru_cache(maxsize=256)
def is_timed(unit: str | None) -> bool:
    """Whether it is a time or a throughput, such as `ms`, `ns/op` or `MB/s`."""
    for part, longest in zip(re.split(r"/| per ", (unit or "").lower()), _LONGEST, strict=False):
        measure = measure_of(part)
        if measure and measure[0] == "time" and measure[1] <= longest:
            return True
    word = (unit or "").strip().lower()
    return word in _RATES or bool(_BIT_RATE.fullmatch(word))


def starts_noisy(run: Content, quantity: Quantity) -> bool:
    """Timings, throughputs and memory use do, and whatever differs between its own repeats."""
    if is_timed(quantity.unit) or len(set(quantity.repeats)) > 1:
        return True
    measure = quantity.unit and measure_of(quantity.unit)
    is_bytes = measure and measure[0] == "bytes"
    return bool(is_bytes and _MEMORY.search(f"{run.title} {quantity.name or ''}"))


def is_noisy(expected: bool, earlier: Sequence[float], value: float) -> bool:
    """What its earlier values show, if they show anything; else what was `expected`."""
    earlier = earlier[-_LOOKED_AT:]
    if expected and (len(earlier) < STEADY_RUNS or len(set(earlier[-STEADY_RUNS:])) > 1):
        return True
    rises = sum(a < b for a, b in pairwise(earlier))
    falls = sum(a > b for a, b in pairwise(earlier))
    moves = rises + falls
    if moves >= 3 and 2 * moves >= len(earlier) and 4 * min(rises, falls) >= moves:
        return True
    level, trips = _round_trips(earlier)
    if expected:
        return bool(trips)
    return (
        bool(trips) and value != earlier[-1] and min(level, *trips) <= value <= max(level, *trips)
    )


def is_familiar(earlier: Sequence[float], value: float) -> bool:
    """Whether it has left its level for such a value, and come back, more than once."""
    level, trips = _round_trips(earlier[-_LOOKED_AT:])
    return len(trips) > 1 and min(level, *trips) <= value <= max(level, *trips)


def _round_trips(values: Sequence[float]) -> tuple[float, list[float]]:
    """The level that it is at, or has only just left; and the lone runs that were off it."""
    level = max(values[-2:], key=values.count)
    if values.count(level) < 2:
        return level, []
    triples = zip(values, values[1:], values[2:], strict=False)
    return level, [b for a, b, c in triples if a == c == level != b]


def proportion(run: Content, quantity: Quantity) -> float | None:
    """The quantity as a share from 0 to 1, if it counts yes and no among the observations."""
    words = f"{run.title} {(quantity.name or '').replace('_', ' ')}"
    if _NO_PROPORTION.search(words):
        return None
    share, unit = quantity.value, quantity.unit
    if is_percent(unit):
        share /= 100
    elif not _PROPORTION.search(unit or words) and (
        unit not in (None, "ratio") or "%" not in run.claim
    ):
        return None
    return share if 0 <= share <= 1 else None


def own_error(run: Content, quantity: Quantity) -> float:
    """The standard error that one run can know: by its interval, its repeats or its sample."""
    error = 0.0
    if quantity.low is not None and quantity.high is not None:
        error = quantity.high / (2 * Z) - quantity.low / (2 * Z)
    elif (count := len(quantity.repeats)) > 1:
        mean = math.fsum(repeat / count for repeat in quantity.repeats)
        error = math.dist(quantity.repeats, [mean] * count) / math.sqrt(count * (count - 1))
    elif run.sample and (n := run.sample.n) and (share := proportion(run, quantity)) is not None:
        padded = (share * n + 1) / (n + 2)  # Agresti and Caffo: 0 of 20 is not certain either.
        error = math.sqrt(padded * (1 - padded) / (n + 2)) * _whole(quantity)
    return error if error and math.isfinite(error) else 0


def bounds(run: Content, quantity: Quantity, values: Sequence[float]) -> tuple[float, float]:
    """What it cannot go below or above, as far as its kind and its values tell."""
    if min(values) < 0:
        return -math.inf, math.inf
    if is_timed(quantity.unit) or max(values) > _whole(quantity):
        return 0, math.inf
    is_share = is_percent(quantity.unit) and not re.search(rf"(?i)\b({_UNBOUNDED})\b", run.title)
    return 0, _whole(quantity) if is_share or proportion(run, quantity) is not None else math.inf


def _whole(quantity: Quantity) -> int:
    return 100 if is_percent(quantity.unit) else 1
