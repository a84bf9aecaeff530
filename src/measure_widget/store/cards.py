"""Listing cards. A card is read from its summary rows and its latest run, never its history."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from operator import itemgetter
from typing import Any

from pydantic_core import from_json

from measure_widget.model.card import Card, Unreadable
from measure_widget.model.times import now
from measure_widget.store.codec import decode, from_ticks, page_bounds, placeholders, to_ticks
from measure_widget.store.database import Database, Row

_SEARCH_WORDS = 20
_LABELS = ("origin", "session", "tag")


@dataclass(frozen=True, kw_only=True)
class Selection:
    """Which cards to list. With a branch, each is shown as that branch last measured it."""

    search: str | None = None
    branch: str | None = None
    origin: str | None = None
    session: str | None = None
    tag: str | None = None
    ids: Sequence[str] | None = None
    parent: str | None = None
    stale: bool = False
    trashed: bool = False
    after: str | None = None
    """The id of the previous page's last card. Unlike an offset, new cards do not shift it."""

    def within(self, outer: "Selection") -> "Selection":
        """The part of `outer` that this selects. With another branch, that is nothing."""
        if outer == EVERYTHING:
            return self
        ids = self.ids if outer.ids is None else outer.ids
        if self.ids is not None and outer.ids is not None:
            ids = [id for id in self.ids if id in outer.ids]
        if None not in (self.branch, outer.branch) and self.branch != outer.branch:
            ids = []
        named = {name: getattr(outer, name) for name in ("branch", "parent", *_LABELS)}
        return replace(
            self,
            ids=ids,
            search=f"{outer.search or ''} {self.search or ''}".strip() or None,
            stale=self.stale or outer.stale,
            **{name: value for name, value in named.items() if value is not None},
        )


EVERYTHING = Selection()


def list_cards(
    store: Database, project: int, chosen: Selection, limit: int | None, offset: int
) -> list[Card | Unreadable]:
    source, values = _source(store, project, chosen)
    # The plus keeps SQLite from walking every card in order when an index names the few wanted.
    few = chosen.ids is not None or chosen.parent or chosen.trashed
    rows = store.query(
        f"""
        SELECT page.slug, page.created_at, page.run_count, page.shifts, page.findings,
            page.quantities, r.payload, r.edited, page.place
        FROM (
            SELECT m.id, m.project_id, m.slug, m.created_at, m.place, m.run_count, m.shifts,
                b.findings, b.quantities, b.latest_run
            {source} ORDER BY {"+" if few else ""}m.created_at DESC, m.place DESC LIMIT ? OFFSET ?
        ) page
        LEFT JOIN shown_runs r ON r.project_id = page.project_id AND r.run_id = page.latest_run
            AND +r.measurement_id = page.id
        """,
        *values,
        *page_bounds(limit, offset),
    )
    rows.sort(key=itemgetter(1, -1), reverse=True)  # The database would copy every payload to sort.
    return [_card(row, chosen.branch) for row in rows]


def count_cards(store: Database, project: int, chosen: Selection) -> int:
    if chosen == EVERYTHING:
        return int(store.query("SELECT card_count FROM projects WHERE id = ?", project)[0][0])
    source, values = _source(store, project, chosen)
    return int(store.query(f"SELECT COUNT(*) {source}", *values)[0][0])


def list_branches(store: Database, project: int) -> list[str]:
    """Steps through the index from one name to the next, however many cards each has."""
    rows = store.query(
        """
        WITH RECURSIVE names(branch) AS (
            SELECT CAST('' AS TEXT)
            UNION ALL
            SELECT (
                SELECT b.branch FROM branches b WHERE b.project_id = ? AND b.branch > names.branch
                    AND EXISTS (SELECT 1 FROM shown_measurements WHERE id = b.measurement_id)
                ORDER BY b.branch LIMIT 1
            )
            FROM names WHERE names.branch IS NOT NULL
        )
        SELECT branch FROM names WHERE branch <> ''
        """,
        project,
    )
    return [branch for (branch,) in rows]


