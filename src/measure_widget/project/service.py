"""Filing to a project, and changing what is stored in it."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, Unpack

from measure_widget.model.card import Card
from measure_widget.model.errors import FilingError, MeasureError, NotFoundError
from measure_widget.model.filing import Filing, text_fault
from measure_widget.model.limits import CLAIM_CHARS
from measure_widget.model.record_keywords import RecordKeywords
from measure_widget.model.run import Run, Tokens, Verification
from measure_widget.project.filer import Draft, Filer, doubts_of, python_filer, warn_caller
from measure_widget.project.keywords import described
from measure_widget.project.reader import Drawer, ProjectReader
from measure_widget.project.scope import Scope
from measure_widget.store import open_store
from measure_widget.store.measurements import purge_measurement
from measure_widget.workspace import trust
from measure_widget.workspace.checkout import find_checkout
from measure_widget.workspace.user import absolute_location, store_location

if TYPE_CHECKING:  # Loaded when they are used, so that a command which only reads starts sooner.
    from measure_widget.model.check_row import CheckRow
    from measure_widget.project.batch import Batch

T = TypeVar("T")


class Receipt(NamedTuple):
    card: Card
    run: Run
    """The card's latest, unless it was back-filled."""
    added: bool
    notes: list[str]
    """Things that the filer should be told, such as that the card came out of the trash."""


class _RollBackError(Exception):
    """Ends a transaction that should leave no trace."""


