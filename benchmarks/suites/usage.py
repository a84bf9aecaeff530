"""Totalling one session's tokens, as cold processes on the same file."""

import json
import shutil
import subprocess
from collections.abc import Iterator

from benchmarks import peers
from benchmarks.results import Row
from benchmarks.timing import Size, cold, medians
from benchmarks.transcripts import Transcript
from support import BIN


def rows(megabytes: int, transcript: Transcript, repeats: int) -> Iterator[Row]:
    our_command = [BIN / "measure-widget", "usage", transcript.session, "--json"]
    their_command = [peers.CCUSAGE, "claude", "session", "--offline", "--json"]
    assert json.loads(subprocess.check_output(our_command))["total"] == transcript.tokens
    totals = json.loads(subprocess.check_output(their_command))["totals"]
    assert totals["totalTokens"] == transcript.tokens
    reading = cold(shutil.which("wc"), "-l", transcript.path)
    ours, peer, floor = medians(repeats, cold(*our_command), cold(*their_command), reading)
    job = f"`usage` on {megabytes} MB"
    yield Row(job, ours.seconds, peer=("ccusage", peer.seconds), floor=("`wc -l`", floor.seconds))
    yield Row(
        f"{job}: peak memory", ours.megabytes, "MB", peer=("ccusage", peer.megabytes), under=100
    )


def run(size: Size) -> Iterator[Row]:
    for megabytes in (2, size(200, 20)):
        transcript = Transcript(megabytes)
        yield from rows(megabytes, transcript, size(7, 2))
        transcript.path.unlink()  # ccusage reads every session that it finds.
