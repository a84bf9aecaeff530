"""github-action-benchmark's `data.js`, or the same as JSON: a measurement a benchmark."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Annotated, Any

import msgspec

from measure_widget.analysis.durations import spoken
from measure_widget.importers.entry import Entry, Finite, derived_id, draft, numbered
from measure_widget.importers.source import Source
from measure_widget.model.units import measure_of

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_SAMPLES = re.compile(r"(?m)^(?:(\d{1,15}) (?:samples|times)|(?:rounds|iterations): (\d{1,15}))$")
_STATED = {"customBiggerIsBetter": True, "customSmallerIsBetter": False}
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
    benches = ((f"{place}, benches[{index}]", it) for index, it in enumerate(result.benches))
    return source.convert(benches, ActionBench, partial(_entries, suite, result, Counter()))


def _entries(
    suite: str, result: ActionSuiteRun, seen: Counter[str], bench: ActionBench
) -> Iterator[Entry]:
    # For Go, the action leaves a line's other metrics in the first one's unit.
    unit = (bench.unit or "").partition("\t")[0].strip() or None
    name = numbered(bench.name, seen)
    extra = str(bench.extra or "")
    samples = _SAMPLES.search(extra)
    # The action drops the unit of a Catch2 range, which is often not that of the value.
    spread = f"range {bench.range}" if bench.range and result.tool != "catch2" else None
    facts = [result.tool, spread, *extra.splitlines()]
    fields = {
        "title": f"{suite}: {name}",
        "claim": f"The result is {spoken(bench.value, unit)}.",
        "source": f"github-action-benchmark ({'; '.join(map(str, filter(None, facts)))})",
        "value": bench.value,
        "unit": unit,
        "higher_is_better": _direction(result.tool, unit or ""),
        "sample": {"n": int(samples[1] or samples[2])} if samples else None,
        "measured_at": _EPOCH + timedelta(milliseconds=result.date),
        "commit": result.commit.id,
    }
    run_id = derived_id("github-action-benchmark", suite, name, result.date, result.commit.id)
    yield Entry(draft(run_id, fields))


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
