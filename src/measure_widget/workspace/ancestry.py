"""What git's history says of the commits that two runs were made at."""

import math
import re
from collections.abc import Iterable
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
    fork, merged_at = (fork, math.inf) if fork else _merged_into(checkout, commit)
    if not fork:
        return None
    older = _commits(checkout, fork) or [fork[:SHORT]]
    later = [commit[:SHORT], *_commits(checkout, commit, *tips, "--not", fork)]
    return _ancestry(checkout, older, later)._replace(merged_at=merged_at)


def ancestry_at(checkout: Checkout, commit: str, measured: Iterable[str]) -> Ancestry | None:
    """Around `commit`. Of the `measured` commits, those that git has elsewhere count as later."""
    if (found := _ancestors(checkout, commit)) is None:
        return None
    others = {it for it in measured if _is_hash(it) and it[:SHORT] not in found.positions}
    return found._replace(later=_outside(checkout, commit, tuple(sorted(others))))


@lru_cache(maxsize=32)
def _ancestors(checkout: Checkout, commit: str) -> Ancestry | None:
    older = _commits(checkout, commit) if _is_hash(commit) else []
    return _ancestry(checkout, older, []) if older else None


@lru_cache(maxsize=32)
def _outside(checkout: Checkout, commit: str, others: tuple[str, ...]) -> frozenset[str]:
    known = _commits(checkout, "--ignore-missing", *others, "--not", commit) if others else []
    return frozenset(known)


def _ancestry(checkout: Checkout, older: list[str], later: list[str]) -> Ancestry:
    positions = {commit: -age for age, commit in enumerate(older)}
    shallow = git(checkout.top, "rev-parse", "--is-shallow-repository") != "false\n"
    return Ancestry(positions, frozenset(later) - positions.keys(), shallow)


def _merged_into(checkout: Checkout, commit: str) -> tuple[str, float]:
    """A pull request's job is often at a merge into its base, with no history and no other ref."""
    text = git(checkout.top, "cat-file", "commit", commit) if pull_request_target() else None
    header = (text or "").partition("\n\n")[0]
    parents = re.findall(r"^parent (\w+)$", header, re.MULTILINE)
    made = re.search(r"^committer .* (\d+) \S+$", header, re.MULTILINE)
    return (parents[0], int(made[1]) + 1) if made and len(parents) == 2 else ("", math.inf)


def _commits(checkout: Checkout, *arguments: str) -> list[str]:
    """Children before their parents."""
    listing = git(checkout.top, "rev-list", "--date-order", _DEPTH, *arguments, "--") or ""
    return [commit[:SHORT] for commit in listing.split()]


def _is_hash(commit: str) -> bool:
    """A stored commit is a user's text, and must not reach git as an option."""
    return bool(re.fullmatch(r"[0-9a-f]{7,64}", commit))
