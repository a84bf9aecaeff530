"""Score the shifts that cards report, filed through the public API into a throw-away store.

    python benchmarks/accuracy/shifts.py [--seed N] [--series N] [--tcpd FOLDER]

FOLDER is a checkout of the Turing Change Point Dataset (G. J. J. van den Burg and
C. K. I. Williams, "An Evaluation of Change Point Detection Algorithms", 2020), whose change
points were marked by that study's annotators.
"""

import argparse
import json
import random
import tempfile
import uuid
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import mean

import series

from measure_widget.project import open_project

START = datetime(2020, 1, 1, tzinfo=UTC)
HOUR = timedelta(hours=1)
MARGIN = 5


def shifts_of(project, values):
    """The positions at which the card says that a new level began. `None` values are gaps."""
    name = uuid.uuid4().hex
    project.record_many(
        {"id": name, "title": "Series", "claim": "A run.", "value": value, "measured_at": time}
        for i, value in enumerate(values)
        if value is not None and (time := START + i * HOUR)
    )
    return [round((shift.measured_at - START) / HOUR) for shift in project.card(name).shifts]


def synthetic(find, seed, count):
    rng = random.Random(seed)
    hits = 0
    for _ in range(count):
        values, at = series.step(rng)
        found = find(values)
        hits += len(found) == 1 and abs(found[0] - at) <= 2
    yield "step found within two runs, and nothing else", hits / count
    for make in series.WITHOUT_SHIFTS:
        yield f"false alarm: {make.__name__}", mean(bool(find(make(rng))) for _ in range(count))


def matched(marked, found):
    """How many marked points have a found one within the margin, using each found one once."""
    free = set(found)
    for point in sorted(marked):
        if near := [(abs(point - at), at) for at in free if abs(point - at) <= MARGIN]:
            free.remove(min(near)[1])
    return len(found) - len(free)


def f1(annotations, found):
    """As the study defines it: the start of the series counts as a change point."""
    marked, found = [{0, *points} for points in annotations.values()], {0, *found}
    precision = matched(set().union(*marked), found) / len(found)
    recall = mean(matched(points, found) / len(points) for points in marked)
    return 2 * precision * recall / (precision + recall)


def public(find, folder):
    """For each series of one dimension: its name, our F1, and that of reporting nothing."""
    annotations = json.loads((folder / "annotations.json").read_bytes())
    for file in sorted(folder.glob("datasets/*/*.json")):
        data = json.loads(file.read_bytes())
        if data["n_dim"] == 1:
            marks = annotations[data["name"]]
            yield data["name"], f1(marks, find(data["series"][0]["raw"])), f1(marks, [])


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--series", type=int, default=500, help="how many of each kind")
    parser.add_argument("--tcpd", type=Path, metavar="FOLDER")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        project = open_project(folder, store=Path(folder, "store.db"))

        def find(values):
            return shifts_of(project, values)

        if options.tcpd:
            rows = list(public(find, options.tcpd))
            means = [mean(row[column] for row in rows) for column in (1, 2)]
            for name, ours, nothing in [*rows, (f"mean of {len(rows)}", *means)]:
                print(f"{name:22} F1 {ours:.3f}   reporting nothing {nothing:.3f}")
        else:
            for name, rate in synthetic(find, options.seed, options.series):
                print(f"{name:48} {rate:6.1%}")


if __name__ == "__main__":
    main()
