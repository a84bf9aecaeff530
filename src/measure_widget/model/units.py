"""Units: how they convert, and how a name can state one."""

import re
from functools import lru_cache

_TIME = {
    1e-9: "ns nsec nanosecond",
    1e-6: "us µs μs usec microsecond",
    1e-3: "ms msec millisecond",
    1: "s sec second",
    60: "min minute",
    3_600: "h hr hour",
    86_400: "d day",
    604_800: "wk week",
}
_BYTES = {1: "byte"} | {
    base**power: names
    for power, (decimal, binary) in enumerate(
        [
            ("kb kilobyte", "kib kibibyte"),
            ("mb megabyte", "mib mebibyte"),
            ("gb gigabyte", "gib gibibyte"),
            ("tb terabyte", "tib tebibyte"),
        ],
        start=1,
    )
    for base, names in ((1000, decimal), (1024, binary))
}
_KNOWN: dict[str, tuple[str, float]] = {
    spelling: (kind, size)
    for kind, table in (("time", _TIME), ("bytes", _BYTES))
    for size, names in table.items()
    for name in names.split()
    for spelling in ([name, f"{name}s"] if len(name) > 1 else [name])
}


OPERATIONS = ("op", "ops", "iter")
_FAULTS = re.compile(
    r"err(or)?s?|fail(ure)?s?|faults?|drops?|miss(es)?|retr(y|ies)|timeouts?|allocs?"
)
_CURRENCIES = ("$", "€", "£", "usd", "eur", "gbp", "dollars", "euros")
_NOT_UNITS = ("b", "d", "h", "min", "second", "hour", "day", "week")  # Variants, ranks, periods.
_ENDING = re.compile(r"(?:^|(?<=[\s_(\[])|(?=[%$€£]))([^\W_]+|[%$€£])[)\]]?$")


@lru_cache(maxsize=256)
def unit_in(name: str) -> str | None:
    """`p95_ms`, `Size (MB)` and `share %` end in their units; `pct_late` starts with its own."""
    name = name.strip()[:200]
    if rate := re.search(r"[(\[]([^()\[\]]+/[^()\[\]]+)[)\]]$", name):
        return rate[1] if any(map(measure_of, rate[1].split("/"))) else None
    subject = re.split(r"/|[ _](?:per|by)[ _]", name)[0].strip()
    if re.match(r"(?i)(?:pct|percent|%)[ _]", subject):
        return "%"
    if not (ending := _ENDING.search(subject)):
        return None
    word = ending[1]
    is_unit = measure_of(word) or is_percent(word) or word.lower() in _CURRENCIES
    is_size_label = word == "S"
    return word if is_unit and word.lower() not in _NOT_UNITS and not is_size_label else None


@lru_cache(maxsize=256)
def measure_of(unit: str) -> tuple[str, float] | None:
    """("time", seconds) or ("bytes", bytes) for a unit that we know."""
    unit = unit.strip()
    if unit == "B":
        return "bytes", 1
    if re.fullmatch(r"[KMGT]i?bs?", unit):  # Bits, by convention.
        return None
    return _KNOWN.get(unit.lower())


@lru_cache(maxsize=256)
def conversion(old: str | None, new: str | None) -> float | None:
    """What to multiply a value in `old` by to get `new`, or `None` if they are not comparable."""
    if old is None or new is None:
        return 1.0 if old == new else None
    if "/" in old and "/" in new:
        (old_top, old_per), (new_top, new_per) = old.split("/", 1), new.split("/", 1)
        top, per = conversion(old_top, new_top), conversion(old_per, new_per)
        return top / per if top and per else None
    before, after = measure_of(old), measure_of(new)
    if before and after:
        return before[1] / after[1] if before[0] == after[0] else None
    return 1.0 if before == after and _spelling(old) == _spelling(new) else None


def with_unit(name: str, unit: str | None) -> str:
    """The name of a column or an axis, with its unit unless it ends in that already."""
    if not unit or re.search(rf"(?:^|[\W_]|(?=\W)){re.escape(unit)}[)\]]?$", name):
        return name
    return f"{name} ({unit})" if name else unit


def is_percent(unit: str | None) -> bool:
    return _spelling(unit or "") == "%"


def _spelling(unit: str) -> str:
    """Case and a plural do not make another unit, but in a symbol such as mW or MBps they may."""
    unit = unit.strip()
    if unit.lower() in ("percent", "per cent", "percentage", "pct"):
        return "%"
    return unit if len(unit) <= 2 else re.sub(r"[^\W\d_]+", _plain_word, re.sub("[sS]$", "", unit))


def _plain_word(found: re.Match[str]) -> str:
    word = found[0]
    return word.lower() if word.isupper() or word[1:].islower() else word


def direction_of(unit: str) -> bool | None:
    """Whether higher is better, if the unit tells. It is for most rates, and for no cost."""
    what, _, per = unit.lower().partition("/")
    if (period := measure_of(per)) and period[0] == "time":
        return not _FAULTS.fullmatch(what)
    what = what.rpartition("-")[2]  # Go names its further metrics as in `p50-ns/op`.
    if measure_of(what) or (per in OPERATIONS and what in ("b", "allocs")):
        return False
    return None
