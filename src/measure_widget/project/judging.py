"""Putting a stored run before the judge: against its own history, or against another branch."""

from functools import cached_property
from typing import NamedTuple

from measure_widget.analysis.baseline import SHORT, Ancestry, Baseline
from measure_widget.analysis.cases import Case, gather
from measure_widget.analysis.judge import judge
from measure_widget.analysis.line import Line
from measure_widget.analysis.phrases import briefs
from measure_widget.model.card import Card
from measure_widget.model.errors import MeasureError
from measure_widget.model.findings import Delta, JudgedQuantity, MoreRuns
from measure_widget.model.run import Run
from measure_widget.project.reader import ProjectReader
from measure_widget.store.branch_rows import findings_of
from measure_widget.store.lines import StoredLines
from measure_widget.workspace.ancestry import ancestry_at, ancestry_at_fork, branch_tips
from measure_widget.workspace.ci import pull_request_target


class Standing(NamedTuple):
    own: list[JudgedQuantity]
    against_base: list[JudgedQuantity]
    """Empty on the default branch, or if that has nothing to compare with."""
    base: str | None

    def in_brief(self) -> str:
        """On another branch, what matters is how it stands against the base."""
        against = briefs(self.against_base)
        return f"against {self.base}: {against}" if against else briefs(self.own)

    def deltas(self) -> list[tuple[JudgedQuantity, Delta, str | None]]:
        """Each delta, with its quantity and, if it is against the base, that branch."""
        sides = ((self.against_base, self.base), (self.own, None))
        return [(it, it.delta, base) for judged, base in sides for it in judged if it.delta]

    def more_runs(self) -> MoreRuns | None:
        """`None` if nothing is unsettled."""
        for quantities in (self.against_base, self.own):
            if unsettled := [it.delta for it in quantities if it.delta and it.delta.more_runs]:
                most = max(unsettled, key=lambda delta: delta.more_runs)
                here = most.more_runs - most.more_base_runs
                commit = most.base_commit if most.more_base_runs else None
                return MoreRuns(here=here, of_base=most.more_base_runs, base_commit=commit)
        return None


class Judging:
    """It remembers where git's branches are, so make a new one for each request."""

    def __init__(self, project: ProjectReader) -> None:
        self._project = project
        self._checkout = project.checkout if project.checkout and project.checkout.git_dir else None
        self._tips: dict[str, tuple[str, ...]] = {}

    @cached_property
    def default_branch(self) -> str | None:
        return self._project.default_branch() or pull_request_target()

    def is_branch(self, name: str) -> bool:
        """Whether git has such a branch, or the CI service is about to merge into it."""
        return bool(self._tips_of(name)) or name == pull_request_target()

    def standing(self, card: Card, lines: StoredLines | None = None) -> Standing:
        """How a card's latest run stands against its history, and against the default branch."""
        if card.run_count == 1 or not card.quantities:
            return Standing(card.quantities, [], None)
        lines = lines or self._project.lines(card.id)
        return self._against_default(card.latest, card.quantities, lines)

    def by_counted_run(self, card: Card) -> Card:
        """The card with its newest run that is not excluded as its latest, if it has one."""
        lines = self._project.lines(card.id)
        if (line := next(lines.all(card.chosen_branch), None)) is None:
            return card
        run = self._project.run(line.marks[-1].run_id)
        previous = self._project.run(line.marks[-2].run_id) if line.marks[1:] else None
        findings, quantities = findings_of(run, lines, lambda: previous)
        facts = {"title": run.title, "updated_at": run.measured_at, "stale": run.stale}
        counted = Card(
            **card.model_dump(include={"id", "created_at", "run_count"}) | facts | dict(findings),
            latest=run,
            quantities=quantities,
            shifts=card.stored_shifts,
        )
        counted.read_from(self._project, card.chosen_branch)
        return counted

    def standing_of(self, run: Run, lines: StoredLines) -> Standing:
        """The same for the latest run of any line."""
        own = judge(run, self.cases(run, lines, None, ask_git=False))
        return self._against_default(run, own, lines)

    def _against_default(self, run: Run, own: list[JudgedQuantity], lines: StoredLines) -> Standing:
        has_other = (
            run.branch and not run.excluded and any(it != run.branch for it, _ in lines.places)
        )
        is_off_default = has_other and self.default_branch not in (None, run.branch)
        if not (cases := self.cases(run, lines, self.default_branch) if is_off_default else []):
            return Standing(own, [], None)
        # Runs of one code state are evidence against the base. They get no verdict among them.
        compared = {case.quantity.name for case in cases}
        own = [
            it.model_copy(update={"delta": None})
            if it.name in compared and it.delta and _is_among_itself(it.delta)
            else it
            for it in own
        ]
        return Standing(own, judge(run, cases), self.default_branch)

    def runs_to_settle(self, card: Card) -> MoreRuns:
        if more := self.standing(card).more_runs():
            return more
        where = f" in {card.latest.environment}" if card.latest.environment else ""
        raise MeasureError(
            f"Nothing of {card.id!r} is unsettled{where}, so there is nothing to confirm."
        )

    def cases(
        self, run: Run, lines: StoredLines, base: str | None, ask_git: bool = True
    ) -> list[Case]:
        """Without `base`, or on it, the run is held against those before it."""
        if (own := lines.get(run.branch, run.environment)) is None:
            return []
        baseline = Baseline(lambda: lines.get(None, run.environment))
        commit = run.provenance.commit if ask_git else None
        if base is not None and base != run.branch:
            baseline.branch, baseline.line = base, lines.get(base, run.environment)
            if self._checkout and commit:
                baseline.ancestry = ancestry_at_fork(self._checkout, commit, self._tips_of(base))
            if baseline.line and baseline.ancestry:
                baseline.line = _back_to_fork(lines, baseline.line, baseline.ancestry)
            if baseline.ancestry and len(lines.places) > 1:
                baseline.merged = [
                    line
                    for line in lines.holding(next(iter(baseline.ancestry.positions)))
                    if line.branch not in (None, base) and line.environment == run.environment
                ]
        elif (
            self._checkout
            and commit
            and (others := {it.commit or commit for it in own.marks} - {commit})
        ):
            baseline.ancestry = ancestry_at(self._checkout, commit, others)
        return gather(run, own, baseline)

    def _tips_of(self, branch: str | None) -> tuple[str, ...]:
        if branch and self._checkout and branch not in self._tips:
            self._tips[branch] = branch_tips(self._checkout, branch)
        return self._tips.get(branch or "", ())


def _is_among_itself(delta: Delta) -> bool:
    is_noisy = delta.low != delta.high
    return delta.same_code and is_noisy and delta.verdict in ("better", "worse", "unsettled")


def _back_to_fork(lines: StoredLines, line: Line, ancestry: Ancestry) -> Line:
    """A line holds only its newest runs. A branch may have left it before all of those."""
    commits = ((mark.commit or "")[:SHORT] for mark in line.marks)
    if line.first == 1 or not all(commit in ancestry.later for commit in commits):
        return line
    return lines.only_at(line, lambda commit: commit[:SHORT] in ancestry.positions)
