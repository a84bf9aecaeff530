"""Telling a repository from another one that stands, or stood, at the same path."""

import os
from functools import lru_cache
from typing import NamedTuple, Self

from pydantic_core import from_json, to_json

from measure_widget.workspace.checkout import Checkout, git
from measure_widget.workspace.git_state import head, remote

_DEPTH = "--max-count=1000"


class Repository(NamedTuple):
    """What is kept of a repository, to know it again."""

    stamp: str
    """While this stays the same, it is the very same clone, and git need not be asked."""
    commit: str
    """An old commit, which any full clone has."""
    remote: str | None

    @classmethod
    def of(cls, checkout: Checkout) -> Self | None:
        """`None` if it has no commit, or git cannot tell."""
        if not head(checkout)[1]:
            return None
        commits = (git(checkout.top, "rev-list", "--first-parent", _DEPTH, "HEAD") or "").split()
        return cls(stamp_of(checkout), commits[-1], remote(checkout)) if commits else None

    @classmethod
    @lru_cache(maxsize=64)
    def from_json(cls, text: str | None) -> Self | None:
        return cls(*from_json(text)) if text else None

    def to_json(self) -> str:
        return to_json(self).decode()

    def is_replaced_by(self, checkout: Checkout) -> bool:
        """Whether the checkout is certainly of another repository."""
        if not checkout.git_dir or (stamp := stamp_of(checkout)) == self.stamp != "":
            return False
        return _is_related(self, checkout, stamp, head(checkout)[1]) is False

    def is_found_in(self, checkout: Checkout) -> bool:
        """Whether the checkout is certainly of this repository, or of a clone of it."""
        return _is_related(self, checkout, stamp_of(checkout), head(checkout)[1]) is True


def stamp_of(checkout: Checkout) -> str:
    """From a file that git writes once, when it makes the repository. '' if there is none."""
    try:
        file = os.stat(f"{checkout.common_dir}/description")  # noqa: PTH116
    except OSError:
        return ""
    return f"{file.st_ino} {file.st_mtime_ns}"


@lru_cache(maxsize=64)
def _is_related(known: Repository, checkout: Checkout, *_state: str | None) -> bool | None:
    """`None` if that cannot be told."""
    shallow = checkout.git_dir and git(checkout.top, "rev-parse", "--is-shallow-repository")
    if not shallow:
        return None
    if git(checkout.top, "cat-file", "-t", "--end-of-options", known.commit):
        return True
    origin = remote(checkout)
    if origin and origin == known.remote:
        return True
    return None if shallow == "true\n" and not (origin and known.remote) else False
