"""Our own JSON export. Both ways, it holds one run in memory at a time."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import IO, Any

from pydantic import ValidationError
from pydantic_core import to_json

from measure_widget.importers.cursor import Cursor, SourceError
from measure_widget.importers.entry import Entry, Restored, clean
from measure_widget.importers.source import Source
from measure_widget.model.content import Content
from measure_widget.model.filing import require_storable
from measure_widget.model.problems import explain
from measure_widget.model.run import Run
from measure_widget.model.times import parse_time
from measure_widget.project import Selection
from measure_widget.project.reader import ProjectReader

FORMAT = "measure-widget"
VERSION = 1

_PERSONAL = {"provenance": {"working_dir", "session", "user"}}
_FILED = set(Content.__pydantic_fields__) - {"id", "caveats"}  # A run may gain those two.
_PAGE = 500
_REMARKS = 1_000


def write_archive(
    project: ProjectReader, selection: Selection, stream: IO[bytes], shared: bool = False
) -> int:
    """Write the selected measurements, and return how many runs that was.

    An empty selection takes the trash too. A `shared` archive never does, and names no
    folder, session or user.
    """
    everything = selection == Selection() and not shared
    chosen = set() if everything else set(_selected(project, selection))
    header = {"format": FORMAT, "format_version": VERSION, "project": project.name}
    stream.write(to_json(header)[:-1] + b',"measurements":[')
    written, separator = 0, b"\n"
    for id, created_at, deleted_at in project.measurements():
        if not (everything or id in chosen) or (shared and deleted_at):
            continue
        facts = {"id": id, "created_at": created_at, "deleted_at": deleted_at}
        stream.write(separator + to_json(facts)[:-1] + b',"runs":[')
        for index, run in enumerate(project.runs(id, branch=selection.branch, trashed=True)):
            text = run.model_dump_json(exclude_defaults=True, exclude=_PERSONAL if shared else None)
            stream.write((b",\n " if index else b"\n ") + text.encode())
            written += 1
        stream.write(b"]}")
        separator = b",\n"
    stream.write(b"\n]}\n")
    return written


def _selected(project: ProjectReader, selection: Selection) -> Iterator[str]:
    while page := project.page(selection, _PAGE):
        yield from (card.id for card in page)
        selection = replace(selection, after=page[-1].id)


def matches(outline: dict[str, Any], source: Source) -> bool:
    return outline.get("format") == FORMAT


def read(source: Source) -> Iterator[Entry]:
    version = source.outline.get("format_version")
    if type(version) is not int:
        raise SourceError("is not a measure-widget export: it must begin with its format_version")
    if version > VERSION:
        raise SourceError(
            f"was exported in format {version}, and this version reads up to {VERSION}. "
            "Upgrade with `pip install -U measure-widget`"
        )
    for cursor in source.documents():
        for index in cursor.items_of("measurements"):
            yield from _measurement(source, cursor, f"measurements[{index}]")


def _measurement(source: Source, cursor: Cursor, place: str) -> Iterator[Entry]:
    times: dict[str, datetime | None] = {}
    for key in cursor.members():
        if key == "runs":
            if len(times) < 2:
                raise SourceError(f"{place}: created_at and deleted_at must come before its runs")
            runs = cursor.values(f"{place}.runs")
            yield from source.convert(runs, dict[str, Any], partial(_entries, times))
        elif key in ("created_at", "deleted_at"):
            times[key] = parse_time(text := cursor.value())
            if text is not None and times[key] is None:
                raise SourceError(f"{place}: {key} is not an ISO time")
        else:
            cursor.skip()


def _entries(times: dict[str, datetime | None], record: dict[str, Any]) -> Iterator[Entry]:
    """Anyone can write such a file, so a run must be one that we could have stored."""
    for name in ("caveats", "checks"):
        if isinstance(record.get(name), list) and len(record[name]) > _REMARKS:
            raise SourceError(f"{name}: is over the limit of {_REMARKS:,} items")
    try:
        run = Run.model_validate(clean(record))
    except ValidationError as error:
        raise SourceError(explain(error)) from None
    if not (run.id and run.run_id):
        raise SourceError("its id or run_id is empty")
    filed = run.model_dump_json(include=_FILED, exclude_defaults=True)
    require_storable(run, run.measured_at, size=len(filed.encode()))
    yield Entry(Restored(run, **times))
