"""Standard input for the SDK, which reads a line of any size and calls bad text a "Parse error"."""

import json
import re
from collections.abc import Callable
from typing import BinaryIO

from pydantic_core import from_json

from measure_widget.model import limits

# Room for the largest filing with every character escaped.
LINE_BYTES = 4 * limits.FILING_BYTES

_TOO_LONG = (
    f"The call is far over the limit of {limits.FILING_BYTES // 2**20} MB a filing. "
    "Aggregate the data, or split it over several measurements."
)
# More than any valid filing has. Parsed, each takes a hundred times its two bytes.
_MAX_VALUES = 400_000
_EDGE = 4096
_ID = rb'"id"\s*:\s*(0|-?[1-9]\d{0,18}|"[\w .:-]{1,100}")\s*'
_PLAIN_MEMBER = rb'"\w+"\s*:\s*"[^"\\]*"\s*'
_ID_FIRST = re.compile(rb"\A\s*\{\s*(?:%s,\s*)*%s," % (_PLAIN_MEMBER, _ID))
_ID_LAST = re.compile(rb",\s*%s(?:,\s*%s)*\}\s*\Z" % (_ID, _PLAIN_MEMBER))


class CheckedInput:
    """Yields the readable messages. For any other, `refuse` gets its request id and the reason."""

    def __init__(
        self,
        stream: BinaryIO,
        refuse: Callable[[int | str | None, str], None],
        before_end: Callable[[], None],
    ) -> None:
        self._stream = stream
        self._refuse = refuse
        self._before_end = before_end

    def readline(self) -> str:
        while line := self._stream.readline(LINE_BYTES + 1):
            if len(line) > LINE_BYTES:
                self._refuse(_request_id(line, self._skip_rest(line)), _TOO_LONG)
            elif line.isspace():
                continue
            elif fault := _fault(line):
                self._refuse(_request_id(line, line), fault)
            else:
                return line.decode()
        self._before_end()
        return ""

    def _skip_rest(self, tail: bytes) -> bytes:
        while not tail.endswith(b"\n") and (more := self._stream.readline(2**20)):
            tail = tail[-_EDGE:] + more
        return tail


def _request_id(head: bytes, tail: bytes) -> int | str | None:
    """Clients write the id before or after the parameters, so the middle need not be read."""
    found = _ID_FIRST.match(head[:_EDGE]) or _ID_LAST.search(tail[-_EDGE:])
    return json.loads(found[1]) if found else None


def _has_too_many_values(text: bytes) -> bool:
    return sum(map(text.count, b",[{")) > _MAX_VALUES


def _fault(line: bytes) -> str | None:
    if _has_too_many_values(line) and _has_too_many_values(
        re.sub(rb'"(?:[^"\\]++|\\.)*+"?', b"", line, count=_MAX_VALUES)
    ):
        return (
            f"The call has too many values. The limits are {limits.SERIES} series of "
            f"{limits.POINTS:,} points, and {limits.ROWS:,} rows by {limits.COLUMNS} columns."
        )
    try:
        from_json(line)
    except ValueError as error:
        if "recursion" in str(error):
            return "The call is nested too deeply. A filing needs six levels at most."
        if re.search("surrogate|hex escape|unicode", str(error)):
            return "The call holds a lone surrogate or bytes that are not UTF-8. Remove them."
        return f"The call is not valid JSON: {error}."
    return None
