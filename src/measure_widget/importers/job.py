"""One import. Every file is read and checked first; then each project is written all at once."""

import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import groupby
from pathlib import Path

from measure_widget.importers import formats, inputs
from measure_widget.importers.cursor import SourceError
from measure_widget.importers.entry import Entry, Restored
from measure_widget.importers.homes import UNSCOPED, home_of, is_inside
from measure_widget.importers.outcome import ImportOutcome, Omissions, Written
from measure_widget.importers.placement import Placement, Stamper
from measure_widget.importers.source import SkipError, Source
from measure_widget.importers.staging import Staging
from measure_widget.model.errors import FilingError, MeasureError
from measure_widget.project import Draft, Project
from measure_widget.project.batch import Batch
from measure_widget.store.merge import Head, Merge

Progress = Callable[[str, float], None]
"""Told often what is being done, and how much of it is done, from 0 to 1."""

_TELL_EVERY = 200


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
        _ProjectWriter(project, report, staging, stamper, progress).write()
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
                source = Source(path, name, file, self._report, self._attach)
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
            if number % _TELL_EVERY == 0:
                self._progress(f"Reading {name}", source.share_read())
            if entry.folder is None or self._is_here(entry.folder) or not committed():
                yield entry
            else:
                source.failed.add(
                    "a file that came with a repository cannot write to another project. "
                    "If you trust it, import a copy from outside the repository",
                    f"a run of {entry.folder or UNSCOPED}",
                )


class _ProjectWriter:
    def __init__(
        self,
        project: Project,
        report: ImportOutcome,
        staging: Staging,
        stamper: Stamper,
        progress: Progress,
    ) -> None:
        self._project, self._report, self._staging, self._progress = (
            project,
            report,
            staging,
            progress,
        )
        self._stamper = stamper
        self._done = 0

    def write(self) -> None:
        # Any clone can claim a team project's name, so each remote is admitted by itself.
        homes: dict[tuple[str, str | None], tuple[Project, list[str | None]]] = {}
        for folder in self._staging.folders():
            if home := self._project if folder is None else self._home(folder):
                homes.setdefault((home.key, home.scope.remote), (home, []))[1].append(folder)
        for home, folders in homes.values():
            try:
                self._write(home, folders)
            except MeasureError as error:
                Omissions(home.key, self._report.failed).add(str(error))

    def _home(self, folder: str) -> Project | None:
        try:
            return home_of(folder, self._project, next(self._staging.runs([folder])).run_id or "")
        except MeasureError as error:
            listed = self._report.skipped if isinstance(error, SkipError) else self._report.failed
            Omissions(folder or UNSCOPED, listed).add(str(error))
            return None

    def _write(self, project: Project, folders: list[str | None]) -> None:
        before = self._done

        def write(batch: Batch) -> tuple[Batch, dict[str, Merge], set[str]]:
            self._done, grown = before, set()
            merges: dict[str, Merge] = {}
            contents = self._counted(self._staging.runs(folders), f"Writing {project.name}")
            for origin, group in groupby(contents, key=_origin):
                if origin is None:
                    drafts = (it for it in group if isinstance(it, Draft))
                    grown |= self._file(batch, drafts, project.key == self._project.key)
                else:
                    file, head = origin
                    merge = merges.setdefault(file, Merge(batch.writer, restore_purged=True))
                    merge.add(head, (it.copy for it in group if isinstance(it, Restored)))
            return batch, merges, grown

        size, dry_run = self._staging.count(folders), self._report.dry_run
        batch, merges, grown = project.write_batch(write, size, dry_run)
        self._report.notes += [*batch.notes, *sorted(self._stamper.notes)]
        for merge in merges.values():
            grown |= merge.grown
            self._report.notes += merge.notes()
        present = self._done - before - batch.added - batch.unwanted
        edits = sum(merge.edits for merge in merges.values())
        missing = project.checkout is None
        self._report.projects.append(
            Written(project.key, project.name, batch.added, present, edits, len(grown), missing)
        )
        self._report.added += batch.added
        self._report.present += present
        self._report.edits += edits

    def _file(self, batch: Batch, drafts: Iterable[Draft], is_this_project: bool) -> set[str]:
        """Returns the ids of the measurements that gained a run."""
        stamped = (self._stamper.stamp(draft, is_this_project) for draft in drafts)
        runs = map(batch.file, batch.expecting(stamped, lambda draft: draft.run_id or ""))
        return {run.id for run in runs if run}

    def _counted(
        self, contents: Iterable[Draft | Restored], doing: str
    ) -> Iterator[Draft | Restored]:
        for content in contents:
            if self._done % _TELL_EVERY == 0:
                self._progress(doing, self._done / self._staging.size)
            self._done += 1
            yield content


def _origin(content: Draft | Restored) -> tuple[str, Head] | None:
    """The file and the measurement that an exported run is from."""
    return (content.file, content.head) if isinstance(content, Restored) else None
