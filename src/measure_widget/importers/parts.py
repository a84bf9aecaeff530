"""Importing the parts of a history that was pulled: all of them or, if one is damaged, none."""

import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

from measure_widget.importers.cursor import SourceError
from measure_widget.importers.entry import Entry
from measure_widget.importers.formats import archive
from measure_widget.importers.outcome import ImportOutcome
from measure_widget.importers.source import Source
from measure_widget.importers.staging import Staging
from measure_widget.importers.writing import Progress, ProjectWriter
from measure_widget.model import limits
from measure_widget.model.errors import MeasureError
from measure_widget.project import Project


class DamagedPartError(MeasureError):
    def __init__(self, name: str, cause: str) -> None:
        super().__init__(cause)
        self.name = name


def import_parts(
    project: Project,
    parts: list[tuple[str, list[str]]],
    files: Iterable[IO[bytes]],
    progress: Progress,
) -> ImportOutcome:
    """Each part has a name, the ids of the runs that it must hold, and a file."""
    if (count := sum(len(run_ids) for _, run_ids in parts)) > limits.BATCH:
        raise MeasureError(
            f"That is {count:,} runs, and over the limit of {limits.BATCH:,} for one import. "
            "Nothing was changed."
        )
    report = ImportOutcome(dry_run=False)
    with tempfile.TemporaryFile() as scratch:
        staging = Staging(scratch)
        for (name, run_ids), file in zip(parts, files, strict=True):
            progress("Reading the history", staging.size / (count or 1))
            try:
                staging.add(_entries(Source(Path(name), name, file, report), set(run_ids)))
            except MeasureError as error:
                raise DamagedPartError(name, str(error).rstrip(".")) from None
            if omission := next(iter(report.failed), None):
                raise DamagedPartError(name, ": ".join([*omission.places[:1], omission.reason]))
        if staging.size:
            ProjectWriter(project, report, staging, progress, None).write_to(project, [None])
    return report


def _entries(source: Source, expected: set[str]) -> Iterator[Entry]:
    found = set()
    for entry in archive.read(source):
        found.add(entry.content.run_id)
        yield entry
    if found != expected and not source.failed.count:
        raise SourceError("its runs are not those of its index")
