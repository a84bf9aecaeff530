"""Score the checks on model-labelled filings, filed through the public API.

    python benchmarks/accuracy/checks.py [FILE...]

Each entry of a file in `filings/` is a filing of invented data, measured on Wednesday 2026-06-17
at 14:00 UTC, with these additions:

    fault       the code of the planted fault; an entry without one is sound
    bar, line   a chart, as {x: y} or as {series: {x: y}}
    rows        a table, whose first row names the columns
    segments    a breakdown, as rows of name, value, weight and, optionally, group
    previous    the fields in which an earlier run differs
    of          the parent measurement's fields
    defined     the metric's definition
"""

import json
import sys
import tempfile
from pathlib import Path

from ruamel.yaml import YAML

from measure_widget.project import open_project

SETS = sorted(Path(__file__).with_name("filings").glob("*.yml"))
EARLIER, NOW = "2026-06-10T14:00:00Z", "2026-06-17T14:00:00Z"
SEGMENT = ("name", "value", "weight", "group")


def filing(case, id, measured_at):
    fields = {"id": id, "measured_at": measured_at, "claim": "Measured."} | case
    for kind in ("bar", "line"):
        if data := fields.pop(kind, None):
            series = data if isinstance(next(iter(data.values())), dict) else {"": data}
            fields["chart"] = {
                "kind": kind,
                "y_label": fields.pop("y_label", None),
                "series": [
                    {"name": name, "points": [{"x": x, "y": y} for x, y in points.items()]}
                    for name, points in series.items()
                ],
            }
    if rows := fields.pop("rows", None):
        fields["table"] = {"columns": rows[0], "rows": rows[1:]}
    if rows := fields.pop("segments", None):
        segments = [dict(zip(SEGMENT, row, strict=False)) for row in rows]
        fields["breakdown"] = {"by": "segment", "segments": segments}
    return fields


def checked(file, folder):
    """Each entry of the file, with the checks that it gets in a new project in `folder`."""
    cases = YAML(typ="safe").load(file)
    metrics = {f"m{i}": case["defined"] for i, case in enumerate(cases) if "defined" in case}
    Path(folder, ".measure").mkdir()
    Path(folder, ".measure/metrics.yml").write_text(json.dumps({"metrics": metrics}, default=str))
    filings = []
    for i, case in enumerate(cases):
        own = {k: v for k, v in case.items() if k not in ("fault", "previous", "of", "defined")}
        if "defined" in case:
            own["metric"] = f"m{i}"
        if "of" in case:
            own["parent"] = f"p{i}"
            filings.append(filing({"title": "Parent"} | case["of"], f"p{i}", EARLIER))
        if "previous" in case:
            filings.append(filing(own | case["previous"], f"c{i}", EARLIER))
        filings.append(filing(own, f"c{i}", NOW))
    project = open_project(folder, store=Path(folder, "store.db"))
    project.record_many(filings)
    return [(case, project.card(f"c{i}").latest.checks) for i, case in enumerate(cases)]


def mistakes(results):
    """The planted faults that were missed, and the sound filings that got a check."""
    missed = [
        (case, checks)
        for case, checks in results
        if "fault" in case and case["fault"] not in {check.code for check in checks}
    ]
    return missed, [(case, checks) for case, checks in results if checks and "fault" not in case]


def main():
    for file in map(Path, sys.argv[1:] or SETS):
        with tempfile.TemporaryDirectory() as folder:
            results = checked(file, folder)
        missed, alarms = mistakes(results)
        faults = sum("fault" in case for case, _ in results)
        print(
            f"{file.name}: found {faults - len(missed)} of {faults} planted faults; "
            f"a check on {len(alarms)} of {len(results) - faults} sound filings"
        )
        for case, _ in missed:
            print(f"  missed {case['fault']}: {case['title']}: {case.get('claim', '')}")
        for case, checks in alarms:
            print(f"  false alarm: {case['title']}: {case.get('claim', '')} -> {checks[0].message}")


if __name__ == "__main__":
    main()
