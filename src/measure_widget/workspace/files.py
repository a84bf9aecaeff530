"""Replacing a file so that no reader ever sees half of it, and a failure leaves it as it was."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO


@contextmanager
def replacing(path: Path, mode: int | None = None) -> Iterator[BinaryIO]:
    """Without `mode`, the file keeps the one it has; a new file follows the umask."""
    if mode is None and path.exists():
        mode = path.stat().st_mode
    partial = path.with_name(f".{os.urandom(8).hex()}.partial")
    partial.touch(0o666 if mode is None else 0o600, exist_ok=False)
    try:
        with partial.open("wb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        if mode is not None:
            partial.chmod(mode)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def replace_file(path: Path, text: str, mode: int | None = 0o600) -> None:
    with replacing(path, mode) as stream:
        stream.write(text.encode())
