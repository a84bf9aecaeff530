"""What the files of one job's results have in common: no ids, and often no time."""

from datetime import datetime, timedelta
from typing import Any

from measure_widget.analysis.durations import spoken
from measure_widget.importers.entry import FILE_TIME, Entry, derived_id, draft
from measure_widget.importers.source import Source
from measure_widget.model.numbers import median
from measure_widget.model.times import now, parse_time


def result(source: Source, fields: dict[str, Any], written: datetime | str | None = None) -> Entry:
    """`written` is the time that the file gives. One that cannot be right counts as none."""
    moment = parse_time(written) if isinstance(written, str) else written
    if moment and not (moment.year > 1971 and moment < now() + timedelta(days=1)):
        moment = None
    # Not the file's own time, which a copy or a checkout changes.
    facts = [fields.get(name) for name in ("title", "environment", "value", "values", "repeats")]
    stamps = {
        "claim": fields.get("claim")
        or f"The result is {spoken(fields['value'], fields.get('unit'))}.",
        "caveats": [*([] if moment else [FILE_TIME]), *fields.get("caveats", ())],
        "measured_at": moment or source.saved,
    }
    made = draft(derived_id(moment, *facts), fields | stamps)
    made.is_undated = moment is None
    return Entry(made)


def repeated(repeats: list[float]) -> dict[str, Any]:
    """A number, from the observations of it."""
    return {"value": median(repeats), "repeats": repeats if len(repeats) > 1 else None}


def further_numbers(numbers: dict[str, dict[str, Any]]) -> dict[str, Any]:
    """Those with no direction go in a table: among `values` they would take the benchmark's."""
    directed = {name: it for name, it in numbers.items() if it["higher_is_better"] is not None}
    rows = [[name, it["value"], it["unit"]] for name, it in numbers.items() if name not in directed]
    table = {"columns": ["Metric", "Value", "Unit"], "rows": rows}
    return {"values": directed or None, "table": table if rows else None}
