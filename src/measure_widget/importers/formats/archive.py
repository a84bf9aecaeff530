"""Our own JSON export. Anyone can write such a file, so each run is checked as a filing is."""

from collections.abc import Iterator
from functools import cache, partial
from typing import Annotated, Any

from pydantic import BaseModel, Field, TypeAdapter, ValidationError
from pydantic_core import to_json

from measure_widget.importers.cursor import Cursor, SourceError
from measure_widget.importers.entry import Entry, Restored, clean
from measure_widget.importers.source import Source
from measure_widget.model import archive, limits
from measure_widget.model.content import Content
from measure_widget.model.edit import RUN_FIELDS, TRASHED, Edit
from measure_widget.model.fields import EXPORTED, Model, Moment, Name
from measure_widget.model.filing import TOO_LARGE, require_storable
from measure_widget.model.identity import looks_made_from
from measure_widget.model.imported import with_stated_fields
from measure_widget.model.problems import explain
from measure_widget.model.run import Run
from measure_widget.store.codec import NOT_IN_PAYLOAD, decode, encode, encode_edited
from measure_widget.store.merge import Copy, Head

_FILED = set(Content.__pydantic_fields__) - {"id", "caveats"}  # A run may gain those two.
# A clock that was ahead is no reason to lose a run. These only leave room for those after it.
_LAST_YEAR, _LAST_SERIAL = 7000, 2**30
_REMARKS = 1_000
_Edits = Annotated[list[Edit], Field(max_length=_REMARKS)]


class _Facts(Model):
    """What the file says of a measurement, before its runs. Format 1 had only the two times."""

    created_at: Moment | None
    deleted_at: Moment | None
    place: int | None = Field(None, ge=1, lt=2**30)
    named_by_title: bool | None = None
    edits: _Edits = Field(default_factory=list)
    shares: Name | None = None
    stripped: bool = False


def matches(outline: dict[str, Any], source: Source) -> bool:
    return outline.get("format") == archive.FORMAT


def read(source: Source) -> Iterator[Entry]:
    version = source.outline.get("format_version")
    if type(version) is not int:
        raise SourceError("is not a measure-widget export: it must begin with its format_version")
    if version > archive.VERSION:
        raise SourceError(
            f"was exported in format {version}, and this version reads up to {archive.VERSION}. "
            "Upgrade with `pip install -U measure-widget`"
        )
    for cursor in source.documents():
        for index in cursor.items_of("measurements"):
            yield from _measurement(source, cursor, f"measurements[{index}]", version)


def _measurement(source: Source, cursor: Cursor, place: str, version: int) -> Iterator[Entry]:
    facts: dict[str, Any] = {}
    for key in cursor.members():
        if key == "runs":
            if not {"created_at", "deleted_at"} <= facts.keys():
                raise SourceError(f"{place}: created_at and deleted_at must come before its runs")
            try:
                runs = _Runs(source.name, _Facts.model_validate(clean(facts)), version)
            except ValidationError as error:
                raise SourceError(f"{place}: {explain(error)}") from None
            records = cursor.values(f"{place}.runs")
            yield from source.convert(records, dict[str, Any], runs.entries)
        elif key in _Facts.model_fields:
            facts[key] = cursor.value()
        else:
            cursor.skip()


class _Runs:
    """Reads the runs of one measurement."""

    def __init__(self, file: str, facts: _Facts, version: int) -> None:
        self._file, self._facts, self._version = file, facts, version
        self._heads: dict[str, Head] = {}
        self._count = 0

    def entries(self, record: dict[str, Any]) -> Iterator[Entry]:
        self._count += 1
        if self._version == 1:  # Runs of one time were in the order of the file.
            record = {"serial": self._count} | with_stated_fields(record)
        try:
            run, copy = checked(record)
        except ValidationError as error:
            raise SourceError(explain(error)) from None
        if run.id not in self._heads:
            self._heads[run.id] = self._head(run)
        yield Entry(Restored(self._file, self._heads[run.id], copy))

    def _head(self, first: Run) -> Head:
        facts, edits = self._facts, self._facts.edits
        if facts.deleted_at and not edits:
            edits = [Edit.given("", facts.deleted_at, TRASHED, True)]
        named_by_title = facts.named_by_title
        if named_by_title is None:
            named_by_title = looks_made_from(first.title, first.id)
        created_at = facts.created_at or first.measured_at
        head = Head(first.id, created_at, facts.place, named_by_title, edits, self._version > 1)
        return head._replace(shares=facts.shares, is_stripped=facts.stripped)


def checked(record: dict[str, Any]) -> tuple[Run, Copy]:
    """Raises `ValueError` or `MeasureError` if a run cannot be imported."""
    for name in ("caveats", "checks", "run_options"):
        if isinstance(record.get(name), list) and len(record[name]) > _REMARKS:
            raise SourceError(f"{name}: is over the limit of {_REMARKS:,} items")
    record = clean(record)
    edits = _edits().validate_python(record.pop("edits")) if "edits" in record else []
    logged = {edit.field for edit in edits}
    for name in logged - Run.model_fields.keys():  # What a later version's edits gave the run.
        record.pop(name, None)
    validate = partial(Run.model_validate, record, context=EXPORTED)
    try:
        run = validate(extra="forbid")
        payload = encode(run)
    except ValidationError:
        run = validate(extra="allow")
        known = run.model_dump(mode="json", exclude_defaults=True, exclude=NOT_IN_PAYLOAD)
        payload = to_json(_with_unknown(run, known)).decode()
    if not (run.id and run.run_id):
        raise SourceError("its id or run_id is empty")
    times = (run.measured_at, run.ordered_at, *(edit.at for edit in edits))
    if run.serial > _LAST_SERIAL or any(it and it.year > _LAST_YEAR for it in times):
        raise SourceError("its time or its serial number is too far in the future to be true")
    if len(payload) > 2 * limits.FILING_BYTES:
        raise SourceError(TOO_LARGE)
    is_small = len(payload) < limits.FILING_BYTES // 4
    filed = "" if is_small else run.model_dump_json(include=_FILED, exclude_defaults=True)
    require_storable(run, size=len(filed.encode()))
    if unlogged := (record.keys() & RUN_FIELDS) - logged:
        given = run.model_dump(mode="json", include=unlogged, exclude_defaults=True)
        edits += (Edit.given(run.run_id, run.measured_at, *field) for field in given.items())
    for edit in edits if logged else ():  # Each may come to hold, once it is merged with others.
        decode(run.id, payload, encode_edited([edit]))
    return run, Copy(run.run_id, payload, edits)


def _with_unknown(value: Any, dumped: Any) -> Any:
    """`dumped`, with the fields at any depth of `value` that a later version wrote."""
    if isinstance(value, BaseModel):
        parts = {name: _with_unknown(getattr(value, name), part) for name, part in dumped.items()}
        return parts | (value.model_extra or {})
    if isinstance(value, list):
        return [_with_unknown(*pair) for pair in zip(value, dumped, strict=True)]
    if isinstance(value, dict):
        return {key: _with_unknown(value[key], part) for key, part in dumped.items()}
    return dumped


@cache
def _edits() -> TypeAdapter[list[Edit]]:
    return TypeAdapter(_Edits)
