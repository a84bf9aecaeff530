"""Which runs a run is judged with, and which it is judged against."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count, repeat
from typing import NamedTuple

from measure_widget.analysis.likeness import same_machine
from measure_widget.analysis.line import Line
from measure_widget.analysis.mark import Mark
from measure_widget.model.run import USUAL_DEFAULTS

TOGETHER_SECONDS = 6 * 3600
"""Noisy runs of one code state count together if they were made this close to the newest."""
FEW = 5
"""Runs with no branch stand in for a branch that has fewer than this."""
SHORT = 7
"""Commits are known by this many characters, since a back-filled run may give no more."""


class Ancestry(NamedTuple):
    """What git knows of the commits around the one that a comparison starts from."""

    positions: Mapping[str, int]
    """That commit, at 0, and its ancestors, counting down."""
    later: frozenset[str]
    """Commits that must not be compared with, since they came after it."""
    shallow: bool = False
    merged_at: float = math.inf
    """If only a pull request's merge commit tells of the base: when that commit was made."""


class LineRun(NamedTuple):
    """A run, and where its numbers are."""

    line: Line
    number: int
    mark: Mark


class Sides(NamedTuple):
    base: list[LineRun]
    """Oldest code first."""
    new: list[LineRun]
    """The run that is judged, last, and those that count together with it."""


