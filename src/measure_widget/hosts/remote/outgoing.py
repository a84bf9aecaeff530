"""What a project has and a remote lacks, as the parts that would bring it there."""

import warnings
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import islice
from typing import Any

import msgspec
from pydantic_core import from_json, to_json

from measure_widget.hosts.remote.parts import HISTORY, INDEX, Index, Shared
from measure_widget.hosts.remote.places import LocalPaths
from measure_widget.importers.formats.archive import checked
from measure_widget.model import archive
from measure_widget.model.edit import RUN_FIELDS, Edit, in_force
from measure_widget.model.errors import MeasureError, NotFoundError
from measure_widget.model.identity import identity_of
from measure_widget.project import Project, Selection
from measure_widget.project.confinement import without_parent
from measure_widget.store import cards, holdings, runs
from measure_widget.store.codec import decode, encode_edited
from measure_widget.store.edits import OF_MEASUREMENT, load_edits
from measure_widget.store.measurements import MeasurementRow
from measure_widget.store.merge import Head, head_of

_LEFT_OUT: dict[str, Any] = {
    "provenance": {"working_dir", "session", "user", "notebook"},
    **dict.fromkeys(RUN_FIELDS, True),  # Its edits give it these.
}
_PART_BYTES = 8 * 2**20
_CHUNK = 200


@dataclass
class Outgoing:
    """One measurement."""

    row: MeasurementRow
    shares: str | None
    """The id of a run of it that the remote has. `None` if it is new there."""
    new_runs: list[str]
    edited_runs: set[str]
    """Those on the remote that have gained an edit; `OF_MEASUREMENT` if it has itself."""


@dataclass
class Part:
    runs: int = 0
    edits: int = 0
    """How many of each are new, without the edits that come with a new run."""
    index: Index = field(default_factory=lambda: Index(archive.VERSION, [], {}, []))
    measurements: dict[bytes, list[bytes]] = field(default_factory=lambda: defaultdict(list))
    size: int = 0

    def files(self) -> dict[str, bytes]:
        start = to_json({"format": archive.FORMAT, "format_version": archive.VERSION})[:-1]
        listed = b",\n".join(
            b'%s,"runs":[\n%s]}' % (facts[:-1], b",\n".join(texts))
            for facts, texts in self.measurements.items()
        )
        history = b'%s,"measurements":[\n%s]}\n' % (start, listed)
        return {HISTORY: history, INDEX: msgspec.json.encode(self.index)}


