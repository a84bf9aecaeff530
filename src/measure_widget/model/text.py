"""Bytes to text. A file is UTF-8, unless its byte-order mark says that it is UTF-16."""

import codecs
import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedReader
from typing import IO, Any

from measure_widget.model.errors import FilingError

MAX_FILE = 10**9
_MARK = 3  # With more bytes than a mark has, `detect_encoding` would guess from them.


def decoded(data: bytes) -> str:
    return data.decode(json.detect_encoding(data[:_MARK]))


def as_text(data: bytes, first_line: int = 1) -> str:
    """`decoded`, with an error that names the line."""
    try:
        text = decoded(data)
    except UnicodeDecodeError as error:
        line = first_line + error.object[: error.start].count(b"\n")
        raise FilingError(f"Line {line} is not UTF-8 text. Save the file as UTF-8.") from None
    if "\0" in text:
        line = first_line + text.partition("\0")[0].count("\n")
        raise FilingError(f"Line {line} holds a NUL character. Save the file as UTF-8 text.")
    return text


@contextmanager
def in_utf8(stream: Any) -> Iterator[IO[bytes]]:
    """For input too large to decode at once: the stream itself, or a copy of it in UTF-8."""
    file = stream if hasattr(stream, "peek") else BufferedReader(stream)
    if (encoding := json.detect_encoding(file.peek(_MARK)[:_MARK])).startswith("utf-8"):
        yield file
        return
    with tempfile.TemporaryFile() as copy:
        try:
            for text in codecs.iterdecode(iter(lambda: file.read(2**20), b""), encoding):
                if copy.write(text.encode()) and copy.tell() > MAX_FILE:
                    raise FilingError("The file is over the limit of 1 GB. Split it.")
        except UnicodeError:
            raise FilingError("The file is cut short or damaged. Save it as UTF-8.") from None
        copy.seek(0)
        yield copy
