"""The stored summaries of a measurement's lines."""

from collections.abc import Callable, Iterator
from functools import cached_property

from measure_widget.analysis.line import Line
from measure_widget.model.run import Run
from measure_widget.store.codec import to_ticks
from measure_widget.store.database import Database
from measure_widget.store.measurements import MeasurementRow
from measure_widget.store.runs import load_runs


class StoredLines:
    """Each is read when it is first asked for: a measurement may have hundreds."""

    def __init__(
        self, store: Database, measurement: MeasurementRow, only: str | None = None
    ) -> None:
        """With `only`, the lines of every other branch are out of reach."""
        self._store, self._measurement, self._only = store, measurement, only
        self._has_stored = measurement.run_count > 0
        self.loaded: dict[tuple[str, str], Line | None] = {}

    def get(self, branch: str | None, environment: str | None) -> Line | None:
        key = branch or "", environment or ""
        if self._only not in (None, key[0]):
            return None
        if key not in self.loaded and self._has_stored:
            row = self._store.one(
                "SELECT state FROM lines WHERE measurement_id = ? AND branch = ? "
                "AND environment = ?",
                self._measurement.id,
                *key,
            )
            try:
                self.loaded[key] = Line.from_json(row[0]) if row else None
            except (
                ValueError,
                TypeError,
                KeyError,
                AttributeError,
            ):  # Damaged, and only a summary.
                self.loaded[key] = self.replayed(key[0]).get(key[1])
        return self.loaded.get(key)

    @cached_property
    def places(self) -> list[tuple[str, str]]:
        """Each line's branch and environment, the most recently measured first."""
        rows = self._store.query(
            "SELECT branch, environment FROM lines WHERE measurement_id = ? "
            "ORDER BY latest_at DESC, branch, environment",
            self._measurement.id,
        )
        return [(name, environment) for name, environment in rows if self._only in (None, name)]

    def all(self, branch: str | None = None) -> Iterator[Line]:
        return filter(None, (self.get(*key) for key in self.places if branch in (None, key[0])))

    def holding(self, commit: str) -> Iterator[Line]:
        """The lines of any branch that may have a run of this commit."""
        holds, word = self._store.holding("state", commit)
        sql = f"SELECT branch, environment FROM lines WHERE measurement_id = ? AND {holds}"
        rows = self._store.query(sql, self._measurement.id, word)
        return filter(None, (self.get(*place) for place in sorted(rows)))

    def save(self, line: Line) -> None:
        self._store.insert_later(
            """
            INSERT INTO lines VALUES (?, ?, ?, ?, ?, ?)
            ON CONFLICT (measurement_id, branch, environment)
            DO UPDATE SET latest_at = excluded.latest_at, state = excluded.state
            """,
            self._measurement.id,
            line.branch or "",
            line.environment or "",
            self._measurement.project,
            to_ticks(line.marks[-1].measured_at),
            line.to_json(),
        )

    def drop(self, branch: str) -> None:
        sql = "DELETE FROM lines WHERE measurement_id = ? AND branch = ?"
        self._store.query(sql, self._measurement.id, branch)
        self.loaded |= {key: None for key in self.loaded if key[0] == branch}

    def replayed(self, branch: str) -> dict[str, Line]:
        """A branch's lines by environment, made anew from its runs."""
        lines: dict[str, Line] = {}
        for run in self._counted(branch):
            if (environment := run.environment or "") not in lines:
                lines[environment] = Line(run.branch, run.environment)
            lines[environment].add(run)
        return lines

    def only_at(self, line: Line, is_wanted: Callable[[str], bool]) -> Line:
        """A line made anew, from its runs at the wanted commits alone."""
        made = Line(line.branch, line.environment)
        for run in self._counted(line.branch or ""):
            if run.environment == line.environment and is_wanted(run.provenance.commit or ""):
                made.add(run)
        return made

    def _counted(self, branch: str) -> Iterator[Run]:
        runs = load_runs(self._store, self._measurement, branch)
        return (run for run in runs if run.excluded is None)
