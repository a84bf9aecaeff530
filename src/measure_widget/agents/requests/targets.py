"""Chooses the live link that a prompt goes to."""

from measure_widget.agents.requests.types import Link
from measure_widget.model.errors import MeasureError
from measure_widget.model.run import Run


class NoLink(MeasureError):
    """No live agent can be sent a prompt."""


class NeedsChoice(MeasureError):
    """The person must pick one of `links`."""

    def __init__(self, links: list[Link], why: str) -> None:
        super().__init__(why)
        self.links = links


def on_branch_of(run: Run, link: Link) -> bool:
    """A run with no git state at all, such as an imported one, rules out no branch."""
    return link.branch == run.branch or (run.branch is None and run.provenance.commit is None)


def reachable(links: list[Link], name: str | None = None) -> list[Link]:
    """Returns the links that take prompts. `name`, a link's id or session, picks one of them."""
    found = [link for link in links if link.can_send and name in (None, link.id, link.session)]
    if not found and name is not None:
        raise NoLink(f"No live session {name!r} takes prompts. See `measure-widget sessions`.")
    return found


def default_target(run: Run, links: list[Link]) -> Link:
    """Picks the session that filed the run, or else the only one, if it is on the run's branch."""
    if not links:
        raise NoLink(
            "No agent that takes prompts is running in this project. Start Claude Code or Codex "
            "here (Codex links at its first call to `measure`), or copy the prompt to any agent."
        )
    candidates = [link for link in links if link.session == run.provenance.session] or links
    if len(candidates) == 1 and on_branch_of(run, candidates[0]):
        return candidates[0]
    where = f"on the branch {run.branch}" if run.branch else "on no branch"
    raise NeedsChoice(links, f"{run.id!r} was measured {where}. Choose a session to run it.")
