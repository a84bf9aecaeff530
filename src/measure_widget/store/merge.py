"""Merging another store's history into a project: a union of runs and edits.

It gives the same runs and edits in whatever order stores are merged, and however often. Only the
ids of unrelated measurements that want the same one depend on the order: the first keeps it.
"""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from hashlib import sha256
from itertools import chain, count, islice
from typing import Any, NamedTuple

from pydantic_core import from_json, to_json

from measure_widget.analysis.likeness import plain_title, same_query
from measure_widget.model.content import Content
from measure_widget.model.edit import Edit
from measure_widget.model.limits import NAME_CHARS
from measure_widget.model.numbers import counted
from measure_widget.model.run import Run
from measure_widget.store import runs
from measure_widget.store.codec import (
    decode,
    encode_edited,
    from_ticks,
    rank,
    serial_of,
    to_ticks,
    warn_of_damage,
)
from measure_widget.store.database import Database
from measure_widget.store.edits import OF_MEASUREMENT, load_edits
from measure_widget.store.measurements import MeasurementRow
from measure_widget.store.summary import Summary, filed_label
from measure_widget.store.writer import Writer

_CHUNK = 200
_CHUNK_BYTES = 4_000_000
_FILED = {"measured_at", *Content.__pydantic_fields__} - {"parent"}


class Head(NamedTuple):
    """A measurement of another store, without its runs."""

    id: str
    created_at: datetime
    serial: int | None
    """Its number among those created at that time."""
    named_by_title: bool
    edits: list[Edit]
    has_log: bool = True
    """An export of format 1 has none. It may be an old backup, so it only adds runs and notes."""
    shares: str | None = None
    """The id of a run of it that is not sent along, by which it may be known here."""
    is_stripped: bool = False
    """Its runs have lost what is private, and so never replace ours."""

    def facts(self, edits: list[Edit]) -> dict[str, Any]:
        """As a JSON export has them, before the runs."""
        return {
            "id": self.id,
            "created_at": self.created_at,
            "deleted_at": None,
            "place": self.serial,
            "named_by_title": self.named_by_title,
            "edits": edits,
        }


class Copy(NamedTuple):
    """A run of another store."""

    run_id: str
    payload: str
    edits: list[Edit]


def head_of(store: Database, row: MeasurementRow) -> Head:
    edits = load_edits(store, row, [OF_MEASUREMENT])[OF_MEASUREMENT]
    created_at = from_ticks(row.created_at)
    return Head(row.slug, created_at, serial_of(row.place), bool(row.named_by_title), edits)


def copies_of(store: Database, row: MeasurementRow, branch: str | None = None) -> Iterator[Copy]:
    """Oldest first."""
    for chunk in runs.stored_runs(store, row, branch):
        logs = load_edits(store, row, [run_id for run_id, _, _ in chunk])
        yield from (Copy(run_id, payload, logs[run_id]) for run_id, payload, _ in chunk)


class Trash(dict[str, tuple[bool | None, bool]]):
    """Whether each measurement was in the trash before any merging (`None` if new), and is now."""

    def moved(self) -> dict[str, bool]:
        return {slug: now for slug, (was, now) in self.items() if was not in (None, now)}


