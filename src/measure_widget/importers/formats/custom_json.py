"""The list that github-action-benchmark takes from a custom tool: a measurement an item."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import Any

from measure_widget.importers.entry import Entry, numbered
from measure_widget.importers.formats.github_action_benchmark import ActionBench, spread_of
from measure_widget.importers.formats.results import result
from measure_widget.importers.source import Source
from measure_widget.model.units import direction_of


def matches(outline: dict[str, Any], source: Source) -> bool:
    return {"name", "value", "unit"} <= outline.keys() and "title" not in outline


def read(source: Source) -> Iterator[Entry]:
    yield from source.convert(source.records(), ActionBench, partial(_entries, source, Counter()))


def _entries(source: Source, seen: Counter[str], bench: ActionBench) -> Iterator[Entry]:
    facts = [bench.range and f"range {bench.range}", *str(bench.extra or "").splitlines()]
    said = "; ".join(map(str, filter(None, facts)))
    fields = {
        "title": numbered(bench.name, seen),
        "source": f"custom benchmark ({said})" if said else "custom benchmark",
        "value": bench.value,
        "unit": bench.unit,
        "higher_is_better": direction_of(bench.unit or ""),
        **spread_of(str(bench.range or ""), bench.value, None),
    }
    yield result(source, fields)
