"""The cards that a command has filed to before."""

from shlex import quote

from measure_widget.hosts.runner.job import Job
from measure_widget.model.identity import same_folder, slugify
from measure_widget.model.run import Run
from measure_widget.project import Project

_MOST = 2_000


def earlier_runs(project: Project, job: Job) -> list[Run]:
    """The latest runs of the card with the job's id, and of those with its command."""
    id = job.given.get("id")
    named = [card.latest for card in project.cards(1, ids=[id])] if id else []
    if named and not job.read:
        return named
    assert project.checkout
    folder = project.checkout.folder.relative_to(project.checkout.top).as_posix()
    runs = (card.latest for card in project.cards(_MOST, search=" ".join(job.query.split()[:10])))
    return named + [
        run
        for run in runs
        if run.query == job.query
        and same_folder(run.provenance.folder, folder)
        and run.id.startswith(f"{id}-" if id else "")
        and _names(run.run_options) == _names(job.options)
    ]


def namesake_note(project: Project, runs: list[Run]) -> str | None:
    """A new card may have been meant to continue one that was imported."""
    for run in (it for it in runs[:20] if it.serial == 1):
        for card in project.cards(1, ids=[slugify(run.title)]):
            if card.title == run.title and card.latest.provenance.origin == "import":
                return (
                    f"{card.id!r} has this title too, but another query, so it is not continued. "
                    "To compare with imported results, import them with "
                    f"--query {quote(run.query or '')}."
                )
    return None


def mark_failed(project: Project, job: Job, reason: str) -> list[str]:
    """Returns their ids. A re-run that was waiting for one of them ends too."""
    from measure_widget.agents.requests.reruns import Reruns

    ids = [run.id for run in earlier_runs(project, job)]
    for id in ids:
        Reruns(project).fail(id, reason, None, None)
    return ids


def _names(options: list[str] | None) -> list[str]:
    """The options that choose the cards."""
    return sorted(it for it in options or () if it.startswith(("--title=", "--read=")))