@dataclass
class Merge:
    """Takes in the measurements of one other store."""

    writer: Writer
    restore_purged: bool
    """Whether runs that were purged here come back."""
    present: int = 0
    """Runs that were here already."""
    edits: int = 0
    """Edits that were new, of runs and measurements that were here."""
    purged: int = 0
    """Runs that stayed away, since they were purged here."""
    damaged: int = 0
    conflicts: list[str] = field(default_factory=list)
    """The ids of runs that are here with other numbers. Ours were kept."""
    excluded: list[str] = field(default_factory=list)
    """The ids of runs that the other store had excluded at a time that is not known."""
    met_old_export: bool = False
    grown: set[str] = field(default_factory=set)
    renamed: dict[str, str] = field(default_factory=dict)
    """The ids that the other store's measurements have here, where they differ."""
    joined: dict[str, str] = field(default_factory=dict)
    """The other store's titles of measurements that have only their id in common with ours."""
    trash: Trash = field(default_factory=Trash)
    _taken: set[str] = field(default_factory=set)
    _told: set[str] = field(default_factory=set)

    def add(self, head: Head, copies: Iterable[Copy]) -> None:
        """Give a parent before its breakdowns, and each one's runs oldest first."""
        chunks = filter(None, map(self._wanted, _chunks(copies)))
        if (first := next(chunks, None)) is None:
            return
        known = self.writer.known_runs([*(it.run_id for it in first), head.shares or ""])
        slug, summary = self._home(head, first, [slug for slug, _ in known.values()])
        self._taken.add(slug)
        if slug != head.id:
            self.renamed[head.id] = slug
            self._told |= {slug} if head.shares else set()
        if summary and not known and (ours_last := summary.newest()):
            self._notice_join(ours_last, first)
        was_deleted = summary.row.deleted_at is not None if summary else None
        for chunk in chain([first], chunks):
            if chunk is not first:
                known = self.writer.known_runs([copy.run_id for copy in chunk])
            ours = [copy for copy in chunk if copy.run_id in known]
            self.present += len(ours)
            self.met_old_export |= bool(ours) and not head.has_log
            self._add_known(head, ours if head.has_log else self._only_notes(ours), known)
            for copy in chunk:
                if copy.run_id not in known:
                    self._add_new(head, slug, copy)
                    known[copy.run_id] = slug, copy.payload  # A file may hold a run twice.
        if merged := self.writer.read(slug):
            self._merge_head(head, merged, is_new=summary is None)
            if summary and (was_deleted or head.edits):
                self.writer.save()
            before = self.trash.get(slug, (was_deleted,))[0]
            self.trash[slug] = before, merged.row.deleted_at is not None
        self.writer.make_room()

    def notes(self) -> Iterator[str]:
        """What the user should know of it, apart from how much was new."""
        for theirs, ours in self.renamed.items():
            if ours in self.grown and ours not in self._told:
                yield f"The other store's {theirs!r} is {ours!r} here."
        for slug, title in self.joined.items():
            yield f"The other store's {title!r} has the id {slug!r} too, so they are one card here."
        for slug, is_deleted in self.trash.moved().items():
            if is_deleted:
                yield f"{slug!r} was deleted in the other store, and is now in the trash here too."
            else:
                yield f"{slug!r} was in the trash, and is restored with its history."
        if self.excluded:
            yield (
                f"The other store had excluded {counted(len(self.excluded), 'run')} before its "
                "upgrade, and that now holds here too. If you had put one back since, do so again "
                f"with `measure-widget annotate`: {', '.join(self.excluded[:20])}."
            )
        if self.met_old_export:
            yield (
                "An export of format 1 does not say when its exclusions and deletions were made, "
                "so they were not applied to what was here. To get them, export with this version."
            )
        if self.purged:
            yield (
                f"Left out {counted(self.purged, 'run')} that you purged here. "
                "Importing an export that holds them would bring them back."
            )
        if self.conflicts:
            yield (
                f"Kept our own copy of {counted(len(self.conflicts), 'run')} that the other store "
                f"has with other content, such as {self.conflicts[0]}. A run never changes."
            )

    def _notice_join(self, ours: Run, first: list[Copy]) -> None:
        theirs = next(_readable(ours.id, first), ours)
        if plain_title(theirs) != plain_title(ours) and not same_query(theirs.query, ours.query):
            self.joined[ours.id] = theirs.title

    def _wanted(self, chunk: list[Copy]) -> list[Copy]:
        if self.restore_purged:
            return chunk
        run_ids = [copy.run_id for copy in chunk]
        purged = self.writer.purged_runs(run_ids)
        purged -= self.writer.known_runs([*purged]).keys()
        self.purged += len(purged)
        return [copy for copy in chunk if copy.run_id not in purged]

    def _home(
        self, head: Head, first: list[Copy], sharing: list[str]
    ) -> tuple[str, Summary | None]:
        """The measurement here that is the same as `head`; or else a free id for it.

        They are the same if they share a run, or an id that someone chose. Ids that we made from
        titles say nothing: those measurements are the same if the same thing was filed to both.
        """
        namesake = self.writer.read(head.id)
        same = sorted(sharing, key=lambda slug: slug != head.id)
        if namesake and not set(same) - self._taken and _share_a_chosen_id(head, first, namesake):
            same.append(head.id)
        labels: list[str] = []
        if not set(same) - self._taken and (head.named_by_title or namesake):
            labels = sorted({f"filed:{filed_label(run)}" for run in _readable(head.id, first)})
        if head.named_by_title and labels:
            rows = self.writer.with_label(labels)
            alike = [row.slug for row in rows if row.named_by_title]
            same += sorted(alike, key=lambda slug: slug != head.id)
        if slug := next((slug for slug in same if slug not in self._taken), None):
            return slug, self.writer.read(slug)
        others = (_other_id(head.id, labels, attempt) for attempt in count())
        return next(it for it in chain([head.id], others) if not self.writer.read(it)), None

    def _only_notes(self, copies: list[Copy]) -> list[Copy]:
        return [
            copy._replace(edits=[edit for edit in copy.edits if edit.field == "note"])
            for copy in copies
        ]

    def _add_new(self, head: Head, slug: str, copy: Copy) -> None:
        run = next(_readable(slug, [copy]), None)
        if run is None:
            self.damaged += 1
            warn_of_damage(copy.run_id)
            return
        payload = self._with_our_parent(copy.payload)
        run.parent = self.renamed.get(run.parent or "", run.parent)
        if self.writer.read(slug) is None:
            self.writer.create(slug, head.created_at, head.named_by_title, head.serial)
        self.writer.add_run(run, payload, copy.edits)
        self.grown.add(slug)

    def _add_known(self, head: Head, copies: list[Copy], known: dict[str, tuple[str, str]]) -> None:
        for slug in {known[copy.run_id][0] for copy in copies}:
            summary = self.writer.read(slug)
            assert summary
            ours = [copy for copy in copies if known[copy.run_id][0] == slug]
            logs = load_edits(self.writer.store, summary.row, [copy.run_id for copy in ours])
            for copy in ours:
                stored, log = known[copy.run_id][1], logs[copy.run_id]
                payload = stored if head.is_stripped else self._fuller(slug, stored, copy)
                edits = _unseen(copy.edits, log)
                if (edits or payload != stored) and next(
                    _readable(slug, [copy._replace(payload=payload)]), None
                ):
                    self.writer.change(slug).add_edits(copy.run_id, stored, payload, log, edits)
                    self.edits += len(edits)
                    if any(it.undated and it.field == "excluded" for it in edits) and not any(
                        it.field == "excluded" for it in log
                    ):
                        self.excluded.append(copy.run_id)

    def _fuller(self, slug: str, stored: str, copy: Copy) -> str:
        """Of two copies of a run, the one that every store would choose: a stripped one never."""
        payload = self._with_our_parent(copy.payload)
        if payload == stored or not next(_readable(slug, [copy]), None):
            return stored
        if not next(_readable(slug, [copy._replace(payload=stored)]), None):
            return payload
        ours, theirs = from_json(stored), from_json(payload)
        if not all(
            _agree(ours[name], theirs[name]) for name in _FILED & ours.keys() & theirs.keys()
        ):
            self.conflicts.append(copy.run_id)
            return stored
        return payload if _fullness(theirs) > _fullness(ours) else stored

    def _with_our_parent(self, payload: str) -> str:
        if not self.renamed or '"parent":' not in payload:
            return payload
        run = from_json(payload)
        if run.get("parent") in self.renamed:
            run["parent"] = self.renamed[run["parent"]]
        return to_json(run).decode()

    def _merge_head(self, head: Head, summary: Summary, is_new: bool) -> None:
        row = summary.row
        if (
            head.edits
            and (is_new or head.has_log)
            and (edits := _unseen(head.edits, summary.own_edits()))
        ):
            self.writer.change(row.slug).add_own_edits(edits)
            self.edits += 0 if is_new else len(edits)
        theirs = to_ticks(head.created_at), rank(head.serial or serial_of(row.place), row.slug)
        if theirs < (row.created_at, row.place) or head.named_by_title > row.named_by_title:
            row.created_at, row.place = min(theirs, (row.created_at, row.place))
            row.named_by_title = int(row.named_by_title or head.named_by_title)
            self.writer.change(row.slug)


