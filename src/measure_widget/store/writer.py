"""A project's write transaction: the measurements that it has open, and their saving."""

from collections.abc import Collection, Sequence
from datetime import datetime

from measure_widget.model.edit import Edit
from measure_widget.model.quantities import tracked
from measure_widget.model.run import Run
from measure_widget.store import measurements, runs
from measure_widget.store.database import Database
from measure_widget.store.measurements import MeasurementRow, create_measurement, find_measurement
from measure_widget.store.projects import ProjectRow
from measure_widget.store.summary import Summary

# A long batch saves and forgets its summaries when it has this much open, which bounds its memory.
_MAX_OPEN = 2_000
_MAX_OPEN_QUANTITIES = 5_000
_MAX_OPEN_BYTES = 8_000_000


class Writer:
    def __init__(self, store: Database, project: ProjectRow) -> None:
        self.store = store
        self.project = project
        self.added = 0
        """How many runs it has added."""
        self.changed: set[str] = set()
        """The ids of the open measurements that have something to save."""
        self.has_written = False
        self.last_run: str | None = None
        """The id of the last run that it added."""
        self.notes: list[str] = []
        """Things that the user should be told."""
        self._open: dict[str, Summary] = {}
        self._quantities = self._bytes = 0

    def read(self, slug: str) -> Summary | None:
        """A measurement as it stands in this transaction."""
        if slug not in self._open and (row := find_measurement(self.store, self.project.id, slug)):
            self.read_row(row)
        return self._open.get(slug)

    def read_row(self, row: MeasurementRow) -> Summary:
        if row.slug not in self._open:
            self._open[row.slug] = Summary(self.store, row, self.project.revision)
        return self._open[row.slug]

    def with_identity(self, identity: str) -> list[MeasurementRow]:
        return measurements.with_identity(self.store, self.project.id, identity)

    def with_label(self, labels: Collection[str]) -> list[MeasurementRow]:
        return measurements.with_label(self.store, self.project.id, labels)

    def known_runs(self, run_ids: Sequence[str]) -> dict[str, tuple[str, str]]:
        return runs.known_runs(self.store, self.project.id, run_ids)

    def purged_runs(self, run_ids: Sequence[str]) -> set[str]:
        return runs.purged_runs(self.store, self.project.id, run_ids)

    def change(self, slug: str) -> Summary:
        """A measurement that exists, to be edited."""
        summary = self.read(slug)
        assert summary
        self.changed.add(slug)
        self.has_written = True
        return summary

    def create(
        self, slug: str, created_at: datetime, named_by_title: bool, serial: int | None = None
    ) -> Summary:
        row = create_measurement(self.store, self.project, slug, created_at, named_by_title, serial)
        return self.read_row(row)

    def add_run(self, run: Run, payload: str, edits: list[Edit]) -> None:
        if run.id not in self.changed:
            self._bytes += len(payload)
            self._quantities += len(run.values or ()) if run.chart is None else len(tracked(run))
        self.change(run.id).add_run(run, payload, edits)
        self.added, self.last_run = self.added + 1, run.run_id

    def make_room(self) -> None:
        """Call this between runs. A summary that was read before it must be read again."""
        too_many = len(self._open) >= _MAX_OPEN or self._bytes >= _MAX_OPEN_BYTES
        if too_many or self._quantities >= _MAX_OPEN_QUANTITIES:
            self.save()

    def save(self) -> None:
        if cards := sum(self._open[slug].save() for slug in self.changed):
            sql = "UPDATE projects SET card_count = card_count + ? WHERE id = ?"
            self.store.query(sql, cards, self.project.id)
        self._open, self.changed = {}, set()
        self._quantities = self._bytes = 0
