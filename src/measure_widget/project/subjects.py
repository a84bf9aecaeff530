"""Which runs of a measurement `check` has something to say about."""

from collections.abc import Iterator
from dataclasses import dataclass

from measure_widget.analysis.baseline import SHORT
from measure_widget.analysis.line import Line
from measure_widget.analysis.mark import Mark
from measure_widget.model.card import Card
from measure_widget.model.quantities import tracked
from measure_widget.model.run import Run
from measure_widget.project.reader import ProjectReader
from measure_widget.store.lines import StoredLines
from measure_widget.workspace.git_state import GitState


@dataclass
class Subject:
    run: Run
    is_here: bool
    """It was measured at the code that is judged."""
    lines: StoredLines | None = None
    """`None` if it has no history that matters."""
    names: set[str] | None = None
    """Only these numbers, if a later run of the same code has the others."""
    can_be_stale: bool = True
    """It is the judged branch's latest run."""
    unjudged: str | None = None


class Subjects:
    def __init__(
        self, project: ProjectReader, branch: str | None, base: str | None, state: GitState
    ) -> None:
        """`state` is the checked-out code. It is empty for another branch, or outside git."""
        self._project, self._branch, self._base, self._state = project, branch, base, state

    def of(self, card: Card) -> Iterator[Subject]:
        """At least one, and one for each environment that it was measured in."""
        latest = card.latest
        is_own = latest.branch == self._branch
        if is_own and latest.excluded is None and card.run_count == 1:
            yield Subject(latest, self._is_here(Mark.of(latest), latest.branch))
            return
        lines = self._project.lines(card.id)
        here = self._runs_here(lines, latest)
        found = here or dict.fromkeys(self._latest_runs(lines))
        if not found:
            where = self._branch or "this commit"
            why = "its runs are excluded" if is_own else f"not measured on {where}"
            yield Subject(latest, is_here=False, can_be_stale=is_own, unjudged=why)
        runs = [latest if id == latest.run_id else self._project.run(id) for id in found]
        newest = max(runs, key=lambda run: run.measured_at, default=None)
        for run in runs:
            history = lines if tracked(run) else None
            yield Subject(run, bool(here), history, found[run.run_id], can_be_stale=run is newest)

    def _runs_here(self, lines: StoredLines, latest: Run) -> dict[str, set[str] | None]:
        """The runs of the judged code in each environment, on this branch if there are any."""
        state = self._state
        is_outside_git = not (state.commit or self._branch)
        candidates = list(lines.all((latest.branch if is_outside_git else self._branch) or ""))
        # It may have been measured while detached, before branching, or before a fast-forward.
        if state.commit and len(lines.places) > len(candidates):
            others = lines.holding(state.commit[:SHORT])
            candidates += sorted(others, key=lambda line: line.branch not in (None, self._base))
        found: dict[str | None, dict[str, set[str] | None]] = {}
        for line in candidates:
            numbers = [n for n, mark in line.numbered() if self._is_here(mark, line.branch)]
            if numbers and line.environment not in found:
                found[line.environment] = _covering(line, numbers)
        return {run_id: names for runs in found.values() for run_id, names in runs.items()}

    def _latest_runs(self, lines: StoredLines) -> list[str]:
        """The branch's newest run in each environment; or else those that name no branch."""
        own = list(lines.all(self._branch or "")) or list(lines.all(""))
        return [line.marks[-1].run_id for line in own]

    def _is_here(self, mark: Mark, branch: str | None) -> bool:
        """A run that names the branch but no commit is taken at its word."""
        state = self._state
        if state.commit is None or mark.commit is None:
            return branch == self._branch if self._branch else state.commit is None
        same_commit = len(mark.commit) >= SHORT and state.commit.startswith(mark.commit)
        return same_commit and mark.changes in (None, state.changes or "")


def _covering(line: Line, numbers: list[int]) -> dict[str, set[str] | None]:
    """The newest of those runs, and each earlier one of its code with a number that it lacks."""
    newest = line.mark(numbers[-1])
    earlier = {n for n in numbers[:-1] if newest.commit and line.mark(n).commit == newest.commit}
    names: dict[str, set[str]] = {}
    for name, stretches in line.stretches.items() if earlier else ():
        if name and stretches[-1].numbers and (last := stretches[-1].numbers[-1]) in earlier:
            names.setdefault(line.mark(last).run_id, set()).add(name)
    return {newest.run_id: None, **names}
