"""Turning filings into runs, inside one transaction."""

import unicodedata
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from itertools import islice
from typing import Any, TypeVar, cast

from measure_widget.analysis.checks import run_checks
from measure_widget.analysis.checks.context import Context
from measure_widget.model.content import Content
from measure_widget.model.errors import FilingError, MeasureError, did_you_mean
from measure_widget.model.filing import Filing
from measure_widget.model.metric import Metric
from measure_widget.model.run import Provenance, Run, Verification
from measure_widget.model.times import now
from measure_widget.project.inherit import carry_over, inherit_metric
from measure_widget.project.ledger import Ledger
from measure_widget.store import runs
from measure_widget.store.codec import to_ticks
from measure_widget.store.writer import Writer, find_measurement, identity_of
from measure_widget.workspace.checkout import Checkout
from measure_widget.workspace.git_state import former_names
from measure_widget.workspace.metrics import FILE, load_metrics

# A long batch saves and forgets its summaries this often, which bounds its memory.
_SAVE_EVERY = 20_000
_MAX_OPEN = 2_000
_MAX_OPEN_NUMBERS = 200_000
_LOOK_AHEAD = 25
_CLOCK_SLACK = timedelta(minutes=1)
_CONTENT = tuple(Content.__pydantic_fields__)
# Copying this takes a third of the time of `model_construct`.
_BLANK_RUN = Run.model_construct(**cast(Any, dict.fromkeys(Run.__pydantic_fields__)))

T = TypeVar("T")


@dataclass
class Draft:
    """A filing, with what its caller knows about it."""

    filing: Filing
    provenance: Provenance
    run_id: str | None = None
    """Derive it from the source, so that importing twice adds nothing."""
    excluded: str | None = None
    verification: Verification | None = None
    created_at: datetime | None = None
    """Of the measurement, should this run create it."""
    skip_repeat: bool = False
    """Add nothing if the branch's latest run is the same."""


