"""One file to import: its JSON however it was saved, and the records that it could not give."""

import io
import json
import re
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import IO, Any, TypeVar

import msgspec

from measure_widget.importers.cursor import (
    MAX_RECORD,
    NOT_TEXT,
    TOO_LARGE,
    Cursor,
    SourceError,
    cause_of,
)
from measure_widget.importers.entry import Entry
from measure_widget.importers.inputs import STDIN
from measure_widget.importers.outcome import ImportOutcome, Omissions
from measure_widget.model import limits
from measure_widget.model.errors import FilingError

T = TypeVar("T")
S = TypeVar("S", bound=msgspec.Struct)
Records = Iterable[tuple[str, Any]]
"""Each record's place in its file, and its data."""

_HEAD = 2**20
_EMPTY = len('{ "history": null }') + 10
_HOPELESS = 1_000
_BOM = b"\xef\xbb\xbf"
# JSON may follow a few lines of title, or be assigned to a variable of a script.
_START = re.compile(rb"(?:\s*+[^\s{][^\n]*+\n){0,5}?\s*+(?:window\.\w+\s*=\s*)?(?=\{|\[\s*\{)")
_OBJECT_LINE = re.compile(rb"(?m)^\{.*\}[ \t\r]*$")
_COLOUR = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_BETWEEN = re.compile(r"[\s;`\ufeff]*")  # A script's semicolon, a Markdown fence, a second BOM.


class SkipError(SourceError):
    """A file or a record is left out on purpose."""


class Reports(dict[str, set[str]]):
    """What each test or coverage report that was read so far covers, by the title that it got."""

    def title_for(self, title: str, covered: set[str], path: Path) -> str:
        """Reports of one name that cover nothing in common are not each other's history."""
        names = (title, f"{title} ({path.stem})", f"{title} ({path.parent.name}/{path.stem})")
        fitting = (it for it in names if it not in self or self[it] & covered or not covered)
        name = next(fitting, f"{title} ({path})")
        self.setdefault(name, set()).update(covered)
        return name


