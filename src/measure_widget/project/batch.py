"""Turning filings into runs, inside one transaction."""

import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import timedelta
from functools import cached_property
from itertools import islice
from typing import Any, TypeVar, cast

from measure_widget.analysis.checks import run_checks
from measure_widget.analysis.checks.context import Context
from measure_widget.analysis.likeness import same_statistic
from measure_widget.model.content import Content
from measure_widget.model.edit import Edit
from measure_widget.model.errors import FilingError, MeasureError, did_you_mean
from measure_widget.model.limits import TRACKED_POINTS
from measure_widget.model.metric import Metric
from measure_widget.model.quantities import has_too_many_bars
from measure_widget.model.run import Run, Verification
from measure_widget.model.times import now
from measure_widget.project.filer import Draft
from measure_widget.project.inherit import carry_over, clear_fields, inherit_metric, is_retitled
from measure_widget.project.naming import Naming
from measure_widget.project.repeats import is_repeat, repeat_note
from measure_widget.store import runs
from measure_widget.store.codec import decode, encode
from measure_widget.store.summary import Summary
from measure_widget.store.writer import Writer
from measure_widget.workspace.checkout import Checkout
from measure_widget.workspace.git_state import former_names
from measure_widget.workspace.metrics import FILE, load_metrics

_LOOK_AHEAD = 25
_NEAR = 0.2  # Within a factor of 1.5.
_CLOCK_SLACK = timedelta(minutes=1)
_CONTENT = tuple(Content.__pydantic_fields__)
# Copying this takes a third of the time of `model_construct`.
_BLANK_RUN = Run.model_construct(**cast(Any, dict.fromkeys(Run.__pydantic_fields__)))

T = TypeVar("T")


