"""Reads a growing JSON Lines file in constant memory, from a time or from where it left off."""

import os
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import islice
from pathlib import Path
from typing import Annotated, TypeVar

import msgspec

MAX_LINE = 16 << 20
_BUFFER = 1 << 18
_NEWLINE = ord("\n")
_DISORDER = timedelta(seconds=2)  # Rows are not written strictly in the order of their times.

Time = Annotated[datetime, msgspec.Meta(tz=True)]
Count = Annotated[int, msgspec.Meta(ge=0, le=1 << 50)]
T = TypeVar("T")


def decode(decoder: msgspec.json.Decoder[T], data: bytes | msgspec.Raw | str) -> T | None:
    """Decodes JSON. Returns `None` if it is damaged, or of another shape."""
    try:
        return decoder.decode(data)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return None


class _Timed(msgspec.Struct):
    timestamp: Time


_TIMED = msgspec.json.Decoder(_Timed)
_ANY_JSON = msgspec.json.Decoder(msgspec.Raw)


class Lines:
    """Each iteration yields the whole lines that the ones before it have not."""

    def __init__(self, path: Path, offset: int = 0) -> None:
        self.path = path
        self.offset = offset
        self.skipped = 0  # Lines that are too long, or a file that cannot be read.
        self._mid_line = offset > 0

    def __iter__(self) -> Iterator[bytes]:
        try:
            with self.path.open("rb", buffering=_BUFFER) as file:
                file.seek(self.offset)
                while line := file.readline(MAX_LINE):
                    ended = line[-1] == _NEWLINE
                    too_long = not ended and len(line) == MAX_LINE
                    if not (ended or too_long or decode(_ANY_JSON, line) is not None):
                        return  # It is being written.
                    self.offset += len(line)
                    if self._mid_line or too_long:
                        if not self._mid_line:
                            self.skipped += 1
                        self._mid_line = not ended
                    else:
                        yield line
        except OSError:
            self.skipped += 1


def lines_since(path: Path, since: datetime | None, at_most: int | None = None) -> Lines:
    """Returns the lines from somewhat before `since`, found by stepping back from the end.

    The work follows what was written since then, not the size of the file. With `at_most`, it
    starts no further than that many bytes from the end, and counts the rest as skipped.
    """
    size, back = file_stat(path).st_size, 1 << 15
    while back < size:
        if since and _written_before(path, size - back, since - _DISORDER):
            return Lines(path, size - back)
        if at_most and back >= at_most:
            tail = Lines(path, size - back)
            tail.skipped = 1
            return tail
        back *= 2
    return Lines(path)


def file_stat(path: Path) -> os.stat_result:
    """A file that has just gone reads as empty and old."""
    try:
        return path.stat()
    except OSError:
        return os.stat_result((0,) * 10)


def changed_since(path: Path, since: datetime | None) -> bool:
    return since is None or file_stat(path).st_mtime >= (since - _DISORDER).timestamp()


def _written_before(path: Path, offset: int, time: datetime) -> bool:
    rows = (decode(_TIMED, line) for line in islice(Lines(path, offset), 8))
    times = [row.timestamp for row in rows if row]
    return bool(times) and max(times) < time