def recent_branches(store: Database, project: int, chosen: Selection) -> list[str]:
    """The branches of the selected cards, the most recently measured first."""
    source, values = _source(store, project, chosen)
    rows = store.query(
        f"SELECT branch FROM branches WHERE measurement_id IN (SELECT m.id {source}) "
        "AND branch <> '' GROUP BY branch ORDER BY MAX(latest_at) DESC, branch",
        *values,
    )
    return [branch for (branch,) in rows if chosen.branch in (None, branch)]


def selected_ids(store: Database, project: int, chosen: Selection) -> list[str]:
    source, values = _source(store, project, chosen)
    return [slug for (slug,) in store.query(f"SELECT m.slug {source}", *values)]


def changed_ids(store: Database, project: int, revision: int) -> list[str] | None:
    if store.one("SELECT 1 FROM projects WHERE id = ? AND purge_revision > ?", project, revision):
        return None
    sql = "SELECT slug FROM shown_measurements WHERE project_id = ? AND revision > ?"
    return [slug for (slug,) in store.query(sql, project, revision)]


def newest_ids(store: Database, project: int) -> list[str]:
    sql = "SELECT slug FROM shown_measurements WHERE project_id = ? "
    sql += "ORDER BY created_at DESC LIMIT 1000"
    return [slug for (slug,) in store.query(sql, project)]


def _source(store: Database, project: int, chosen: Selection) -> tuple[str, list[Any]]:
    terms: list[tuple[Any, ...]] = [
        ("b.branch = m.branch",) if chosen.branch is None else ("b.branch = ?", chosen.branch),
        ("m.project_id = ?", project),
        (f"m.deleted_at IS {'NOT ' if chosen.trashed else ''}NULL",),
    ]
    searched = "m.search" if chosen.branch is None else "b.search"
    words = (chosen.search or "").casefold().split(maxsplit=_SEARCH_WORDS)
    terms += [store.holding(searched, word) for word in words]
    filed_by = "m.id IN (SELECT measurement_id FROM labels WHERE project_id = ? AND label = ?)"
    for kind in _LABELS:
        if (name := getattr(chosen, kind)) is not None:
            terms.append((filed_by, project, f"{kind}:{name}"))
    if chosen.ids is not None:
        terms.append((f"m.slug IN ({placeholders(chosen.ids)})", *chosen.ids))
    if chosen.parent is not None:
        terms.append(("m.parent = ?", chosen.parent))
    if chosen.stale:
        terms.append(("b.project_id = ? AND b.stale_at < ?", project, to_ticks(now())))
    if chosen.after is not None:
        place = "SELECT created_at, place FROM shown_measurements WHERE project_id = ? AND slug = ?"
        terms.append((f"(m.created_at, m.place) < ({place})", project, chosen.after))
    where = " AND ".join(term[0] for term in terms)
    values = [value for term in terms for value in term[1:]]
    return (
        f"FROM shown_measurements m JOIN branches b ON b.measurement_id = m.id WHERE {where}",
        values,
    )


def _card(row: Row, branch: str | None) -> Card | Unreadable:
    slug, created_at, run_count, shifts, findings, quantities, payload, edited, _ = row
    try:
        run = decode(slug, payload, edited)
        shifts = from_json(shifts)
        return Card(
            id=slug,
            title=run.title,
            created_at=from_ticks(created_at),
            updated_at=run.measured_at,
            run_count=run_count,
            stale=run.stale,
            latest=run,
            quantities=quantities,
            shifts=[it for it in shifts if branch in (None, it["branch"] or "")],
            **from_json(findings),
        )
    except (ValueError, TypeError, KeyError):
        return Unreadable(
            id=slug,
            error=f"The latest run of {slug!r} is damaged in the store. "
            "File it again under the same id; its earlier runs are kept.",
        )
