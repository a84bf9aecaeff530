"""Pushing and pulling."""

import io
import random
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import IO, TYPE_CHECKING, NamedTuple

from pydantic_core import from_json, to_json

from measure_widget.hosts.remote.parts import HISTORY, Shared
from measure_widget.hosts.remote.places import with_paths
from measure_widget.importers.outcome import ImportOutcome
from measure_widget.importers.parts import DamagedPartError, import_parts
from measure_widget.importers.writing import Progress
from measure_widget.model.numbers import counted
from measure_widget.project import Project, Selection
from measure_widget.store import holdings
from measure_widget.workspace.remote import GitError, Remote

if TYPE_CHECKING:
    from measure_widget.hosts.remote.outgoing import Outgoing

_TRIES = 50
_LOCKED = ("cannot lock ref", "failed to update ref", "failed to lock")


class Pushed(NamedTuple):
    runs: int
    edits: int


def push(
    project: Project,
    name: str,
    chosen: Selection,
    allow: Callable[[list["Outgoing"]], None],
    progress: Progress = lambda *_: None,
) -> Pushed:
    """`allow` is shown the measurements that the remote does not have, and raises to refuse."""
    from measure_widget.hosts.remote.outgoing import Difference

    remote, allowed = Remote(project.checkout, name), set[str]()
    tip, tries = remote.fetch(where_pushed=True), 0
    while True:
        difference = Difference(project, Shared(remote, tip), chosen)
        for id, parent in () if tries else difference.left_parents().items():
            warnings.warn(
                f"{id!r} explains {parent!r}, which is not on {name}. Its runs go without that "
                "link, for good, unless you push both.",
                stacklevel=1,
            )
        if unseen := [it for it in difference.unseen() if it.row.slug not in allowed]:
            allow(unseen)
            allowed |= {it.row.slug for it in unseen}
        commit, runs, edits = tip, 0, 0
        total = sum(len(it.new_runs) for it in difference.outgoing) or 1
        for part in difference.parts():
            message = f"Add {counted(part.runs, 'run')} and {counted(part.edits, 'edit')}"
            commit = remote.commit(commit, part.files(), message)
            runs, edits = runs + part.runs, edits + part.edits
            progress(f"Packing for {name}", runs / total)
        try:
            if commit and commit != tip:
                remote.push(commit)
            return Pushed(runs, edits)
        except GitError as error:  # If another push came first, ours goes after it.
            is_locked = any(words in str(error) for words in _LOCKED) and tries < 5
            time.sleep(random.uniform(0, 0.05 * min(tries + 1, 20)))
            before, tip, tries = tip, remote.fetch(where_pushed=True), tries + 1
            if tip == commit:  # Only the answer was lost.
                return Pushed(runs, edits)
            if (tip == before and not is_locked) or tries == _TRIES:
                raise


def pull(project: Project, name: str, progress: Progress = lambda *_: None) -> ImportOutcome | None:
    """`None` if the remote has no history."""
    remote = Remote(project.checkout, name)
    if (tip := remote.fetch()) is None:
        return None
    shared = Shared(remote, tip)
    commits = _with_news(project, shared)
    parts = [(commit, shared.indexes[commit].runs) for commit in commits]
    files = (_as_here(project, text) for _, text in shared.files(commits, HISTORY))
    try:
        return import_parts(project, parts, files, progress)
    except DamagedPartError as error:
        raise shared.damaged(error.name, f"{HISTORY}: {error}") from None


def _with_news(project: Project, shared: Shared) -> list[str]:
    """The commits that hold a run or an edit which the project lacks, and has not purged."""
    row = project.scope.stored()
    store, number = project.store, row.id if row else 0
    runs = {run_id for run_id, _ in holdings.run_ids(store, number)}
    purged = holdings.purged_ids(store, number) - runs
    runs |= purged
    edits = {edit_id for edit_id, _, _ in holdings.edit_ids(store, number)}
    return [
        commit
        for commit, index in shared.indexes.items()
        if not runs.issuperset(index.runs)
        or any(index.edits[id] not in purged for id in index.edits.keys() - edits)
    ]


def _as_here(project: Project, text: bytes) -> IO[bytes]:
    assert project.checkout
    if "‹".encode() in text:
        with suppress(ValueError):  # The import says what is wrong with it.
            text = to_json(with_paths(from_json(text), project.checkout))
    return io.BytesIO(text)
