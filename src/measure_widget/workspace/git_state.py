"""What git says of a checkout now. Whatever it cannot say is `None`."""

import re
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from measure_widget.model.run import USUAL_DEFAULTS
from measure_widget.workspace.changes import changes_from
from measure_widget.workspace.checkout import Checkout, git, read_pointer
from measure_widget.workspace.ci import ci_branch

_HASH = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_BRANCH = re.compile(r"refs/heads(/(?!\.)[^/\s\udc80-\udcff]+)+")


class GitState(NamedTuple):
    branch: str | None = None
    commit: str | None = None
    dirty: bool | None = None
    """A tracked file differs from the commit."""
    changes: str | None = None
    """A fingerprint of those files. With the commit, it makes the code state."""


def git_state(checkout: Checkout) -> GitState:
    if not checkout.git_dir:
        return GitState()
    branch, commit = head(checkout)
    changes = changes_from(checkout, commit)
    return GitState(branch, commit, None if changes is None else bool(changes), changes or None)


def head(checkout: Checkout) -> tuple[str | None, str | None]:
    """The branch and the commit. Git's files are read first, since git may be slow or refuse."""
    if not checkout.git_dir:
        return None, None
    target = read_pointer(checkout.git_dir / "HEAD")
    if _HASH.fullmatch(target):
        return _rebased_branch(checkout) or ci_branch(target), target
    ref = target.removeprefix("ref: ")
    if _BRANCH.fullmatch(ref):
        commit = _target_of(checkout.common_dir or checkout.git_dir, ref)
        if not commit or _HASH.fullmatch(commit):
            return ref.removeprefix("refs/heads/"), commit or None
    # Its refs are kept in a table, or its branch points to another.
    branch = (git(checkout.top, "branch", "--show-current") or "").strip()
    commit = (git(checkout.top, "rev-parse", "--verify", "--quiet", "HEAD") or "").strip()
    branch = branch or (commit and (_rebased_branch(checkout) or ci_branch(commit))) or ""
    return branch or None, commit or None


def _target_of(common: Path, ref: str) -> str:
    if loose := read_pointer(common / ref):
        return loose
    before, found, _ = f"{read_pointer(common / 'packed-refs')}\n".partition(f" {ref}\n")
    return before.rpartition("\n")[2] if found else ""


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
        if checkout.git_dir and (name := read_pointer(checkout.git_dir / folder / "head-name")):
            return name.removeprefix("refs/heads/") if name.startswith("refs/heads/") else None
    return None
