"""What the user says of results, where their files do not: above all, where they were measured."""

import re
from dataclasses import dataclass

from measure_widget.importers.entry import FILE_TIME, derived_id
from measure_widget.model.errors import MeasureError
from measure_widget.model.filing import Filing, text_fault
from measure_widget.model.identity import fitted_title
from measure_widget.model.limits import NAME_CHARS
from measure_widget.model.run import Provenance
from measure_widget.project import Draft, Filer, Project
from measure_widget.project.filer import doubts_of
from measure_widget.workspace.checkout import git
from measure_widget.workspace.ci import plain_branch


@dataclass
class Placement:
    """What the user said of it. A file's own time never decides."""

    here: bool = False
    branch: str | None = None
    commit: str | None = None
    suite: str | None = None
    """Goes before each title."""
    query: str | None = None
    """The command that gave the results."""
    higher_is_better: bool | None = None
    """For results whose file does not say."""


class Stamper:
    """Gives imported runs the stamps that their files lack."""

    def __init__(self, project: Project, placement: Placement) -> None:
        self._now = Filer("import").provenance(project.checkout, live=True)
        self._said, self._is_here = placement, placement.here
        self.notes = set(doubts_of(self._now) if placement.here else ())
        if placement.here and (placement.branch or placement.commit):
            raise MeasureError("Give either --here, or --branch and --commit.")
        if placement.here and not self._now.commit:
            raise MeasureError("--here needs a git checkout that has a commit.")
        for name in filter(None, (placement.branch, placement.commit, placement.suite)):
            if not name.isprintable() or len(name) > NAME_CHARS or text_fault([name]):
                raise MeasureError(
                    "--branch, --commit and --suite each take one short line of text."
                )
        if placement.query:
            Filing.parse({"title": "-", "claim": "-", "value": 0, "query": placement.query})
        stated = Provenance(
            branch=placement.branch and plain_branch(placement.branch),
            commit=_whole(project, placement.commit),
        )
        self._place = self._now if placement.here else stated

    def stamp(self, draft: Draft, is_this_project: bool) -> Draft:
        stamps, place = draft.provenance, self._place
        stamps.origin, stamps.user = stamps.origin or self._now.origin, self._now.user
        if not is_this_project:
            return draft
        self._describe(draft)
        filed = stamps.branch, stamps.commit
        if stamps.branch and place.branch not in (None, stamps.branch):
            self.notes.add(f"Results that name their own branch, {stamps.branch!r}, stay on it.")
        stamps.branch, stamps.commit = stamps.branch or place.branch, stamps.commit or place.commit
        if self._is_here and stamps.commit == place.commit:
            stamps.dirty, stamps.changes, stamps.machine = place.dirty, place.changes, place.machine
            if draft.is_undated:
                draft.filing.measured_at = None
                draft.filing.caveats = [it for it in draft.filing.caveats if it != FILE_TIME]
        if (stamps.branch, stamps.commit) != filed:  # The same numbers, elsewhere, are another run.
            draft.run_id = derived_id(draft.run_id, stamps.branch, stamps.commit, stamps.changes)
        if self._now.commit and not stamps.branch and (self._is_here or not stamps.commit):
            stamps.filed_on = self._now.branch or ""
        return draft

    def _describe(self, draft: Draft) -> None:
        filing, suite = draft.filing, self._said.suite
        if filing.higher_is_better is None and filing.value is not None:
            filing.higher_is_better = self._said.higher_is_better
        if query := self._said.query:
            filing.query, draft.formerly = query, ()
            draft.run_id = derived_id(draft.run_id, query)
        if suite and not filing.id:
            filing.title, draft.formerly = fitted_title(f"{suite}: {filing.title}"), ()
            draft.run_id = derived_id(draft.run_id, suite)


def _whole(project: Project, commit: str | None) -> str | None:
    """The full hash, if git knows the commit by this name."""
    if not (commit and project.checkout):
        return commit
    name = f"{commit}^{{commit}}"
    found = git(project.checkout.top, "rev-parse", "--verify", "--quiet", "--end-of-options", name)
    if not (found or re.fullmatch(r"[0-9a-fA-F]{7,64}", commit)):
        raise MeasureError(f"--commit: {commit!r} is not a hash, and git knows no such name.")
    return found.strip() if found else commit.lower()
