"""Which checkout and which project a folder belongs to."""

import os
import re
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from subprocess import PIPE

from measure_widget.model.errors import MeasureError

_GIT_SECONDS = 10
# Set inside git hooks, where they would point our commands at another repository or index.
_REDIRECTS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")


@dataclass(frozen=True)
class Checkout:
    folder: Path
    """Where the caller works."""
    top: Path
    """The top of this worktree; outside git, the folder."""
    root: Path
    """The main checkout, which all worktrees roll up to."""
    git_dir: Path | None = None

    @property
    def name(self) -> str:
        hidden = self.root.name == ".bare"
        return (self.root.parent if hidden else self.root).name.removesuffix(".git") or "/"

    @cached_property
    def common_dir(self) -> Path | None:
        """The git folder that all of a repository's worktrees share."""
        return self.git_dir and _common_dir(self.git_dir)


def find_checkout(folder: str | os.PathLike[str] | None = None) -> Checkout:
    """Follows git's own pointer files: asking git would double the time of a filing."""
    try:
        here = Path(folder or ".").expanduser().resolve(strict=True)
    except OSError as error:
        raise MeasureError(f"Cannot open the folder {folder or '.'}: {error.strerror}.") from None
    if not here.is_dir():
        raise MeasureError(f"{folder} is a file. Give the project's folder.")
    for top in (here, *here.parents):
        if git_dir := _git_dir(top / ".git"):
            return Checkout(here, top, _main_checkout(git_dir), git_dir)
        if os.path.isfile(top / ".git"):  # noqa: PTH113 - never raises
            # A worktree that has lost its repository is no part of one further up.
            return Checkout(here, top, top)
    return Checkout(here, here, here)


def checkout_at(folder: str) -> Checkout | None:
    """That of a path which was stored or imported, if it is a folder on this machine."""
    present = Path(folder).is_absolute() and os.path.isdir(folder)  # noqa: PTH112 - never raises
    return find_checkout(folder) if present else None


def git(folder: Path, *args: str) -> str | None:
    """What git prints, or `None` if it is missing, fails or hangs."""
    env = git_environment()
    command = ["git", "--no-optional-locks", *args]
    quiet = subprocess.DEVNULL
    try:
        with _Git(command, cwd=folder, env=env, stdin=quiet, stdout=PIPE, stderr=quiet) as process:
            try:
                output, _ = process.communicate(timeout=_GIT_SECONDS)
            finally:
                process.kill()
    except (OSError, subprocess.TimeoutExpired):
        return None
    return output.decode(errors="replace") if process.returncode == 0 else None


def git_environment(more: Mapping[str, str] = {}) -> dict[str, str] | None:
    """`None` if ours will do as it is."""
    if not (more or any(name in os.environ for name in _REDIRECTS)):
        return None
    return {name: value for name, value in os.environ.items() if name not in _REDIRECTS} | dict(
        more
    )


class _Git(subprocess.Popen[bytes]):
    def wait(self, timeout: float | None = None) -> int:
        """Its output has ended by now. A wait with a limit would poll, and cost a millisecond."""
        return super().wait()


def _git_dir(marker: Path) -> Path | None:
    try:
        if marker.is_file():
            marker = marker.parent / read_pointer(marker).removeprefix("gitdir: ")
        return marker.resolve() if (marker / "HEAD").exists() else None
    except (OSError, ValueError):
        return None


def read_pointer(path: Path) -> str:
    """The text of one of git's own small files, or '' if it is not there."""
    try:
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123 - in half the time
            return os.fsdecode(file.read()).strip()
    except (OSError, ValueError):
        return ""


def _common_dir(git_dir: Path) -> Path:
    pointer = read_pointer(git_dir / "commondir")
    return (git_dir / pointer).resolve() if pointer else git_dir


def _main_checkout(git_dir: Path) -> Path:
    common = _common_dir(git_dir)
    if common.name == ".git":
        return common.parent
    # Each worktree has its own copy of a submodule's repository.
    original = Path(re.sub(r"/worktrees/[^/]+/modules/", "/modules/", common.as_posix()))
    return _configured_checkout(original if original.exists() else common)


@cache
def _configured_checkout(common: Path) -> Path:
    """A submodule's repository names its checkout. A bare one stands for itself."""
    configured = git(common.parent, "config", "--file", str(common / "config"), "core.worktree")
    return (common / configured.strip()).resolve() if configured else common
