"""What git's history says of the commits that two runs were made at."""

import re
from functools import lru_cache

from measure_widget.analysis.baseline import SHORT, Ancestry
from measure_widget.workspace.checkout import Checkout, git
from measure_widget.workspace.ci import pull_request_target

_DEPTH = "--max-count=10000"  # Older commits are ordered by time.


def branch_tips(checkout: Checkout, branch: str) -> tuple[str, ...]:
    """Where the branch is, here and on each remote."""
    patterns = (f"refs/heads/{branch}", f"refs/remotes/*/{branch}")
    listing = git(checkout.top, "for-each-ref", "--format=%(objectname) %(refname)", *patterns)
    refs = (line.split(" ", 1) for line in (listing or "").splitlines())
    return tuple(sorted({commit for commit, name in refs if name.endswith(f"/{branch}")}))


@lru_cache(maxsize=32)
def ancestry_at_fork(checkout: Checkout, commit: str, tips: tuple[str, ...]) -> Ancestry | None:
    """Around the merge base of `commit` and the branch at `tips`."""
    if not _is_hash(commit):
        return None
    fork = (git(checkout.top, "merge-base", commit, *tips) or "").strip() if tips else ""
    if not (fork := fork or _merged_into(checkout, commit)):
        return None
    older = _commits(checkout, fork) or [fork[:SHORT]]
    later = [commit[:SHORT], *_commits(checkout, commit, *tips, "--not", fork)]
    return _ancestry(checkout, older, later)


@lru_cache(maxsize=32)
def ancestry_at(checkout: Checkout, commit: str, tips: tuple[str, ...]) -> Ancestry | None:
    """Around `commit`, on its own branch, which may have gone on to `tips`."""
    if not (_is_hash(commit) and (older := _commits(checkout, commit))):
        return None
    later = _commits(checkout, "--ancestry-path", *tips, "--not", commit) if tips else []
    return _ancestry(checkout, older, later)


def _ancestry(checkout: Checkout, older: list[str], later: list[str]) -> Ancestry:
    positions = {commit: -age for age, commit in enumerate(older)}
    shallow = git(checkout.top, "rev-parse", "--is-shallow-repository") != "false\n"
    return Ancestry(positions, frozenset(later) - positions.keys(), shallow)


def _merged_into(checkout: Checkout, commit: str) -> str:
    """A pull request's job is often at a merge into its base, with no history and no other ref."""
    text = git(checkout.top, "cat-file", "commit", commit) if pull_request_target() else None
    parents = re.findall(r"^parent (\w+)$", (text or "").partition("\n\n")[0], re.MULTILINE)
    return str(parents[0]) if len(parents) == 2 else ""


def _commits(checkout: Checkout, *arguments: str) -> list[str]:
    """Children before their parents."""
    listing = git(checkout.top, "rev-list", "--date-order", _DEPTH, *arguments, "--") or ""
    return [commit[:SHORT] for commit in listing.split()]


def _is_hash(commit: str) -> bool:
    """A stored commit is a user's text, and must not reach git as an option."""
    return bool(re.fullmatch(r"[0-9a-f]{7,64}", commit))
