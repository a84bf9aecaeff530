"""`flow logs -o json`: the duration of each command."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

import msgspec

from measure_widget.analysis.durations import spoken
from measure_widget.importers.cursor import SourceError
from measure_widget.importers.entry import Entry, derived_id, draft
from measure_widget.importers.source import Records, SkipError, Source
from measure_widget.model.times import parse_time

_SECONDS = {"ns": "1e-9", "us": "1e-6", "µs": "1e-6", "ms": "1e-3", "s": 1, "m": 60, "h": 3_600}
_SHORT = 80
_PART = re.compile(rf"([0-9]{{1,20}}(?:\.[0-9]{{1,20}})?)({'|'.join(_SECONDS)})")
_DURATION = re.compile(rf"(?:{_PART.pattern}){{1,6}}")


class FlowRecord(msgspec.Struct, rename="camel"):
    ref: str
    started_at: str
    duration: str = ""
    id: str | None = None
    status: str | None = None
    exit_code: int | None = None
    error: str | None = None
    label: str | None = None
    command: str | None = None
    spec: str | None = None
    source: str | None = None
    client_name: str | None = None
    session_id: str | None = None
    working_dir: str | None = None


def matches(outline: dict[str, Any], source: Source) -> bool:
    if outline.keys() == {"runs"} and source.begins_with("runs", "pid"):
        raise SkipError("lists the runs in progress, not history. Export without --running")
    is_history = outline.keys() == {"history"} and source.begins_with("history", "ref")
    return is_history or {"ref", "startedAt"} <= outline.keys()


def read(source: Source) -> Iterator[Entry]:
    if "history" not in source.outline:
        yield from source.convert(source.records(), FlowRecord, _entries)
        return
    for index, entry in enumerate(source.convert(_history(source), FlowRecord, _entries)):
        entry.rank = -index  # Times are whole seconds, and the newest comes first.
        yield entry


def _history(source: Source) -> Records:
    for cursor in source.documents():
        for index in cursor.items_of("history"):
            yield f"history[{index}]", cursor.value()


def _entries(record: FlowRecord) -> Iterator[Entry]:
    status = (record.status or ("failed" if record.exit_code else "completed")).lower()
    if status == "running":
        raise SkipError("still running. Import again when it has finished")
    seconds, succeeded = _seconds(record.duration), status == "completed" and not record.exit_code
    command = " ".join((record.command or "").split())
    code = "" if record.exit_code is None else f", exit code {record.exit_code}"
    fields = {
        "title": f"{record.ref} ({command})" if 0 < len(command) <= _SHORT else record.ref,
        "claim": f"{record.label or 'It'} {'took' if succeeded else 'failed after'} "
        f"{spoken(seconds)}.",
        # Ad hoc commands can share a ref. The query tells them apart.
        "query": record.command or record.spec or f"flow {record.ref}",
        "source": f"flow logs (status {status}{code})",
        "caveats": [f"flow reported: {record.error}"] if record.error else [],
        "value": seconds,
        "unit": "s",
        "higher_is_better": False,
        "measured_at": record.started_at,
    }
    facts = (record.ref, parse_time(record.started_at), seconds, record.command, record.working_dir)
    yield Entry(
        draft(
            record.id or derived_id("flow", *facts),
            fields,
            excluded=None if succeeded else "The command failed.",
            origin=record.source and record.source.lower(),
            client=record.client_name,
            session=None if record.session_id == "stdio" else record.session_id,
            working_dir=record.working_dir,
        )
    )


def _seconds(duration: str) -> float:
    if not _DURATION.fullmatch(duration):
        raise SourceError("its duration is not one such as 250ms or 2m3.004s")
    parts = _PART.findall(duration)
    return float(sum(Decimal(number) * Decimal(str(_SECONDS[unit])) for number, unit in parts))
