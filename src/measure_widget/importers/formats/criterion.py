"""Criterion.rs: its output, cargo-criterion's messages, or the files in `target/criterion`."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from measure_widget.importers.cursor import MAX_RECORD, SourceError
from measure_widget.importers.entry import Entry, Finite
from measure_widget.importers.formats.results import result
from measure_widget.importers.source import SkipError, Source, parse, shaped
from measure_widget.model import limits
from measure_widget.model.units import conversion, direction_of

T = TypeVar("T")

_SIGN = re.compile(rb"(?m)(?:^|\s)time: +\[\d[\d.]* \S+ |^test .* \.\.\. bench: +\d")
_TIME = re.compile(r"(.*?) *time: +\[(?![-−+]|[^\]]*%)(.*)")
_BOUNDS = re.compile(r"(\d+(?:\.\d+)?) (\S+) " * 2 + r"(\d+(?:\.\d+)?) (\S+)\]")
_AMOUNT = r"(\d[\d,]*(?:\.\d+)?)"
_BENCHER = re.compile(rf"test (.+?) +\.\.\. bench: +{_AMOUNT} (\S+) \(\+/- {_AMOUNT}\).*")
_BESIDE = ("benchmark.json", "sample.json", "tukey.json")
_PART = "is a part of Criterion's results, which are read by their new/estimates.json"
_REPORT = re.compile(r"Benchmarking |Found \d+ outlier|Warning: |Gnuplot |\s")


class CriterionEstimate(msgspec.Struct):
    estimate: Finite
    lower_bound: Finite
    upper_bound: Finite
    unit: str = "ns"


class CriterionMessage(msgspec.Struct):
    id: str
    typical: CriterionEstimate
    iteration_count: list[Finite] = []
    measured_values: list[Finite] = []


class CriterionBounds(msgspec.Struct):
    lower_bound: Finite
    upper_bound: Finite


class CriterionStatistic(msgspec.Struct):
    point_estimate: Finite
    confidence_interval: CriterionBounds


class CriterionEstimates(msgspec.Struct):
    mean: CriterionStatistic
    slope: CriterionStatistic | None = None


class CriterionSample(msgspec.Struct):
    iters: list[Finite] = []
    times: list[Finite] = []


class CriterionId(msgspec.Struct):
    full_id: str | None = None


def matches(outline: dict[str, Any], source: Source) -> bool:
    if _is_estimates(outline):
        if source.path.parent.name != "new" and (source.path.parent.parent / "new").is_dir():
            raise SkipError(_PART)
        return True
    if source.path.name in _BESIDE and source.path.with_name("estimates.json").is_file():
        raise SkipError(_PART)
    if "reason" in outline:
        return b'"benchmark-complete"' in source.head
    return bool(_SIGN.search(source.head))


def _is_estimates(outline: dict[str, Any]) -> bool:
    return isinstance(mean := outline.get("mean"), dict) and "point_estimate" in mean


def read(source: Source) -> Iterator[Entry]:
    records: Iterator[tuple[str, CriterionMessage]]
    if _is_estimates(source.outline):
        records = iter([("its estimates", _from_folder(source))])
    elif any("reason" in outline for outline in source.outlines()):
        messages = (it for it in source.records() if _is_result(it[1]))
        records = source.shaped_records(messages, CriterionMessage)
    else:
        records = _from_text(source)
    entries = list(source.entries(records, partial(_entries, source)))
    if not (entries or source.failed.count):
        raise SourceError("holds no benchmark result")
    yield from entries


def _is_result(message: Any) -> bool:
    return not isinstance(message, dict) or message.get("reason") == "benchmark-complete"


def _from_folder(source: Source) -> CriterionMessage:
    estimates = shaped(parse(source.head), CriterionEstimates)
    typical, folder = estimates.slope or estimates.mean, source.path.absolute().parent
    name = _beside(folder / "benchmark.json", CriterionId).full_id
    sample = _beside(folder / "sample.json", CriterionSample)
    return CriterionMessage(
        name or (folder.parent.name if folder.name == "new" else source.path.stem),
        CriterionEstimate(
            typical.point_estimate, *msgspec.structs.astuple(typical.confidence_interval)
        ),
        sample.iters,
        sample.times,
    )


def _beside(path: Path, shape: type[T]) -> T:
    if path.is_symlink() or not path.is_file():
        return shape()
    try:
        with path.open("rb") as file:
            return shaped(parse(file.read(MAX_RECORD)), shape)
    except SourceError as error:
        raise SourceError(f"{path.name} beside it: {error}") from None


def _from_text(source: Source) -> Iterator[tuple[str, CriterionMessage]]:
    """A long name has a line of its own, before its times."""
    name = ""
    for place, line in source.text_lines():
        if found := _BENCHER.fullmatch(line):
            value, reach = (float(it.replace(",", "")) for it in found.group(2, 4))
            typical = CriterionEstimate(value, max(value - reach, 0), value + reach, found[3])
            yield place, CriterionMessage(found[1], typical)
        elif found := _TIME.fullmatch(line):
            if (bounds := _bounds(found[2])) and (name := found[1].strip() or name):
                yield place, CriterionMessage(name, bounds)
            else:
                source.fail("it is not a benchmark's name with three times", place)
            name = ""
        elif line and not _REPORT.match(line):
            name = line


def _bounds(text: str) -> CriterionEstimate | None:
    if not (found := _BOUNDS.fullmatch(text)):
        return None
    words, numbers = found.groups(), []
    unit = "ns" if _in_nanoseconds(words[3]) else words[3]
    for number, own in zip(words[::2], words[1::2], strict=True):
        factor = _in_nanoseconds(own) if unit == "ns" else conversion(own, unit)
        if factor is None:
            return None
        numbers.append(float(f"{float(number) * factor:.12g}"))
    return CriterionEstimate(numbers[1], numbers[0], numbers[2], unit)


def _in_nanoseconds(unit: str) -> float | None:
    return 1e-3 if unit == "ps" else conversion(unit, "ns")


def _entries(source: Source, message: CriterionMessage) -> Iterator[Entry]:
    typical = message.typical
    unit = typical.unit if "/" in typical.unit else f"{typical.unit}/iter"
    samples = zip(message.measured_values, message.iteration_count, strict=False)
    repeats = [total / count for total, count in samples if count]
    fields = {
        "title": message.id,
        "source": "Criterion",
        "value": typical.estimate,
        # A bootstrapped interval can just miss its own estimate.
        "low": min(typical.lower_bound, typical.estimate),
        "high": max(typical.upper_bound, typical.estimate),
        "repeats": repeats if 1 < len(repeats) <= limits.REPEATS else None,
        "unit": unit,
        "higher_is_better": bool(direction_of(unit)),
    }
    yield result(source, fields)
