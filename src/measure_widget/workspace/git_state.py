"""What git says of a checkout now. Whatever it cannot say is `None`."""

import os
import re
from datetime import UTC, datetime
from typing import NamedTuple

from measure_widget.workspace.checkout import Checkout, git

_CI_BRANCH = (
    "GITHUB_HEAD_REF",
    "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME",
    "CI_COMMIT_BRANCH",
    "BUILDKITE_BRANCH",
    "CIRCLE_BRANCH",
    "BITBUCKET_BRANCH",
)


class GitState(NamedTuple):
    branch: str | None = None
    commit: str | None = None
    dirty: bool | None = None
    """A tracked file differs from the commit."""


def git_state(checkout: Checkout) -> GitState:
    arguments = ("status", "--porcelain=v2", "--branch", "-uno", "--no-ahead-behind")
    status = checkout.git_dir and git(checkout.top, *arguments)
    if not status:
        return GitState()
    headers = dict(re.findall(r"^# branch\.(\w+) (.*)", status, re.MULTILINE))
    branch, commit = headers.get("head"), headers.get("oid")
    return GitState(
        branch=(_rebased_branch(checkout) or _ci_branch()) if branch == "(detached)" else branch,
        commit=None if commit == "(initial)" else commit,
        dirty=any(not line.startswith("#") for line in status.splitlines()),
    )


def former_names(checkout: Checkout, branch: str) -> list[tuple[str, datetime]]:
    """The names that a branch had, each with the end of the second in which it lost that name."""
    log = checkout.git_dir and git(
        checkout.top, "reflog", "show", "--date=unix", "--format=%gd %gs", f"refs/heads/{branch}"
    )
    renames = re.findall(r"@\{(\d+)\} Branch: renamed refs/heads/(\S+) to ", log or "")
    return [(name, datetime.fromtimestamp(int(at) + 1, UTC)) for at, name in renames]


def default_branch(checkout: Checkout) -> str | None:
    """The remote's default branch, else a local `main`, `master` or `trunk`."""
    names = ("remotes/origin/HEAD", "heads/main", "heads/master", "heads/trunk")
    listing = checkout.git_dir and git(
        checkout.top, "for-each-ref", "--format=%(refname) %(symref)", *(f"refs/{n}" for n in names)
    )
    found = dict(line.split(" ") for line in (listing or "").splitlines())
    for name in names:
        if (target := found.get(f"refs/{name}")) is not None:
            return target.removeprefix("refs/remotes/origin/") or name.removeprefix("heads/")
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


def _ci_branch() -> str | None:
    named = next(filter(None, map(os.environ.get, _CI_BRANCH)), None)
    ref = os.environ.get("GITHUB_REF", "")
    return named or (ref.removeprefix("refs/heads/") if ref.startswith("refs/heads/") else None)
