"""Listing cards. A card is read from its summary rows and its latest run, never its history."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from pydantic_core import from_json

from measure_widget.analysis.line import Line
from measure_widget.model.card import Card, Unreadable
from measure_widget.model.times import now
from measure_widget.store.codec import decode, from_ticks, page_bounds, to_ticks
from measure_widget.store.database import Database, Row

_SEARCH_WORDS = 20


@dataclass(frozen=True, kw_only=True)
class Selection:
    """Which cards to list. With a branch, each is shown as that branch last measured it."""

    search: str | None = None
    branch: str | None = None
    origin: str | None = None
    session: str | None = None
    ids: Sequence[str] | None = None
    parent: str | None = None
    stale: bool = False
    trashed: bool = False
    after: str | None = None
    """The id of the previous page's last card. Unlike an offset, new cards do not shift it."""


def list_cards(
    store: Database, project: int, chosen: Selection, limit: int | None, offset: int
) -> list[Card | Unreadable]:
    source, values = _source(store, project, chosen)
    # The plus keeps SQLite from walking every card in order when an index names the few wanted.
    few = chosen.ids is not None or chosen.parent or chosen.trashed
    rows = store.query(
        f"""
        SELECT page.slug, page.created_at, page.run_count, page.shifts, page.findings, r.payload
        FROM (
            SELECT m.id, m.slug, m.created_at, m.run_count, m.shifts, l.findings, l.latest_seq
            {source} ORDER BY {"+" if few else ""}m.created_at DESC, m.id DESC LIMIT ? OFFSET ?
        ) page
        LEFT JOIN runs r ON r.measurement_id = page.id AND r.seq = page.latest_seq
        ORDER BY page.created_at DESC, page.id DESC
        """,
        *values,
        *page_bounds(limit, offset),
    )
    return [_card(row, all_branches=chosen.branch is None) for row in rows]


def count_cards(store: Database, project: int, chosen: Selection) -> int:
    if chosen == Selection():
        return int(store.query("SELECT card_count FROM projects WHERE id = ?", project)[0][0])
    source, values = _source(store, project, chosen)
    return int(store.query(f"SELECT COUNT(*) {source}", *values)[0][0])


def list_lines(store: Database, project: int, slug: str) -> list[Line]:
    rows = store.query(
        """
        SELECT l.state, l.findings FROM measurements m JOIN lines l ON l.measurement_id = m.id
        WHERE m.project_id = ? AND m.slug = ? ORDER BY l.latest_at DESC, l.latest_seq DESC
        """,
        project,
        slug,
    )
    return [line for row in rows if (line := decode_line(*row))]


def decode_line(state: str, findings: str) -> Line | None:
    try:
        return Line.model_validate_json(f'{state[:-1]},"findings":{findings}}}')
    except ValueError:
        return None


def list_branches(store: Database, project: int) -> list[str]:
    """Steps through the index from one name to the next, however many cards each has."""
    rows = store.query(
        """
        WITH RECURSIVE names(branch) AS (
            SELECT CAST('' AS TEXT)
            UNION ALL
            SELECT (SELECT MIN(branch) FROM lines WHERE project_id = ? AND branch > names.branch)
            FROM names WHERE names.branch IS NOT NULL
        )
        SELECT branch FROM names WHERE branch <> ''
        """,
        project,
    )
    return [branch for (branch,) in rows]


def changed_ids(store: Database, project: int, revision: int) -> list[str] | None:
    if store.one("SELECT 1 FROM projects WHERE id = ? AND purge_revision > ?", project, revision):
        return None
    sql = "SELECT slug FROM measurements WHERE project_id = ? AND revision > ?"
    return [slug for (slug,) in store.query(sql, project, revision)]


def newest_ids(store: Database, project: int) -> list[str]:
    sql = "SELECT slug FROM measurements WHERE project_id = ? ORDER BY created_at DESC LIMIT 1000"
    return [slug for (slug,) in store.query(sql, project)]


def created_and_deleted(
    store: Database, project: int
) -> list[tuple[str, datetime, datetime | None]]:
    """Every measurement, those in the trash too, oldest first."""
    rows = store.query(
        "SELECT slug, created_at, deleted_at FROM measurements WHERE project_id = ? "
        "ORDER BY created_at, id",
        project,
    )
    return [(slug, from_ticks(made), gone and from_ticks(gone)) for slug, made, gone in rows]


def _source(store: Database, project: int, chosen: Selection) -> tuple[str, list[Any]]:
    terms: list[tuple[Any, ...]] = [
        ("l.branch = m.branch",) if chosen.branch is None else ("l.branch = ?", chosen.branch),
        ("m.project_id = ?", project),
        (f"m.deleted_at IS {'NOT ' if chosen.trashed else ''}NULL",),
    ]
    words = (chosen.search or "").casefold().split(maxsplit=_SEARCH_WORDS)
    terms += [(f"{store.words['find']}(m.search, ?) > 0", word) for word in words]
    filed_by = "m.id IN (SELECT measurement_id FROM filers WHERE project_id = ? AND tag = ?)"
    for kind, name in (("origin", chosen.origin), ("session", chosen.session)):
        if name is not None:
            terms.append((filed_by, project, f"{kind}:{name}"))
    if chosen.ids is not None:
        terms.append((f"m.slug IN ({', '.join('?' * len(chosen.ids)) or 'NULL'})", *chosen.ids))
    if chosen.parent is not None:
        terms.append(("m.parent = ?", chosen.parent))
    if chosen.stale:
        terms.append(("l.project_id = ? AND l.stale_at < ?", project, to_ticks(now())))
    if chosen.after is not None:
        place = "SELECT created_at, id FROM measurements WHERE project_id = ? AND slug = ?"
        terms.append((f"(m.created_at, m.id) < ({place})", project, chosen.after))
    where = " AND ".join(term[0] for term in terms)
    values = [value for term in terms for value in term[1:]]
    return f"FROM measurements m JOIN lines l ON l.measurement_id = m.id WHERE {where}", values


def _card(row: Row, all_branches: bool) -> Card | Unreadable:
    slug, created_at, run_count, shifts, findings, payload = row
    try:
        run = decode(payload)
        return Card(
            id=slug,
            title=run.title,
            created_at=from_ticks(created_at),
            updated_at=run.measured_at,
            run_count=run_count,
            stale=run.stale,
            latest=run,
            **from_json(findings) | ({"shifts": from_json(shifts)} if all_branches else {}),
        )
    except (ValueError, TypeError):
        return Unreadable(
            id=slug,
            error=f"The latest run of {slug!r} is damaged in the store. "
            "File it again under the same id; its earlier runs are kept.",
        )
