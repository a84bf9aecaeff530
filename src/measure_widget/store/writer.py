"""Writing measurements, their lines and their runs, inside a project's transaction."""

from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from hashlib import sha256
from unicodedata import normalize

from measure_widget.analysis.delta import query_lines
from measure_widget.analysis.line import Line
from measure_widget.model.run import Run
from measure_widget.model.times import parse_duration
from measure_widget.store.cards import decode_line
from measure_widget.store.codec import encode, from_ticks, to_ticks
from measure_widget.store.database import Database
from measure_widget.store.projects import ProjectRow

_COLUMNS = "id, slug, created_at, deleted_at, run_count, branch, shifts"


@dataclass
class MeasurementRow:
    id: int
    slug: str
    created_at: int
    deleted_at: int | None
    run_count: int
    branch: str
    """That of its latest run."""
    shifts: str


@lru_cache(maxsize=16)
def identity_of(title: str, query: str | None) -> str:
    """What a filing with no id is matched by."""
    text = "\n".join([normalize("NFC", title.strip()), "\0", *query_lines(query)])
    return sha256(text.encode()).hexdigest()[:24]


def find_measurement(store: Database, project: int, slug: str) -> MeasurementRow | None:
    sql = f"SELECT {_COLUMNS} FROM measurements WHERE project_id = ? AND slug = ?"
    row = store.one(sql, project, slug)
    return MeasurementRow(*row) if row else None


class Writer:
    def __init__(self, store: Database, project: ProjectRow) -> None:
        self.store = store
        self.project = project

    def slug_of(self, identity: str) -> str | None:
        rows = self.store.query(
            "SELECT deleted_at IS NULL, id, slug FROM measurements "
            "WHERE project_id = ? AND identity = ?",
            self.project.id,
            identity,
        )
        return max(rows)[2] if rows else None

    def create(self, slug: str, created_at: datetime) -> MeasurementRow:
        """An empty row, which `save` describes."""
        rows = self.store.query(
            f"""
            INSERT INTO measurements (
                project_id, slug, identity, created_at, revision, run_count, branch, shifts, search
            ) VALUES (?, ?, '', ?, ?, 0, '', '[]', '') RETURNING {_COLUMNS}
            """,
            self.project.id,
            slug,
            to_ticks(created_at),
            self.project.revision,
        )
        return MeasurementRow(*rows[0])

    def count_cards(self, change: int) -> None:
        if change:
            sql = "UPDATE projects SET card_count = card_count + ? WHERE id = ?"
            self.store.query(sql, change, self.project.id)

    def save(self, row: MeasurementRow, latest: Run | None = None) -> None:
        """Save the row as changed in this revision, described by `latest` if that is given."""
        values = {
            "created_at": row.created_at,
            "deleted_at": row.deleted_at,
            "revision": self.project.revision,
            "run_count": row.run_count,
            "branch": row.branch,
            "shifts": row.shifts,
        }
        if latest:
            texts = (row.slug, latest.title, latest.claim, latest.question, latest.source)
            search = "\n".join(filter(None, (*texts, latest.query, *latest.caveats))).casefold()
            identity = identity_of(latest.title, latest.query)
            values |= {"identity": identity, "parent": latest.parent, "search": search}
        self.store.query(
            f"UPDATE measurements SET {', '.join(f'{name} = ?' for name in values)} WHERE id = ?",
            *values.values(),
            row.id,
        )

    def purge(self, row: MeasurementRow) -> None:
        for table in ("runs", "lines"):
            self.store.query(f"DELETE FROM {table} WHERE measurement_id = ?", row.id)
        sql = "DELETE FROM filers WHERE project_id = ? AND measurement_id = ?"
        self.store.query(sql, self.project.id, row.id)
        self.store.query("DELETE FROM measurements WHERE id = ?", row.id)
        sql = "UPDATE projects SET purge_revision = revision WHERE id = ?"
        self.store.query(sql, self.project.id)

    def add_run(self, row: MeasurementRow, run: Run) -> int:
        row.run_count += 1
        self.store.insert_later(
            "INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            row.id,
            row.run_count,
            self.project.id,
            run.run_id,
            run.branch or "",
            to_ticks(run.measured_at),
            int(run.excluded is not None),
            encode(run),
        )
        return row.run_count

    def restamp_run(self, run: Run) -> None:
        self.store.query(
            "UPDATE runs SET branch = ?, excluded = ?, payload = ? "
            "WHERE project_id = ? AND run_id = ?",
            run.branch or "",
            int(run.excluded is not None),
            encode(run),
            self.project.id,
            run.run_id,
        )

    def add_filer(self, row: MeasurementRow, tag: str) -> None:
        sql = "INSERT INTO filers VALUES (?, ?, ?) ON CONFLICT DO NOTHING"
        self.store.insert_later(sql, self.project.id, tag, row.id)

    def line(self, row: MeasurementRow, branch: str) -> tuple[Line | None, int, datetime] | None:
        """The line (`None` if it is damaged), and its latest run's key and time."""
        found = self.store.one(
            "SELECT state, findings, latest_seq, latest_at FROM lines "
            "WHERE measurement_id = ? AND branch = ?",
            row.id,
            branch,
        )
        return (decode_line(*found[:2]), found[2], from_ticks(found[3])) if found else None

    def save_line(self, row: MeasurementRow, line: Line, seq: int, latest: Run) -> None:
        at, stale_after = latest.measured_at, latest.stale_after
        self.store.query(
            """
            INSERT INTO lines VALUES (?, ?, ?, ?, ?, ?, ?, ?)
            ON CONFLICT (measurement_id, branch) DO UPDATE SET
                latest_seq = excluded.latest_seq, latest_at = excluded.latest_at,
                stale_at = excluded.stale_at, findings = excluded.findings, state = excluded.state
            """,
            row.id,
            line.branch or "",
            self.project.id,
            seq,
            to_ticks(at),
            to_ticks(at + parse_duration(stale_after)) if stale_after else None,
            line.findings.model_dump_json(),
            line.model_dump_json(exclude={"findings"}),
        )

    def drop_line(self, row: MeasurementRow, branch: str) -> None:
        self.store.query(
            "DELETE FROM lines WHERE measurement_id = ? AND branch = ?", row.id, branch
        )

    def latest_branch(self, row: MeasurementRow) -> str:
        rows = self.store.query(
            "SELECT branch FROM lines WHERE measurement_id = ? "
            "ORDER BY latest_at DESC, latest_seq DESC LIMIT 1",
            row.id,
        )
        return str(rows[0][0])
