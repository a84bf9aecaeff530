"""The cards that a command has filed to before."""

from measure_widget.hosts.runner.job import Job
from measure_widget.model.identity import same_folder
from measure_widget.model.run import Run
from measure_widget.project import Project

_MOST = 2_000


def earlier_runs(project: Project, job: Job) -> list[Run]:
    """The latest run of the card with the job's id, or else of those with its command."""
    if (id := job.given.get("id")) and (cards := project.cards(1, ids=[id])):
        return [cards[0].latest]
    assert project.checkout
    folder = project.checkout.folder.relative_to(project.checkout.top).as_posix()
    runs = (card.latest for card in project.cards(_MOST, search=" ".join(job.query.split()[:10])))
    return [
        run
        for run in runs
        if run.query == job.query
        and same_folder(run.provenance.folder, folder)
        and run.id.startswith(f"{id}-" if id else "")
        and _names(run.run_options) == _names(job.options)
    ]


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
