"""`--read`: the results in a command's output, or in the files that it wrote."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from measure_widget.importers import formats, inputs
from measure_widget.importers.cursor import SourceError
from measure_widget.importers.entry import FILE_TIME, Restored
from measure_widget.importers.files.tables import table_fields
from measure_widget.importers.outcome import ImportOutcome, Omissions
from measure_widget.importers.source import SkipError, Source
from measure_widget.model.content import Content
from measure_widget.model.errors import FilingError, MeasureError
from measure_widget.model.numbers import counted, plain_number
from measure_widget.model.text import in_utf8
from measure_widget.project import Draft
from measure_widget.store.codec import decode, encode_edited

Stamps = dict[Path, tuple[int, ...]]
_REPORTS = ("junit", "cobertura")
_STAMP = re.compile(r"[\da-f]{8}-[\da-f-]{27}/?|[-_]?\d[\d_T-]{7,}")  # These differ in each run.
_CONTENT = set(Content.__pydantic_fields__) - {"id", "query", "parent", "metric"}


def stamps_under(path: Path) -> Stamps:
    """What shows whether a file, or any in a folder, has been written since."""
    files = inputs.walk(path, []) if path.is_dir() else [path]
    found = ((file, file.stat()) for file in files if os.path.isfile(file))  # noqa: PTH113
    return {file: (it.st_ino, it.st_size, it.st_mtime_ns, it.st_ctime_ns) for file, it in found}


@dataclass
class Reader:
    format: str | None
    table_options: dict[str, Any]
    report: ImportOutcome
    """Gains what was left out."""

    def written(self, path: Path, name: str, before: Stamps) -> list[dict[str, Any]]:
        """The results in the file or folder that the user called `name`, as a filing's fields."""
        files = [file for file, stamp in stamps_under(path).items() if before.get(file) != stamp]
        if not files:
            stale = " What is there is from before it ran." if before else ""
            raise MeasureError(f"The command did not write {name}.{stale}")
        if files == [path]:
            return self._named(path, name)
        found = list[dict[str, Any]]()
        for file in (it for it in files if not it.is_symlink()):
            shown = str(Path(name, file.relative_to(path)))
            try:
                with inputs.opened(file) as stream:
                    source = Source(file, shown, stream, self.report)
                    results = self._results(source, is_named=False)
            except (formats.UnknownFormatError, SkipError):
                continue
            except SourceError as error:
                Omissions(shown, self.report.failed).add(str(error))
                continue
            results = [
                it if "name" in it else _named_by_file(it, file.relative_to(path)) for it in results
            ]
            # Two files of one execution are not each other's history.
            taken = {it["title"] for it in found}
            found += (
                _called(it, f"{it['title']} ({shown})") if it["title"] in taken else it
                for it in results
            )
        return found

    def printed(self, output: IO[bytes]) -> list[dict[str, Any]]:
        output.seek(0)
        with in_utf8(output) as stream:
            return self._from(Source(inputs.STDIN, "the command's output", stream, self.report))

    def _named(self, path: Path, name: str) -> list[dict[str, Any]]:
        with inputs.opened(path) as stream:
            return self._from(Source(path, name, stream, self.report))

    def _from(self, source: Source) -> list[dict[str, Any]]:
        try:
            try:
                return self._results(source, is_named=True)
            except formats.UnknownFormatError:
                if source.head.lstrip()[:1] in b"{[<":
                    raise
                return [self._table(source)]
        except (SourceError, FilingError) as error:
            cause = re.sub(r"^(?=is |holds |has )", "it ", str(error).rstrip("."))
            raise MeasureError(f"Cannot read {source.name}: {cause}.") from None

    def _table(self, source: Source) -> dict[str, Any]:
        if (number := plain_number(source.head[:400].decode(errors="replace"))) is not None:
            return {"value": number}
        source.file.seek(0)
        return table_fields(source.file, self.table_options)

    def _results(self, source: Source, is_named: bool) -> list[dict[str, Any]]:
        """Of a history, only each measurement's newest run can be what the command measured."""
        if self.table_options:
            raise formats.UnknownFormatError("is not a table, which --x and the like describe")
        format = self.format if is_named and self.format else formats.detect(source)
        if self.format not in (None, format):
            raise SkipError
        newest: dict[object, tuple[Any, dict[str, Any]]] = {}
        count = 0
        for count, (name, order, fields) in enumerate(_runs(format, source), start=1):
            if name not in newest or newest[name][0] < (order, count):
                newest[name] = (order, count), fields
        if older := count - len(newest):
            source.skipped.add(f"{counted(older, 'earlier run')}. `import` reads a whole history")
        results = [fields for _, fields in newest.values()]
        return results if format in _REPORTS else [_called(it, it["title"]) for it in results]


def _called(fields: dict[str, Any], name: str) -> dict[str, Any]:
    """A result with a `name` is one of several that a command may give."""
    return fields | {"title": name, "name": name}


def _named_by_file(report: dict[str, Any], file: Path) -> dict[str, Any]:
    """In a folder, many reports may be of a suite of one name."""
    place, title = _STAMP.sub("", file.with_suffix("").as_posix()), report["title"]
    return _called(
        report, title if place.endswith(title.replace("Tests: ", "TEST-")) else f"{title} ({place})"
    )


def _runs(format: str, source: Source) -> Iterator[tuple[object, object, dict[str, Any]]]:
    """Each run's measurement, its time, and its fields without those that say where it is from."""
    for entry in formats.FORMATS[format].read(source):
        if isinstance(made := entry.content, Restored):
            run = decode(made.head.id, made.copy.payload, encode_edited(made.copy.edits))
            yield run.id, run.measured_at, _fields(run, run.excluded)
        elif isinstance(made, Draft) and not made.only_continues:
            filing = made.filing
            name = filing.id or (filing.title, filing.query, filing.environment)
            yield name, filing.measured_at, _fields(filing, made.excluded)


def _fields(content: Content, excluded: str | None) -> dict[str, Any]:
    fields = content.model_dump(include=_CONTENT, exclude_none=True)
    caveats = [caveat for caveat in content.caveats if caveat != FILE_TIME]
    return fields | {"caveats": caveats, "excluded": excluded}