class Difference:
    def __init__(self, project: Project, shared: Shared, chosen: Selection) -> None:
        self._project, self._edit_ids = project, shared.edit_ids()
        assert project.checkout
        self._paths = LocalPaths(project.checkout)
        self._public_id = cache(self._paths.hidden_in_id)
        row = project.scope.row()
        store, number = project.store, row.id if row else 0
        there, shares, new_runs = shared.run_ids(), dict[int, str](), defaultdict(list)
        for run_id, measurement in holdings.run_ids(store, number):
            if run_id in there:
                shares.setdefault(measurement, run_id)
            else:
                new_runs[measurement].append(run_id)
        edited = defaultdict(set)
        for edit_id, run_id, measurement in holdings.edit_ids(store, number):
            if edit_id not in self._edit_ids and (run_id in there or run_id == OF_MEASUREMENT):
                edited[measurement].add(run_id)
        rows = project.measurements()
        wanted = {
            id
            for trashed in (False, True)
            for id in cards.selected_ids(store, number, replace(chosen, trashed=trashed))
        }
        changed = (it for it in rows if it.slug in wanted and (new_runs[it.id] or edited[it.id]))
        found = (Outgoing(it, shares.get(it.id), new_runs[it.id], edited[it.id]) for it in changed)
        # Of what is in the trash only its deletion goes, and only if the remote knows the card.
        self.outgoing = [
            replace(it, new_runs=[]) if it.row.deleted_at else it
            for it in found
            if not (it.row.deleted_at and self._is_unseen(it))
        ]
        self._visible = {it.slug for it in rows if it.id in shares}

    def unseen(self) -> list[Outgoing]:
        """Those that the user must be asked about.

        They are new to the remote; or a pull has joined another's card to one of ours, by its id.
        """
        return [it for it in self.outgoing if self._is_unseen(it)]

    def left_parents(self) -> dict[str, str]:
        """The new runs' breakdowns whose parent is neither on the remote nor going there."""
        visible = self._visible | {it.row.slug for it in self.outgoing}
        rows = (it.row for it in self.outgoing if it.new_runs)
        return {it.slug: it.parent for it in rows if it.parent and it.parent not in visible}

    def _is_unseen(self, outgoing: Outgoing) -> bool:
        if not (outgoing.new_runs and outgoing.shares):
            return not outgoing.shares
        first = runs.first_stored(self._project.store, outgoing.row)
        if first not in outgoing.new_runs:
            return False
        try:
            ours, theirs = map(self._project.run, (first, outgoing.shares))
        except NotFoundError:  # One is damaged.
            return True
        return identity_of(ours.title, ours.query) != identity_of(theirs.title, theirs.query)

    def parts(self) -> Iterator[Part]:
        self._visible |= {it.row.slug for it in self.outgoing}
        part = Part()
        for outgoing in self.outgoing:
            head = head_of(self._project.store, outgoing.row)
            own = self._unshared(head.edits)
            facts, shares = None, outgoing.shares
            for run_id, text, log, is_new in self._runs(outgoing, with_one=bool(own)):
                if part.size > _PART_BYTES:
                    yield part
                    part, facts = Part(), None
                if facts is None:
                    facts = _facts(head._replace(id=self._public_id(head.id)), shares)
                    self._list(part, run_id, head.edits, is_new=not outgoing.shares or not own)
                    own, shares = [], shares or run_id
                self._list(part, run_id, log, is_new)
                part.index.runs.append(run_id)
                part.measurements[facts].append(text)
                part.runs, part.size = part.runs + is_new, part.size + len(text)
        if part.size:
            yield part

    def _unshared(self, log: list[Edit]) -> list[Edit]:
        return [edit for edit in in_force(log) if edit.id not in self._edit_ids]

    def _list(self, part: Part, run_id: str, log: list[Edit], is_new: bool) -> None:
        sent = {edit.id: run_id for edit in in_force(log)}
        part.index.edits |= sent
        part.index.replaced += (edit.id for edit in log if edit.id not in sent)
        part.edits += 0 if is_new else len(sent.keys() - self._edit_ids)

    def _runs(
        self, outgoing: Outgoing, with_one: bool
    ) -> Iterator[tuple[str, bytes, list[Edit], bool]]:
        """A measurement's own edit cannot travel alone, and so takes a run along."""
        store, row, new = self._project.store, outgoing.row, set(outgoing.new_runs)
        carrier = {outgoing.shares} if with_one and outgoing.shares else set()
        wanted = (new | outgoing.edited_runs | carrier) - {OF_MEASUREMENT}
        remaining = iter(runs.in_order(store, row, wanted))
        while chunk := list(islice(remaining, _CHUNK)):
            stored, logs = runs.known_runs(store, row.project, chunk), load_edits(store, row, chunk)
            for run_id in (it for it in chunk if it in stored):
                is_news = run_id in new or run_id in carrier or self._unshared(logs[run_id])
                if is_news and (text := self._text(run_id, *stored[run_id], logs[run_id])):
                    yield run_id, text, logs[run_id], run_id in new

    def _text(self, run_id: str, slug: str, payload: str, log: list[Edit]) -> bytes | None:
        """Only fields that we know, and only what a pull accepts: it refuses all or nothing."""
        try:
            run = decode(slug, payload, encode_edited(log))
            if run.parent and run.parent not in self._visible:
                run = without_parent(run)
            run.id = self._public_id(run.id)
            run.parent = run.parent and self._public_id(run.parent)
            text = run.model_dump_json(exclude_defaults=True, exclude=_LEFT_OUT)
            text = f'{text[:-1]},"edits":{to_json(in_force(log)).decode()}}}'
            text = self._paths.hidden_in(text, run.provenance)
            checked(from_json(text))
        except (ValueError, MeasureError):
            warnings.warn(f"The run {run_id} of {slug!r} is damaged, and stays here.", stacklevel=1)
            return None
        return text.encode()


def _facts(head: Head, shares: str | None) -> bytes:
    return to_json(head.facts(in_force(head.edits)) | {"shares": shares, "stripped": True})
