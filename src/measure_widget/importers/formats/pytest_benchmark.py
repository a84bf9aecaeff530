"""pytest-benchmark, `--benchmark-json` or `--benchmark-save`: a measurement a benchmark."""

import shlex
from collections.abc import Iterator
from functools import partial
from typing import Any

import msgspec

from measure_widget.importers.entry import Entry, derived_id, draft
from measure_widget.importers.formats.timings import TimingStats, stats_fields
from measure_widget.importers.source import Source
from measure_widget.model.imported import environment_in

_UNKNOWN = (None, "unversioned", "unknown", "(unknown)", "(detached head)", "HEAD")


class PytestStats(TimingStats, kw_only=True):
    rounds: int | None = None


class PytestBenchmark(msgspec.Struct):
    fullname: str
    stats: PytestStats


class PytestCommit(msgspec.Struct):
    id: str | None = None
    branch: str | None = None
    dirty: bool | None = None


class PytestMachine(msgspec.Struct):
    python_implementation: str | None = None
    python_version: str | None = None
    system: str | None = None
    machine: str | None = None


class PytestHeader(msgspec.Struct):
    datetime: str
    commit_info: PytestCommit = msgspec.field(default_factory=PytestCommit)
    machine_info: PytestMachine = msgspec.field(default_factory=PytestMachine)


# A benchmark's raw timings can take many megabytes, and are passed over.
_WANTED = {"fullname": None, "stats": dict.fromkeys(PytestStats.__struct_fields__)}


def matches(outline: dict[str, Any], source: Source) -> bool:
    return {"machine_info", "commit_info"} <= outline.keys() or (
        "benchmarks" in outline and b'"fullname"' in source.head and b'"stats"' in source.head
    )


def read(source: Source) -> Iterator[Entry]:
    for header, cursor in source.headed(PytestHeader):
        places = cursor.items_of("benchmarks")
        benchmarks = ((f"benchmarks[{index}]", cursor.pick(_WANTED)) for index in places)
        yield from source.convert(benchmarks, PytestBenchmark, partial(_entries, header))


def _entries(header: PytestHeader, benchmark: PytestBenchmark) -> Iterator[Entry]:
    commit, stats = header.commit_info, benchmark.stats
    versioned = commit.id not in _UNKNOWN
    machine = " ".join(filter(None, msgspec.structs.astuple(header.machine_info)))
    source = f"pytest-benchmark ({machine})" if machine else "pytest-benchmark"
    fields = stats_fields(stats, stats.rounds) | {
        "title": benchmark.fullname,
        "query": f"pytest {shlex.quote(benchmark.fullname)}",
        "source": source,
        "environment": environment_in(source) or "none",
        "measured_at": header.datetime,
        "commit": commit.id if versioned else None,
        "branch": None if commit.branch in _UNKNOWN else commit.branch,
    }
    # A run that is both saved and exported gets a slightly different time in each file.
    day = header.datetime[: len("YYYY-MM-DD")]
    run_id = derived_id("pytest-benchmark", benchmark.fullname, day, commit.id, stats.mean)
    yield Entry(draft(run_id, fields, dirty=commit.dirty if versioned else None))
