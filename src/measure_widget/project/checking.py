"""`check`: a row for each quantity that a job is judged by."""

import math
from collections.abc import Iterable, Iterator, Sequence

from measure_widget.analysis.baseline import SHORT
from measure_widget.analysis.cases import Case
from measure_widget.analysis.gate import status_of, why_uncompared, worst_first
from measure_widget.analysis.judge import judge_job
from measure_widget.analysis.likeness import plain_title
from measure_widget.model.card import Card, Unreadable
from measure_widget.model.check_row import CheckRow
from measure_widget.model.errors import MeasureError, StoreError, did_you_mean
from measure_widget.model.findings import JudgedQuantity
from measure_widget.model.quantities import tracked, why_untracked
from measure_widget.model.run import Run
from measure_widget.project.judging import Judging
from measure_widget.project.reader import ProjectReader
from measure_widget.project.subjects import Subject, Subjects
from measure_widget.store.cards import Selection
from measure_widget.workspace.ci import plain_branch
from measure_widget.workspace.git_state import GitState, git_state


class Checking:
    def __init__(self, project: ProjectReader, base: str | None, branch: str | None) -> None:
        self._project, self._judging = project, Judging(project)
        self._state = GitState()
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
        subjects = self._subjects(cards)
        if (
            self._state.commit
            and not ids
            and any(it.is_here and it.run.provenance.commit for it in subjects)
        ):
            for subject in subjects:  # What names no commit is then history, and not this job's.
                subject.is_here &= subject.run.provenance.commit is not None
        measured = {it.run.id for it in subjects if it.is_here}
        if ids or self.base or measured:
            self._skip_unmeasured(subjects)
        rows = []
        for subject, row in self._judged(subjects, threshold):
            is_missed = subject.run.id not in measured if ids else self.base and not measured
            row.failed |= strict and row.status == "unsettled"
            row.failed |= bool(is_missed and self._state.commit)
            if subject.can_be_stale and (subject.is_here or not self.base) and subject.run.stale:
                _mark_stale(row, subject.run)
            rows.append(row)
        return sorted(rows, key=worst_first)

    def comparison(self) -> list[CheckRow]:
        """The rows of what the branch has measured, at any commit and stale or not."""
        cards = self._project.all_cards(Selection(branch=self.branch))
        subjects = [it for it in self._subjects(cards) if tracked(it.run)]
        runs = (it.run for it in subjects)
        newest = max(runs, key=lambda run: run.measured_at, default=None)
        rows = [row for _, row in self._judged(subjects, threshold=None)]
        for row in rows:
            if newest and row.commit and row.commit != newest.provenance.commit:
                row.reason += f" (last measured at {row.commit[:SHORT]})"
        return sorted(rows, key=worst_first)

    def _known(self, name: str) -> str:
        """A mistyped branch would otherwise pass every check."""
        for spelling in (name, plain_branch(name)):
            if self._project.count(Selection(branch=spelling)):
                return spelling
        # Imported histories often name no branch.
        if self._project.count(Selection(branch="")) and self._judging.is_branch(
            plain_branch(name)
        ):
            return plain_branch(name)
        advice = did_you_mean(name, self._project.branches())
        raise MeasureError(
            f"Nothing was measured on the branch {name!r}."
            + (advice or " File there first, or import its history.")
        )

    def _subjects(self, cards: Iterable[Card | Unreadable]) -> list[Subject]:
        finder = Subjects(self._project, self.branch, self.base, self._state)
        subjects: list[Subject] = []
        for card in cards:
            if isinstance(card, Unreadable):
                raise StoreError(card.error)
            subjects += finder.of(card)
        return subjects

    def _skip_unmeasured(self, subjects: list[Subject]) -> None:
        state = self._state
        where = f"at {state.commit[:SHORT]}" if state.commit else f"on {self.branch}"
        where += " with these local changes" if state.dirty else ""
        measured = {plain_title(it.run): it.run.id for it in subjects if it.is_here}
        for subject in (it for it in subjects if not it.is_here):
            subject.unjudged = subject.unjudged or f"not measured {where}"
            if (other := measured.get(plain_title(subject.run))) not in (None, subject.run.id):
                subject.unjudged += (
                    f" (its title was filed as {other}, with another query or folder)"
                )

    def _base_of(self, subject: Subject) -> str | None:
        """`None` holds it against its own line."""
        run = subject.run
        if self.base is None and subject.is_here and run.branch not in (None, self.branch):
            return self.branch  # It was measured on a branch that has been merged.
        return self.base if self.base != run.branch else None

    def _cases(self, subject: Subject) -> list[Case]:
        if subject.unjudged or subject.lines is None:
            return []
        base = self._base_of(subject)
        cases = self._judging.cases(subject.run, subject.lines, base, ask_git=subject.is_here)
        if not (cases or self.base) and subject.is_here and subject.run.branch:
            # With no earlier code of its own, as after an amend, it is held as its card holds it.
            default = self._judging.default_branch
            if default not in (None, subject.run.branch):
                cases = self._judging.cases(subject.run, subject.lines, default)
        return [it for it in cases if subject.names is None or it.quantity.name in subject.names]

    def _judged(
        self, subjects: list[Subject], threshold: float | None
    ) -> Iterator[tuple[Subject, CheckRow]]:
        judged = judge_job([(it.run, self._cases(it)) for it in subjects])
        for subject, quantities in zip(subjects, judged, strict=True):
            yield from ((subject, row) for row in self._rows(subject, quantities, threshold))

    def _rows(
        self, subject: Subject, quantities: list[JudgedQuantity], threshold: float | None
    ) -> Iterator[CheckRow]:
        run, why = subject.run, subject.unjudged
        card = CheckRow(
            id=run.id,
            title=run.title,
            branch=run.branch,
            commit=run.provenance.commit,
            environment=run.environment,
            measured=subject.is_here,
            reason=why or why_untracked(run),
        )
        if not quantities:
            yield card
        for quantity, judged in zip(tracked(run), quantities, strict=True):
            if subject.names is not None and quantity.name not in subject.names:
                continue
            fields = {"name", "value", "unit", "higher_is_better"}
            row = card.model_copy(update={name: getattr(quantity, name) for name in fields})
            if delta := judged.delta:
                row.delta, row.base, row.verdict = delta, delta.base, delta.verdict
                row.low, row.high, row.more_runs = delta.low, delta.high, delta.more_runs
                row.status, row.reason = status_of(delta, quantity, threshold)
                row.failed = row.status == "worse"
            else:
                row.reason = why = why or self._why_uncompared(subject)
            yield row

    def _why_uncompared(self, subject: Subject) -> str:
        base = self._base_of(subject)
        lines = subject.lines.all(base or subject.run.branch or "") if subject.lines else ()
        return why_uncompared(subject.run, list(lines), base)


def _mark_stale(row: CheckRow, run: Run) -> None:
    stale = f"stale: measured {run.measured_at:%Y-%m-%d}, and good for {run.stale_after}"
    row.reason = f"{row.reason}, and {stale}" if row.failed else stale
    row.stale = row.failed = True
