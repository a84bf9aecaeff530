"""Walks JSON of any length, holding one bounded value at a time."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import IO, Any

from measure_widget.model import limits
from measure_widget.model.errors import MeasureError

# Indentation and escapes make a record's text larger than its filing.
MAX_RECORD = 4 * limits.FILING_BYTES
TOO_LARGE = f"one record is over the limit of {MAX_RECORD // 2**20} MB"
NOT_TEXT = "is not UTF-8 text. Save it as UTF-8"

_CUT = "it is cut short"
_CHUNK = 2**16
_TOKEN = 16  # A number or an escape that ends this near the buffer's end may be cut short.
_SPACE = re.compile(r"\s*")
_SKIP_DEPTH = 4
_NUMBERS = re.compile(r"[\s\d.eE+,-]*,")
_decode = json.JSONDecoder().raw_decode


class SourceError(MeasureError):
    """A file, or one record of it, cannot be imported. The text follows the file's name."""


class Cursor:
    def __init__(self, stream: IO[str], line: int = 1) -> None:
        self._stream = stream
        self._text = ""
        self._at = 0
        self._line, self._counted = line, 0

    @property
    def line(self) -> int:
        self._line += self._text.count("\n", self._counted, self._at)
        self._counted = self._at
        return self._line

    def peek(self, past: re.Pattern[str] = _SPACE) -> str:
        """The next character after what `past` matches, or '' at the end."""
        while True:
            if match := past.match(self._text, self._at):
                self._at = match.end()
            if self._at < len(self._text) or not self._fill():
                return self._text[self._at : self._at + 1]

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = _decode(self._text, self._at)
            except json.JSONDecodeError as error:
                cut = error.msg.startswith("Unterminated") or error.pos > len(self._text) - _TOKEN
                position = error.pos - self._at
                if cut and self._fill():
                    continue
                self._at += position
                raise self._invalid(cause_of(error)) from None
            except (ValueError, RecursionError) as error:
                raise self._invalid(cause_of(error)) from None
            length = end - self._at
            if end <= len(self._text) - _TOKEN or not self._fill():
                self._at += length
                return value

    def items(self) -> Iterator[int]:
        """Stops before each item of a list. The caller must read the item."""
        return self._steps("[", "]")

    def items_of(self, name: str) -> Iterator[int]:
        """`items`, for the list under one key of an object. Its other members are passed over."""
        found = False
        for key in self.members():
            found |= key == name
            if key == name and self.peek() != "n":  # Go writes an empty list as null.
                yield from self.items()
            else:
                self.skip()
        if not found:
            raise SourceError(f"the object that ends at line {self.line} has no {name!r}")

    def values(self, name: str) -> Iterator[tuple[str, Any]]:
        """Each item of a list, after the name of its place."""
        return ((f"{name}[{index}]", self.value()) for index in self.items())

    def members(self) -> Iterator[str]:
        """Stops before the value of each key of an object. The caller must read the value."""
        for _ in self._steps("{", "}"):
            if self.peek() != '"':
                raise self._expecting("a key in double quotes")
            key: str = self.value()
            self._take(":")
            yield key

    def pick(self, wanted: Mapping[str, Any]) -> dict[str, Any]:
        """These members of an object. A key that maps to a dict is picked from in its turn."""
        picked = {}
        for key in self.members():
            if key not in wanted:
                self.skip()
            else:
                nested = wanted[key] and self.peek() == "{"
                picked[key] = self.pick(wanted[key]) if nested else self.value()
        return picked

    def skip(self, depth: int = _SKIP_DEPTH) -> None:
        """Pass over a value that may be larger than a record, such as a list of raw timings."""
        if depth and self.peek() == "{":
            for _ in self.members():
                self.skip(depth - 1)
        elif depth and self.peek() == "[":
            for _ in self.items():
                if numbers := _NUMBERS.match(self._text, self._at):
                    self._at = numbers.end()
                self.skip(depth - 1)
        else:
            self.value()

    def _steps(self, opening: str, closing: str) -> Iterator[int]:
        self._take(opening)
        if self.peek() == closing:
            self._at += 1
            return
        for index in range(limits.BATCH):
            yield index
            if self._take("," + closing) == closing:
                return
        raise SourceError(f"a list is over the limit of {limits.BATCH:,} items. Split the file")

    def _take(self, marks: str) -> str:
        mark = self.peek()
        if not mark or mark not in marks:
            raise self._expecting(" or ".join(map(repr, marks)))
        self._at += 1
        return mark

    def _fill(self) -> bool:
        """Drop what has been read, and at least double what has not."""
        line, rest = self.line, self._text[self._at :]
        if len(rest) >= MAX_RECORD:
            raise SourceError(f"line {line}: {TOO_LARGE}")
        try:
            more = self._stream.read(min(max(_CHUNK, len(rest)), MAX_RECORD - len(rest)))
        except UnicodeDecodeError:
            raise SourceError(NOT_TEXT) from None
        self._text, self._at, self._counted = rest + more, 0, 0
        return bool(more)

    def _expecting(self, what: str) -> SourceError:
        return self._invalid(f"expecting {what}" if self.peek() else _CUT)

    def _invalid(self, cause: str) -> SourceError:
        return SourceError(f"line {self.line} is not valid JSON: {cause}")


def cause_of(error: ValueError | RecursionError) -> str:
    """Why the standard decoder failed."""
    if isinstance(error, RecursionError):
        return "it is nested too deeply"
    if not isinstance(error, json.JSONDecodeError):
        return "a number has too many digits"
    if error.doc.startswith("\0", error.pos):
        return "it holds a NUL character"
    if error.msg.startswith("Unterminated") or not error.doc[error.pos :].strip():
        return _CUT
    return error.msg.removesuffix(" at").lower()
