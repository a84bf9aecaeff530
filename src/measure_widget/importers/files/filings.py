"""Filings from a stream: one JSON object, a JSON array, or JSON Lines."""

from collections.abc import Iterator
from typing import IO, Any

from pydantic_core import from_json

from measure_widget.model import limits
from measure_widget.model.errors import FilingError
from measure_widget.model.filing import Filing
from measure_widget.model.text import as_text, in_utf8

# Indentation and escapes make a filing's text larger than the filing.
_MAX_TEXT = 4 * limits.FILING_BYTES


def read_filings(stream: IO[bytes]) -> Iterator[Filing]:
    empty = True
    with in_utf8(stream) as file:
        for place, document in _documents(file):
            empty = False
            try:
                yield Filing.parse(document)
            except FilingError as error:
                raise FilingError(f"{place}: {error}") from None
    if empty:
        raise FilingError("The input holds no filing. Give one JSON object, or one a line.")


def _documents(stream: IO[bytes]) -> Iterator[tuple[str, Any]]:
    number, started = 0, False
    while line := stream.readline(_MAX_TEXT + 1):
        number += 1
        if not (text := _text(line, number)).strip():
            continue
        try:
            document = _json(text, number)
        except FilingError:
            if started:
                raise
            # The first line is no document by itself, so the whole input is one.
            document = _json(_text(line + stream.read(_MAX_TEXT), number), number)
        started = True
        if isinstance(document, list):
            yield from ((f"Filing {n}", item) for n, item in enumerate(document, start=1))
        else:
            yield f"Line {number}", document


def _text(data: bytes, line: int) -> str:
    if len(data) > _MAX_TEXT:
        raise FilingError(
            f"Line {line} starts a filing that is over the limit of "
            f"{limits.FILING_BYTES // 2**20} MB. For a large batch, write one filing a line."
        )
    return as_text(data, line)


def _json(text: str, line: int) -> Any:
    try:
        return from_json(text)
    except ValueError as error:
        cause, _, place = str(error).rpartition(" at line ")
        offset, _, column = place.partition(" column ")
        if "recursion" in cause:
            cause = "it is nested too deeply"
        elif "hex escape" in cause or "surrogate" in cause:
            cause = "it holds a lone surrogate, which is not text"
        advice = "" if text.lstrip()[0] in "{[" else " For a CSV file, use --data."
        if cause == "trailing characters" and not advice:
            advice = " Write several filings one a line, as `jq -c` does, or as one array."
        raise FilingError(
            f"Line {line + int(offset) - 1}, column {column}, is not valid JSON: {cause}.{advice}"
        ) from None
