"""`--against`: the other checkout, and what the runs of the two sides show."""

import re
from collections.abc import Sequence
from pathlib import Path

from measure_widget.analysis.baseline import Baseline
from measure_widget.analysis.cases import gather
from measure_widget.analysis.judge import judge_job
from measure_widget.analysis.line import Line
from measure_widget.model.errors import MeasureError
from measure_widget.model.findings import JudgedQuantity
from measure_widget.model.run import Run
from measure_widget.workspace.checkout import Checkout, find_checkout, git
from measure_widget.workspace.repository import Repository


def other_checkout(here: Checkout, folder: Path, words: Sequence[str]) -> Checkout:
    """The same folder as ours, in the worktree or clone that holds `folder`."""
    other = find_checkout(folder)
    if (repository := Repository.of(here)) is None:
        raise MeasureError("--against needs a git checkout that has a commit.")
    if other.top == here.top:
        raise MeasureError(
            f"{folder} is in this checkout. Make another: git worktree add --detach ../base main"
        )
    if other.root != here.root and not repository.is_found_in(other):
        raise MeasureError(f"{folder} is neither a worktree nor a clone of this project.")
    for path in re.findall(rf"{re.escape(str(here.top))}(?![\w.-])[^\s'\":;]*", "\n".join(words)):
        is_theirs = Path(path).is_relative_to(other.top) and other.top.is_relative_to(here.top)
        if not is_theirs and git(here.top, "ls-files", "--", f":(literal){path}"):
            raise MeasureError(f"Both sides would use {path}. Give it as a relative path.")
    return find_checkout(other.top / here.folder.relative_to(here.top))


def compare(ours: list[Run], theirs: list[Run]) -> list[tuple[Run, list[JudgedQuantity]]]:
    """Each card's last run here, judged by these runs alone, whatever branches they are on."""
    bases, job = _lines(theirs), []
    last = {(run.id, run.environment): run for run in ours if run.excluded is None}
    for place, line in _lines(ours).items():
        baseline = Baseline(lambda: None, "the other checkout", bases.get(place))
        job.append((last[place], gather(last[place], line, baseline)))
    return list(zip((run for run, _ in job), judge_job(job), strict=True))


def _lines(runs: list[Run]) -> dict[tuple[str, str | None], Line]:
    lines: dict[tuple[str, str | None], Line] = {}
    for run in runs:
        if run.excluded is None:
            lines.setdefault((run.id, run.environment), Line(run.branch, run.environment)).add(run)
    return lines
