"""Decides whether a stored query may go to an agent. Every prompt passes through here."""

from measure_widget.model.errors import MeasureError
from measure_widget.model.run import Run
from measure_widget.workspace import trust


class NeedsApproval(MeasureError):
    """Show `query` to the person; if they agree, call again with its `hash`."""

    def __init__(self, query: str, why: str) -> None:
        super().__init__(why)
        self.query = query
        self.hash = trust.query_hash(query)


def visible(query: str) -> str:
    """Spells out a query's invisible and direction-changing characters, for its approver."""
    text = query.replace("\r\n", "\n")
    return "".join(c if c.isprintable() or c in "\n\t" else f"‹U+{ord(c):04X}›" for c in text)


def why_not_rerunnable(run: Run) -> str | None:
    if not run.query:
        return f"{run.id!r} has no query, so there is nothing to re-run. File a run with one."
    if run.provenance.origin == "notebook" or run.provenance.notebook:
        return f"{run.id!r} was measured in a notebook, whose variables no agent has. Run its cell."
    return None


def require_approval(
    project_key: str, run: Run, approve: str | None, must_see: bool = False
) -> None:
    """Raises unless the query may go to an agent. `approve` is the hash that a person saw."""
    if why := why_not_rerunnable(run):
        raise MeasureError(why)
    query = run.to_rerun
    digest = trust.query_hash(query)
    if approve == digest:
        trust.approve(project_key, digest)
    elif approve is not None:
        raise NeedsApproval(query, f"The query of {run.id!r} is not the one that was approved.")
    elif must_see:
        raise NeedsApproval(query, "A schedule is pinned to a query that you have seen.")
    elif not trust.is_approved(project_key, query):
        raise NeedsApproval(query, f"The query of {run.id!r} was not filed by you on this machine.")