class Batch:
    def __init__(self, writer: Writer, checkout: Checkout | None) -> None:
        self.writer = writer
        self.notes = writer.notes
        self.unwanted = 0
        """How many drafts could only continue a measurement, and found none."""
        self._checkout = checkout
        self._naming = Naming(writer)
        self._stored: dict[str, bool] = {}

    @property
    def added(self) -> int:
        return self.writer.added

    def expecting(self, items: Iterable[T], run_id: Callable[[T], str]) -> Iterator[T]:
        """The same items. Whether their runs are stored is asked for several at a time."""
        remaining = iter(items)
        while chunk := list(islice(remaining, _LOOK_AHEAD)):
            self._look_up([run_id(item) for item in chunk])
            yield from chunk

    def file(self, draft: Draft) -> Run | None:
        """The stored run, or `None` if it is imported and is there already, or is unwanted."""
        if draft.run_id and self._has(draft.run_id):
            return self._filed_again(draft.run_id) if draft.skip_repeat else None
        self.writer.make_room()
        run = _new_run(draft)
        names = [(run.title, run.query), *draft.formerly]
        if draft.only_continues and not any(self._naming.existing(*name) for name in names):
            self.unwanted += 1
            return None
        if run.metric:
            inherit_metric(run, self._metric(run.metric))
        run.id = draft.filing.id or self._former_id(draft, run) or self._id_for(run)
        if run.parent == run.id:
            raise FilingError("parent: is this measurement's own id. Give the breakdown another.")
        summary = self.writer.read(run.id) or self.writer.create(
            run.id, draft.created_at or run.measured_at, named_by_title=draft.filing.id is None
        )
        branch, run.serial = run.branch or "", summary.row.run_count + 1
        if draft.filing.measured_at is None:
            self._follow_rename(summary, branch)
            self._keep_order(run, summary.newest())
        metric = self._inherit(run, summary)
        moment = run.ordered_at or run.measured_at
        previous = summary.before(branch, moment, run.environment or "")
        latest = summary.latest(branch)
        if latest and latest.environment != run.environment:
            latest = previous
        is_back_filled = draft.filing.measured_at is not None
        earlier = previous if is_back_filled else latest
        if draft.skip_repeat and earlier and is_repeat(run, earlier, is_back_filled):
            return self._skip(earlier, is_back_filled)

        parent = self.writer.read(run.parent) if run.parent else None
        run.checks = run_checks(
            run, Context(previous, parent.before(branch, moment) if parent else None, metric)
        )
        self._add(draft, run, summary)
        return run

    def _filed_again(self, run_id: str) -> Run:
        slug, payload = self.writer.known_runs([run_id])[run_id]
        return self._skip(decode(slug, payload, None), is_back_filled=True)

    def _skip(self, earlier: Run, is_back_filled: bool) -> Run:
        self.notes.append(repeat_note(earlier.id, is_back_filled))
        self._restore(earlier.id)
        return earlier

    def _restore(self, id: str) -> None:
        if (summary := self.writer.read(id)) and summary.row.deleted_at:
            self.writer.change(id).set_trashed(False)
            summary.row.deleted_at = None
            self.notes.append(f"{id!r} was in the trash, and is restored with its history.")

    def _has(self, run_id: str) -> bool:
        if run_id not in self._stored:
            self._look_up([run_id])
        return self._stored[run_id]

    def _look_up(self, run_ids: list[str]) -> None:
        found = self.writer.known_runs(run_ids)
        self._stored = {run_id: run_id in found for run_id in run_ids}

    def _former_id(self, draft: Draft, run: Run) -> str | None:
        """A measurement that was imported under another name goes on, and keeps its query."""
        if not draft.formerly or self._naming.existing(run.title, run.query):
            return None
        found = filter(None, (self._naming.existing(*name) for name in draft.formerly))
        # Under another title, only one from before importers named their statistic. Those were
        # told apart by their places in a file alone, so the nearest number says which it is.
        fitting = [it for it in found if it.title == run.title or it.statistic is None]
        if len({title for title, _ in draft.formerly} - {run.title}) > 1:
            fitting = [it for it in fitting if _distance(it.value or 0, run.value or 0) < _NEAR]
        if not fitting:
            return None
        earlier = min(fitting, key=lambda it: _distance(it.value or 0, run.value or 0))
        run.query = earlier.query
        return earlier.id

    def _id_for(self, run: Run) -> str:
        id, elsewhere = self._naming.id_for(run)
        if elsewhere:
            self.notes.append(
                f"{elsewhere!r} has this title and query too, but was measured in another folder, "
                f"so this is the new measurement {id!r}. To add to that one, give its id."
            )
        return id

    def _inherit(self, run: Run, summary: Summary) -> Metric | None:
        """Fills in what the filing left out. Returns the run's metric."""
        branch, moment = run.branch or "", run.ordered_at or run.measured_at
        previous = summary.before(branch, moment, run.environment) or summary.before(branch, moment)
        if previous and is_retitled(run, previous):
            self.notes.append(
                f"{run.id!r} was titled {previous.title!r}. With another title, and no query or "
                "unit, this run inherits nothing from it and is not compared with it."
            )
        carry_over(run, [previous, summary.newest()])
        metric = None
        if run.metric:
            with suppress(MeasureError):  # It was carried over: the filer did not ask for it.
                inherit_metric(run, metric := self._metric(run.metric))
        clear_fields(run)
        if previous and not same_statistic(previous.statistic, run.statistic):
            self.notes.append(
                f"The statistic of {run.id!r} changed from {previous.statistic} to "
                f"{run.statistic}, so this run is not compared with the previous one."
            )
        if run.higher_is_better is not None and has_too_many_bars(run):
            self.notes.append(
                f"The chart of {run.id!r} has over {TRACKED_POINTS} points, so they get no trends "
                "or verdicts. File them as values for that."
            )
        return metric

    def _add(self, draft: Draft, run: Run, summary: Summary) -> None:
        given: dict[str, Any] = {} if draft.excluded is None else {"excluded": draft.excluded}
        if draft.verification:
            given["verification"] = draft.verification.model_dump(
                mode="json", exclude_defaults=True
            )
        edits = [Edit.given(run.run_id, run.measured_at, *field) for field in given.items()]
        self.writer.add_run(run, encode(run), edits)
        self._restore(run.id)
        self._naming.remember(run)
        if run.run_id in self._stored:
            self._stored[run.run_id] = True

    def _follow_rename(self, summary: Summary, branch: str) -> None:
        """Move the runs of a branch's former names, up to the time it lost each, to its line."""
        if not (self._checkout and branch and summary.row.run_count) or summary.latest(branch):
            return
        for name, until in former_names(self._checkout, branch):
            for run in runs.load_runs(self.writer.store, summary.row, name):
                if name != branch and run.measured_at < until:
                    renamed_to = None if run.provenance.branch == branch else branch
                    self.writer.change(run.id).edit_run(run.run_id, {"renamed_to": renamed_to})
        summary.catch_up()

    def _keep_order(self, run: Run, newest: Run | None) -> None:
        """A run that is filed now is the latest, whatever this machine's clock says."""
        if newest is None:
            return
        run.serial = max(run.serial, newest.serial + 1)
        if (latest := newest.ordered_at or newest.measured_at) > run.measured_at:
            run.ordered_at = latest
            if newest.measured_at - run.measured_at > _CLOCK_SLACK:
                self.notes.append(
                    f"This machine's clock is behind the previous run of {run.id!r} "
                    f"({newest.measured_at:%Y-%m-%d %H:%M} UTC). The new run keeps its own time, "
                    "and comes after that one all the same. Check both clocks."
                )

    @cached_property
    def _metrics(self) -> dict[str, Metric]:
        return load_metrics(self._checkout.top) if self._checkout else {}

    def _metric(self, name: str) -> Metric:
        if name not in self._metrics:
            raise FilingError(
                f"metric: {name!r} is not defined in {FILE.as_posix()}."
                f"{did_you_mean(name, self._metrics)} Leave it out to file an ad hoc measurement."
            )
        return self._metrics[name]


def _new_run(draft: Draft) -> Run:
    filing = draft.filing
    stamps = {
        "run_id": draft.run_id or uuid.uuid4().hex,
        "measured_at": filing.measured_at or now(),
        "provenance": draft.provenance,
        "checks": [],
        "verification": draft.verification or Verification(),
        "excluded": draft.excluded,
        "run_options": draft.run_options,
        "result_name": draft.result_name,
    }
    return _BLANK_RUN.model_copy(update={name: filing.__dict__[name] for name in _CONTENT} | stamps)


def _distance(one: float, other: float) -> float:
    return abs(one - other) / ((abs(one) + abs(other)) or 1)
