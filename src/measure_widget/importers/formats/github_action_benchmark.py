"""github-action-benchmark's `data.js`, or the same as JSON: a measurement a benchmark."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import groupby
from typing import Annotated, Any, NamedTuple

import msgspec

from measure_widget.analysis.durations import spoken
from measure_widget.importers.entry import Entry, Finite, derived_id, draft, numbered
from measure_widget.importers.formats.results import repeated
from measure_widget.importers.formats.timings import interval, reach_of_mean
from measure_widget.importers.source import Source
from measure_widget.model.numbers import plain_number
from measure_widget.model.units import OPERATIONS, direction_of

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_SAMPLES = re.compile(r"(?m)^(?:(\d{1,15}) (?:samples|times)|(?:rounds|iterations): (\d{1,15}))$")
_STATED = {"customBiggerIsBetter": True, "customSmallerIsBetter": False}
_REPEATING = ("go", "googlecpp")  # These write a line for each repeat.
_PROCS = re.compile(r"(?m)^\d+ procs$")
_RANGE = re.compile(
    r"(?:±|\+/-|(?P<deviation>stddev:)|(?=.*%)) ?"
    r"(?P<size>\d+(?:,\d{3})*(?:\.\d+)?(?:e-?\d{1,2})?)(?P<percent>%)?"
)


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


class _Metric(NamedTuple):
    """The lines of one name in a row: a benchmark's repeats."""

    place: str
    name: str
    by_position: str
    """Its name if all lines of one name are numbered."""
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
    records = ((f"{place}, benches[{index}]", it) for index, it in enumerate(result.benches))
    lines = source.shaped_records(records, ActionBench)
    seen: Counter[str] = Counter()
    for _, benchmark in groupby(lines, lambda line: _benchmark_of(result.tool, line)):
        variants: dict[str, dict[str, _Metric]] = {}
        for where, bench in benchmark:
            procs = _PROCS.search(str(bench.extra)) if result.tool == "go" else None
            metrics = variants.setdefault(procs[0] if procs else "1 proc", {})
            name = by_position = numbered(bench.name, seen)
            if metrics is not (first := next(iter(variants.values()))) and bench.name in first:
                name = f"{first[bench.name].name} ({procs[0] if procs else '1 proc'})"
            metrics.setdefault(bench.name, _Metric(where, name, by_position, []))
            metrics[bench.name].repeats.append(bench)
        for metrics in variants.values():
            read = partial(_entries, suite, result, list(metrics.values()))
            yield from source.entries(((it.place, it) for it in metrics.values()), read)


def _benchmark_of(tool: str, line: tuple[str, ActionBench]) -> str:
    """Go's further metrics each follow their benchmark, under a name that ends in their unit."""
    place, bench = line
    return bench.name.removesuffix(f" - {bench.unit}") if tool in _REPEATING else place


def _entries(
    suite: str, result: ActionSuiteRun, metrics: list[_Metric], metric: _Metric
) -> Iterator[Entry]:
    """The first of a benchmark's `metrics` is its card, which holds the others too."""
    bench, *others = repeats = metric.repeats
    is_first = metric is metrics[0]
    unit = (bench.unit or "").partition("\t")[0].strip() or None
    number = repeated([it.value for it in repeats])
    extra = str(bench.extra or "")
    samples = _SAMPLES.search(extra)
    n = int(samples[1] or samples[2]) if samples else None
    # The action drops the unit of a Catch2 range, which is often not that of the value.
    spread = str(bench.range) if bench.range and result.tool != "catch2" else None
    facts = [result.tool, spread and f"range {spread}", *extra.splitlines()]
    fields = {
        "title": f"{suite}: {metric.name}",
        "claim": f"The result is {spoken(number['value'], unit)}.",
        "source": f"github-action-benchmark ({'; '.join(map(str, filter(None, facts)))})",
        "unit": unit,
        "higher_is_better": _direction(result.tool, unit or ""),
        "sample": {"n": n} if n is not None and not others else None,
        "measured_at": _EPOCH + timedelta(milliseconds=result.date),
        "commit": result.commit.id,
        "values": (is_first and _further_metrics(result.tool, metrics)) or None,
        **number,
        **(spread_of(spread, bench.value, n) if spread and not others else {}),
    }
    parts = suite, metric.by_position, result.date, result.commit.id
    made = draft(derived_id("github-action-benchmark", *parts), fields)
    made.only_continues = not is_first and fields["higher_is_better"] is not None
    if metric.name != metric.by_position:
        made.formerly = [(f"{suite}: {metric.by_position}", None)]
    yield Entry(made)


def _further_metrics(tool: str, metrics: list[_Metric]) -> dict[str, Any]:
    """The action leaves them in the first one's unit, or gives each a line, or both."""
    first, *others = metrics
    found: dict[str, list[float]] = {}
    for bench in first.repeats:
        for metric in (bench.unit or "").split("\t")[1:]:
            text, _, unit = metric.strip().partition(" ")
            if (number := plain_number(text)) is not None:
                found.setdefault(unit.strip(), []).append(number)
    found = found or {
        it.repeats[0].unit or "": [line.value for line in it.repeats] for it in others
    }
    return {
        unit: repeated(numbers) | {"unit": unit, "higher_is_better": direction}
        for unit, numbers in found.items()
        if (direction := _direction(tool, unit)) is not None
    }


def spread_of(spread: str, value: float, n: int | None) -> dict[str, float]:
    """The interval of a range such as `± 24`, `±1.2%` or pytest's `stddev: 0.001`."""
    if not (found := _RANGE.fullmatch(spread.strip())):
        return {}
    size = float(found["size"].replace(",", ""))
    if found["deviation"]:  # It is in seconds, and the value in iterations a second.
        return interval(value, reach_of_mean(size * value * value, n))
    return interval(value, abs(value) * size / 100 if found["percent"] else size)


def _direction(tool: str, unit: str) -> bool | None:
    """Tells from the unit whether higher is better, since one tool may mix times and rates."""
    what, _, per = unit.lower().partition("/")
    if tool in _STATED and what not in OPERATIONS and per not in OPERATIONS:
        return _STATED[tool]
    return _STATED.get(tool) if (found := direction_of(unit)) is None else found
