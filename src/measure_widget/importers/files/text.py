"""Bytes to text."""

from measure_widget.model.errors import FilingError


def as_text(data: bytes, first_line: int = 1) -> str:
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = first_line + error.object[: error.start].count(b"\n")
        raise FilingError(f"Line {line} is not UTF-8 text. Save the file as UTF-8.") from None
    if "\0" in text:
        line = first_line + text.partition("\0")[0].count("\n")
        raise FilingError(f"Line {line} holds a NUL character. Save the file as UTF-8 text.")
    return text
