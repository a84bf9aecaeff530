"""Filing histories, and checking filings, for the tests of analysis."""

from datetime import UTC, datetime, timedelta

START = datetime(2025, 1, 1, tzinfo=UTC)


def history(values, **fields):
    """One filing an hour, under the id `m`."""
    return [
        {"id": "m", "title": "Speed", "claim": "Measured.", "value": value}
        | {"measured_at": START + timedelta(hours=i), **fields}
        for i, value in enumerate(values)
    ]


def file_values(project, values, **fields):
    project.record_many(history(values, **fields))
    return project.card(fields.get("id", "m"))
