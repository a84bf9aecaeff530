"""One measurement while it is being written: its runs go in, and its summaries keep up."""

import logging
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from pydantic_core import from_json, to_json

from measure_widget.analysis.line import Line
from measure_widget.model.findings import Findings
from measure_widget.model.run import Run
from measure_widget.store import runs
from measure_widget.store.writer import MeasurementRow, Writer


@dataclass
class _Track:
    line: Line | None
    """`None` when it must be rebuilt from the stored runs."""
    latest: Run | None = None
    latest_seq: int = 0
    latest_at: datetime | None = None
    previous: Run | None = None
    """The newest run that is not excluded."""
    changed: bool = False


class Ledger:
    """Branches are named as in the store: '' is none."""

    def __init__(self, writer: Writer, row: MeasurementRow) -> None:
        self.row = row
        self._writer = writer
        self._store = writer.store
        self._tracks: dict[str, _Track] = {}
        self._filers: set[str] = set()

    def latest(self, branch: str) -> Run | None:
        return self._track(branch).latest

    def newest(self) -> Run | None:
        """Of all branches."""
        return self.latest(self.row.branch)

    def before(self, branch: str, moment: datetime) -> Run | None:
        track = self._track(branch)
        if track.latest_at is None or (track.line and moment >= track.latest_at):
            return track.previous
        return runs.run_before(self._store, self.row.id, branch, moment)

    def append(self, run: Run) -> None:
        track = self._track(run.branch or "")
        seq = self._writer.add_run(self.row, run)
        if track.latest_at and run.measured_at < track.latest_at:
            track.line = None
        self._advance(track, run, seq)
        if self.row.run_count == 1 or self._is_newest(run):
            self.row.branch = run.branch or ""
        for kind, name in (("origin", run.provenance.origin), ("session", run.provenance.session)):
            if name and (tag := f"{kind}:{name}") not in self._filers:
                self._filers.add(tag)
                self._writer.add_filer(self.row, tag)

    def rebuild(self, branch: str) -> None:
        track = self._track(branch)
        track.line, track.changed = None, True

    def rename(self, old: str, new: str, until: datetime) -> None:
        """Move a branch's runs, up to the time it was renamed, to the line of its new name."""
        keys = runs.run_keys(self._store, self.row.id, old)
        for _, run in runs.load_runs(self._store, self.row.id, keys):
            if old != new and run.measured_at < until:
                run.renamed_to = None if run.provenance.branch == new else new
                self._writer.restamp_run(run)
                self.rebuild(old)
                self.rebuild(new)
        self.save()

    def save(self) -> None:
        changed = {branch: track for branch, track in self._tracks.items() if track.changed}
        shifts = self._stored_shifts(other_than=set(changed))
        for branch, track in changed.items():
            line = track.line or self._replay(branch, track)
            track.changed = False
            if track.latest is None:
                self._writer.drop_line(self.row, branch)
                continue
            try:
                line.settle(track.latest)
            except Exception:  # Findings are an extra, and may never fail a valid filing.
                logging.getLogger(__name__).debug("analysis failed", exc_info=True)
                line.findings = Findings()
            self._writer.save_line(self.row, line, track.latest_seq, track.latest)
            shifts += (shift.model_dump(mode="json") for shift in line.findings.shifts)
        if len(changed) > 1:
            self.row.branch = self._writer.latest_branch(self.row)
        shifts.sort(key=lambda shift: shift["branch"] or "")
        self.row.shifts = to_json(shifts).decode()
        self._writer.save(self.row, self.newest())

    def _is_newest(self, run: Run) -> bool:
        newest = self._track(self.row.branch).latest_at
        return newest is None or run.measured_at >= newest

    def _track(self, branch: str) -> _Track:
        if branch not in self._tracks:
            stored = self._writer.line(self.row, branch) if self.row.run_count else None
            track = self._tracks[branch] = _Track(Line(branch=branch or None))
            if stored:
                track.line, track.latest_seq, track.latest_at = stored
                found = dict(runs.load_runs(self._store, self.row.id, [track.latest_seq]))
                track.latest = track.previous = found.get(track.latest_seq)
                if track.latest is None:
                    track.line = None
                elif track.latest.excluded is not None:
                    track.previous = runs.run_before(self._store, self.row.id, branch, stored[2])
        return self._tracks[branch]

    def _replay(self, branch: str, track: _Track) -> Line:
        line = track.line = Line(branch=branch or None)
        track.latest = track.previous = track.latest_at = None
        keys = runs.run_keys(self._store, self.row.id, branch)
        for seq, run in runs.load_runs(self._store, self.row.id, keys):
            self._advance(track, run, seq)
        return line

    @staticmethod
    def _advance(track: _Track, run: Run, seq: int) -> None:
        track.changed = True
        if track.latest_at is None or run.measured_at >= track.latest_at:
            track.latest, track.latest_seq, track.latest_at = run, seq, run.measured_at
        if track.line and run.excluded is None:
            track.line.add(run, track.previous)
            track.previous = run

    def _stored_shifts(self, other_than: set[str]) -> list[dict[str, Any]]:
        try:
            shifts = from_json(self.row.shifts)
            return [shift for shift in shifts if (shift["branch"] or "") not in other_than]
        except (ValueError, TypeError, KeyError):  # Damaged; each returns with its next run.
            return []
