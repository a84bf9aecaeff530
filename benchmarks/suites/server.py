"""An MCP server whose agent has a short transcript, beside one whose agent has a huge one."""

import re
import time
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import psutil

from benchmarks.results import Row
from benchmarks.sites import Site, number
from benchmarks.timing import Size, compare, timed
from benchmarks.transcripts import Transcript
from mcp_agent import claude, until

SIZES = ("0.1 MB of transcript", "200 MB")


class Session:
    def __init__(self, name: str, megabytes: float, stack: ExitStack) -> None:
        self.site, self.transcript = Site(name), Transcript(megabytes)
        others = set(psutil.Process().children())
        with self.site.entered():
            self.agent = stack.enter_context(claude(session=self.transcript.session))
        (self.server,) = set(psutil.Process().children()) - others

    def file(self) -> float:
        filing = number(0, self.transcript.turns)
        self.transcript.append(filing["query"], f"real {filing['value']}")
        return timed(self.agent.call, "record_measurement", **filing)()

    def file_until_verified(self) -> None:
        self.file()
        until(lambda: self.site.project.card("build-0").latest.verification.status == "ran")

    def settle(self) -> None:
        """The first run's tokens are those of the whole transcript."""
        until(lambda: all(run.tokens for run in self.site.project.history("build-0")))

    def peak_megabytes(self) -> float:
        status = Path(f"/proc/{self.server.pid}/status").read_text()
        return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) * 1024 / 1e6

    def busy_seconds(self) -> float:
        return sum(self.server.cpu_times()[:4])


def run(size: Size) -> Iterator[Row]:
    with ExitStack() as stack:
        both = short, long = Session("short", 0.1, stack), Session("long", size(200, 20), stack)
        yield Row("The session's first filing, once", small=short.file(), ours=long.file())
        for session in both:
            session.settle()
        yield compare("Filing", size(40, 5), [session.file for session in both], growth=1.2)
        verifying = [timed(session.file_until_verified) for session in both]
        yield compare("Filing, until it is stored as verified", size(15, 3), verifying)
        for session in both:
            session.settle()
        peaks = [session.peak_megabytes() for session in both]
        yield Row("Peak memory", peaks[1], "MB", small=peaks[0], growth=1.2)

        seconds, before = size(20, 5), [session.busy_seconds() for session in both]
        time.sleep(seconds)
        few, many = (
            100 * (session.busy_seconds() - busy) / seconds
            for session, busy in zip(both, before, strict=True)
        )
        yield Row("Idle, share of a core", many, "%", small=few, under=1)
