"""What a CI service says of the job that it runs, and what kind of machine this is."""

import os
import platform
import re
from functools import cache

from measure_widget.model.run import CI_RUNNER, USUAL_DEFAULTS

_PULL_REQUEST_BRANCH = (
    "GITHUB_HEAD_REF",
    "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME",  # GitLab
    "CHANGE_BRANCH",  # Jenkins
    "ghprbSourceBranch",
    "SYSTEM_PULLREQUEST_SOURCEBRANCH",  # Azure
    "TRAVIS_PULL_REQUEST_BRANCH",
)
_PULL_REQUEST_TARGET = (
    "GITHUB_BASE_REF",
    "CI_MERGE_REQUEST_TARGET_BRANCH_NAME",
    "CHANGE_TARGET",
    "ghprbTargetBranch",
    "SYSTEM_PULLREQUEST_TARGETBRANCH",
    "BUILDKITE_PULL_REQUEST_BASE_BRANCH",
    "BITBUCKET_PR_DESTINATION_BRANCH",
)
_REF = ("GITHUB_REF", "BUILD_SOURCEBRANCH")
_BRANCH = (
    "CI_COMMIT_BRANCH",
    "BUILDKITE_BRANCH",
    "CIRCLE_BRANCH",
    "BITBUCKET_BRANCH",
    "TRAVIS_BRANCH",
)
# Some services put a tag's name where the branch's would be.
_TAG = ("CI_COMMIT_TAG", "BUILDKITE_TAG", "CIRCLE_TAG", "BITBUCKET_TAG", "TRAVIS_TAG", "TAG_NAME")


def ci_branch(commit: str | None) -> str | None:
    """The branch that the service checked out, with HEAD detached. A tag is no branch."""
    if branch := _first(_PULL_REQUEST_BRANCH):  # A fork's `main` is not ours.
        is_taken = branch in (pull_request_target(), *USUAL_DEFAULTS)
        return f"pull-request:{branch}" if is_taken else branch
    # A job that a comment started is said to be on main, whatever it then checks out.
    is_push = os.environ.get("GITHUB_EVENT_NAME", "push") == "push"
    return _pushed_branch() if is_push or os.environ.get("GITHUB_SHA") in (None, commit) else None


def pull_request_target() -> str | None:
    is_travis_request = os.environ.get("TRAVIS_PULL_REQUEST_BRANCH")
    return _first(("TRAVIS_BRANCH",) if is_travis_request else _PULL_REQUEST_TARGET)


def plain_branch(name: str) -> str:
    """`main`, for `origin/main` or `refs/heads/main`."""
    return re.sub(r"^(refs/heads/|refs/remotes/[^/]+/|origin/|upstream/)", "", name)


def machine_kind() -> str:
    """Coarse on purpose: a CI service moves its jobs between like processors."""
    if named := os.environ.get("MEASURE_WIDGET_MACHINE", "").strip():
        return named[:200]
    is_ci = os.environ.get("CI", "").lower() not in ("", "0", "false")
    is_ci = is_ci or bool(_first(("GITHUB_ACTIONS", "JENKINS_URL", "TF_BUILD", "TRAVIS")))
    return f"{CI_RUNNER}, {_hardware()}" if is_ci else _hardware()


@cache
def _hardware() -> str:
    return f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"


def _pushed_branch() -> str | None:
    if _first(_TAG):
        return None
    for name in _REF:
        if ref := os.environ.get(name):
            return ref.removeprefix("refs/heads/") if ref.startswith("refs/heads/") else None
    if os.environ.get("JENKINS_URL"):  # Its variables' names are too common to trust elsewhere.
        branch = plain_branch(_first(("BRANCH_NAME", "GIT_BRANCH")) or "")
        return None if branch.startswith(("refs/tags/", "tags/")) else branch or None
    return _first(_BRANCH)


def _first(names: tuple[str, ...]) -> str | None:
    found = next(filter(None, map(os.environ.get, names)), None)
    return found and found.removeprefix("refs/heads/")
