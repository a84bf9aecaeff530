"""What git says of a checkout now. Whatever it cannot say is `None`."""

import re
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from measure_widget.model.run import USUAL_DEFAULTS
from measure_widget.workspace.checkout import Checkout, git
from measure_widget.workspace.ci import ci_branch

_READ_BYTES = 4_000_000  # Past this much, a changed file is known by its size and time.


class GitState(NamedTuple):
    branch: str | None = None
    commit: str | None = None
    dirty: bool | None = None
    """A tracked file differs from the commit."""
    changes: str | None = None
    """A fingerprint of those files. With the commit, it makes the code state."""


def git_state(checkout: Checkout) -> GitState:
    options = ("--porcelain=v2", "-z", "--branch", "-uno", "--no-ahead-behind", "--no-renames")
    status = checkout.git_dir and git(checkout.top, "status", *options)
    if not status:
        return GitState()
    entries = status.rstrip("\0").split("\0")
    headers = dict(entry[2:].split(" ", 1) for entry in entries if entry.startswith("# "))
    branch, commit = headers.get("branch.head"), headers.get("branch.oid")
    changed = [entry for entry in entries if not entry.startswith("# ")]
    return GitState(
        branch=(_rebased_branch(checkout) or ci_branch(commit))
        if branch == "(detached)"
        else branch,
        commit=None if commit == "(initial)" else commit,
        dirty=bool(changed),
        changes=_fingerprint(checkout.top, changed) if changed else None,
    )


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
            else:
                digest.update(f"{status.st_size} {status.st_mtime_ns}".encode())
        except OSError:
            digest.update(b"gone")
    return digest.hexdigest()[:16]


def former_names(checkout: Checkout, branch: str) -> list[tuple[str, datetime]]:
    """The names that a branch had, each with the end of the second in which it lost that name."""
    log = checkout.git_dir and git(
        checkout.top, "reflog", "show", "--date=unix", "--format=%gd %gs", f"refs/heads/{branch}"
    )
    renames = re.findall(r"@\{(\d+)\} Branch: renamed refs/heads/(\S+) to ", log or "")
    return [(name, datetime.fromtimestamp(int(at) + 1, UTC)) for at, name in renames]


def default_branch(checkout: Checkout) -> str | None:
    """The remote's default branch, else `main`, `master` or `trunk`."""
    names = ("remotes/origin/HEAD", *(f"heads/{name}" for name in USUAL_DEFAULTS))
    names += tuple(f"remotes/origin/{name}" for name in USUAL_DEFAULTS)
    listing = checkout.git_dir and git(
        checkout.top, "for-each-ref", "--format=%(refname) %(symref)", *(f"refs/{n}" for n in names)
    )
    found = dict(line.split(" ") for line in (listing or "").splitlines())
    for name in names:
        if (target := found.get(f"refs/{name}")) is not None:
            return target.removeprefix("refs/remotes/origin/") or name.rpartition("/")[2]
    return None


def remote(checkout: Checkout) -> str | None:
    """`host/path` of `origin`, or of the first remote: the same over HTTPS and SSH."""
    listing = checkout.git_dir and git(checkout.top, "config", "--get-regexp", r"^remote\..*\.url$")
    urls = dict(line.partition(" ")[::2] for line in (listing or "").splitlines())
    url = urls.get("remote.origin.url") or next(iter(urls.values()), None)
    if not url:
        return None
    url = url.removeprefix("file://")
    match = re.fullmatch(r"[\w+]+://(?:.*@)?([^/:]+)(?::\d+)?/([^?#]*).*", url) or re.fullmatch(
        r"(?:[^/]*@)?([^/:]+):/?(.*)", url
    )
    place = f"{match[1]}/{match[2]}".lower() if match else str((checkout.root / url).resolve())
    return place.rstrip("/").removesuffix(".git").rstrip("/")


def _rebased_branch(checkout: Checkout) -> str | None:
    for folder in ("rebase-merge", "rebase-apply"):
        if checkout.git_dir and (file := checkout.git_dir / folder / "head-name").exists():
            name = file.read_text(encoding="utf-8", errors="replace").strip()
            return name.removeprefix("refs/heads/") if name.startswith("refs/heads/") else None
    return None
