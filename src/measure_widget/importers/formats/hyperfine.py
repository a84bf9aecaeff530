"""hyperfine 1 and 2, `--export-json`, and version 1's `--export-csv`: a measurement a command."""

import re
import shutil
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any

import msgspec

from measure_widget.importers.cursor import SourceError
from measure_widget.importers.entry import FILE_TIME, Entry, Finite, derived_id, draft, numbered
from measure_widget.importers.formats.timings import TimingStats, stats_fields
from measure_widget.importers.source import Records, Source, shaped
from measure_widget.model.errors import FilingError
from measure_widget.model.imported import FAILED
from measure_widget.project import Draft

_CSV = re.compile(rb'(?im)^(?=.*\bcommand\b)(?=.*\bmean\b)(?=.*\bstddev\b)[\w \t,;|"]+\r?$')
_PARAMETER = re.compile(r"(?i)^parameter_")
_WALL_CLOCK = "time_wall_clock"
_UNITS = {"second": "s", "byte": "B"}
_NO_COMMAND = "The file names this benchmark, but does not hold its command."
_SHELL = re.compile(
    r"""[/\\|<>$'"`&;]| -|^\w+=\S* |^(?:cd|for|if|while|exit|source|eval|:)(?: |$)"""
)


class HyperfineResult1(TimingStats, kw_only=True):
    command: str
    """Or the name that `-n` gave it."""
    parameters: dict[str, Any] | None = None
    times: list[Finite] | None = None
    exit_codes: list[int | None] | None = None


class HyperfineSummary(TimingStats, kw_only=True):
    unit: str | None = None
    count: int | None = None


class HyperfineValue(msgspec.Struct):
    value: Finite


class HyperfineResult2(msgspec.Struct):
    command: str
    summary: dict[str, Any]
    name: str | None = None
    parameters: dict[str, Any] | None = None
    measurements: list[dict[str, Any]] = []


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
    saved = source.saved
    if _is_csv(source):
        rows = list(_csv_rows(source))
        export = _HyperfineExport(HyperfineHeader(), saved, (row for _, row in rows))
        yield from source.convert(rows, HyperfineResult1, export.version_1)
        return
    names = dict.fromkeys(("name", "command"))
    named = [[it.pick(names) for _ in it.items_of("results")] for it in source.documents()]
    for (header, cursor), heads in zip(source.headed(HyperfineHeader), named, strict=False):
        export = _HyperfineExport(header, saved, heads)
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
    from measure_widget.project.drawing import Drawing

    source.file.seek(0)
    try:
        drawing = Drawing(x="command", kind="bar")
        columns = read_table(source.file, Spelling(), drawing, is_label=_PARAMETER.match)
    except FilingError as error:
        raise SourceError(str(error).rstrip(".")) from None
    for number, cells in enumerate(zip(*(it.cells for it in columns), strict=True), start=1):
        row = {column.name: cell for column, cell in zip(columns, cells, strict=True)}
        parameters = {_PARAMETER.sub("", name): row[name] for name in row if _PARAMETER.match(name)}
        yield (
            f"row {number}",
            {name.lower(): row[name] for name in row} | {"parameters": parameters},
        )


class _HyperfineExport:
    """One run of hyperfine."""

    def __init__(self, header: HyperfineHeader, saved: datetime, results: Iterable[Any]) -> None:
        named = (it.get("name") or it.get("command") for it in results if isinstance(it, dict))
        self._uses = Counter(map(str, named))
        self._metric, self._started = header.primary_metric, header.metadata.start_time
        self._saved = saved
        self._names: Counter[str] = Counter()
        self._titles: Counter[str] = Counter()

    def version_1(self, result: HyperfineResult1) -> Iterator[Entry]:
        codes, times, name = result.exit_codes or [], result.times or [], result.command
        fields = stats_fields(result, len(times or codes), repeats=times)
        is_command = bool(_SHELL.search(name) or shutil.which((name.split() or [""])[0]))
        fields |= {"query": name} if is_command else {"caveats": [_NO_COMMAND]}
        made = self._draft(name, name, result.parameters, fields, codes)
        # Another machine, which has other programs, may have taken it for the other thing.
        made.formerly = [(made.filing.title, None if is_command else name), *made.formerly]
        yield Entry(made)

    def version_2(self, result: HyperfineResult2) -> Iterator[Entry]:
        if self._metric not in result.summary:
            raise SourceError("its summary lacks the primary metric")
        stats = shaped(result.summary[self._metric], HyperfineSummary)
        measured = (it[self._metric] for it in result.measurements if self._metric in it)
        repeats = [shaped(it, HyperfineValue).value for it in measured]
        fields = stats_fields(stats, stats.count, _UNITS.get(stats.unit or "", stats.unit), repeats)
        name = result.name or result.command
        name += "" if self._metric == _WALL_CLOCK else f" ({self._metric})"
        codes = [measurement.get("exit_code", 0) for measurement in result.measurements]
        fields["query"] = result.command
        yield Entry(self._draft(name, result.command, result.parameters, fields, codes))

    def _draft(
        self,
        name: str,
        command: str,
        parameters: dict[str, Any] | None,
        fields: dict[str, Any],
        exit_codes: list[int | None],
    ) -> Draft:
        given = {
            key: _text(value) for key, value in (parameters or {}).items() if value is not None
        }
        uses = self._uses[name]
        unnamed = {key: it for key, it in given.items() if uses > 1 or not _holds(name, it)}
        title = numbered(name + _listed(unnamed), self._titles)
        by_position = numbered(name, self._names)
        caveats = [*([] if self._started else [FILE_TIME]), *fields.get("caveats", ())]
        failure = None
        if failures := sum(code not in (0, "0") for code in exit_codes):
            failure = f"{FAILED}{failures:,} of {len(exit_codes):,} runs."
        # Not the file's time, which a copy or a checkout changes.
        run_id = derived_id("hyperfine", by_position, self._started, fields["value"])
        facts = {
            "title": title,
            "source": f"hyperfine{_listed(given)}",
            "caveats": [*caveats, *filter(None, [failure])],
            "measured_at": self._started or self._saved,
        }
        made = draft(run_id, fields | facts, excluded=failure)
        made.is_undated = self._started is None
        if unnamed:
            titles = [name, *(f"{name} #{number}" for number in range(2, min(uses, 100) + 1))]
            made.formerly = [(it, command) for it in titles]
        return made


def _text(parameter: Any) -> str:
    return str(parameter.get("value") if isinstance(parameter, dict) else parameter)


def _holds(name: str, value: str) -> bool:
    """`make -j4` holds 4, and `sleep 0.4` does not."""
    name = re.sub(r"\d?>&?\d?", " ", name)  # The numbers of a redirection are none of its values.
    if re.fullmatch(r"[\d.]+", value):
        return value in re.findall(r"\d+(?:\.\d+)*", name)
    return bool(value) and bool(re.search(rf"(?<![^\W_]){re.escape(value)}(?![^\W_])", name))


def _listed(parameters: dict[str, str]) -> str:
    pairs = ", ".join(f"{key}={value}" for key, value in sorted(parameters.items()))
    return f" ({pairs})" if pairs else ""
