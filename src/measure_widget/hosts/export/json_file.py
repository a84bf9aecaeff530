"""The JSON export: a project's runs and edits, which `import` merges into any store."""

from collections.abc import Iterator
from functools import cache

from pydantic_core import to_json

from measure_widget.model import archive
from measure_widget.model.edit import in_force
from measure_widget.project import Project
from measure_widget.project.confinement import without_parent
from measure_widget.store.cards import EVERYTHING
from measure_widget.store.codec import encode_edited, from_ticks, readable, whole_json
from measure_widget.store.measurements import MeasurementRow
from measure_widget.store.merge import copies_of, head_of

_PERSONAL = {"provenance": {"working_dir", "folder", "session", "user", "filed_on"}}


def archive_json(project: Project, shared: bool) -> Iterator[bytes]:
    """It holds few runs in memory at a time.

    The whole project comes with its trash. A `shared` file has no trash, no folder, session or
    user, no edit that a later one replaced, and no field that this version does not know.
    """
    with_trash = project.confinement == EVERYTHING and not shared
    header = {"format": archive.FORMAT, "format_version": archive.VERSION, "project": project.name}
    yield to_json(header)[:-1] + b',"measurements":['
    rows = (row for row in project.measurements() if with_trash or not row.deleted_at)
    for index, row in enumerate(rows):
        head = head_of(project.store, row)
        facts = head.facts(in_force(head.edits) if shared else head.edits)
        facts["deleted_at"] = row.deleted_at and from_ticks(row.deleted_at)
        yield (b",\n" if index else b"\n") + to_json(facts)[:-1] + b',"runs":['
        for number, run in enumerate(_runs(project, row, shared)):
            yield (b",\n " if number else b"\n ") + run
        yield b"]}"
    yield b"\n]}\n"


def _runs(project: Project, row: MeasurementRow, shared: bool) -> Iterator[bytes]:
    reaches = cache(project.reaches)
    for run_id, payload, edits in copies_of(project.store, row, project.confinement.branch):
        edited = encode_edited(edits)
        for run in readable(row.slug, [(run_id, payload, edited)]):
            text, log = whole_json(row.slug, payload, edited), edits
            if run.parent and not reaches(run.parent):
                text = (run := without_parent(run)).model_dump_json(exclude_defaults=True)
            if shared:
                text = run.model_dump_json(exclude_defaults=True, exclude=_PERSONAL)
                log = in_force(edits)
            yield text[:-1].encode() + (b',"edits":' + to_json(log) if log else b"") + b"}"
