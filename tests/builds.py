"""Builds and installs the package from a copy of the checkout, with no Node on the PATH."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from filelock import FileLock

from support import BIN, CHECKOUT, INSTALLER_ENV, git, isolated_env

# Read before tests replace the environment.
FROM_WHEEL = os.environ.get("FROM_WHEEL") == "1"
IN_WORKER = "PYTEST_XDIST_WORKER" in os.environ
CACHES = {
    "XDG_CACHE_HOME": os.environ.get("XDG_CACHE_HOME", str(Path.home() / ".cache")),
    "npm_config_cache": str(Path.home() / ".npm"),
    "npm_config_prefer_offline": "true",
}
PROGRAMS = ("git", "sh", "bash", "env", "uname", "sort", "uniq", "head")


def builds(tmp_path_factory):
    """The same for all the workers of a test session."""
    base = tmp_path_factory.getbasetemp()
    return Builds((base.parent if IN_WORKER else base) / "builds")


class Builds:
    def __init__(self, folder):
        self.folder = folder
        self.programs = self._once("programs", self._link_programs)
        self.source = self._once("source", self._copy_checkout)

    def distribution(self, pattern):
        """The sdist, or the wheel that was made from it."""
        return next(self._once("dist", self._build).glob(pattern))

    def wheel_path(self):
        wheel = self.distribution("*.whl")
        venv = self._once("wheel", lambda it: self.install(it, f"{wheel}[postgres]", "notebook"))
        return self.path(venv)

    def path(self, venv):
        return f"{venv / 'bin'}{os.pathsep}{self.programs}"

    def clone(self, folder):
        git(self.folder, "clone", self.source, folder)
        return folder

    def install(self, venv, *requirements):
        self.run(BIN / "uv", "venv", "--python", sys.executable, venv)
        pins = self.source / "constraints.txt"
        self.run(BIN / "uv", "pip", "install", "--python", venv, "-c", pins, *requirements)

    def run(self, *arguments):
        env = isolated_env(self.folder / "home") | CACHES | INSTALLER_ENV
        done = subprocess.run(
            arguments,
            cwd=self.folder,
            env=env | {"PATH": str(self.programs)},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout + done.stderr

    def _once(self, name, make):
        made, done = self.folder / name, self.folder / f"{name}.done"
        with FileLock(self.folder / f"{name}.lock"):
            if not done.exists():
                shutil.rmtree(made, ignore_errors=True)
                make(made)
                done.touch()
        return made

    def _build(self, dist):
        source = self.clone(dist / "source")
        self.run(BIN / "uv", "build", "--python", sys.executable, "--out-dir", dist, source)

    @staticmethod
    def _link_programs(folder):
        folder.mkdir()
        for name in PROGRAMS:
            (folder / name).symlink_to(shutil.which(name))

    @staticmethod
    def _copy_checkout(copy):
        """With the changes that are not committed yet, and with nothing that was built."""
        listed = git(CHECKOUT, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
        for name in filter(None, listed.split("\0")):
            if (CHECKOUT / name).exists():
                (copy / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(CHECKOUT / name, copy / name, follow_symlinks=False)
        git(copy, "init")
        git(copy, "add", ".")
        git(copy, "commit", "-m", "Copy")
