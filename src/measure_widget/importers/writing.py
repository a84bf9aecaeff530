"""Writing what an import has read: each project all at once."""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby

from measure_widget.importers.entry import Restored
from measure_widget.importers.homes import UNSCOPED, home_of
from measure_widget.importers.outcome import ImportOutcome, Omissions, Written
from measure_widget.importers.placement import Stamper
from measure_widget.importers.source import SkipError
from measure_widget.importers.staging import Staging
from measure_widget.model.errors import MeasureError
from measure_widget.project import Draft, Project
from measure_widget.project.batch import Batch
from measure_widget.store.merge import Head, Merge, Trash

Progress = Callable[[str, float], None]
"""Told often what is being done, and how much of it is done, from 0 to 1."""

TELL_EVERY = 200
_SAME_NUMBERS = (
    "In a file with no time, the same numbers count as the same run. "
    "If they were measured anew, say where with --here or --commit."
)


class ProjectWriter:
    def __init__(
        self,
        project: Project,
        report: ImportOutcome,
        staging: Staging,
        progress: Progress,
        stamper: Stamper | None,
    ) -> None:
        """A pull has no `stamper`. It takes only exports, and leaves out what was purged here."""
        self._project, self._report, self._staging = project, report, staging
        self._progress, self._stamper = progress, stamper
        self._done = 0

    def write(self) -> None:
        # Any clone can claim a team project's name, so each remote is admitted by itself.
        homes: dict[tuple[str, str | None], tuple[Project, list[str | None]]] = {}
        for folder in self._staging.folders():
            if home := self._project if folder is None else self._home(folder):
                homes.setdefault((home.key, home.scope.remote), (home, []))[1].append(folder)
        for home, folders in homes.values():
            try:
                self.write_to(home, folders)
            except MeasureError as error:
                Omissions(home.key, self._report.failed).add(str(error))

    def _home(self, folder: str) -> Project | None:
        try:
            return home_of(folder, self._project, next(self._staging.runs([folder])).run_id or "")
        except MeasureError as error:
            listed = self._report.skipped if isinstance(error, SkipError) else self._report.failed
            Omissions(folder or UNSCOPED, listed).add(str(error))
            return None

    def write_to(self, project: Project, folders: list[str | None]) -> None:
        before = self._done

        def write(batch: Batch) -> tuple[Batch, dict[str, Merge], set[str]]:
            self._done, grown = before, set()
            merges: dict[str, Merge] = {}
            trash = Trash()
            contents = self._counted(self._staging.runs(folders), f"Writing {project.name}")
            for origin, group in groupby(contents, key=_origin):
                if origin is None:
                    drafts = (it for it in group if isinstance(it, Draft))
                    grown |= self._file(batch, drafts, project.key == self._project.key)
                else:
                    file, head = origin
                    merge = Merge(batch.writer, bool(self._stamper), trash=trash)
                    merge = merges.setdefault(file, merge)
                    merge.add(head, (it.copy for it in group if isinstance(it, Restored)))
            return batch, merges, grown

        size, dry_run = self._staging.count(folders), self._report.dry_run
        batch, merges, grown = project.write_batch(write, size, dry_run)
        self._report.notes += [*batch.notes, *sorted(self._stamper.notes if self._stamper else ())]
        for merge in merges.values():
            grown |= merge.grown
        self._report.notes += dict.fromkeys(it for merge in merges.values() for it in merge.notes())
        present = self._done - before - batch.added - batch.unwanted
        edits = sum(merge.edits for merge in merges.values())
        missing = project.checkout is None
        self._report.projects.append(
            Written(project.key, project.name, batch.added, present, edits, len(grown), missing)
        )
        self._report.added += batch.added
        self._report.present += present
        self._report.edits += edits

    def _file(self, batch: Batch, drafts: Iterable[Draft], is_this_project: bool) -> set[str]:
        """Returns the ids of the measurements that gained a run."""
        assert self._stamper
        stamped = (self._stamper.stamp(draft, is_this_project) for draft in drafts)
        grown = set()
        for draft in batch.expecting(stamped, lambda draft: draft.run_id or ""):
            if run := batch.file(draft):
                grown.add(run.id)
            elif draft.is_undated and not draft.provenance.commit:
                self._stamper.notes.add(_SAME_NUMBERS)
        return grown

    def _counted(
        self, contents: Iterable[Draft | Restored], doing: str
    ) -> Iterator[Draft | Restored]:
        for content in contents:
            if self._done % TELL_EVERY == 0:
                self._progress(doing, self._done / self._staging.size)
            self._done += 1
            yield content


def _origin(content: Draft | Restored) -> tuple[str, Head] | None:
    """The file and the measurement that an exported run is from."""
    return (content.file, content.head) if isinstance(content, Restored) else None
