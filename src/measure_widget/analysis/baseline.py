"""Which runs a run is judged with, and which it is judged against."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from measure_widget.analysis.likeness import same_machine
from measure_widget.analysis.line import Line, Mark

TOGETHER_SECONDS = 6 * 3600
"""Noisy runs of one code state count together if they were made this close to the newest."""
FEW = 5
"""Runs with no branch stand in for a branch that has fewer than this."""
USUAL_DEFAULTS = ("main", "master", "trunk")
SHORT = 7
"""Commits are known by this many characters, since a back-filled run may give no more."""


class Ancestry(NamedTuple):
    """What git knows of the commits around the one that a comparison starts from."""

    positions: Mapping[str, int]
    """That commit, at 0, and its ancestors, counting down."""
    later: frozenset[str]
    """Commits that must not be compared with, since they came after it."""
    shallow: bool = False


class Point(NamedTuple):
    """A run, and where its numbers are."""

    line: Line
    number: int
    mark: Mark


class Sides(NamedTuple):
    base: list[Point]
    """Oldest code first."""
    new: list[Point]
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

    def sides(self, own: Line, number: int, pooled: bool, timed: bool) -> Sides:
        """`pooled` counts the runs of one code state together; `timed` keeps to one machine."""
        run = Point(own, number, own.mark(number))

        def points(line: Line | None) -> list[Point]:
            found = [Point(line, *each) for each in line.numbered()] if line else []
            return [
                it for it in found if not timed or same_machine(it.mark.machine, run.mark.machine)
            ]

        others = [it for it in points(own) if it.number != number]
        new = [it for it in others if pooled and it.number < number and together(it.mark, run.mark)]
        if self.branch is not None:
            judged = {it.mark.run_id for it in (*new, run)}
            base = self._at_fork(points(self.line))
            stand_ins = self._stand_ins(points(self.stand_in()), (self.branch,))
            if len(base) >= FEW:  # Those that git places are the base's own, filed while detached.
                stand_ins = [it for it in stand_ins if self._position(it.mark) is not None]
            if stand_ins := [it for it in stand_ins if it.mark.run_id not in judged]:
                base = self._at_fork(stand_ins + base)
            return Sides(base, [*new, run])
        pooled_numbers = {it.number for it in new}
        base = self._before(run, [it for it in others if it.number not in pooled_numbers])
        if len(base) < FEW and own.branch is not None:
            stand_ins = self._stand_ins(points(self.stand_in()), (own.branch, *USUAL_DEFAULTS))
            base = [it for it in stand_ins if not self._is_later(it.mark)] + base
            base += self._more_of(base, points(self.stand_in()))
        return Sides(base, [*new, run])

    def _stand_ins(self, points: list[Point], branches: tuple[str, ...]) -> list[Point]:
        return [
            it
            for it in points
            if it.mark.filed_on in (None, *branches) or self._position(it.mark) is not None
        ]

    def _more_of(self, base: list[Point], branchless: list[Point]) -> list[Point]:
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

    def _before(self, run: Point, points: list[Point]) -> list[Point]:
        """The runs of earlier code: by git, or else by when each commit was first measured."""
        first_seen: dict[str, int] = {}
        for number, mark in run.line.numbered():
            first_seen.setdefault(mark.commit or mark.run_id, number)

        def age(point: Point) -> int:
            return first_seen[point.mark.commit or point.mark.run_id]

        def is_before(point: Point) -> bool:
            if point.mark.commit and point.mark.commit == run.mark.commit:
                return point.number < run.number
            if self._position(point.mark) is not None:
                return True
            if not (point.mark.commit and run.mark.commit):
                return point.number < run.number
            return age(point) < age(run) and not self._is_later(point.mark)

        return self._in_git_order(sorted(filter(is_before, points), key=age))

    def _at_fork(self, points: list[Point]) -> list[Point]:
        """The base's runs up to the merge base, without its experiments."""
        clean = {it.mark.commit for it in points if it.mark.commit and not it.mark.changes}
        points = [it for it in points if not (it.mark.changes and it.mark.commit in clean)]
        points = [it for it in points if not self._is_later(it.mark)]
        placed = [
            (at, -it.mark.time) for it in points if (at := self._position(it.mark)) is not None
        ]
        if placed and self.ancestry and (max(placed)[0] == 0 or not self.ancestry.shallow):
            # A commit that git does not know counts only if it was measured before those it does.
            until = -max(placed)[1]
            points = [
                it
                for it in points
                if not it.mark.commit or self._position(it.mark) is not None or it.mark.time < until
            ]
        return self._in_git_order(points)

    def _in_git_order(self, points: list[Point]) -> list[Point]:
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


def together(one: Mark, other: Mark) -> bool:
    """Whether two runs were made at one code state, within hours. With no commit, none are."""
    same_code = one.commit and one.commit == other.commit
    same_code = same_code and (one.changes or "") == (other.changes or "")
    return bool(same_code) and abs(one.time - other.time) <= TOGETHER_SECONDS


def _short(mark: Mark) -> str:
    return (mark.commit or "")[:SHORT]
