"""JMH's JSON (`-rf json`): a measurement for each benchmark, mode and set of parameters."""

import math
import re
from collections.abc import Iterator
from functools import partial
from typing import Any

import msgspec

from measure_widget.analysis.nature import Z
from measure_widget.importers.entry import Entry, Finite
from measure_widget.importers.formats.results import further_numbers, result
from measure_widget.importers.formats.timings import interval
from measure_widget.importers.source import Source
from measure_widget.model import limits

_Z_OF_ERROR = 3.29  # JMH gives half of a 99.9% interval.


class JmhMetric(msgspec.Struct, rename="camel"):
    score: float
    score_unit: str


class JmhPrimary(msgspec.Struct, rename="camel"):
    score: Finite
    score_unit: str
    score_error: float = math.nan
    raw_data: list[list[Finite]] = []


class JmhBenchmark(msgspec.Struct, rename="camel"):
    benchmark: str
    mode: str
    primary_metric: JmhPrimary
    threads: int = 1
    params: dict[str, str | int | float] = {}
    jdk_version: str = ""
    vm_name: str = ""
    secondary_metrics: dict[str, JmhMetric] = {}


# A histogram of samples can take many megabytes, and is passed over.
_WANTED = dict.fromkeys(JmhBenchmark.__struct_encode_fields__) | {
    "primaryMetric": dict.fromkeys(JmhPrimary.__struct_encode_fields__)
}


def matches(outline: dict[str, Any], source: Source) -> bool:
    return {"benchmark", "mode"} <= outline.keys() and b'"primaryMetric"' in source.head


def read(source: Source) -> Iterator[Entry]:
    for cursor in source.documents():
        benchmarks = ((f"record[{index}]", cursor.pick(_WANTED)) for index in cursor.items())
        yield from source.convert(benchmarks, JmhBenchmark, partial(_entries, source))


def _entries(source: Source, benchmark: JmhBenchmark) -> Iterator[Entry]:
    metric = benchmark.primary_metric
    settings = [benchmark.mode, *(f"{name}={it}" for name, it in sorted(benchmark.params.items()))]
    settings += [f"{benchmark.threads} threads"] * (benchmark.threads != 1)
    repeats = [number for fork in metric.raw_data for number in fork]
    release = re.match(r"(?:1\.)?(\d+)", benchmark.jdk_version)
    fields = {
        "title": f"{benchmark.benchmark} ({', '.join(settings)})",
        "source": f"JMH (JDK {benchmark.jdk_version})" if release else "JMH",
        "environment": f"JDK {release[1]} {benchmark.vm_name}".strip() if release else "none",
        "value": metric.score,
        "unit": metric.score_unit,
        "statistic": "mean",
        "higher_is_better": benchmark.mode.strip().lower() == "thrpt",
        **(
            {"repeats": repeats}
            if 1 < len(repeats) <= limits.REPEATS
            else interval(metric.score, metric.score_error * Z / _Z_OF_ERROR)
        ),
    }
    numbers = {
        name.replace("·", " ").strip(): {
            "value": it.score,
            "unit": it.score_unit,
            "higher_is_better": False if name.endswith("gc.alloc.rate.norm") else None,
        }
        for name, it in benchmark.secondary_metrics.items()
        if math.isfinite(it.score)
    }
    yield result(source, fields | further_numbers(numbers))
