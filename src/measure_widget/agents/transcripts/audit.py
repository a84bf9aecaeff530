"""Settles the verification and token count of filed runs, off the path of the filing."""

import logging
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

from measure_widget.agents.transcripts.session import Session
from measure_widget.agents.transcripts.usage import KINDS, read_usage
from measure_widget.agents.transcripts.verification import NO_QUERY, NO_READER, Watch
from measure_widget.model.run import Run, Tokens, Verification

Save = Callable[[Verification | None, Tokens | None], object]

GLANCE_BYTES = 1 << 16
NEAR_BYTES = 1 << 20
# In seconds from the filing. Clients write their transcripts a moment late.
AFTER_ANSWER = 0.5  # From when the filing's own result is on disk, for the rest of its message.
WITHOUT_ANSWER = 4.0
LATE_CALL = 60.0  # Codex in code mode tells of a command only when it has ended.
STILL_RUNNING = 45 * 60.0
# A search of a whole transcript would slow filings down, so it waits for a pause in them.
PAUSE = 0.5
CLOSING = 1.0  # No such search starts later than this after the client has gone.

_log = logging.getLogger(__name__)


class Auditor:
    def __init__(self) -> None:
        self._jobs: list[_AuditJob] = []
        self._changed = threading.Condition()
        self._filed_at = 0.0
        self._closed_at: float | None = None
        self._worker = threading.Thread(target=self._work, name="audit", daemon=True)
        self._worker.start()

    def audit(
        self,
        session: Session,
        run: Run,
        *,
        call_id: str | None,
        since: datetime | None,
        tokens_since: Callable[[], datetime | None],
        save: Save,
    ) -> Verification:
        """Returns what a glance at the transcript's end shows, which may be `pending`.

        `save` is then called from another thread with each finding; `None` means no change.
        `tokens_since` is called there too, so it may take its time.
        """
        job = _AuditJob(session, run, call_id, since, tokens_since, save)
        try:
            first = job.glance()
        except Exception:
            _log.exception("Could not read the session's transcript")
            first = Verification(status="pending")
        with self._changed:
            self._jobs.append(job)
            self._filed_at = job.began
            self._changed.notify()
        return first

    def close(self) -> None:
        """Takes a last look, so that nothing stays pending."""
        with self._changed:
            self._closed_at = time.monotonic()
            self._changed.notify()
        self._worker.join()

    def _may_search_all(self) -> bool:
        if self._closed_at is not None:
            return time.monotonic() < self._closed_at + CLOSING
        return time.monotonic() > self._filed_at + PAUSE

    def _work(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._jobs or self._closed_at)
                job = min(self._jobs, key=lambda each: each.due, default=None)
                if job is None:
                    return
                last = self._closed_at is not None
                if not last and (delay := job.due - time.monotonic()) > 0:
                    self._changed.wait(delay)
                    continue
            try:
                done = job.step(last, self._may_search_all())
            except Exception:  # A store that is away must not end the other runs' audits.
                _log.exception("Could not verify run %s", job.run.run_id)
                done = last or job.age > LATE_CALL
            if done:
                with self._changed:
                    self._jobs.remove(job)


@dataclass(eq=False)
class _AuditJob:
    session: Session
    run: Run
    call_id: str | None
    since: datetime | None
    tokens_since: Callable[[], datetime | None]
    save: Save

    def __post_init__(self) -> None:
        self.watch = Watch(self.session, self.run, self.since, self.call_id, GLANCE_BYTES)
        self.began = self.due = time.monotonic()
        self.quiet_at = WITHOUT_ANSWER if self.call_id else 2 * AFTER_ANSWER
        self.saved = self.run.verification
        self.counted = self.session.format is None

    @property
    def age(self) -> float:
        return time.monotonic() - self.began

    def glance(self) -> Verification:
        return self._look() or Verification(status="pending")

    def _look(self) -> Verification | None:
        """Reads on, and returns the verification if waiting longer could not change it."""
        if not self.session.format:
            return Verification(reason=NO_READER)
        self.watch.read()
        if not self.run.query:
            return Verification(reason=NO_QUERY)
        found = self.watch.found()
        return found if found and found.status == "ran" and not self.watch.running else None

    def step(self, last: bool, may_search_all: bool) -> bool:
        """Looks once more, saves what is new, and says whether all is settled."""
        self.due = time.monotonic() + min(2, 0.1 + self.age / 5)
        verdict = self._look()
        if self.watch.answered:
            self.quiet_at = min(self.quiet_at, self.age + AFTER_ANSWER)
        quiet = last or self.age >= self.quiet_at or not self.session.format
        for reach in (NEAR_BYTES, None) if quiet and may_search_all else (NEAR_BYTES,):
            if verdict is None and self._unsearched and self.watch.glance != reach:
                self.watch = Watch(self.session, self.run, self.since, self.call_id, reach)
                verdict = self._look()
        running = self.watch.running and self.age < STILL_RUNNING
        waiting = verdict is None and not last and (not quiet or running or self._unsearched)
        if not waiting and (answer := verdict or self.watch.verdict()) != self.saved:
            self.save(answer, None)
            self.saved = answer
        if quiet and not self.counted:
            self._count()
        unseen = bool(self.run.query and self.session.format and not self.watch.attempts)
        lingering = (unseen or not self.counted) and self.age < LATE_CALL
        return last or not (waiting or lingering)

    @property
    def _unsearched(self) -> bool:
        """Whether the query may be further back than has been read."""
        return bool(self.watch.glance and self.watch.partial and not self.watch.attempts)

    def _count(self) -> None:
        until = self.run.measured_at
        usage = self.session.main and read_usage(self.session, self.tokens_since(), until)
        if usage:
            if usage.turns or (self.watch.answered and not usage.unread_lines):
                kinds = dict(zip(KINDS, usage.tokens, strict=True))
                self.save(None, Tokens(**kinds))
            self.counted = True
