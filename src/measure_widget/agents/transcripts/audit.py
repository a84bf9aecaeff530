"""Settles the verification and token count of filed runs, off the path of the filing."""

import logging
import threading
import time
from collections.abc import Callable
from datetime import datetime

from measure_widget.agents.transcripts.session import Session
from measure_widget.agents.transcripts.usage import KINDS, read_usage
from measure_widget.agents.transcripts.verification import NO_QUERY, NO_READER, Watch
from measure_widget.model.run import Run, Tokens, Verification

Save = Callable[[Verification | None, Tokens | None], object]

GLANCE_BYTES = 1 << 16
# In seconds from the filing. Clients write their transcripts a moment late.
AFTER_ANSWER = 0.5  # From when the filing's own result is on disk, for the rest of its message.
WITHOUT_ANSWER = 4.0
LATE_CALL = 60.0  # Codex in code mode tells of a command only when it has ended.
STILL_RUNNING = 45 * 60.0

_log = logging.getLogger(__name__)


class Auditor:
    def __init__(self) -> None:
        self._jobs: list[_Job] = []
        self._changed = threading.Condition()
        self._closing = False
        self._worker = threading.Thread(target=self._work, name="audit", daemon=True)
        self._worker.start()

    def audit(
        self,
        session: Session,
        run: Run,
        *,
        call_id: str | None,
        since: datetime | None,
        tokens_since: datetime | None,
        save: Save,
    ) -> Verification:
        """Returns what a glance at the transcript's end shows, which may be `pending`.

        `save` is then called from another thread with each finding; `None` means no change.
        """
        job = _Job(session, run, call_id, since, tokens_since, save)
        try:
            first = job.glance()
        except Exception:
            _log.exception("Could not read the session's transcript")
            first = Verification(status="pending")
        with self._changed:
            self._jobs.append(job)
            self._changed.notify()
        return first

    def close(self) -> None:
        """Takes a last look, so that nothing stays pending."""
        with self._changed:
            self._closing = True
            self._changed.notify()
        self._worker.join()

    def _work(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._jobs or self._closing)
                job = min(self._jobs, key=lambda each: each.due, default=None)
                if job is None:
                    return
                last = self._closing
                if not last and (delay := job.due - time.monotonic()) > 0:
                    self._changed.wait(delay)
                    continue
            try:
                done = job.step(last)
            except Exception:  # A store that is away must not end the other runs' audits.
                _log.exception("Could not verify run %s", job.run.run_id)
                done = last or job.age > LATE_CALL
            if done:
                with self._changed:
                    self._jobs.remove(job)


class _Job:
    def __init__(
        self,
        session: Session,
        run: Run,
        call_id: str | None,
        since: datetime | None,
        tokens_since: datetime | None,
        save: Save,
    ) -> None:
        self.session, self.run, self.tokens_since, self.save = session, run, tokens_since, save
        self.watch = Watch(session, run, since, call_id, GLANCE_BYTES)
        self.began = self.due = time.monotonic()
        self.quiet_at = WITHOUT_ANSWER if call_id else 2 * AFTER_ANSWER
        self.saved = run.verification
        self.counted = session.format is None

    @property
    def age(self) -> float:
        return time.monotonic() - self.began

    def glance(self) -> Verification:
        return self._look() or Verification(status="pending")

    def _look(self) -> Verification | None:
        """An answer that needs no more waiting."""
        if not self.session.format:
            return Verification(reason=NO_READER)
        self.watch.read()
        if not self.run.query:
            return Verification(reason=NO_QUERY)
        found = self.watch.found()
        return found if found and found.status == "ran" and not self.watch.running else None

    def step(self, last: bool) -> bool:
        """Looks once more, saves what is new, and says whether all is settled."""
        self.due = time.monotonic() + min(2, 0.1 + self.age / 5)
        verdict, watch = self._look(), self.watch
        if verdict is None and watch.glance and not watch.running:
            self.watch = watch = Watch(self.session, self.run, watch.since, watch.call_id)
            verdict = self._look()
        if watch.answered:
            self.quiet_at = min(self.quiet_at, self.age + AFTER_ANSWER)
        quiet = last or self.age >= self.quiet_at or not self.session.format
        waiting = watch.running and not last and self.age < STILL_RUNNING
        if verdict is None and quiet and not waiting:
            verdict = watch.verdict()
        if verdict and verdict != self.saved:
            self.save(verdict, None)
            self.saved = verdict
        if quiet and not self.counted:
            self._count()
        unseen = bool(self.run.query and self.session.format and not watch.attempts)
        lingering = (unseen or not self.counted) and self.age < LATE_CALL
        return last or (quiet and not waiting and not lingering)

    def _count(self) -> None:
        usage = read_usage(self.session, self.tokens_since, self.run.measured_at)
        if usage:
            if usage.turns or self.watch.answered:
                kinds = dict(zip(KINDS, usage.tokens, strict=True))
                self.save(None, Tokens(**kinds))
            self.counted = True
