"""hyperfine 1 and 2, `--export-json`, and version 1's `--export-csv`: a measurement a command."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

import msgspec

from measure_widget.importers.cursor import SourceError
from measure_widget.importers.entry import Entry, derived_id, draft, numbered
from measure_widget.importers.formats.timings import TimingStats, stats_fields
from measure_widget.importers.source import Records, Source, shaped
from measure_widget.model.errors import FilingError
from measure_widget.model.times import now

_CSV = re.compile(rb'(?im)^(?=.*\bcommand\b)(?=.*\bmean\b)(?=.*\bstddev\b)[\w \t,;|"]+\r?$')
_WALL_CLOCK = "time_wall_clock"
_UNITS = {"second": "s", "byte": "B"}
_FILE_TIME = "hyperfine did not record when this ran. The time is that of its file."


class HyperfineResult1(TimingStats, kw_only=True):
    command: str
    times: list[float] | None = None
    exit_codes: list[int | None] | None = None


class HyperfineSummary(TimingStats, kw_only=True):
    unit: str | None = None
    count: int | None = None


class HyperfineMeasurement(msgspec.Struct):
    exit_code: int | None = 0


class HyperfineResult2(msgspec.Struct):
    command: str
    summary: dict[str, Any]
    name: str | None = None
    measurements: list[HyperfineMeasurement] | None = None


class HyperfineMetadata(msgspec.Struct):
    start_time: str | None = None


class HyperfineHeader(msgspec.Struct):
    schema_version: int = 1
    primary_metric: str = _WALL_CLOCK
    metadata: HyperfineMetadata = msgspec.field(default_factory=HyperfineMetadata)


def matches(outline: dict[str, Any], source: Source) -> bool:
    return _is_csv(source) or ("results" in outline and source.begins_with("results", "command"))


def _is_csv(source: Source) -> bool:
    return not source.outline and bool(_CSV.search(source.head, endpos=2_000))


def read(source: Source) -> Iterator[Entry]:
    modified = min(os.fstat(source.file.fileno()).st_mtime, now().timestamp())
    saved = datetime.fromtimestamp(modified, UTC)
    if _is_csv(source):
        yield from source.convert(
            _csv_rows(source),
            HyperfineResult1,
            _HyperfineExport(HyperfineHeader(), saved).version_1,
        )
        return
    for header, cursor in source.headed(HyperfineHeader):
        export = _HyperfineExport(header, saved)
        results = ((f"results[{index}]", cursor.value()) for index in cursor.items_of("results"))
        if header.schema_version == 1:
            yield from source.convert(results, HyperfineResult1, export.version_1)
        elif header.schema_version == 2:
            yield from source.convert(results, HyperfineResult2, export.version_2)
        else:
            raise SourceError(f"has schema_version {header.schema_version}; 1 and 2 are known")


def _csv_rows(source: Source) -> Records:
    from measure_widget.importers.files.columns import Spelling
    from measure_widget.importers.files.delimited import read_table
    from measure_widget.project.frames import Drawing

    source.file.seek(0)
    try:
        columns, rows = read_table(source.file, Spelling(), Drawing(x="command"))
    except FilingError as error:
        raise SourceError(str(error).rstrip(".")) from None
    names = [name.lower() for name in columns]
    for number, row in enumerate(rows, start=1):
        yield f"row {number}", dict(zip(names, row, strict=True))


class _HyperfineExport:
    """One run of hyperfine."""

    def __init__(self, header: HyperfineHeader, saved: datetime) -> None:
        self._metric, self._started = header.primary_metric, header.metadata.start_time
        self._saved = saved
        self._titles: Counter[str] = Counter()

    def version_1(self, result: HyperfineResult1) -> Iterator[Entry]:
        codes = result.exit_codes or []
        fields = stats_fields(result, len(result.times or codes))
        yield self._entry(result.command, result.command, fields, codes)

    def version_2(self, result: HyperfineResult2) -> Iterator[Entry]:
        if self._metric not in result.summary:
            raise SourceError("its summary lacks the primary metric")
        stats = shaped(result.summary[self._metric], HyperfineSummary)
        fields = stats_fields(stats, stats.count, _UNITS.get(stats.unit or "", stats.unit))
        metric = "" if self._metric == _WALL_CLOCK else f" ({self._metric})"
        codes = [measurement.exit_code for measurement in result.measurements or ()]
        yield self._entry((result.name or result.command) + metric, result.command, fields, codes)

    def _entry(
        self, name: str, command: str, fields: dict[str, Any], exit_codes: list[int | None]
    ) -> Entry:
        title = numbered(name, self._titles)
        caveats = [] if self._started else [_FILE_TIME]
        if failures := sum(code != 0 for code in exit_codes):
            caveats.append(f"The command failed in {failures:,} of {len(exit_codes):,} runs.")
        # Not the file's time, which a copy or a checkout changes.
        run_id = derived_id("hyperfine", title, self._started, fields["value"])
        facts = {"title": title, "query": command, "source": "hyperfine", "caveats": caveats}
        made = draft(run_id, fields | facts | {"measured_at": self._started or self._saved})
        made.is_undated = self._started is None
        return Entry(made)
