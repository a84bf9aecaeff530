"""github-action-benchmark's `data.js`, or the same as JSON: a measurement a benchmark."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Annotated, Any, NamedTuple

import msgspec

from measure_widget.analysis.durations import spoken
from measure_widget.importers.entry import Entry, Finite, derived_id, draft, numbered
from measure_widget.importers.formats.timings import interval, reach_of_mean
from measure_widget.importers.source import Source
from measure_widget.model.numbers import median, plain_number
from measure_widget.model.units import measure_of

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_SAMPLES = re.compile(r"(?m)^(?:(\d{1,15}) (?:samples|times)|(?:rounds|iterations): (\d{1,15}))$")
_STATED = {"customBiggerIsBetter": True, "customSmallerIsBetter": False}
_REPEATING = ("go", "googlecpp")  # These write a line for each repeat.
_RANGE = re.compile(
    r"(?:±|\+/-|(?P<deviation>stddev:)|(?=.*%)) ?"
    r"(?P<size>\d+(?:,\d{3})*(?:\.\d+)?(?:e-?\d{1,2})?)(?P<percent>%)?"
)
_OPERATIONS = ("op", "ops", "iter")


class ActionBench(msgspec.Struct):
    name: str
    value: Finite
    unit: str | None = None
    range: str | float | None = None
    extra: str | float | None = None


class ActionCommit(msgspec.Struct):
    id: str | None = None


class ActionSuiteRun(msgspec.Struct):
    """One run of a suite."""

    date: Annotated[int, msgspec.Meta(ge=0, lt=10**14)]
    tool: str
    benches: list[Any]
    commit: ActionCommit = msgspec.field(default_factory=ActionCommit)


class _Benchmark(NamedTuple):
    place: str
    name: str
    is_part: bool
    """It is one metric of the Go benchmark before it, which holds that number too."""
    repeats: list[ActionBench]


def matches(outline: dict[str, Any], source: Source) -> bool:
    return "entries" in outline and ("lastUpdate" in outline or b'"benches"' in source.head)


def read(source: Source) -> Iterator[Entry]:
    for cursor in source.documents():
        for key in cursor.members():
            if key != "entries":
                cursor.skip()
                continue
            for suite in cursor.members():
                results = cursor.values(suite)
                yield from source.convert(results, ActionSuiteRun, partial(_benches, source, suite))


def _benches(source: Source, suite: str, result: ActionSuiteRun) -> Iterator[Entry]:
    place = f"{suite} at {(result.commit.id or str(result.date))[:13]}"
    seen: Counter[str] = Counter()
    benchmarks: dict[str, _Benchmark] = {}
    first: ActionBench | None = None
    records = ((f"{place}, benches[{index}]", it) for index, it in enumerate(result.benches))
    for where, bench in source.shaped_records(records, ActionBench):
        name = numbered(bench.name, seen)
        # Go's further metrics each follow their benchmark, under a name that ends in their unit.
        is_part = result.tool == "go" and first and bench.name == f"{first.name} - {bench.unit}"
        if not is_part:
            if not (first and first.name == bench.name and result.tool in _REPEATING):
                yield from _converted(source, suite, result, benchmarks)
                benchmarks = {}
            first = bench
        benchmarks.setdefault(bench.name, _Benchmark(where, name, bool(is_part), []))
        benchmarks[bench.name].repeats.append(bench)
    yield from _converted(source, suite, result, benchmarks)


def _converted(
    source: Source, suite: str, result: ActionSuiteRun, benchmarks: dict[str, _Benchmark]
) -> Iterator[Entry]:
    records = ((it.place, it) for it in benchmarks.values())
    return source.entries(records, partial(_entries, suite, result))


def _entries(suite: str, result: ActionSuiteRun, benchmark: _Benchmark) -> Iterator[Entry]:
    bench, *others = repeats = benchmark.repeats
    unit = (bench.unit or "").partition("\t")[0].strip() or None
    number = _number([it.value for it in repeats])
    extra = str(bench.extra or "")
    samples = _SAMPLES.search(extra)
    n = int(samples[1] or samples[2]) if samples else None
    # The action drops the unit of a Catch2 range, which is often not that of the value.
    spread = str(bench.range) if bench.range and result.tool != "catch2" else None
    facts = [result.tool, spread and f"range {spread}", *extra.splitlines()]
    fields = {
        "title": f"{suite}: {benchmark.name}",
        "claim": f"The result is {spoken(number['value'], unit)}.",
        "source": f"github-action-benchmark ({'; '.join(map(str, filter(None, facts)))})",
        "unit": unit,
        "higher_is_better": _direction(result.tool, unit or ""),
        "sample": {"n": n} if n is not None and not others else None,
        "measured_at": _EPOCH + timedelta(milliseconds=result.date),
        "commit": result.commit.id,
        "values": _further_metrics(result.tool, repeats) or None,
        **number,
        **(interval(bench.value, _reach(spread, bench.value, n)) if spread and not others else {}),
    }
    parts = suite, benchmark.name, result.date, result.commit.id
    made = draft(derived_id("github-action-benchmark", *parts), fields)
    made.only_continues = benchmark.is_part and fields["higher_is_better"] is not None
    yield Entry(made)


def _number(repeats: list[float]) -> dict[str, Any]:
    return {"value": median(repeats), "repeats": repeats if len(repeats) > 1 else None}


def _further_metrics(tool: str, repeats: list[ActionBench]) -> dict[str, Any]:
    """For Go, the action leaves a line's other metrics in the first one's unit."""
    found: dict[str, list[float]] = {}
    for bench in repeats:
        for metric in (bench.unit or "").split("\t")[1:]:
            text, _, unit = metric.strip().partition(" ")
            if (number := plain_number(text)) is not None:
                found.setdefault(unit.strip(), []).append(number)
    return {
        unit: _number(numbers) | {"unit": unit, "higher_is_better": direction}
        for unit, numbers in found.items()
        if (direction := _direction(tool, unit)) is not None
    }


def _reach(spread: str, value: float, n: int | None) -> float:
    """How far a range such as `± 24`, `±1.2%` or pytest's `stddev: 0.001` goes from the value."""
    if not (found := _RANGE.fullmatch(spread.strip())):
        return 0
    size = float(found["size"].replace(",", ""))
    if found["deviation"]:  # It is in seconds, and the value in iterations a second.
        return reach_of_mean(size * value * value, n)
    return abs(value) * size / 100 if found["percent"] else size


def _direction(tool: str, unit: str) -> bool | None:
    """Tells from the unit whether higher is better, since one tool may mix times and rates."""
    what, _, per = unit.lower().partition("/")
    if tool in _STATED and what not in _OPERATIONS and per not in _OPERATIONS:
        return _STATED[tool]
    if (period := measure_of(per)) and period[0] == "time":
        return True
    if measure_of(what) or (per in _OPERATIONS and what in ("b", "allocs")):
        return False
    return _STATED.get(tool)
