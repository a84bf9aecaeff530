"""The output of `go test -bench`, with or without `-json`: a measurement a benchmark."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import msgspec

from measure_widget.importers.cursor import SourceError
from measure_widget.importers.entry import Entry
from measure_widget.importers.formats.results import further_numbers, repeated, result
from measure_widget.importers.source import Source
from measure_widget.model.numbers import plain_number
from measure_widget.model.units import direction_of

_NAME = r"Benchmark(?!ing\b|s\b)\S+"
_SIGN = re.compile(rb"(?m)^(?:goarch: \w+\s*$|Benchmark(?!ing\b)\S+[ \t]+\d+[ \t]+\S+ \S)")
_SETTING = re.compile(r"(goos|goarch|pkg|cpu):\s+(.*)")
_UNIT = re.compile(r"Unit\s+(\S+)\s.*\bbetter=(higher|lower)\b.*")
# What a benchmark prints comes between its name and its numbers.
_RESULT = re.compile(rf"(?:({_NAME})\s+|\s*(?=\d+\t.* ns/op))\d+\s+(\S.*)")


class GoEvent(msgspec.Struct, rename="pascal"):
    output: str = ""


class _Benchmark(NamedTuple):
    name: str
    pkg: str = ""
    goos: str = ""
    goarch: str = ""
    cpu: str = ""


@dataclass
class _Found:
    place: str
    by_unit: dict[str, list[float]] = field(default_factory=dict)


def matches(outline: dict[str, Any], source: Source) -> bool:
    if "Action" in outline:
        return bool(re.search(rb'"Output": ?"Benchmark', source.head))
    return bool(_SIGN.search(source.head))


def read(source: Source) -> Iterator[Entry]:
    settings: dict[str, str] = {}
    stated: dict[str, bool] = {}
    benchmarks: dict[_Benchmark, _Found] = {}
    name = None
    for place, line in _lines(source):
        if setting := _SETTING.fullmatch(line):
            settings[setting[1]] = setting[2]
        elif unit := _UNIT.fullmatch(line):
            stated[unit[1]] = unit[2] == "higher"
        elif (found := _RESULT.fullmatch(line)) and (name := found[1] or name):
            if numbers := _numbers(found[2]):
                seen = benchmarks.setdefault(_Benchmark(name, **settings), _Found(place))
                for spelling, number in numbers.items():
                    seen.by_unit.setdefault(spelling, []).append(number)
            else:
                source.fail("it is not a row of numbers, each with its unit", place)
        elif started := re.match(_NAME, line):
            name = started[0]
        elif line.startswith("--- FAIL: Benchmark"):
            source.skipped.add("the benchmark failed", place)
    if not benchmarks:
        raise SourceError("holds no benchmark result")
    records = ((found.place, (it, found.by_unit)) for it, found in benchmarks.items())
    yield from source.entries(records, partial(_entries, source, stated))


def _lines(source: Source) -> Iterator[tuple[str, str]]:
    if not any("Action" in outline for outline in source.outlines()):
        yield from source.text_lines()
        return
    unfinished = ""
    for place, event in source.shaped_records(source.records(), GoEvent):
        *lines, unfinished = (unfinished + event.output).split("\n")
        yield from ((place, line.rstrip()) for line in lines)


def _numbers(text: str) -> dict[str, float] | None:
    words = text.split()
    numbers = [number for word in words[::2] if (number := plain_number(word)) is not None]
    return dict(zip(words[1::2], numbers, strict=True)) if 2 * len(numbers) == len(words) else None


def _entries(
    source: Source, stated: dict[str, bool], record: tuple[_Benchmark, dict[str, list[float]]]
) -> Iterator[Entry]:
    benchmark, by_unit = record
    numbers = {
        unit: repeated(repeats)
        | {"unit": unit, "higher_is_better": stated.get(unit, direction_of(unit))}
        for unit, repeats in by_unit.items()
    }
    fields = {
        "title": f"{benchmark.name} ({benchmark.pkg})" if benchmark.pkg else benchmark.name,
        "source": f"go test ({benchmark.cpu})" if benchmark.cpu else "go test",
        "environment": "/".join(filter(None, [benchmark.goos, benchmark.goarch])) or "none",
        **numbers.pop("ns/op" if "ns/op" in numbers else next(iter(numbers))),
    }
    yield result(source, fields | further_numbers(numbers))
