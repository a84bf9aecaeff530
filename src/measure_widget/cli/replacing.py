"""Writing an export over a file, which may be the only backup of something."""

import mmap
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from measure_widget.model import archive
from measure_widget.model.errors import MeasureError
from measure_widget.model.numbers import counted
from measure_widget.project import Project, Selection
from measure_widget.project.catalog import moved_advice
from measure_widget.store import runs
from measure_widget.workspace.files import replacing

_OURS = re.compile(rf'"format":\s*"{archive.FORMAT}"'.encode())
_RUN_ID = re.compile(rb'"run_id":\s*"([^"\\]+)"')


def require_nothing_lost(output: Path, project: Project, selection: Selection) -> None:
    """Refuses to replace a file by an empty export, or a JSON export by one that lacks its runs."""
    if not (output.is_file() and output.stat().st_size):
        return
    if not (project.measurements() if selection == Selection() else project.count(selection)):
        problem, way_out = (
            "There is nothing to export",
            "To write an empty export, remove it first.",
        )
    elif missing := _lacking(project, run_ids_in(output)):
        problem = f"{project.name!r} lacks {counted(missing, 'run')} of the earlier export"
        way_out = "Import it first, or remove it."
    else:
        return
    raise MeasureError(
        f"{problem}, so {output} was left as it is. {moved_advice(project) or way_out}"
    )


def run_ids_in(output: Path) -> set[str]:
    """Those of the runs in one of our JSON exports. Any other file has none."""
    if not (output.is_file() and output.stat().st_size):
        return set()
    with output.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as text:
        found = _RUN_ID.findall(text) if _OURS.search(text, 0, 1_000) else []
    return {id.decode(errors="replace") for id in found}


def _lacking(project: Project, run_ids: set[str]) -> int:
    """How many of them the project neither has, nor has purged."""
    row, ids, missing = project.scope.row(), iter(run_ids), 0
    while row and (chunk := list(islice(ids, 500))):
        known = runs.known_runs(project.store, row.id, chunk).keys()
        missing += len(set(chunk) - known - runs.purged_runs(project.store, row.id, chunk))
    return missing


@contextmanager
def written(output: Path) -> Iterator[BinaryIO]:
    """An export that fails leaves the earlier file as it was."""
    if str(output) == "-":
        yield sys.stdout.buffer
        return
    if output.exists() and not output.is_file():  # A pipe or a device.
        with output.open("wb") as stream:
            yield stream
        return
    try:
        with replacing(output.resolve()) as stream:
            yield stream
    except OSError as error:
        raise MeasureError(f"Cannot write {output}: {error.strerror}.") from None
