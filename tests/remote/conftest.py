import os
import subprocess

import pytest

import measure_widget as mw
from support import BIN, cli, git, isolated_env, make_repo


class Person:
    """Someone with a home folder, a store and a clone of their own."""

    def __init__(self, home, remote, *clone_options):
        self.env = isolated_env(home) | {"MEASURE_WIDGET_STORE": str(home / "store.sqlite")}
        self.home, self.folder = home, home / "code" / "shop"
        git(home, "clone", *clone_options, remote.as_uri(), self.folder)

    @property
    def project(self):
        return mw.open(self.folder, store=self.env["MEASURE_WIDGET_STORE"])

    def file(self, id="m", value=1, **fields):
        filing = {"id": id, "title": "Size", "claim": "Counted.", "value": value, "query": "wc"}
        return self.project.record(**filing | fields).latest

    def cli(self, *args, **options):
        return cli(*args, cwd=self.folder, env=self.env, stdin=subprocess.DEVNULL, **options)

    def start(self, *args):
        command = [BIN / "measure-widget", *args]
        return subprocess.Popen(command, cwd=self.folder, env=self.env, stdout=subprocess.DEVNULL)

    def push(self, *args):
        return self.cli("push", "--yes", *args).stdout

    def pull(self):
        done = self.cli("pull")
        return done.stdout + done.stderr

    def values(self):
        return {
            card.id: [it.value for it in self.project.history(card.id)]
            for card in self.project.cards(None)
        }


@pytest.fixture
def remote(tmp_path):
    source = make_repo(tmp_path / "source")
    git(source, "commit", "--allow-empty", "-m", "Go on")
    git(tmp_path, "clone", "--bare", source, "remote.git")
    git(tmp_path / "remote.git", "config", "uploadpack.allowFilter", "true")
    return tmp_path / "remote.git"


@pytest.fixture
def person(remote, tmp_path):
    return lambda *options: Person(tmp_path / f"user-{os.urandom(4).hex()}", remote, *options)


@pytest.fixture
def on_remote(remote):
    """All that was pushed, as text."""
    return lambda: git(remote, "log", "-p", "--format=raw", "--glob=refs/measure-widget")