def _share_a_chosen_id(head: Head, first: list[Copy], namesake: Summary) -> bool:
    """If only one store chose it, the other's measurement must also have its title or query."""
    if head.named_by_title == bool(namesake.row.named_by_title):
        return not head.named_by_title
    ours = namesake.newest()
    return ours is None or any(
        plain_title(run) == plain_title(ours) or same_query(run.query, ours.query)
        for run in _readable(head.id, first)
    )


def _chunks(copies: Iterable[Copy]) -> Iterator[list[Copy]]:
    remaining = iter(copies)
    for first in remaining:
        yield [
            first,
            *islice(remaining, min(_CHUNK - 1, _CHUNK_BYTES // len(first.payload or "."))),
        ]


def _readable(slug: str, copies: list[Copy]) -> Iterator[Run]:
    for copy in copies:
        try:
            yield decode(slug, copy.payload, encode_edited(copy.edits))
        except ValueError:
            continue


def _unseen(edits: list[Edit], log: list[Edit]) -> list[Edit]:
    seen = {edit.id for edit in log}
    return [edit for edit in edits if edit.id not in seen]


def _other_id(id: str, labels: list[str], attempt: int) -> str:
    return f"{id[: NAME_CHARS - 7]}-{sha256(to_json([labels[:1], attempt])).hexdigest()[:6]}"


def _agree(one: Any, other: Any) -> bool:
    """Whether they are the same in all that both have."""
    if isinstance(one, dict) and isinstance(other, dict):
        return all(_agree(one[key], other[key]) for key in one.keys() & other.keys())
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(_agree, one, other))
    return bool(one == other)


def _fullness(run: dict[str, Any]) -> tuple[int, str]:
    text = json.dumps({name: it for name, it in run.items() if name != "parent"}, sort_keys=True)
    return len(text), text