@dataclass
class Baseline:
    """What a run is compared with: the runs before it on its own line, or another branch."""

    stand_in: Callable[[], Line | None]
    """Gives the line of the runs that name no branch. It is read only if it is needed."""
    branch: str | None = None
    """The other branch, if there is one."""
    line: Line | None = None
    """That branch's line."""
    ancestry: Ancestry | None = None
    merged: Sequence[Line] = ()
    """Other branches' lines that hold the merge base itself, as after a fast-forward."""

    def sides(self, run: LineRun, timed: bool) -> tuple[Sides, Sides]:
        """With the run alone, and with those of its code state. `timed` keeps to one machine."""
        machine = run.mark.machine if timed else None
        others = [it for it in _points(run.line, machine) if it.number != run.number]
        of_commit = [it for it in others if it.mark.commit == run.mark.commit is not None]
        new = [it for it in of_commit if it.number < run.number and together(it.mark, run.mark)]
        pooled = {it.mark.run_id for it in new}

        if self.branch is not None:
            base = self._of_base(self.branch, machine, pooled | {run.mark.run_id})
            return Sides(base, [run]), Sides(base, [*new, run])
        before = self._before(run, others)
        alone = Sides(self._with_stand_ins(before, run, machine), [run])
        if not new:
            return alone, alone
        other_code = [it for it in before if it.mark.run_id not in pooled]
        return alone, Sides(self._with_stand_ins(other_code, run, machine), [*new, run])

    def _of_base(self, branch: str, machine: str | None, judged: set[str]) -> list[LineRun]:
        base = self._at_fork(_points(self.line, machine))
        lent = self._stand_ins(_points(self.stand_in(), machine), (branch,))
        if len(base) >= FEW:  # Those that git places are the base's own, filed while detached.
            lent = [it for it in lent if self._position(it.mark) is not None]
        for line in self.merged:
            merged = (it for it in _points(line, machine) if not it.mark.changes)
            lent += (it for it in merged if self._position(it.mark) == 0)
        lent = [it for it in lent if it.mark.run_id not in judged]
        return self._at_fork(lent + base) if lent else base

    def _with_stand_ins(
        self, base: list[LineRun], run: LineRun, machine: str | None
    ) -> list[LineRun]:
        if len(base) >= FEW or run.line.branch is None:
            return base
        branchless = _points(self.stand_in(), machine)
        stand_ins = self._stand_ins(branchless, (run.line.branch, *USUAL_DEFAULTS))
        base = [it for it in stand_ins if not self._is_later(it.mark)] + base
        return base + self._more_of(base, branchless)

    def _stand_ins(self, points: list[LineRun], branches: tuple[str, ...]) -> list[LineRun]:
        return [
            it
            for it in points
            if it.mark.filed_on in (None, *branches) or self._position(it.mark) is not None
        ]

    def _more_of(self, base: list[LineRun], branchless: list[LineRun]) -> list[LineRun]:
        """The runs of the base's newest commit that were made in a detached checkout of it."""
        commit = base[-1].mark.commit if base and not base[-1].mark.changes else None
        detached = (it for it in branchless if it.mark.filed_on == "" and not it.mark.changes)
        known = {it.mark.run_id for it in base}
        return [
            it
            for it in detached
            if commit and it.mark.commit == commit and it.mark.run_id not in known
        ]

    def _position(self, mark: Mark) -> int | None:
        return self.ancestry.positions.get(_short(mark)) if self.ancestry else None

    def _is_later(self, mark: Mark) -> bool:
        return self.ancestry is not None and _short(mark) in self.ancestry.later

    def _before(self, run: LineRun, points: list[LineRun]) -> list[LineRun]:
        """The runs of earlier code: by git, or else by when each commit was first measured."""
        commit = run.mark.commit
        if {(it.mark.commit, it.mark.changes or "") for it in points} <= {run.mark.code_state}:
            return [it for it in points if it.number < run.number]
        first_seen = {mark.commit: number for number, mark in reversed(run.line.numbered())}

        def age(point: LineRun) -> int:
            return first_seen[point.mark.commit] if point.mark.commit else point.number

        def is_before(point: LineRun) -> bool:
            if not (commit and point.mark.commit):
                return point.number < run.number
            if point.mark.commit == commit:  # Local changes come after their commit.
                if bool(point.mark.changes) != bool(run.mark.changes):
                    return not point.mark.changes
                return point.number < run.number
            if self._position(point.mark) is not None:
                return True
            return age(point) < first_seen[commit] and not self._is_later(point.mark)

        earlier = list(filter(is_before, points))
        if commit and not run.mark.changes:  # Committed code is held against committed code.
            earlier = _without_experiments(earlier)
        return self._in_git_order(sorted(earlier, key=age))

    def _at_fork(self, points: list[LineRun]) -> list[LineRun]:
        """The base's runs up to the merge base, without its experiments."""
        points = [it for it in points if not self._is_later(it.mark)]
        points = _without_experiments(points)
        until = self._known_until(points)
        points = [
            it
            for it in points
            if not it.mark.commit or self._position(it.mark) is not None or it.mark.time < until
        ]
        return self._in_git_order(points)

    def _known_until(self, points: list[LineRun]) -> float:
        """A commit that git does not know counts only if it was measured before this time."""
        if self.ancestry is None:
            return math.inf
        placed = [
            (at, -it.mark.time) for it in points if (at := self._position(it.mark)) is not None
        ]
        if placed and (max(placed)[0] == 0 or not self.ancestry.shallow):
            return -max(placed)[1]
        return self.ancestry.merged_at

    def _in_git_order(self, points: list[LineRun]) -> list[LineRun]:
        """A run that git cannot place stays after the newest code that was measured before it."""
        if self.ancestry is None:
            return points
        places, newest = [], -len(self.ancestry.positions)
        for point in points:
            position = self._position(point.mark)
            newest = newest if position is None else max(newest, position)
            places.append(newest if position is None else position)
        order = sorted(range(len(points)), key=places.__getitem__)
        return [points[index] for index in order]


def _points(line: Line | None, machine: str | None) -> list[LineRun]:
    if line is None:
        return []
    fields = zip(repeat(line), count(line.first), line.marks)
    points = list(map(partial(tuple.__new__, LineRun), fields))  # A third of `LineRun`'s own time.
    if machine is None or {mark.machine for mark in line.marks} <= {machine, None}:
        return points
    return [it for it in points if same_machine(it.mark.machine, machine)]


def _without_experiments(points: list[LineRun]) -> list[LineRun]:
    return [it for it in points if not it.mark.is_experiment] or points


def together(one: Mark, other: Mark) -> bool:
    """Whether two runs were made at one code state, within hours. With no commit, none are."""
    return (
        one.commit == other.commit
        and bool(one.commit)
        and (one.changes or "") == (other.changes or "")
        and -TOGETHER_SECONDS <= one.time - other.time <= TOGETHER_SECONDS
    )


def _short(mark: Mark) -> str:
    return (mark.commit or "")[:SHORT]
