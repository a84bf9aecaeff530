"""`check`: which runs a job is judged by, and a row for each of their quantities."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain

from measure_widget.analysis.baseline import SHORT
from measure_widget.analysis.cases import Case
from measure_widget.analysis.gate import status_of, why_uncompared
from measure_widget.analysis.judge import judge_job
from measure_widget.analysis.line import Mark
from measure_widget.model.card import Card, Unreadable
from measure_widget.model.check_row import CheckRow
from measure_widget.model.errors import MeasureError, StoreError, did_you_mean
from measure_widget.model.findings import JudgedQuantity
from measure_widget.model.quantities import tracked, why_untracked
from measure_widget.model.run import Run
from measure_widget.project.judging import Judging
from measure_widget.project.reader import ProjectReader
from measure_widget.store.cards import Selection
from measure_widget.store.lines import StoredLines
from measure_widget.workspace.git_state import GitState, git_state

_WORST_FIRST = ("worse", "unsettled", "better", "ok", "not_judged")


@dataclass
class _Subject:
    """A run that the check has something to say about."""

    run: Run
    is_here: bool
    """It was measured at the code state that is judged."""
    is_own: bool
    """It is the judged branch's, and not another's."""
    cases: list[Case] = field(default_factory=list)
    unjudged: str | None = None
    uncompared: str = ""
    """Why a quantity of it may have no case."""


class Checking:
    def __init__(self, project: ProjectReader, base: str | None, branch: str | None) -> None:
        self._project, self._judging = project, Judging(project)
        self._state = GitState()
        """The checked-out code. It stays empty if another branch is judged, or outside git."""
        if branch is None and project.checkout:
            self._state = git_state(project.checkout)
        self.branch = self._state.branch if branch is None else self._known(branch)
        self.base = base and self._known(base)

    def rows(
        self, ids: Sequence[str] = (), threshold: float | None = None, strict: bool = False
    ) -> list[CheckRow]:
        """Worst first."""
        if threshold is not None and not (math.isfinite(threshold) and threshold >= 0):
            raise MeasureError("The threshold must be a number of percent, such as 5.")
        cards = map(self._project.card, dict.fromkeys(ids)) if ids else self._project.all_cards()
        subjects = [subject for card in self._readable(cards) for subject in self._subjects(card)]
        is_job = bool(ids or self.base or any(it.is_here for it in subjects))
        for subject in subjects:
            if is_job and not subject.is_here:
                subject.cases, subject.unjudged = [], subject.unjudged or self._not_here()
        judged = judge_job([(it.run, it.cases) for it in subjects])
        measured = {it.run.id for it in subjects if it.is_here}
        rows = []
        for subject, quantities in zip(subjects, judged, strict=True):
            is_missed = subject.run.id not in measured if ids else self.base and not measured
            counts_stale = subject.is_own and (subject.is_here or not self.base)
            for row in self._rows(subject, quantities, threshold):
                row.failed = row.status == "worse" or (strict and row.status == "unsettled")
                row.failed |= bool(is_missed and self._state.commit)
                rows.append(_with_staleness(row, subject.run) if counts_stale else row)
        return sorted(rows, key=_worst_first)

    def comparison(self) -> list[CheckRow]:
        """The rows of what the branch has measured, whether or not that is stale."""
        cards = self._readable(self._project.all_cards(Selection(branch=self.branch)))
        subjects = [it for card in cards for it in self._subjects(card) if tracked(it.run)]
        judged = judge_job([(it.run, it.cases) for it in subjects])
        rows = (self._rows(*each, threshold=None) for each in zip(subjects, judged, strict=True))
        return sorted(chain.from_iterable(rows), key=_worst_first)

    def _known(self, name: str) -> str:
        """A mistyped branch would otherwise pass every check."""
        spellings = [
            name.removeprefix(it) for it in ("", "origin/", "refs/heads/", "refs/remotes/origin/")
        ]
        for spelling in spellings:
            if self._project.count(Selection(branch=spelling)):
                return spelling
        # Imported histories often name no branch.
        if self._project.count(Selection(branch="")):
            for spelling in reversed(spellings):
                if self._judging.is_branch(spelling):
                    return spelling
        advice = (
            did_you_mean(name, self._project.branches())
            or " File there first, or import its history."
        )
        raise MeasureError(f"Nothing was measured on the branch {name!r}.{advice}")

    @staticmethod
    def _readable(cards: Iterable[Card | Unreadable]) -> Iterator[Card]:
        for card in cards:
            if isinstance(card, Unreadable):
                raise StoreError(card.error)
            yield card

    def _subjects(self, card: Card) -> Iterator[_Subject]:
        """One for each environment that it was measured in."""
        latest = card.latest
        is_own = latest.branch == self.branch
        if is_own and latest.excluded is None and (card.run_count == 1 or not tracked(latest)):
            subject = _Subject(latest, self._is_here(Mark.of(latest), latest.branch), is_own)
            subject.uncompared = why_uncompared(latest, [], self._other_than(latest))
            yield subject  # It has no history that matters, so none is read.
            return
        lines = self._project.lines(card.id)
        here = self._runs_here(lines, latest)
        run_ids = here or self._latest_runs(lines)
        if not run_ids:
            where = self.branch or "this commit"
            why = "its runs are excluded" if is_own else f"not measured on {where}"
            yield _Subject(latest, is_here=False, is_own=is_own, unjudged=why)
        for run_id in run_ids:
            run = latest if run_id == latest.run_id else self._project.run(run_id)
            yield self._subject(run, lines, is_here=bool(here))

    def _runs_here(self, lines: StoredLines, latest: Run) -> list[str]:
        """The newest run of the judged code in each environment, on this branch if there is one."""
        branches = [self.branch]
        if self._state.commit:  # It may have been measured while detached, or before branching.
            branches += [None, self.base]
        elif self.branch is None:  # Outside git.
            branches = [latest.branch]
        found: dict[str | None, str] = {}
        for branch in dict.fromkeys(branches):
            for line in lines.all(branch or ""):
                for mark in reversed(line.marks):
                    if self._is_here(mark, branch):
                        found.setdefault(line.environment, mark.run_id)
                        break
        return list(found.values())

    def _latest_runs(self, lines: StoredLines) -> list[str]:
        """The branch's newest run in each environment; or else those that name no branch."""
        own = list(lines.all(self.branch or "")) or list(lines.all(""))
        return [line.marks[-1].run_id for line in own]

    def _other_than(self, run: Run) -> str | None:
        """The base, unless the run is on it."""
        return self.base if self.base != run.branch else None

    def _subject(self, run: Run, lines: StoredLines, is_here: bool) -> _Subject:
        subject = _Subject(run, is_here, is_own=True)
        if is_here or not self.base:
            subject.cases = self._judging.cases(run, lines, self.base, ask_git=is_here)
        if len(subject.cases) < len(tracked(run)):
            other = self._other_than(run)
            subject.uncompared = why_uncompared(
                run, list(lines.all(other or run.branch or "")), other
            )
        return subject

    def _is_here(self, mark: Mark, branch: str | None) -> bool:
        """A run that names the branch but no commit is taken at its word."""
        state = self._state
        if state.commit is None or mark.commit is None:
            return branch == self.branch if self.branch else state.commit is None
        same_commit = len(mark.commit) >= SHORT and state.commit.startswith(mark.commit)
        return same_commit and mark.changes in (None, state.changes or "")

    def _not_here(self) -> str:
        if self._state.commit is None:
            return f"not measured on {self.branch}"
        changes = " with these local changes" if self._state.dirty else ""
        return f"not measured at {self._state.commit[:SHORT]}{changes}"

    def _rows(
        self, subject: _Subject, quantities: list[JudgedQuantity], threshold: float | None
    ) -> Iterator[CheckRow]:
        run = subject.run
        card = {
            "id": run.id,
            "title": run.title,
            "branch": run.branch,
            "environment": run.environment,
            "measured": subject.is_here,
        }
        if not quantities:
            yield CheckRow(**card, reason=subject.unjudged or why_untracked(run))
        for quantity, judged in zip(tracked(run), quantities, strict=True):
            row = CheckRow(
                **card,
                name=quantity.name,
                value=quantity.value,
                unit=quantity.unit,
                higher_is_better=quantity.higher_is_better,
                reason=subject.unjudged or subject.uncompared,
            )
            if delta := judged.delta:
                row.delta, row.base, row.verdict = delta, delta.base, delta.verdict
                row.low, row.high, row.more_runs = delta.low, delta.high, delta.more_runs
                row.status, row.reason = status_of(delta, quantity, threshold)
            yield row


def _with_staleness(row: CheckRow, run: Run) -> CheckRow:
    if run.stale:
        stale = f"stale: measured {run.measured_at:%Y-%m-%d}, and good for {run.stale_after}"
        row.reason = f"{row.reason}; {stale}" if row.failed else stale
        row.stale = row.failed = True
    return row


def _worst_first(row: CheckRow) -> tuple[bool, int, float]:
    harm = 0.0
    if row.delta and row.status != "not_judged":
        harm = (row.delta.level - row.delta.base) / (abs(row.delta.base) or 1e-300)
        harm = -harm if row.higher_is_better else harm
    # The largest gain leads those that got better.
    return not row.failed, _WORST_FIRST.index(row.status), harm if row.status == "better" else -harm
