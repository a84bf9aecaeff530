"""Which tracked files differ from the checked-out commit.

`git status` costs more than all the rest of a filing. So a process that files again looks at the
tracked files' sizes and times first, as git does, and keeps its last answer if none has changed.
"""

import os
import stat
import time
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from measure_widget.workspace.checkout import Checkout, git

_READ_BYTES = 4_000_000  # Past this much, a changed file is known by its size and time.
_WATCHED_INDEX_BYTES = 150_000  # About 1,500 files. Git looks at more of them faster than we can.
# Two writes this close together can leave a file with the same times.
_TICK_SECONDS, _COARSE_TICK_SECONDS = 0.02, 2.0

_Stamp = tuple[int, int, int, int, int] | None


class _Look(NamedTuple):
    """A work tree as it was last seen."""

    commit: str | None = None
    index_stamp: _Stamp = None
    files: tuple[str, ...] = ()
    stamps: tuple[_Stamp, ...] = ()
    since: float = 0
    changes: str | None = None


_looks: dict[Path, _Look] = {}


def changes_from(checkout: Checkout, commit: str | None) -> str | None:
    """A fingerprint of those files; '' if there are none, and `None` if git cannot tell."""
    if (last := _looks.get(checkout.top)) is None:  # Most commands ask only once.
        _looks[checkout.top] = _Look()
        return _ask_git(checkout)
    look = _look_again(checkout, commit, last)
    if look.changes is not None:
        return look.changes
    is_settled = _is_settled(look)
    changes = _ask_git(checkout)
    _looks[checkout.top] = look._replace(changes=changes if is_settled else None)
    return changes


def _look_again(checkout: Checkout, commit: str | None, last: _Look) -> _Look:
    index, files = _stamp(f"{checkout.git_dir}/index"), last.files
    if index != last.index_stamp:
        files = _tracked(checkout) if index and index[2] < _WATCHED_INDEX_BYTES else ()
    stamps = tuple(map(_stamp, files))
    if (commit, index, stamps) == (last.commit, last.index_stamp, last.stamps):
        return last
    return _Look(commit, index, files, stamps, time.monotonic())


def _is_settled(look: _Look) -> bool:
    """Whether any change from now on must show in the stamps. One inside a submodule would not."""
    if not (look.index_stamp and look.files) or any(
        it and stat.S_ISDIR(it[0]) for it in look.stamps
    ):
        return False
    is_coarse = look.index_stamp[3] % 10**7 == 0
    return time.monotonic() - look.since > (_COARSE_TICK_SECONDS if is_coarse else _TICK_SECONDS)


def _tracked(checkout: Checkout) -> tuple[str, ...]:
    """None at all, if a name is not text."""
    listing = git(checkout.top, "ls-files", "-z") or ""
    names = () if "\N{REPLACEMENT CHARACTER}" in listing else listing.split("\0")[:-1]
    return tuple(f"{checkout.top}/{name}" for name in names)


def _stamp(path: str) -> _Stamp:
    try:
        file = os.lstat(path)
    except OSError:
        return None
    return file.st_mode, file.st_ino, file.st_size, file.st_mtime_ns, file.st_ctime_ns


def _ask_git(checkout: Checkout) -> str | None:
    status = git(checkout.top, "status", "--porcelain=v2", "-z", "-uno", "--no-renames")
    if status is None:
        return None
    changed = [entry for entry in status.split("\0") if entry and not entry.startswith("# ")]
    return _fingerprint(checkout.top, changed) if changed else ""


def _fingerprint(top: Path, entries: list[str]) -> str:
    """Of the changed files as they are in the work tree, so staging one changes nothing."""
    digest, room = sha256(), _READ_BYTES
    for entry in entries:
        name = entry.split(" ", 10 if entry.startswith("u") else 8)[-1]
        path = top / name
        digest.update(f"{name}\0".encode())
        try:
            status = path.lstat()
            if path.is_file() and not path.is_symlink() and status.st_size <= room:
                room -= status.st_size
                digest.update(sha256(path.read_bytes()).digest())
                digest.update(b"x" if status.st_mode & stat.S_IXUSR else b"")
            else:
                digest.update(f"{status.st_size} {status.st_mtime_ns}".encode())
        except OSError:
            digest.update(b"gone")
    return digest.hexdigest()[:16]
