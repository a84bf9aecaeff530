"""One import. Every file is read and checked first; then each project is written all at once."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path

from measure_widget.importers import formats, inputs
from measure_widget.importers.cursor import SourceError
from measure_widget.importers.entry import Entry
from measure_widget.importers.homes import UNSCOPED, is_inside
from measure_widget.importers.outcome import ImportOutcome, Omissions
from measure_widget.importers.placement import Placement, Stamper
from measure_widget.importers.source import Reports, SkipError, Source
from measure_widget.importers.staging import Staging
from measure_widget.importers.writing import TELL_EVERY, Progress, ProjectWriter
from measure_widget.model.errors import FilingError
from measure_widget.project import Project


def import_paths(
    project: Project,
    paths: Sequence[Path],
    *,
    format: str | None = None,
    attach: str | None = None,
    placement: Placement | None = None,
    dry_run: bool = False,
    progress: Progress = lambda *_: None,
) -> ImportOutcome:
    """`attach` is the id of the measurement that the trajectories among the files explain."""
    if attach is not None:
        project.card(attach)
    report, stamper = ImportOutcome(dry_run), Stamper(project, placement or Placement())
    with tempfile.TemporaryFile() as file:
        staging = Staging(file)
        _FileReader(project, report, staging, format, attach, progress).read(paths)
        ProjectWriter(project, report, staging, progress, stamper).write()
    return report


class _FileReader:
    def __init__(
        self,
        project: Project,
        report: ImportOutcome,
        staging: Staging,
        format: str | None,
        attach: str | None,
        progress: Progress,
    ) -> None:
        self._report, self._staging, self._progress = report, staging, progress
        self._format, self._attach = format, attach
        self._reports = Reports()
        self._is_here = cache(lambda folder: is_inside(folder, project))

    def read(self, paths: Sequence[Path]) -> None:
        unreadable: list[OSError] = []
        for path in paths:
            if path != inputs.STDIN and path.is_dir():
                for found in inputs.walk(path, unreadable):
                    self._read_file(found, named=False)
            else:
                self._read_file(path, named=True)
        for error in unreadable:
            Omissions(error.filename, self._report.failed).add(error.strerror or str(error))

    def _read_file(self, path: Path, named: bool) -> None:
        name = "standard input" if path == inputs.STDIN else str(path)
        skipped, failed = (
            Omissions(name, it) for it in (self._report.skipped, self._report.failed)
        )
        self._progress(f"Reading {name}", 0)
        format = None
        try:
            if not named and (path.is_symlink() or not path.is_file()):
                raise SkipError("is a link or a special file. Name it to import it")
            with inputs.opened(path) as file:
                source = Source(path, name, file, self._report, self._attach, self._reports)
                format = self._format if named and self._format else formats.detect(source)
                if self._format not in (None, format):
                    raise SkipError(f"is in the format {format}, not {self._format}")
                if self._attach is not None and format != "trajectory":
                    raise SkipError("is not a trajectory, so it cannot be attached")
                self._staging.add(self._watched(formats.FORMATS[format].read(source), source, name))
            self._report.formats[format] = self._report.formats.get(format, 0) + 1
        except SkipError as error:
            skipped.add(str(error))
        except formats.UnknownFormatError as error:
            (failed if named else skipped).add(str(error))
        except SourceError as error:
            failed.add(f"{error}. Nothing was imported from this file" if format else str(error))
        except FilingError as error:
            failed.add(str(error))
        except OSError as error:
            failed.add(error.strerror or str(error))

    def _watched(self, entries: Iterable[Entry], source: Source, name: str) -> Iterator[Entry]:
        committed = cache(lambda: source.path != inputs.STDIN and inputs.is_committed(source.path))
        for number, entry in enumerate(entries):
            if number % TELL_EVERY == 0:
                self._progress(f"Reading {name}", source.share_read())
            if entry.folder is None or self._is_here(entry.folder) or not committed():
                yield entry
            else:
                source.failed.add(
                    "a file that came with a repository cannot write to another project. "
                    "If you trust it, import a copy from outside the repository",
                    f"a run of {entry.folder or UNSCOPED}",
                )
