"""Filling a store at random, and reading all of it."""

import io
import json

from filings import number
from measure_widget.hosts.export.formats import Export
from measure_widget.project import Selection


def exported(project, shared=False):
    stream = io.BytesIO()
    Export(project, Selection(), shared=shared).write("json", stream)
    return json.loads(stream.getvalue())


def state(project):
    branches = [None, "", *project.branches()]
    cards = [
        card.model_dump()
        for branch in branches
        for trashed in (False, True)
        for card in project.cards(None, branch=branch, trashed=trashed)
    ]
    return exported(project)["measurements"], cards, project.count()


def work(project, rng, steps):
    """Files, annotates and deletes at random. Many runs share a time."""
    for _ in range(steps):
        ids = [row.slug for row in project.measurements()]
        action = rng.random()
        if action < 0.6 or not ids:
            name = rng.choice("abc")
            dated = {"measured_at": f"2026-01-0{rng.randint(1, 3)}"}
            dated["branch"] = rng.choice(["main", "fast", None])
            fields = {"id": name} if name != "c" else {"title": "Named by title"}
            fields |= dated if rng.random() < 0.7 else {}
            environment = rng.choice(["py3", "py4"])
            values = {"x": rng.randint(1, 3)}
            project.record(**number(rng.random(), values=values, environment=environment, **fields))
        elif action < 0.85:
            run = rng.choice(list(project.runs(rng.choice(ids), trashed=True)))
            field = rng.choice(["note", "excluded"])
            project.annotate(run.run_id, **{field: rng.choice(["", "one", "other"])})
        else:
            rng.choice([project.delete, project.restore])(rng.choice(ids))
