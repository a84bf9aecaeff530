"""What follows an agent's filing: its request ends, and its transcript is asked what ran."""

from datetime import datetime

from measure_widget.agents.requests.reruns import Reruns
from measure_widget.agents.transcripts.audit import Auditor
from measure_widget.agents.transcripts.session import Session
from measure_widget.hosts.mcp.connection import Caller, best_effort
from measure_widget.model.filing import Filing
from measure_widget.model.run import Run, Tokens, Verification
from measure_widget.project import Filer, Project, Receipt

# How far back to look for a session's earlier runs.
_CARDS_SEARCHED = _RUNS_SEARCHED = 10


class Recorder:
    def __init__(self) -> None:
        self._auditor = Auditor()
        self._sessions: dict[str, Session] = {}
        self._filed_at: dict[str, datetime] = {}

    def file(
        self, project: Project, filing: Filing, caller: Caller
    ) -> tuple[Receipt, Verification | None]:
        """Also says what a first glance at the transcript showed. Only the filing can fail."""
        session = self._sessions.setdefault(caller.session, Session(caller.client, caller.session))
        pending = Verification(status="pending") if session.format else None
        receipt = project.file(filing, Filer("mcp", caller.client, caller.session, pending))
        asked_at = glance = None
        with best_effort("end the request"):
            asked_at = _end_request(project, receipt.run)
        if pending:
            with best_effort("verify the run"):
                glance = self._audit(project, receipt, session, caller.call_id, asked_at)
        if pending and glance is None:
            with best_effort("give up verifying the run"):
                project.annotate(receipt.run.run_id, verification=Verification())
        return receipt, glance

    def close(self) -> None:
        self._auditor.close()

    def _audit(
        self,
        project: Project,
        receipt: Receipt,
        session: Session,
        call_id: str | None,
        asked_at: datetime | None,
    ) -> Verification:
        run = receipt.run
        filed_at = self._filed_at.get(session.id)
        self._filed_at[session.id] = run.measured_at

        def tokens_since() -> datetime | None:
            times = [asked_at, filed_at, _previous_filing(project, run)]
            return max(filter(None, times), default=None)

        def save(verification: Verification | None, tokens: Tokens | None) -> None:
            project.annotate(run.run_id, verification=verification, tokens=tokens)

        return self._auditor.audit(
            session,
            run,
            call_id=call_id,
            since=asked_at or _previous_run(project, run),
            tokens_since=tokens_since,
            save=save,
        )


def _end_request(project: Project, run: Run) -> datetime | None:
    """When the run was asked for, if it was."""
    contents = Reruns(project).settle(filter(None, [run.id, run.parent]))
    answered = (request for request in contents.requests.values() if request.run_id == run.run_id)
    return max((each.first_asked_at or each.created_at for each in answered), default=None)


def _previous_run(project: Project, run: Run) -> datetime | None:
    """This branch's or this session's: others may be measuring in their worktrees meanwhile."""
    recent = project.history(run.id, _RUNS_SEARCHED)
    earlier = [each for each in recent if each.provenance.session == run.provenance.session]
    earlier += project.history(run.id, 2, branch=run.branch or "")
    return max((each.measured_at for each in earlier if each.run_id != run.run_id), default=None)


def _previous_filing(project: Project, run: Run) -> datetime | None:
    """Through any server: one from before the session was resumed, or a Codex sub-agent's."""
    session = run.provenance.session
    times = (
        each.measured_at
        for card in project.cards(_CARDS_SEARCHED, session=session)
        for each in project.runs(card.id, _RUNS_SEARCHED)
        if each.provenance.session == session and each.measured_at < run.measured_at
    )
    return max(times, default=None)