class Source:
    def __init__(
        self,
        path: Path,
        name: str,
        file: IO[bytes],
        report: ImportOutcome,
        attach: str | None = None,
        reports: Reports | None = None,
    ) -> None:
        self.path, self.name = path, name
        self.file = file
        self.attach = attach
        """The measurement that trajectories explain, if the user named one."""
        self.reports = Reports() if reports is None else reports
        self.skipped = Omissions(name, report.skipped)
        self.failed = Omissions(name, report.failed)
        self._converted = 0
        self._size = file.seek(0, io.SEEK_END)
        file.seek(0)
        head = file.read(_HEAD)
        self.head = head.removeprefix(_BOM)
        """The first megabyte."""
        self.text_start = len(head) - len(self.head)
        start = _START.match(self.head)
        self._start = start.end() if start else 0

    @cached_property
    def saved(self) -> datetime:
        """When the file was last written; for a pipe, now."""
        is_file = self.path != STDIN and self.path.is_file()
        moment = min(self.path.stat().st_mtime, time.time()) if is_file else time.time()
        return datetime.fromtimestamp(moment, UTC)

    def share_read(self) -> float:
        return self.file.tell() / (self._size or 1)

    def outlines(self) -> Iterator[dict[str, Any]]:
        """The file's first object, then those of its first lines, in case that one is damaged."""
        yield self.outline
        yield from (_outline(line[0]) for line in islice(_OBJECT_LINE.finditer(self.head), 20))

    @cached_property
    def outline(self) -> dict[str, Any]:
        """The first object's members, as far as the head has them. The last may be `None`."""
        return _outline(self.head[self._start :].removeprefix(b"["))

    def begins_with(self, name: str, key: str) -> bool:
        """Whether the outline's list of that name is empty, or its first item has that key."""
        items = self.outline.get(name)
        if items is None:  # It runs past the head, or is damaged.
            return f'"{key}"'.encode() in self.head or len(self.head) < _EMPTY
        return isinstance(items, list) and all(
            isinstance(it, dict) and key in it for it in items[:1]
        )

    def documents(self) -> Iterator[Cursor]:
        """A cursor before each top-level value. The caller must read the value."""
        title = self.head[: self._start]
        if title.rpartition(b"\n")[0].strip():
            self.skipped.add("the text above the JSON")
        self.file.seek(self.text_start + self._start)
        text = io.TextIOWrapper(self.file, "utf-8", newline="")
        try:
            cursor = Cursor(text, 1 + title.count(b"\n"))
            if not cursor.peek():
                raise SourceError("is empty")
            for _ in _counted("objects"):
                if not cursor.peek(_BETWEEN):
                    return
                yield cursor
        finally:
            if not text.closed:
                text.detach()

    def headed(self, shape: type[S]) -> Iterator[tuple[S, Cursor]]:
        """`documents`, each with those members that `shape` names, wherever in it they are."""
        keys = dict.fromkeys(shape.__struct_fields__)
        headers = [shaped(cursor.pick(keys), shape) for cursor in self.documents()]
        return zip(headers, self.documents(), strict=False)

    def records(self) -> Records:
        """Those of JSON Lines, of a list, or of objects that follow one another."""
        if _OBJECT_LINE.search(self.head) and not self.head.startswith(b"[", self._start):
            yield from self._lines()
            return
        for cursor in self.documents():
            if cursor.peek() == "[":
                yield from cursor.values("record")
            else:
                yield f"line {cursor.line}", cursor.value()

    def convert(
        self, records: Records, shape: type[T], entries: Callable[[T], Iterable[Entry]]
    ) -> Iterator[Entry]:
        """A record that is not of that shape, or gives no valid filing, spoils only itself."""
        return self.entries(self.shaped_records(records, shape), entries)

    def shaped_records(self, records: Records, shape: type[T]) -> Iterator[tuple[str, T]]:
        for place, record in records:
            try:
                yield place, shaped(record, shape)
            except SourceError as error:
                self.fail(str(error), place)

    def entries(
        self, records: Iterable[tuple[str, T]], read: Callable[[T], Iterable[Entry]]
    ) -> Iterator[Entry]:
        for place, record in records:
            try:
                made = list(read(record))
            except SkipError as error:
                self.skipped.add(str(error), place)
            except (SourceError, FilingError) as error:
                self.fail(str(error), place)
            except RecursionError:
                self.fail("it is nested too deeply", place)
            else:
                self._converted += 1
                yield from made

    def fail(self, reason: str, place: str) -> None:
        self.failed.add(reason, place)
        if self.failed.count > max(_HOPELESS, self._converted):
            raise SourceError(f"most of it is damaged, so reading stopped at {place}")

    def text_lines(self) -> Iterator[tuple[str, str]]:
        """A program's output: each line's place, and its text without colours."""
        for place, line in self._raw_lines():
            text = line.decode("utf-8-sig", errors="replace")
            yield place, _COLOUR.sub("", text).rstrip().rpartition("\r")[2]

    def _lines(self) -> Records:
        for place, line in self._raw_lines():
            try:
                if line.removeprefix(_BOM).strip():
                    yield place, parse(line)
            except SourceError as error:
                self.fail(str(error), place)

    def _raw_lines(self) -> Iterator[tuple[str, bytes]]:
        self.file.seek(0)
        for number in _counted("lines"):
            if not (line := self.file.readline(MAX_RECORD)):
                return
            rest = line
            while rest and not rest.endswith(b"\n"):
                rest = self.file.readline(MAX_RECORD)
            yield f"line {number}", line


def shaped(data: Any, shape: type[T]) -> T:
    try:
        return msgspec.convert(data, shape, strict=False)
    except msgspec.ValidationError as error:
        cause = re.sub(r"`float` [<>]= -?1e\+300", "a finite number", str(error))
        raise SourceError(cause.replace("`$.", "`")) from None
    except UnicodeError:
        raise SourceError("it holds a lone surrogate, which is not text") from None
    except RecursionError:
        raise SourceError("it is nested too deeply") from None


def parse(data: bytes) -> Any:
    """The value in a line or a blob."""
    if len(data) >= MAX_RECORD:
        raise SourceError(TOO_LARGE)
    try:
        return json.loads(data.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise SourceError(NOT_TEXT) from None
    except (ValueError, RecursionError) as error:
        raise SourceError(f"not valid JSON: {cause_of(error)}") from None


def _counted(things: str) -> Iterator[int]:
    """Room for the largest batch, with a blank line after each run."""
    limit = 2 * limits.BATCH
    yield from range(1, limit + 2)
    raise SourceError(f"is over the limit of {limit:,} {things}. Split it")


def _outline(data: bytes) -> dict[str, Any]:
    members: dict[str, Any] = {}
    cursor = Cursor(io.StringIO(data.decode(errors="replace")))
    with suppress(SourceError):
        for key in cursor.members():
            members[key] = None
            members[key] = cursor.value()
    return members
