"""The files that the user's paths stand for."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from measure_widget.importers.cursor import SourceError
from measure_widget.model.text import MAX_FILE, in_utf8
from measure_widget.workspace.checkout import find_checkout, git

STDIN = Path("-")

_NOT_DATA = {".git", "node_modules", "__pycache__"}
DATABASE = b"SQLite format 3\0"


def walk(folder: Path, unreadable: list[OSError]) -> Iterator[Path]:
    """A folder's files, in order. Links are not followed: they could lead to another project."""
    for top, folders, files in os.walk(folder, onerror=unreadable.append):
        folders[:] = [] if "pyvenv.cfg" in files else sorted(set(folders) - _NOT_DATA)
        yield from (Path(top, name) for name in sorted(files) if not name.startswith("."))


@contextmanager
def opened(path: Path) -> Iterator[IO[bytes]]:
    """A file that can be read twice, in UTF-8, even if the path is a pipe."""
    with ExitStack() as stack:
        file = sys.stdin.buffer if path == STDIN else stack.enter_context(path.open("rb"))
        if path == STDIN or not path.is_file():
            pipe, file = file, stack.enter_context(tempfile.TemporaryFile())
            while file.tell() < MAX_FILE and (chunk := pipe.read(2**20)):
                file.write(chunk)
        size = file.seek(0, os.SEEK_END)
        file.seek(0)
        # A database is read row by row, and most of it may be no concern of ours.
        if size >= MAX_FILE and file.read(len(DATABASE)) != DATABASE:
            raise SourceError(
                "is over the limit of 1 GB. Split it, or move a large project between stores "
                "with `measure-widget projects copy`"
            )
        file.seek(0)
        yield stack.enter_context(in_utf8(file))


def is_committed(path: Path) -> bool:
    """Whether a file may have come with a repository. If git cannot tell, it may have."""
    path = path.resolve()
    checkout = find_checkout(path.parent)
    if checkout.git_dir is None:
        return False
    pattern = f":(literal,icase){path.relative_to(checkout.top).as_posix()}"
    return git(checkout.top, "-c", "core.fsmonitor=false", "ls-files", "--", pattern) != ""
