"""The runs that one `measure-run` makes, and what it says of them on standard error."""

import os
import select
import stat
from contextlib import suppress
from itertools import count as counting
from pathlib import Path

from measure_widget.analysis.phrases import interval_text, judged_change, result_text, verdict_text
from measure_widget.cli.filed import filed_lines
from measure_widget.cli.output import warn
from measure_widget.hosts.runner.cards import namesake_note
from measure_widget.hosts.runner.job import Job
from measure_widget.model.errors import MeasureError, StoreError
from measure_widget.model.findings import JudgedQuantity
from measure_widget.model.numbers import counted
from measure_widget.model.run import Run
from measure_widget.project import Draft, Project
from measure_widget.project.judging import Judging, Standing
from measure_widget.workspace.checkout import Checkout

MOST_RUNS = 5
_LISTED = 20
_NEWS = ("worse", "better", "unsettled")


class Measuring:
    def __init__(self, project: Project, job: Job, count: int | None, against: Path | None) -> None:
        """With no `count`, it goes on until the verdict is settled."""
        assert project.checkout
        self.project, self.job, self.against = project, job, against
        self.is_here: bool | None = None
        """Whether the latest execution was in this checkout. `None` before the first."""
        self.filed = self.met_damage = False
        self._here, self._count = project.checkout, count
        self._said: set[str] = set()
        self._input_at = _place_in_input(is_needed=bool(against) or count != 1)

    def run(self) -> None:
        if self.against:
            self._alternate(self.against)
        else:
            self._repeat()

    def _repeat(self) -> None:
        for number in counting(1):
            if self._count != 1:
                warn(f"Run {self._progress(number)}…")
            runs = self._file(drafts := self._measure(self._here))
            judging = Judging(self.project)
            cards = [self.project.card(run.id, run.branch or "") for run in runs]
            standings = [judging.standing(card) for card in cards]
            is_unsettled = any(it.more_runs() for it in standings)
            if self._is_last(number, is_unsettled or self._would_check_ask(runs, judging)):
                break
            warn(f"  {_result(drafts)}")
        told = list(zip(cards, runs, standings, strict=True))
        if len(told) > _LISTED:
            told = [it for it in told if _is_news(it[2]) or it[1].excluded][:_LISTED]
            warn(f"Filed {counted(len(runs), 'measurement')}" + (", among them:" if told else "."))
        for card, run, standing in told:
            for line, _ in filed_lines(card, run, standing):
                warn(line)
        if self._count == 1 and is_unsettled:
            warn("To settle it, add --repeat auto; or --against DIR, to measure the base too.")

    def _would_check_ask(self, runs: list[Run], judging: Judging) -> bool:
        """`check` judges a job's cards together, and so may be more cautious than each card."""
        if self._count or len(runs) == 1:
            return False
        base = judging.default_branch
        base = base if base and base in self.project.branches() else None
        return any(
            it.status == "unsettled" for it in self.project.check([it.id for it in runs], base)
        )

    def _alternate(self, folder: Path) -> None:
        """Theirs then ours, ours then theirs, and so on: a drifting machine favours neither."""
        from measure_widget.hosts.runner.checkouts import compare, other_checkout

        other = other_checkout(self._here, folder, self.job.command.words)
        ours, theirs = list[Run](), list[Run]()
        for number in counting(1):
            made: dict[Checkout, list[Draft]] = {}
            try:
                for checkout in (other, self._here) if number % 2 else (self._here, other):
                    place = f"in {folder}" if checkout is other else "here"
                    warn(f"Run {self._progress(number)}, {place}…")
                    made[checkout] = self._measure(checkout)
                    warn(f"  {_result(made[checkout])}")
            finally:  # Ours is filed last, so that the card shows it.
                theirs += self._file(made.get(other, []))
                ours += self._file(made.get(self._here, []))
            judged = compare(ours, theirs)
            verdicts = {it.delta.verdict for _, found in judged for it in found if it.delta}
            if self._is_last(number, "unsettled" in verdicts):
                break
        warn(f"Here against {folder}, after {counted(number, 'run')} a side:")
        for line in _conclusion(judged):
            warn(f"  {line}")

    def _measure(self, checkout: Checkout) -> list[Draft]:
        self.is_here = checkout is self._here
        if self._input_at is not None:
            os.lseek(0, self._input_at, os.SEEK_SET)
        try:
            return self.job.measure(checkout)
        finally:
            self._say_omissions()

    def _file(self, drafts: list[Draft]) -> list[Run]:
        if not drafts:
            return []
        try:
            runs, notes = self.project.file_drafts(drafts)
        except StoreError:
            warn(f"Measured: {_result(drafts)}")  # It may have taken hours.
            raise
        self.filed = True
        self._say_once(
            [*self.job.notes, *notes, *filter(None, [namesake_note(self.project, runs)])]
        )
        return runs

    def _say_omissions(self) -> None:
        if self.job.reader:
            from measure_widget.cli.omissions import omission_lines

            self.met_damage = bool(self.job.reader.report.failed)
            self._say_once(list(omission_lines(self.job.reader.report)))

    def _say_once(self, lines: list[str]) -> None:
        for line in lines:
            if line not in self._said:
                self._said.add(line)
                warn(line)

    def _progress(self, number: int) -> str:
        return f"{number} of {self._count or f'up to {MOST_RUNS}'}"

    def _is_last(self, number: int, is_unsettled: bool) -> bool:
        return number == (self._count or MOST_RUNS) or not (self._count or is_unsettled)


def _place_in_input(is_needed: bool) -> int | None:
    """Every run must get the same input. A file can be read again, and a pipe cannot."""
    with suppress(OSError):
        mode = os.fstat(0).st_mode if is_needed else 0
        if stat.S_ISREG(mode):
            return os.lseek(0, 0, os.SEEK_CUR)
        if stat.S_ISFIFO(mode):
            waiting = select.poll()
            waiting.register(0, select.POLLIN)
            if any(events & select.POLLIN for _, events in waiting.poll(0)):
                raise MeasureError(
                    "Only the first run would get what is piped in. Redirect a file, or "
                    "/dev/null, or put the pipe inside the command: sh -c '... | ...'"
                )
    return None


def _result(drafts: list[Draft]) -> str:
    return counted(len(drafts), "measurement") if drafts[1:] else result_text(drafts[0].filing)


def _is_news(standing: Standing) -> bool:
    return any(delta.verdict in _NEWS for _, delta, _ in standing.deltas())


def _conclusion(judged: list[tuple[Run, list[JudgedQuantity]]]) -> list[str]:
    rows = []
    for run, quantities in judged:
        for quantity, delta in ((it, it.delta) for it in quantities if it.delta):
            name = " ".join(filter(None, [run.id, quantity.name]))
            interval = interval_text(delta, quantity.unit)
            size = judged_change(delta, quantity.unit) + (f" ({interval})" if interval else "")
            verdict = verdict_text(delta) or "no verdict without --lower-is-better or its opposite"
            rank = _NEWS.index(delta.verdict) if delta.verdict in _NEWS else len(_NEWS)
            rows.append((rank, f"{name}: {size}, {verdict}"))
    lines = [line for _, line in sorted(rows, key=lambda row: row[0])]
    more = [f"and {len(lines) - _LISTED:,} more"] if len(lines) > _LISTED else []
    return lines[:_LISTED] + more or ["The two sides have no number in common to compare."]
