"""Filing histories, and checking filings, for the tests of analysis."""

from datetime import UTC, datetime, timedelta

from measure_widget.analysis.checks import RULES
from measure_widget.analysis.checks.context import Context
from measure_widget.model.filing import Filing
from measure_widget.model.run import Run
from support import CHECKOUT

ACCURACY = CHECKOUT / "benchmarks" / "accuracy"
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


def make_run(**fields):
    filing = Filing.parse({"title": "Speed", "claim": "Measured.", "measured_at": START} | fields)
    return Run(**dict(filing) | {"id": "m", "run_id": "r", "provenance": {}})


def checks_of(previous=None, parent=None, metric=None, **fields):
    """By code. Unlike in a filing, a rule that raises is not forgiven."""
    run, context = make_run(**fields), Context(previous, parent, metric)
    return {check.code: check for rule in RULES for check in rule(run, context)}


def bars(values, kind="bar"):
    return {"kind": kind, "series": [{"points": [{"x": x, "y": y} for x, y in values.items()]}]}


def breakdown(*rows, by="device"):
    keys = ("name", "value", "weight", "group")
    return {"by": by, "segments": [dict(zip(keys, row, strict=False)) for row in rows]}