class Batch:
    def __init__(self, writer: Writer, checkout: Checkout | None) -> None:
        self.added = 0
        self.notes: list[str] = []
        """Things that the filer should be told."""
        self._writer = writer
        self._checkout = checkout
        self._open: dict[str, Ledger] = {}
        self._changed: set[str] = set()
        self._weight = 0
        self._new_cards = 0
        self._large = _MAX_OPEN
        self._slugs: dict[str, str] = {}
        self._stored: dict[str, bool] = {}

    def expecting(self, items: Iterable[T], run_id: Callable[[T], str]) -> Iterator[T]:
        """The same items. Whether their runs are stored is asked for several at a time."""
        remaining = iter(items)
        while chunk := list(islice(remaining, _LOOK_AHEAD)):
            self._look_up([run_id(item) for item in chunk])
            yield from chunk

    def has(self, run_id: str) -> bool:
        if run_id not in self._stored:
            self._look_up([run_id])
        return self._stored[run_id]

    def _look_up(self, run_ids: list[str]) -> None:
        found = runs.stored_ids(self._writer.store, self._writer.project.id, run_ids)
        self._stored = {run_id: run_id in found for run_id in run_ids}

    def file(self, draft: Draft) -> Run | None:
        """The stored run, or `None` if its `run_id` is there already."""
        if draft.run_id and self.has(draft.run_id):
            return None
        filing, branch = draft.filing, draft.provenance.branch or ""
        run = _BLANK_RUN.model_copy(
            update={name: filing.__dict__[name] for name in _CONTENT}
            | {
                "run_id": draft.run_id or uuid.uuid4().hex,
                "measured_at": filing.measured_at or now(),
                "provenance": draft.provenance,
                "checks": [],
                "verification": draft.verification or Verification(),
                "excluded": draft.excluded,
            }
        )
        if run.metric:
            inherit_metric(run, self._metric(run.metric))
        run.id = filing.id or self._slug_for(run)
        if run.parent == run.id:
            raise FilingError("parent: is this measurement's own id. Give the breakdown another.")
        ledger = self._ledger_for(run, draft.created_at)
        if filing.measured_at is None:
            self._follow_rename(ledger, branch)
            self._keep_order(run, ledger.newest())
        previous = ledger.before(branch, run.measured_at)
        carry_over(run, [previous, ledger.newest()])
        metric = None
        if run.metric:
            with suppress(MeasureError):  # It was carried over: the filer did not ask for it.
                inherit_metric(run, metric := self._metric(run.metric))
        latest = ledger.latest(branch)
        if (
            draft.skip_repeat
            and latest
            and not ledger.row.deleted_at
            and _repeats(filing, run, latest)
        ):
            return latest
        parent = self._ledger(run.parent) if run.parent else None
        run.checks = run_checks(
            run,
            Context(previous, parent.before(branch, run.measured_at) if parent else None, metric),
        )
        self._append(ledger, run)
        return run

    def restore(
        self, run: Run, created_at: datetime | None = None, deleted_at: datetime | None = None
    ) -> bool:
        """Add an exported run unchanged. The times apply if it creates its measurement."""
        if self.has(run.run_id):
            return False
        ledger = self._ledger_for(run, created_at)
        if deleted_at and not ledger.row.run_count:
            ledger.row.deleted_at = to_ticks(deleted_at)
            self._new_cards -= 1
        self._append(ledger, run, revive=deleted_at is None)
        return True

    def _ledger(self, slug: str) -> Ledger | None:
        if slug not in self._open:
            row = find_measurement(self._writer.store, self._writer.project.id, slug)
            if row is None:
                return None
            self._open[slug] = Ledger(self._writer, row)
        return self._open[slug]

    def save(self) -> None:
        for slug in self._changed:
            self._open[slug].save()
        self._writer.count_cards(self._new_cards)
        if self.added >= self._large:
            self._large = 2 * self.added
            self._writer.store.refresh_statistics()
        self._open, self._changed, self._slugs = {}, set(), {}
        self._weight = self._new_cards = 0

    def _append(self, ledger: Ledger, run: Run, revive: bool = True) -> None:
        if revive and ledger.row.deleted_at:
            ledger.row.deleted_at = None
            self._new_cards += 1
            self.notes.append(f"{run.id!r} was in the trash, and is restored with its history.")
        if run.id not in self._changed:
            self._changed.add(run.id)
            self._weight += sum(1 for _ in run.numbers())
        ledger.append(run)
        self._slugs[identity_of(run.title, run.query)] = run.id
        if run.run_id in self._stored:
            self._stored[run.run_id] = True
        self.added += 1
        full = len(self._open) >= _MAX_OPEN or self._weight >= _MAX_OPEN_NUMBERS
        if full or self.added % _SAVE_EVERY == 0:
            self.save()

    def _ledger_for(self, run: Run, created_at: datetime | None) -> Ledger:
        ledger = self._ledger(run.id)
        if ledger is None:
            row = self._writer.create(run.id, created_at or run.measured_at)
            ledger = self._open[run.id] = Ledger(self._writer, row)
            self._new_cards += 1
        return ledger

    def _slug_for(self, run: Run) -> str:
        """The measurement whose newest run, or newest on this branch, has its title and query."""
        identity = identity_of(run.title, run.query)

        def fits(slug: str) -> bool:
            ledger = self._ledger(slug)
            if ledger is None:
                return True
            earlier = (ledger.newest(), ledger.latest(run.branch or ""))
            return any(it and identity_of(it.title, it.query) == identity for it in earlier)

        known = self._slugs.get(identity) or self._writer.slug_of(identity)
        if known and (known not in self._changed or fits(known)):
            return known
        return next(filter(fits, _candidates(run.title, identity)))

    def _follow_rename(self, ledger: Ledger, branch: str) -> None:
        if self._checkout and branch and ledger.row.run_count and not ledger.latest(branch):
            for name, until in former_names(self._checkout, branch):
                ledger.rename(name, branch, until)

    def _keep_order(self, run: Run, newest: Run | None) -> None:
        if newest and newest.measured_at > run.measured_at:
            if newest.measured_at - run.measured_at > _CLOCK_SLACK:
                self.notes.append(
                    f"This machine's clock is behind the previous run of {run.id!r} "
                    f"({newest.measured_at:%Y-%m-%d %H:%M} UTC). The new run takes that time, "
                    "so that it stays the latest. Check the clock."
                )
            run.measured_at = newest.measured_at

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


def slugify(title: str) -> str:
    """Letters, digits and the marks that belong to them, as in Hindi or Thai, are kept."""
    text = unicodedata.normalize("NFC", title).casefold()
    kept = "".join(it if unicodedata.category(it)[0] in "LMN" else " " for it in text)
    words = [word for word in kept.split() if any(map(str.isalnum, word))]
    return "-".join(words)[:60].strip("-") or "measurement"


def _candidates(title: str, identity: str) -> Iterator[str]:
    slug = slugify(title)
    yield slug
    yield from (f"{slug}-{suffix}" for suffix in (2, 3, 4, 5, identity[:6], uuid.uuid4().hex))


def _repeats(filing: Filing, run: Run, latest: Run) -> bool:
    same_time = filing.measured_at in (None, latest.measured_at)
    return same_time and all(getattr(run, name) == getattr(latest, name) for name in _CONTENT)
