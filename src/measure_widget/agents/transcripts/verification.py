"""Decides whether a filed query ran. In doubt, the answer is `unknown`, never `ran`."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from measure_widget.agents.transcripts.events import (
    UNTIMED,
    Backgrounded,
    Damaged,
    Finished,
    Format,
    Started,
    Thread,
)
from measure_widget.agents.transcripts.figures import count_found
from measure_widget.agents.transcripts.flow import Proof
from measure_widget.agents.transcripts.lines import Lines, file_stat, lines_since
from measure_widget.agents.transcripts.matching import Match, StoredQuery
from measure_widget.agents.transcripts.session import Session
from measure_widget.model.quantities import observed
from measure_widget.model.run import Run, Verification

MAX_OUTPUT = 1 << 20
_KEPT_CALLS = 8
_GLANCED_FILES = 4
_NAME = re.compile(r"[\w.+-]{1,80}")
_COMPLAINT = re.compile(
    r"(?im)^.{0,40}\berror\b.{0,30}:|command not found|no such file or directory|^Traceback \("
)
# Some programs report a failed query and still exit with 0: psql reading its input, many MCP tools.
_ERROR = re.compile(
    r"(?im)^(?:psql:\S* )?(?:\w+ ){0,2}error(?: near line \d+)?: .*(?:\nLINE \d+:.*)?"
)

NO_QUERY = "The run has no query to look for."
NO_READER = "This client's transcripts cannot be read."
NO_TRANSCRIPT = "The session's transcript was not found."
UNREADABLE = "Part of the session's transcript could not be read."
NOT_SEEN = "The session did not run this query verbatim since the previous run or the request."
FAILED = "The call that held the query failed, or was refused or stopped."
UNFINISHED = "The query was started, but the transcript does not say how it ended."
CONDITIONAL = "The script that held the query could have skipped it, or caught its failure."
STATUS_HIDDEN = "A later command hid the query's exit status."
COMPLAINED = "The call succeeded, but its output has an error message in place of the numbers."
UNFAMILIAR = "The query was passed to a program that may not run it."
OUTPUT_GONE = "The query's output is no longer on disk."
OUTPUT_CUT = "Only the start and the end of a very long output were searched."


@dataclass
class _Attempt:
    call: Started
    match: Match
    end: Finished | None = None
    verdict: Verification | None = None


class Watch:
    """Follows a session for the calls that hold one run's query.

    `glance` limits it to that many of the last bytes of the newest files.
    """

    def __init__(
        self,
        session: Session,
        run: Run,
        since: datetime | None,
        call_id: str | None,
        glance: int | None = None,
    ) -> None:
        self.session, self.run, self.since = session, run, since
        self.call_id, self.glance = call_id, glance
        self.query = StoredQuery(run.query or "")
        self.files: dict[Path, Lines] = {}
        self.attempts: dict[str, _Attempt] = {}
        self.message: str | None = None  # The response that made the filing call.
        self.answered = False  # The filing call's result is on disk, and so is all before it.
        self.understood = False
        self._tasks: dict[str, str] = {}  # The calls behind background tasks.
        self._left_out = False
        self._doubted = False  # A row holds the query, and cannot be read or placed in time.

    def read(self) -> None:
        """Takes in what has been written since the last time."""
        threads = self.session.threads(self.since)
        if self.glance and len(threads) > _GLANCED_FILES:
            threads.sort(key=lambda each: -file_stat(each.path).st_mtime)
            threads, self._left_out = threads[:_GLANCED_FILES], True
        # The main file is last: it may tell how a sub-agent's background command ended.
        for thread in sorted(threads, key=lambda each: each == self.session.main):
            if thread.path not in self.files:
                self.files[thread.path] = lines_since(thread.path, self.since, self.glance)
            if self.session.format:
                self._read(self.session.format, thread)

    def _read(self, reader: Format, thread: Thread) -> None:
        words = [word.encode() for word in self.query.words] or [b""]
        awaited = self._awaited()
        for line in self.files[thread.path]:
            # Searching backwards is the faster way in CPython, and these are nearly all misses.
            holds_query = line.rfind(words[0]) >= 0 and all(word in line for word in words)
            if holds_query or max(map(line.rfind, awaited), default=-1) >= 0 or not self.understood:
                for event in reader.calls(thread, line):
                    if isinstance(event, Damaged):
                        self._doubted |= holds_query
                    else:
                        self._note(event)
                    awaited = self._awaited()
                # With an id, only a tool call shows that we can read this format: ours is one.
                self.understood = self.understood or (not self.call_id and reader.is_prompt(line))

    @property
    def partial(self) -> bool:
        return self._left_out or any(lines.skipped for lines in self.files.values())

    def _awaited(self) -> list[bytes]:
        ids = [key for key, attempt in self.attempts.items() if attempt.end is None]
        tasks = [task for task, call in self._tasks.items() if call in ids]
        return [key.encode(errors="replace") for key in (*ids, *tasks, self.call_id) if key]

    def _note(self, event: Started | Finished | Backgrounded) -> None:
        self.understood = True
        attempt = self.attempts.get(self._tasks.get(event.id, event.id))
        if isinstance(event, Backgrounded):
            if attempt:
                self._tasks[event.task] = event.id
        elif isinstance(event, Finished):
            self.answered |= event.id == self.call_id
            if attempt and attempt.end is None:
                attempt.end = event
        elif event.id == self.call_id:
            self.message = event.message
        elif attempt:
            attempt.call.time = max(attempt.call.time, event.time)  # Asked for, then started.
        elif event.time == UNTIMED and (self.since or self.answered):
            self._doubted |= self.query.match(event) is not None
        elif self._in_time(event) and (match := self.query.match(event)):
            self.attempts[event.id] = _Attempt(event, match)
            if len(self.attempts) > _KEPT_CALLS:
                del self.attempts[min(self.attempts, key=lambda key: self.attempts[key].call.time)]

    def _in_time(self, call: Started) -> bool:
        if self.since and call.time < self.since - timedelta(milliseconds=1):
            return False
        together = call.message is not None and call.message == self.message
        return call.time <= self.run.measured_at or together

    @property
    def running(self) -> bool:
        return any(attempt.end is None for attempt in self.attempts.values())

    def found(self) -> Verification | None:
        """The newest attempt that is conclusive, or else the newest."""
        verdicts = []
        for attempt in sorted(self.attempts.values(), key=lambda each: each.call.time)[::-1]:
            if attempt.end and attempt.verdict is None:
                attempt.verdict = _judge(self.run, attempt)
            verdicts.append(attempt.verdict or _judge(self.run, attempt))
            if verdicts[-1].status != "unknown":
                return verdicts[-1]
        return next(iter(verdicts), None)

    def verdict(self) -> Verification:
        """The answer, if nothing more were to be written."""
        if found := self.found():
            return found
        if not self.files:
            return Verification(reason=NO_TRANSCRIPT)
        if self.partial or self._doubted or not self.understood:
            return Verification(reason=UNREADABLE)
        total = sum(1 for _ in observed(self.run))
        return Verification(
            status="not_seen", numbers_found=0, numbers_total=total, reason=NOT_SEEN
        )


def _judge(run: Run, attempt: _Attempt) -> Verification:
    match, end, filed = attempt.match, attempt.end, list(observed(run))
    facts = Verification(
        program=match.program if _NAME.fullmatch(match.program) else None,
        started_at=None if attempt.call.time == UNTIMED else attempt.call.time,
        finished_at=end.time if end and end.time != UNTIMED else None,
        numbers_total=len(filed),
    )

    def says(status: str, reason: str | None, found: int | None = None) -> Verification:
        return facts.model_copy(update={"status": status, "reason": reason, "numbers_found": found})

    if end is None or end.ok is None:
        return says("unknown", UNFINISHED)
    output, remark = _output(end)
    output = output.replace((run.query or "").strip(), " ")  # Some programs repeat the query.
    results, errors = _ERROR.subn("", output)
    count = count_found(filed, results, match.echoed, percent=run.unit in ("%", "percent"))
    found = None if remark == OUTPUT_GONE else count
    if not end.ok:
        return says("failed", FAILED, found)
    if match.proof == Proof.NONE:
        return says("unknown", CONDITIONAL, found)
    if not match.familiar and (not count or 2 * count < len(filed)):
        return says("unknown", UNFAMILIAR, found)
    if errors and not count:
        return says("unknown", COMPLAINED, found)
    if match.proof == Proof.STARTED:
        borne_out = count and not _COMPLAINT.search(output)
        return says("ran" if borne_out else "unknown", STATUS_HIDDEN, found)
    return says("ran", remark, found)


def _output(end: Finished) -> tuple[str, str | None]:
    """The output, or both ends of a long one, and a remark if some of it is missing."""
    half, text = MAX_OUTPUT // 2, end.output
    if end.output_file:
        try:
            if not end.output_file.is_file():
                return "", OUTPUT_GONE
            with end.output_file.open("rb") as file:
                data = file.read(half + 1)
                file.seek(max(file.tell(), file_stat(end.output_file).st_size - half))
                text = (data + file.read(half)).decode(errors="replace")
        except (OSError, ValueError):
            return "", OUTPUT_GONE
    if len(text) > MAX_OUTPUT:
        return f"{text[:half]}\n{text[-half:]}", OUTPUT_CUT
    return text, None
