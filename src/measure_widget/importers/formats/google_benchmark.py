"""Google Benchmark's JSON: a measurement a benchmark, with its repetitions as repeats."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial
from statistics import fmean
from typing import Any

import msgspec

from measure_widget.importers.cursor import SourceError
from measure_widget.importers.entry import Entry, Finite, numbered
from measure_widget.importers.formats.results import further_numbers, result
from measure_widget.importers.formats.timings import interval, reach_of_mean
from measure_widget.importers.source import SkipError, Source, shaped

_AGGREGATE = re.compile(r"(.+)_(mean|median|stddev|cv|BigO|RMS)")
_COUNTERS = {
    "bytes_per_second": ("B/s", True),
    "items_per_second": ("items/s", True),
    "allocs_per_iter": ("allocs/iter", False),
    "max_bytes_used": ("B", False),
}
_NO_COUNTERS = {
    *("family_index", "per_family_instance_index", "repetitions", "repetition_index"),
    *("threads", "iterations", "real_time", "cpu_time"),
}


class GoogleContext(msgspec.Struct):
    date: str | None = None
    num_cpus: int | None = None
    library_build_type: str | None = None
    cpu_scaling_enabled: bool = False


class GoogleHeader(msgspec.Struct):
    context: GoogleContext = msgspec.field(default_factory=GoogleContext)


class GoogleName(msgspec.Struct):
    name: str
    run_name: str | None = None
    aggregate_name: str | None = None
    family_index: int | None = None
    per_family_instance_index: int | None = None
    error_message: str | None = None
    skip_message: str | None = None


class GoogleTimes(msgspec.Struct):
    real_time: Finite
    cpu_time: Finite
    time_unit: str = "ns"
    repetitions: int | None = None


_Rows = dict[str | None, list[dict[str, Any]]]
"""A benchmark's rows by the statistic that they give. Its repetitions are under `None`."""


def matches(outline: dict[str, Any], source: Source) -> bool:
    return "benchmarks" in outline and (
        b'"cpu_time"' in source.head or b'"num_cpus"' in source.head
    )


def read(source: Source) -> Iterator[Entry]:
    for header, cursor in source.headed(GoogleHeader):
        benchmarks: dict[str, tuple[str, _Rows]] = {}
        titles, seen = dict[object, str](), Counter[str]()
        for index in cursor.items_of("benchmarks"):
            place, row = f"benchmarks[{index}]", cursor.value()
            for _, named in source.shaped_records([(place, row)], GoogleName):
                name, statistic = _name_of(named, benchmarks)
                which = named.family_index, named.per_family_instance_index, name
                name = titles[which] = titles.get(which) or numbered(name, seen)
                if reason := named.error_message or named.skip_message:
                    source.skipped.add(f"the benchmark did not run: {reason}", place)
                elif statistic not in ("BigO", "RMS"):
                    benchmarks.setdefault(name, (place, defaultdict(list)))[1][statistic] += [row]
        records = ((place, (name, rows)) for name, (place, rows) in benchmarks.items())
        yield from source.entries(records, partial(_entries, source, header.context))


def _name_of(row: GoogleName, known: dict[str, Any]) -> tuple[str, str | None]:
    """Old versions tell an aggregate only by the end of its name."""
    found = _AGGREGATE.fullmatch(row.name)
    if row.run_name:
        return row.run_name, row.aggregate_name
    if found and (found[1] in known or found[2] in ("mean", "BigO", "RMS")):
        return found[1], found[2]
    return row.name, None


def _entries(source: Source, context: GoogleContext, record: tuple[str, _Rows]) -> Iterator[Entry]:
    name, by_statistic = record
    if not (rows := by_statistic[None] or by_statistic["mean"][:1]):
        raise SkipError("it has neither repetitions nor a mean")
    times = [shaped(row, GoogleTimes) for row in rows]
    if len({it.time_unit for it in times}) > 1:
        raise SourceError("its repetitions differ in time_unit")
    unit = f"{times[0].time_unit}/iter"
    real = _mean([it.real_time for it in times], unit, False)
    if not by_statistic[None] and by_statistic["stddev"]:
        deviation = shaped(by_statistic["stddev"][0], GoogleTimes).real_time
        real |= interval(real["value"], reach_of_mean(deviation, times[0].repetitions))
    numbers = {"cpu_time": _mean([it.cpu_time for it in times], unit, False)}
    for counter in (key for key in rows[0] if key not in _NO_COUNTERS):
        counts = [row.get(counter) for row in rows]
        if all(type(it) in (int, float) and abs(it or 0) < math.inf for it in counts):
            numbers[counter] = _mean(counts, *_COUNTERS.get(counter, ("", None)))
        elif counter in _COUNTERS or any(type(it) is float for it in counts):
            source.skipped.add(f"its counter {counter} is not a finite number", name)
    cores, build = context.num_cpus, context.library_build_type
    facts = [build and f"{build} library", cores and f"{cores} CPUs"]
    fields = {
        "title": name,
        "source": "Google Benchmark",
        "statistic": "mean",
        "environment": ", ".join(map(str, filter(None, facts))) or "none",
        "caveats": ["CPU scaling was on, which adds noise."] * context.cpu_scaling_enabled,
    }
    yield result(source, fields | real | further_numbers(numbers), context.date)


def _mean(repeats: list[Any], unit: str, higher_is_better: bool | None) -> dict[str, Any]:
    spread = {"repeats": repeats} if len(repeats) > 1 else {}
    return {"value": fmean(repeats), "unit": unit, "higher_is_better": higher_is_better} | spread
