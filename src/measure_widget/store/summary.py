"""One measurement while it is being written: runs and edits go in, and its summaries keep up.

Whatever the order in which they go in, the summaries are those that `rebuild` gives.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from pydantic_core import from_json, to_json

from measure_widget.analysis.line import Line
from measure_widget.model.edit import TRASHED, Edit, winners
from measure_widget.model.identity import identity_of
from measure_widget.model.run import Run
from measure_widget.store import runs
from measure_widget.store.branch_rows import save_branch, search_text
from measure_widget.store.codec import (
    Order,
    decode,
    encode_edited,
    from_ticks,
    order_of,
    readable,
    to_ticks,
)
from measure_widget.store.database import Database
from measure_widget.store.edits import OF_MEASUREMENT, insert_edits, load_edits, new_edits
from measure_widget.store.lines import StoredLines
from measure_widget.store.measurements import MeasurementRow, all_measurements

_LAST = 2**63 - 1


@dataclass
class _Tip:
    """The latest run of a branch."""

    order: Order | None = None
    run: Run | None = None
    """`None` if the branch has no run, or that run is damaged."""


class Summary:
    """Branches and environments are named as in the store: '' is none."""

    def __init__(self, store: Database, row: MeasurementRow, revision: int) -> None:
        self.row, self._saved = row, vars(row).copy()
        self._store, self._revision = store, revision
        self._lines = StoredLines(store, row)
        self._tips: dict[str, _Tip] = {}
        self._labels: set[str] = set()
        self._is_new = not row.run_count
        self._was_listed = not (self._is_new or row.deleted_at)
        self._grown: set[tuple[str, str]] = set()
        """The lines that runs were added to."""
        self._changed: set[str] = set()
        self._outdated: set[str] = set()
        """The branches whose lines must be made anew, since their past has changed."""
        self._replayed: set[str] = set()
        self._lent: set[str] = set()
        """For each new run with no branch: the one commit that it can stand in at, or ''."""
        self._trash_may_differ = False

    def latest(self, branch: str) -> Run | None:
        return self._tip(branch).run

    def newest(self) -> Run | None:
        """The latest run of any branch."""
        return self.latest(self.row.branch)

    def before(self, branch: str, moment: datetime, environment: str | None = None) -> Run | None:
        """The branch's last run up to then that is not excluded. `None` is any environment."""
        tip, order = self._tip(branch), (to_ticks(moment), _LAST)
        if tip.order is None:
            return None
        is_counted = tip.run and tip.run.excluded is None and tip.order < order
        if tip.run and is_counted and environment in (None, tip.run.environment or ""):
            return tip.run
        return runs.run_before(self._store, self.row, branch, order, environment)

    def add_run(self, run: Run, payload: str, edits: Sequence[Edit]) -> None:
        """`run` is the payload with those edits made."""
        branch, environment, order = run.branch or "", run.environment or "", order_of(run)
        tip, newest = self._tip(branch), self._tip(self.row.branch).order
        if tip.order and (order < tip.order or tip.run is None):  # Back-filled, or after damage.
            self._outdated.add(branch)
        if tip.run and not self._labels:  # Those are stored already.
            self._labels |= _labels_of(tip.run)
        if tip.order is None or order > tip.order:
            tip.order, tip.run = order, run
        if branch not in self._outdated and run.excluded is None:
            line = self._lines.get(branch, environment) or Line(run.branch, run.environment)
            line.add(run)
            self._lines.loaded[branch, environment] = line
            self._grown.add((branch, environment))
            if run.branch is None:
                mark = line.marks[-1]
                self._lent.add((mark.commit or "") if mark.filed_on == "" else "")
        if newest is None or order > newest:
            self.row.branch = branch
        runs.insert_run(self._store, self.row, run, payload, encode_edited(edits))
        insert_edits(self._store, self.row, run.run_id, edits)
        self.row.run_count += 1
        self._changed.add(branch)
        self._trash_may_differ |= self.row.deleted_at is not None
        self._label(run)

    def edit_run(self, run_id: str, fields: dict[str, Any]) -> Run:
        log = load_edits(self._store, self.row, [run_id])[run_id]
        payload = runs.known_runs(self._store, self.row.project, [run_id])[run_id][1]
        measured_at = decode(self.row.slug, payload, None).measured_at
        edits = new_edits(fields, after=[measured_at, *(edit.at for edit in log)])
        return self.add_edits(run_id, payload, payload, log, edits)

    def add_edits(
        self, run_id: str, stored: str, payload: str, log: list[Edit], edits: list[Edit]
    ) -> Run:
        """Add to the `log` of a run. Its `stored` payload gives way to `payload`, a fuller copy."""
        edited = encode_edited([*log, *edits])
        run = decode(self.row.slug, payload, edited)
        was = next(readable(self.row.slug, [(run_id, stored, encode_edited(log))]), run)
        insert_edits(self._store, self.row, run_id, edits)
        runs.update_run(self._store, self.row.project, run, payload, edited)
        was_counted, is_counted = was.excluded is None, run.excluded is None
        if (stored, was.branch, was_counted) != (payload, run.branch, is_counted):
            self._outdated |= {was.branch or "", run.branch or ""}
            self._label(run)
        elif (tip := self._tips.get(run.branch or "")) and tip.order == order_of(run):
            tip.run = run
        return run

    def set_trashed(self, trashed: bool) -> None:
        newest = self._tip(self.row.branch).order or (0, 0)
        log = self.own_edits()
        after = [from_ticks(newest[0]), *(edit.at for edit in log)]
        self.add_own_edits(new_edits({TRASHED: trashed}, after))

    def own_edits(self) -> list[Edit]:
        """The edits of the measurement itself."""
        return load_edits(self._store, self.row, [OF_MEASUREMENT])[OF_MEASUREMENT]

    def add_own_edits(self, edits: list[Edit]) -> None:
        insert_edits(self._store, self.row, OF_MEASUREMENT, edits)
        self._trash_may_differ = True

    def rebuild(self) -> None:
        """Work out every summary anew, from the runs and the edits."""
        for chunk in runs.stored_runs(self._store, self.row):
            logs = load_edits(self._store, self.row, [run_id for run_id, _, _ in chunk])
            for run_id, payload, stored in chunk:
                edited = encode_edited(logs[run_id])
                for run in readable(self.row.slug, [(run_id, payload, edited)]):
                    if edited or stored:
                        runs.update_run(self._store, self.row.project, run, payload, edited)
                    self._label(run)
        sql = "SELECT DISTINCT branch FROM shown_runs WHERE measurement_id = ?"
        self._outdated = {branch for (branch,) in self._store.query(sql, self.row.id)}
        self.row.shifts, self._trash_may_differ = "[]", True

    def catch_up(self) -> None:
        """Make anew the lines whose past has changed."""
        for branch in self._outdated:
            self._replay(branch)
        if self._outdated:
            self.row.branch = self._newest_branch()
        self._replayed |= self._outdated
        self._outdated = set()

    def save(self) -> int:
        """Returns by how much the project's number of cards has changed."""
        self.catch_up()
        self._save_lines()
        for branch in self._changed | self._borrowers():
            tip = self._tip(branch)
            save_branch(self._store, self.row, self._lines, branch, tip.order, tip.run)
        if self._trash_may_differ:
            self.row.deleted_at = self._deleted_at()
        self._save_row()
        self._grown, self._changed, self._replayed, self._lent = set(), set(), set(), set()
        self._is_new = self._trash_may_differ = False
        was_listed, self._was_listed = self._was_listed, self.row.deleted_at is None
        return self._was_listed - was_listed

    def _tip(self, branch: str) -> _Tip:
        if branch not in self._tips:
            self._tips[branch] = _Tip() if self._is_new else self._stored_tip(branch)
        return self._tips[branch]

    def _stored_tip(self, branch: str) -> _Tip:
        row = self._store.one(
            "SELECT ordered_at, place, run_id, payload, edited FROM shown_runs "
            "WHERE measurement_id = ? AND branch = ? ORDER BY ordered_at DESC, place DESC LIMIT 1",
            self.row.id,
            branch,
        )
        if row is None:
            return _Tip()
        return _Tip((row[0], row[1]), next(readable(self.row.slug, [row[2:]]), None))

    def _label(self, run: Run) -> None:
        for label in _labels_of(run) - self._labels:
            self._labels.add(label)
            sql = "INSERT INTO labels VALUES (?, ?, ?) ON CONFLICT DO NOTHING"
            self._store.insert_later(sql, self.row.project, label, self.row.id)

    def _replay(self, branch: str) -> None:
        self._lines.drop(branch)
        for environment, line in self._lines.replayed(branch).items():
            self._lines.loaded[branch, environment] = line
            self._grown.add((branch, environment))
        self._tips[branch] = self._stored_tip(branch)
        self._changed.add(branch)

    def _save_lines(self) -> None:
        shifts = [
            shift
            for shift in self._stored_shifts()
            if (key := _line_of(shift)) not in self._grown and key[0] not in self._replayed
        ]
        for key in self._grown:
            if line := self._lines.loaded[key]:
                shifts += (shift.model_dump(mode="json") for shift in line.shifts(None))
                self._lines.save(line)
        self.row.shifts = to_json(sorted(shifts, key=_line_of)).decode()

    def _stored_shifts(self) -> list[dict[str, Any]]:
        try:
            return [shift for shift in from_json(self.row.shifts) if _line_of(shift)]
        except (ValueError, TypeError, KeyError):  # Damaged; each returns with its next run.
            return []

    def _borrowers(self) -> set[str]:
        """Runs with no branch stand in for other branches' history, and so change their deltas."""
        if self._is_new or not (self._lent or "" in self._replayed):
            return set()
        if any(line and line.count == self.row.run_count for line in self._lines.loaded.values()):
            return set()  # There is no other line.
        if len(self._lent) == 1 and "" not in self._replayed and (commit := min(self._lent)):
            return {line.branch or "" for line in self._lines.holding(commit)}
        return {branch for branch, _ in StoredLines(self._store, self.row).places}

    def _newest_branch(self) -> str:
        rows = self._store.query(
            "SELECT branch FROM shown_runs WHERE measurement_id = ? "
            "ORDER BY ordered_at DESC, place DESC LIMIT 1",
            self.row.id,
        )
        return str(rows[0][0])

    def _deleted_at(self) -> int | None:
        """A run that was measured after the deletion, in any store, brings the card back."""
        edit = winners(self.own_edits()).get(TRASHED)
        newest = self._tip(self.row.branch).order or (0, 0)
        is_deleted = edit and edit.value is True and to_ticks(edit.at) >= newest[0]
        return to_ticks(edit.at) if edit and is_deleted else None

    def _save_row(self) -> None:
        """Only what has changed: SQLite rewrites the index of every column that is named."""
        row, values = self.row, dict[str, object](revision=self._revision)
        if self._changed and (run := self.newest()):
            row.folder, row.parent = run.provenance.folder, run.parent
            row.identity = identity_of(run.title, run.query)
            values["search"] = search_text(run)
        values |= {name: it for name, it in vars(row).items() if it != self._saved[name]}
        self._store.query(
            f"UPDATE measurements SET {', '.join(f'{name} = ?' for name in values)} WHERE id = ?",
            *values.values(),
            row.id,
        )
        self._saved = vars(row).copy()