class Project(ProjectReader):
    """A repository with all its worktrees or, outside git, a folder."""

    @described
    def record(self, **fields: Unpack[RecordKeywords]) -> Card:
        """File a measurement in this project, and return its card.

        It needs a title, a claim and some numbers. A refused filing raises `FilingError`.
        """
        receipt = self.file(Filing.parse(_with_data(dict(fields))), python_filer())
        warn_caller(receipt.notes)
        return receipt.card

    def record_many(self, filings: Iterable[Filing | Mapping[str, Any]]) -> int:
        """File them all or none. Returns how many runs were added."""
        batch = self.file_many(filings, python_filer())
        warn_caller(batch.notes)
        return batch.added

    def file(self, filing: Filing, filer: Filer) -> Receipt:
        is_placed = filing.measured_at and (filing.branch or filing.commit)
        draft = filer.draft(filing, filer.provenance(self.checkout, live=not is_placed))
        with self.writing() as batch:
            batch.notes += doubts_of(draft.provenance)
            run = batch.file(draft)
            assert run is not None
            batch.writer.save()
            card = self._card(batch.writer.project.id, run.id, None)
        self._trust([filing.query and trust.query_hash(filing.query)])
        return Receipt(card, run, bool(batch.added), batch.notes)

    def file_many(self, filings: Iterable[Filing | Mapping[str, Any]], filer: Filer) -> "Batch":
        from measure_widget.project.spool import validated

        hashes: set[str | None] = set()

        def file_all(batch: "Batch") -> "Batch":
            batch.notes += doubts_of(provenance)
            for number, filing in enumerate(ready, start=1):
                try:
                    batch.file(filer.draft(filing, provenance))
                except FilingError as error:
                    raise FilingError(f"Filing {number}: {error} Nothing was filed.") from None
                hashes.add(filing.query and trust.query_hash(filing.query))
            return batch

        with validated(filings) as ready:
            provenance = filer.provenance(self.checkout, live=True)
            batch = self.write_batch(file_all, ready.size)
        self._trust(hashes)
        return batch

    def file_drafts(self, drafts: Sequence[Draft]) -> tuple[list[Run], list[str]]:
        """What this user has just measured, all or none. Returns the runs, and notes."""

        def file_all(batch: "Batch") -> tuple[list[Run], list[str]]:
            batch.notes += doubts_of(drafts[0].provenance)
            return list(filter(None, map(batch.file, drafts))), batch.notes

        runs, notes = self.write_batch(file_all, len(drafts))
        self._trust({trust.query_hash(run.to_rerun) for run in runs})
        return runs, notes

    def write_batch(self, work: Callable[["Batch"], T], size: int, dry_run: bool = False) -> T:
        """Add about `size` runs, all or none. `work` may be called again, and must start afresh."""
        from measure_widget.project.writing import write_batch

        return write_batch(self, work, size, dry_run)

    @contextmanager
    def writing(self, dry_run: bool = False, hurried: bool = False) -> Iterator["Batch"]:
        """One transaction for a few runs. Their queries are not marked as the user's."""
        from measure_widget.project.batch import Batch

        with suppress(_RollBackError), self.scope.restoring(hurried) as writer:
            yield Batch(writer, self.checkout)
            writer.save()
            if dry_run or not (writer.has_written or writer.project.deleted_at):
                raise _RollBackError

    def annotate(
        self,
        run_id: str,
        *,
        note: str | None = None,
        excluded: str | None = None,
        verification: Verification | None = None,
        tokens: Tokens | None = None,
        failure: str | None = None,
    ) -> Run:
        """Change what is stamped on a run. An empty `note`, `excluded` or `failure` clears it."""
        for name, text in (("The note", note or ""), ("The reason", excluded or failure or "")):
            too_long = (
                len(text) > CLAIM_CHARS and f"is over the limit of {CLAIM_CHARS:,} characters"
            )
            if fault := too_long or text_fault([text]):
                raise MeasureError(f"{name} {fault}.")
        texts = {"note": note, "excluded": excluded, "failure": failure}
        fields: dict[str, Any] = {
            name: text.strip() or None for name, text in texts.items() if text is not None
        }
        for name, model in (("verification", verification), ("tokens", tokens)):
            if model is not None:
                fields[name] = model.model_dump(mode="json", exclude_defaults=True)
        with self.scope.changing() as writer:
            run = writer.change(self.run(run_id).id).edit_run(run_id, fields)
            writer.save()
        return run

    def check(
        self,
        ids: Sequence[str] | None = None,
        base: str | None = None,
        branch: str | None = None,
        threshold: float | None = None,
        strict: bool = False,
    ) -> list["CheckRow"]:
        """Judge the checked-out code: a row for each quantity, worst first.

        Args:
            ids: Only these measurements. By default, all.
            base: Compare with this branch at the merge base, not with earlier runs.
            branch: Judge this branch's latest runs, not the checked-out code.
            threshold: The least change that fails, in percent.
            strict: Also fail what is unsettled.
        """
        from measure_widget.project.checking import Checking

        chosen = [ids] if isinstance(ids, str) else ids or ()
        return Checking(self, base, branch).rows(chosen, threshold, strict)

    def delete(self, id: str) -> int:
        """Move a measurement to the trash. Returns how many runs go with it."""
        return self._set_trashed(id, True)

    def restore(self, id: str) -> int:
        return self._set_trashed(id, False)

    def purge(self, id: str) -> int:
        """Remove a trashed measurement for good. Returns how many runs went with it."""
        with self.scope.changing():
            row = self.measurement(id, trashed=True)
            if not row.deleted_at:
                raise NotFoundError(f"{id!r} is not in the trash. Delete it first.")
            purge_measurement(self.store, row)
        return row.run_count

    def _set_trashed(self, id: str, trashed: bool) -> int:
        with self.scope.changing() as writer:
            row = self.measurement(id, trashed=True)
            if bool(row.deleted_at) != trashed:
                writer.change(id).set_trashed(trashed)
                writer.save()
        return row.run_count

    def _trust(self, hashes: Iterable[str | None]) -> None:
        with suppress(OSError):  # Then a re-run asks first; the filing stands.
            trust.approve(self.key, *filter(None, hashes))


def open_project(
    folder: str | os.PathLike[str] | None = None,
    *,
    store: str | os.PathLike[str] | None = None,
    read_only: bool = False,
    drawer: Drawer | None = None,
) -> Project:
    """The project that holds a folder: by default, the working directory."""
    location = store_location() if store is None else absolute_location(os.fspath(store))
    return Project(Scope.of(open_store(location, read_only), find_checkout(folder)), drawer)


def _with_data(fields: dict[str, Any]) -> dict[str, Any]:
    """The fields of a filing, with what `data` stands for in its place."""
    data = fields.pop("data", None)
    drawing = [
        fields.pop(name, None) for name in ("x", "y", "series", "kind", "x_label", "y_label")
    ]
    if data is None:
        if any(drawing):
            raise FilingError(
                "x, y, series, kind, x_label and y_label describe data. Pass a table as data too."
            )
        return fields
    from measure_widget.project.drawing import Drawing
    from measure_widget.project.frames import data_fields

    unit = fields.get("unit")
    made = data_fields(data, Drawing(*drawing), str(unit) if unit else None)
    if clash := [name for name in made if fields.get(name) is not None]:
        raise FilingError(f"data and {clash[0]} both give the {clash[0]}. Keep one.")
    return fields | made