def filed_label(run: Run) -> str:
    """What was filed, and where. Measurements of two stores that share this are the same one."""
    return f"{identity_of(run.title, run.query)} {run.provenance.folder or '.'}"


def _labels_of(run: Run) -> set[str]:
    stamps = run.provenance
    labels = {"origin": stamps.origin, "session": stamps.session, "filed": filed_label(run)}
    pairs = [*labels.items(), *(("tag", tag) for tag in run.tags)]
    return {f"{kind}:{name}" for kind, name in pairs if name}


def _line_of(shift: dict[str, Any]) -> tuple[str, str]:
    return shift["branch"] or "", shift["environment"] or ""


def rebuild_all(store: Database) -> None:
    """Open panels reload, since every project's revision goes up."""
    store.query("UPDATE batches SET active_at = 0")
    for table in ("branches", "lines", "labels"):
        store.query(f"DELETE FROM {table}")
    sql = "UPDATE projects SET revision = revision + 1, purge_revision = revision + 1"
    for project, revision in store.query(f"{sql} RETURNING id, revision"):
        cards = 0
        for row in all_measurements(store, project):
            summary = Summary(store, row, revision)
            summary.rebuild()
            summary.save()
            cards += row.deleted_at is None
        store.query("UPDATE projects SET card_count = ? WHERE id = ?", cards, project)
    store.refresh_statistics()
